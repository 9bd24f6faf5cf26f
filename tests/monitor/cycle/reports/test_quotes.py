from urllib.parse import unquote

from hypothesis import given
from hypothesis import strategies as st

from constraints.findings import Quote, quote
from monitor.cycle.reports.quotes import missing_label, pieces, replacements, short_address, text_link
from pages.context import LONGEST_LABEL
from tests.support.pages import page

URL = "https://example.edu/faq"


def terms(quoted):
    return [unquote(term) for term in text_link(quoted).partition("#:~:text=")[2].split(",")]


@given(st.lists(st.tuples(st.integers(0, 10), st.integers(0, 10)).map(lambda ends: tuple(sorted(ends)))))
def test_the_pieces_are_the_whole_text_and_mark_what_the_marks_cover(marks):
    cut = pieces("0123456789", marks)
    assert "".join(piece.text for piece in cut) == "0123456789"
    marked = {int(digit) for piece in cut if piece.marked for digit in piece.text}
    assert marked == {at for start, end in marks for at in range(start, end)}


def test_an_empty_mark_shows_where_something_is_missing():
    assert pieces("a, c", [(3, 3)]) == [("a, ", False), ("", True), ("c", False)]


def test_an_edit_is_shown_in_one_line_only_if_the_rest_stayed():
    edited = Quote(URL, "By 15 May", ((3, 9),), was="By 1 May", was_marks=((3, 8),))
    assert replacements(edited) == [("By ", "By "), ("1 May", "15 May")]
    assert replacements(Quote(URL, "On 15 May", ((3, 9),), was="By 1 May", was_marks=((3, 8),))) is None


def test_a_text_link_escapes_what_its_syntax_reserves():
    assert text_link(Quote(URL, "2027-05-01, A&B")) == URL + "#:~:text=2027%2D05%2D01%2C%20A%26B"


def test_a_text_link_names_the_mark_with_the_words_before_and_after_it():
    (passage,) = page("<p>For most of our students, the tuition fee is £75 a term, paid in advance.").passages
    assert terms(quote(passage, [(45, 48)])) == ["tuition fee is-", "£75", "-a term, paid"]


def test_a_text_link_names_long_text_by_whole_words_at_its_ends():
    (passage,) = page(" ".join(f"word{n}" for n in range(400))).passages
    assert terms(quote(passage)) == ["word0 word1 word2", "word398 word399"]


def test_a_text_link_leaves_out_a_links_target():
    assert terms(quote(page("<a href=old.pdf>The form</a>").passages[0], target="old.pdf")) == ["The form"]


def test_a_link_into_a_pdf_opens_its_page():
    assert text_link(Quote(URL, "Fee", page_number=3)) == URL + "#page=3"


def test_an_address_is_shown_as_people_read_it_unless_it_hides_something():
    assert short_address("https://www.example.jp/%E5%85%A5%E8%A9%A6/") == "example.jp/入試"
    assert short_address("https://example.jp/a%0Ab") == "example.jp/a%0Ab"


def test_a_label_that_was_cut_off_ends_with_an_ellipsis():
    cut = ("Evening classes " * LONGEST_LABEL)[: LONGEST_LABEL - 1] + "x"
    labels = [missing_label(Quote(URL, "£50", ((0, 3),), label=label)) for label in ("Fee", cut)]
    assert labels == ["Fee", cut + "…"]
