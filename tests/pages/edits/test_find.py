import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pages.document import Document
from pages.edits.align import align
from pages.edits.edit import Change
from pages.edits.find import find_edits
from pages.page import Page
from tests.support.pages import page


def changes(old, new, lang="en"):
    edits = find_edits(page(old, lang=lang), page(new, lang=lang))
    return [(edit.change, edit.was.href or edit.was.part, edit.now.href or edit.now.part) for edit in edits]


def rows(*cells):
    return "<table>" + "".join(f"<tr><td>{label}<td>{value}" for label, value in cells) + "</table>"


def items(*texts):
    return "<ul>" + "".join(f"<li>{text}" for text in texts) + "</ul>"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Apply by 1 May.", "Apply by 15 May.", (Change.VALUE, "1 May", "15 May")),
        ("Apply by 1 May.", "Apply by <s>1 May</s> 15 May.", (Change.VALUE, "1 May", "15 May")),
        ("Deadline: 1 May", "Deadline: <del>1 May</del><br>15 May", (Change.VALUE, "1 May", "15 May")),
        ("Deadline: 1 May", "Deadline: 1 May, extended to 15 May", (Change.VALUE, "1 May", "15 May")),
        ("The fee is £60.", "The fee is £75 (was £60).", (Change.VALUE, "£60", "£75")),
        ("Apply by 1 May.", "Apply by 15 May instead of 1 May.", (Change.VALUE, "1 May", "15 May")),
        ("Adults £60, children £20", "Adults £75 (was £60), children £25 (was £20)", (Change.VALUE, "£20", "£25")),
        ("Chaired by Ada Quill.", "Chaired by Ben Marsh.", (Change.WORDS, "Ada Quill", "Ben Marsh")),
        ("Ada Quill & Ben Marsh", "Ben Marsh & Cy Rowe", (Change.WORDS, "Ada Quill", "Cy Rowe")),
        ("We meet in Oak Hall.", "We meet in Elm Hall.", (Change.WORDS, "Oak Hall", "Elm Hall")),
        ("Visit Fen School today", "Visit Fen Music School today", (Change.WORDS, "Fen School", "Fen Music School")),
        ("We are at 12 Mill Road.", "We are at 48 Quay Street.", (Change.WORDS, "12 Mill Road", "48 Quay Street")),
        ('<a href="a.pdf">Form</a>', '<a href="b.pdf">Form</a>', (Change.LINK, "a.pdf", "b.pdf")),
    ],
)
def test_an_edit_is_the_value_or_name_that_was_replaced(old, new, expected):
    assert expected in changes(f"<p>{old}", f"<p>{new}")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The deadline is 1 May.", "The deadline was 1 May. Results follow on 15 June."),
        ("Regular price £60", "Regular price £60, students £40"),
        ("£75 (was £60)", "£75 (was £60), or £40 for students"),
    ],
)
def test_a_value_that_is_added_beside_another_does_not_replace_it(old, new):
    assert Change.VALUE not in [change for change, _, _ in changes(f"<p>{old}", f"<p>{new}")]


def test_japanese_is_compared_by_words():
    assert changes("<p>会場は中央公民館です", "<p>会場は青葉体育館です", "ja") == [
        (Change.WORDS, "中央公民館", "青葉体育館")
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (items("Art", "Law", "Music"), items("Music", "Art", "Law")),
        (items("1 May", "8 May", "15 May"), items("15 May", "8 May", "1 May")),
        (rows(("Adult", "$20"), ("Child", "$10")), rows(("Child", "$10"), ("Adult", "$20"))),
        ("<p>The fee is $20.", '<div class="new"><section><p id="x">The  <b>fee</b>\nis $20.</section></div>'),
        ("<p>Apply by 1 May 2027.", "<p>Apply by 2027-05-01."),
        ("<p>Tickets, sadly, cost $1,200.", "<p>TICKETS sadly cost 1200 USD!"),
        ("<p>Apply by 1 May.", "<p>Apply by <s>1 May</s>."),
        (items("Art", "Law", "Music"), items("Art", "<del>Law</del>", "Music")),
        ('<a href="a.pdf?v=1">Form</a>', '<a href="a.pdf?v=2">Form</a>'),
        ('<a href="http://www.example.org/a/">Us</a>', '<a href="https://example.org/a">Us</a>'),
        ("<p>We are at 12 Mill St. in Ely", "<p>We are at 12 Mill Street in Ely"),
        ('<a href="/2.html">Next</a>', '<a href="/3.html">Next</a>'),
        ("<p>Last updated 1 May 2027", "<p>Last updated 2 May 2027"),
    ],
)
def test_moves_markup_spelling_and_striking_out_are_no_edits(old, new):
    assert changes(old, new) == []


def test_each_row_keeps_its_own_date_when_one_takes_that_of_the_next():
    old = rows(("Abstracts", "13 May"), ("Papers", "20 May"))
    new = rows(("Abstracts", "20 May"), ("Papers", "27 May"))
    edits = find_edits(page(old), page(new))
    assert [(edit.was.label, edit.was.part, edit.now.part) for edit in edits] == [
        ("Abstracts", "13 May", "20 May"),
        ("Papers", "20 May", "27 May"),
    ]


def test_a_row_is_followed_when_it_moves_and_changes_at_once():
    old = rows(("Adult", "$20"), ("Child", "$10"), ("Senior", "$15"))
    new = rows(("Senior", "$15"), ("Adult", "$25"), ("Child", "$10"))
    assert changes(old, new) == [(Change.VALUE, "$20", "$25")]


def test_items_are_added_and_removed_with_their_list():
    short, long = page(items("Art", "Music")), page(items("Art", "Law", "Music"))
    (added,), (removed,) = find_edits(short, long), find_edits(long, short)
    assert (added.change, added.now.part) == (Change.ADDED, "Law")
    assert (removed.change, removed.was.part) == (Change.REMOVED, "Law")
    assert (added.listing.before, added.listing.after) == (("art",), ("music",))


@given(st.permutations([(f"Course {name}", f"${price}") for name, price in zip("BCDEFG", "112233", strict=True)]))
def test_no_order_of_rows_is_an_edit(shuffled):
    assert align(page(rows(*sorted(shuffled))), page(rows(*shuffled))) == []


PIECES = [
    *["<p>", "<li>", "<ul>", "</ul>", "<table><tr><td>", "<td>", "<tr>", "</table>", "<br>", "<h1>", "</h1>", "<dt>"],
    *["<dd>", "<s>", "</s>", "<nav>", "<a href=a.pdf>", "<a href=b.pdf>", "<a href=mailto:a@b.org>", "</a>", "<pre>"],
    *["1 May", "3-5 May", "$20", "12", "9:30", "TBA", "Ada Quill", "fee", "extended", "会場は", "中央公民館", "ﬁ", "İ"],
    *[" ", " ", " ", ": ", ". ", ", ", "-", "\n", "①"],
]


def mutations(seed):
    rng = random.Random(seed)
    old = rng.choices(PIECES, k=rng.randrange(40))
    new = list(old)
    for _ in range(rng.randrange(1, 5)):
        at = rng.randrange(len(new) + 1)
        new[at : at + rng.randrange(3)] = rng.choices(PIECES, k=rng.randrange(3))
    return page("".join(old)), page("".join(new))


def test_any_two_versions_give_edits_that_quote_them():
    found = 0
    for seed in range(500):
        old, new = mutations(seed)
        assert find_edits(old, old) == []
        for edit in find_edits(old, new):
            found += 1
            for side, version in ((edit.was, old), (edit.now, new)):
                assert side.text in version.text
                assert 0 <= side.span[0] <= side.span[1] <= len(side.text)
    assert found > 200


def test_a_count_is_followed_by_its_noun_through_a_reordered_sentence():
    found = changes("<p>We have 32 beds across three wards.", "<p>Across three wards, the hospice now offers 36 beds.")
    assert (Change.VALUE, "32", "36") in found


def test_numbers_of_other_units_in_a_rewritten_passage_do_not_replace_each_other():
    old = "<p>We care for patients up to 21 years old, and give walk-in appointments on every day of the week."
    new = "<p>Travelling soon? Book your exam at least 6 weeks ahead, so that all vaccines have time to work."
    assert [change for change, _, _ in changes(old, new)] == [Change.WORDS]


def test_a_link_that_leads_elsewhere_because_its_page_moved_is_no_edit():
    menu = '<p><a href="plan.html">Plan</a><p><a href="{}">Home</a>'
    old = Page(Document("https://example.edu/a/page.html", menu.format("../").encode()))
    new = Page(Document("https://example.edu/b/c/page.html", menu.format("../../").encode()))
    assert find_edits(old, new) == []
