from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from constraints.findings import quote
from constraints.repair.correction import Current, Unrepairable
from constraints.repair.patch import patch
from pages.document import Document
from pages.page import Page

URL = "https://example.edu/help/faq.html"


def parsed(markup, content_type="text/html"):
    return Page(Document(URL, markup if isinstance(markup, bytes) else markup.encode(), content_type))


def stale(page, old, new):
    passage = page.passage_at(page.text.index(old))
    start = passage.text.index(old)
    return replace(quote(passage, [(start, start + len(old))]), instead=(new,))


def repaired(markup, old, new):
    page = parsed(markup)
    return patch(page, [stale(page, old, new)]).decode()


@pytest.mark.parametrize(
    ("markup", "old", "new", "expected"),
    [
        ("<p>By <b>May 1st</b>.", "May 1st", "15 May", "<p>By <b>May 15th</b>."),
        ("<p>1<sup>st</sup>&nbsp;May", "1st May", "2 June", "<p>2<sup>nd</sup>&nbsp;June"),
        ("<P CLASS=a>\r\n &pound;1,200\r<br/>", "£1,200", "1350 GBP", "<P CLASS=a>\r\n &pound;1,350\r<br/>"),
        ("<p>3-5 May", "3", "2 May", "<p>2-5 May"),
        ("<p>3-5 May", "3", "30 April", "<p>30 April-5 May"),
        ("<p>3-5 May", "5 May", "2 June", "<p>3 May-2 June"),
        ("<p>May 3–5", "May 3–5", "10-12 June", "<p>June 10–12"),
        ("<p>1-3pm", "1", "11:00 am", "<p>11am-3pm"),
        ("<p>Ask <i>Ann</i>\n  Lee", "Ann Lee", "Bo Ek", "<p>Ask <i>Bo</i>\n  Ek"),
        ("<p>At Mill Hall.", "Mill Hall", "the R&D <Lab>", "<p>At the R&amp;D &lt;Lab&gt;."),
        ("<p>At Mill Hall.", "Mill", "Café", "<p>At Caf&#233; Hall."),
        ("<p>Art, law, music", "law", "", "<p>Art, music"),
        ("<title>Fee: $5</title>", "$5", "$6", "<title>Fee: $6</title>"),
        ("<table><tr><td>a</td>$5</table>", "$5", "$6", "<table><tr><td>a</td>$6</table>"),
        (
            "<p title=$5><!--$5--><script>'$5'</script><s hidden>$5</s>$5",
            "$5",
            "$6",
            "<p title=$5><!--$5--><script>'$5'</script><s hidden>$5</s>$6",
        ),
        (
            '<a href="tel:+442079460958">020 7946 0958</a>',
            "020 7946 0958",
            "020 7946 0123",
            '<a href="tel:+442079460123">020 7946 0123</a>',
        ),
        ("<a href=mailto:a@x.edu?cc=>a@x.edu</a>", "a@x.edu", "b@x.edu", '<a href="mailto:b@x.edu?cc=">b@x.edu</a>'),
        ("<time datetime=2027-05-01>1 May</time>", "1 May", "3 May", "<time datetime=2027-05-03>3 May</time>"),
    ],
)
def test_only_the_stale_words_change(markup, old, new, expected):
    assert repaired(markup, old, new) == expected


@pytest.mark.parametrize(
    ("encoding", "head"),
    [
        ("utf-8", "\ufeff"),
        ("utf-16-le", "\ufeff"),
        ("utf-16-be", "\ufeff"),
        ("cp932", "<meta charset=shift_jis>"),
        ("euc_jp", "<meta charset=euc-jp>"),
        ("iso2022_jp", "<meta charset=iso-2022-jp>"),
    ],
)
def test_the_encoding_stays(encoding, head):
    markup = head + "<p>表示\r\n<p>授業料は{}です。"
    page = parsed(markup.format("２８万円").encode(encoding))
    assert patch(page, [stale(page, "２８万円", "¥300,000")]) == markup.format("３０万円").encode(encoding)


@pytest.mark.parametrize(
    "head",
    [b"<meta charset=utf-8>\xff\xe3\x81", b"<meta charset=shift_jis>\xfa\x5c\xed\x40", b"<meta charset=latin1>\x81"],
)
def test_bytes_that_no_encoder_would_write_stay(head):
    page = parsed(head + b"<p>Room 5")
    assert patch(page, [stale(page, "5", "6")]) == head + b"<p>Room 6"


def test_a_character_that_the_encoding_lacks_becomes_a_reference():
    page = parsed(b"<meta charset=latin1><p>Caf\xe9 Anna")
    assert patch(page, [stale(page, "Anna", "Zoë Łuk")]) == b"<meta charset=latin1><p>Caf\xe9 Zo\xeb &#321;uk"


def test_xml_is_repaired_too():
    page = parsed("<?xml version='1.0'?><fees><fee>$5</fee></fees>", "text/xml")
    assert patch(page, [stale(page, "$5", "$6")]) == b"<?xml version='1.0'?><fees><fee>$6</fee></fees>"


def test_a_phrase_follows_the_capitals_of_the_stale_page():
    page, source = parsed("<h1>MILL HALL</h1>"), parsed("<p>North Wing")
    current = replace(stale(source, "North Wing", ""), was="Mill Hall", was_marks=((0, 9),))
    assert patch(page, [stale(page, "MILL HALL", "North Wing")], [Current(current, source)]) == b"<h1>NORTH WING</h1>"


def test_a_value_is_read_in_the_language_of_the_page_that_states_it():
    page, source = parsed("<html lang=en><p>$900"), parsed("<html lang=de><p>1.250 $")
    current = Current(stale(source, "1.250 $", ""), source)
    assert patch(page, [stale(page, "$900", "1.250 $")], [current]) == b"<html lang=en><p>$1,250"


def test_a_long_passage_is_found_from_its_cut_quote():
    words = " ".join(f"word{letter}" * 12 for letter in "abcdefghijklmnop")
    assert repaired(f"<p>{words} $5 {words}", "$5", "$6") == f"<p>{words} $6 {words}"


@pytest.mark.parametrize(
    ("markup", "new", "expected"),
    [
        ("<a href='../a.pdf'>Fees</a>", "https://example.edu/docs/b.pdf", "<a href='../docs/b.pdf'>Fees</a>"),
        ('<a href="/a.pdf">Fees</a>', "https://example.edu/b?x=1&y=2", '<a href="/b?x=1&amp;y=2">Fees</a>'),
        ("<a href=//a.org/>a.org</a>", "https://b.org/", "<a href=https://b.org/>b.org</a>"),
        ('<a href="a">Fees</a>', 'https://b.org/"x', '<a href="https://b.org/&quot;x">Fees</a>'),
    ],
)
def test_a_link_gets_its_new_target_in_the_form_of_the_old(markup, new, expected):
    page = parsed(markup)
    place = replace(quote(page.passages[0], target=page.links[0].href), instead=(new,))
    assert patch(page, [place]).decode() == expected


@pytest.mark.parametrize("target", ["javascript:x()", "https://example.edu/a\nb"])
def test_a_script_or_a_control_character_is_never_written_as_a_target(target):
    page = parsed('<a href="a">Fees</a>')
    with pytest.raises(Unrepairable, match="not a web address"):
        patch(page, [replace(quote(page.passages[0], target="a"), instead=(target,))])


@pytest.mark.parametrize(
    ("markup", "after", "expected"),
    [
        (
            "<ul>\n <li>Art</li>\n <li>Zoo</li>\n</ul>",
            "Art",
            "<ul>\n <li>Art</li>\n <li>Law</li>\n <li>Zoo</li>\n</ul>",
        ),
        ("<ul><li>Art<li>Zoo</ul>", "", "<ul><li>Law<li>Art<li>Zoo</ul>"),
        (
            '<ul><li>Art<li id=z class="nav active"><a href="zoo.html">Zoo</a></ul>',
            "Zoo",
            '<ul><li>Art<li id=z class="nav active"><a href="zoo.html">Zoo</a>'
            '<li class="nav"><a href="../law.html">Law</a></ul>',
        ),
        ("<ul>Art<br/>Zoo</ul>", "Art", "<ul>Art<br/>Law<br/>Zoo</ul>"),
    ],
)
def test_a_missing_item_is_added_in_the_markup_of_its_neighbour(markup, after, expected):
    page, source = parsed(markup), parsed('<li><a href="/law.html">Law</a>')
    at = page.text.index(after) + len(after)
    place = replace(quote(page.select("ul")[0], [(at, at)]), instead=("Law",))
    assert patch(page, [place], [Current(stale(source, "Law", ""), source)]).decode() == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<ul>\n <li>Art</li>\n <li><a href=l>Law</a></li>\n</ul>", "<ul>\n <li>Art</li>\n</ul>"),
        ("<table><tr><td>Law<td>$5<tr><td>Art<td>$6</table>", "<table><tr><td>Art<td>$6</table>"),
        ("<p>Art<br><b>Law</b><br>Zoo", "<p>Art<br>Zoo"),
    ],
)
def test_an_item_is_removed_with_its_markup(markup, expected):
    assert repaired(markup, "Law", "") == expected


@pytest.mark.parametrize(
    ("markup", "old", "new", "reason"),
    [
        ("<p>03/04/2027", "03/04/2027", "15 May 2027", "would take a guess"),
        ("<p>Ask <a href=a>Ann</a> <a href=b>Lee</a>", "Ann Lee", "Bo", "markup or text around it"),
        ("<p>1 May", "1 May", "1 May 2028", "no room"),
        ("<p>Art", "Art", "Law\nZoo", "More differs"),
    ],
)
def test_anything_else_is_declined_with_the_reason(markup, old, new, reason):
    with pytest.raises(Unrepairable, match=reason):
        repaired(markup, old, new)


def test_a_quote_that_is_gone_or_says_no_new_text_is_declined():
    page = parsed("<p>Fee: $5")
    with pytest.raises(Unrepairable, match="no longer has"):
        patch(parsed("<p>Fee: $7"), [stale(page, "$5", "$6")])
    with pytest.raises(Unrepairable, match="Nothing says"):
        patch(page, [quote(page.passages[0], [(5, 7)])])
    with pytest.raises(Unrepairable, match="contradict"):
        patch(page, [stale(page, "$5", "$6"), stale(page, "$5", "$7")])


SOUP = st.lists(
    st.sampled_from(
        [
            *(
                "<p>",
                "</p>",
                "<b>",
                "</b>",
                "<a href=x>",
                "</a>",
                "<table>",
                "<td>",
                "</table>",
                "<li>",
                "<br>",
                "<pre>",
            ),
            *("<!-- 41 -->", "<script>41</script>", "<i hidden>41</i>", "<svg><text>41</text></svg>", "</>", "< "),
            *(
                "\r\n",
                "\r",
                " ",
                "&nbsp;",
                "&amp;",
                "&copy",
                "&NotEqualTilde;",
                "&#x1F600;",
                "😀",
                "é",
                "日本",
                "word",
                "\0",
            ),
        ]
    ),
    max_size=15,
).map("".join)


@given(SOUP, SOUP, st.sampled_from(["utf-8", "utf-16-le"]))
def test_in_any_markup_the_value_changes_and_no_other_byte(before, after, encoding):
    page = parsed(f"\ufeff{before} No. 741; {after}".encode(encoding))
    assert patch(page, [stale(page, "741", "752")]) == f"\ufeff{before} No. 752; {after}".encode(encoding)


def test_an_untranslated_amount_is_replaced_as_its_original_writes_it():
    source, copy = parsed('<html lang="en"><p>Fee: $1,350'), parsed('<html lang="pt"><p>Fee: $1,200')
    edited = replace(quote(source.passages[0], [(5, 11)]), was="Fee: $1,200", was_marks=((5, 11),))
    assert patch(copy, [stale(copy, "$1,200", "$1,350")], [Current(edited, source)]).endswith(b"Fee: $1,350")


def test_a_quote_that_has_moved_is_declined_if_its_text_now_stands_twice():
    said = stale(parsed('<p id="fee">£50</p>'), "£50", "£60")
    assert patch(parsed("<div>£50</div>"), [said]).decode() == "<div>£60</div>"
    with pytest.raises(Unrepairable, match="no longer has the text"):
        patch(parsed("<div>£50</div><div>£50</div>"), [said])


def test_no_item_is_added_with_the_picture_of_its_neighbour():
    page = parsed('<ul><li><img src="art.png">Art</li><li><img src="music.png">Music</li></ul>')
    missing = replace(quote(page.select("ul")[0], [(3, 3)]), instead=("Law",))
    with pytest.raises(Unrepairable, match="parts that the new one does not give"):
        patch(page, [missing])


def test_only_the_tag_that_has_the_stale_description_is_corrected():
    markup = '<meta name="description" content="Apply by {}"><meta name="author" content="Registry"><p>Welcome'
    page = parsed(markup.format("1 May"))
    assert patch(page, [stale(page.metadata, "1 May", "15 May")]).decode() == markup.format("15 May")


@pytest.mark.parametrize(
    ("text", "at", "new", "expected"),
    [("Open daily", 4, "twice", "Open twice daily"), ("毎日開館", 2, "午後", "毎日午後開館")],
)
def test_words_that_are_put_in_get_a_space_only_in_a_script_that_has_them(text, at, new, expected):
    page = parsed(f"<meta charset=utf-8><p>{text}")
    assert patch(page, [replace(quote(page.passages[0], [(at, at)]), instead=(new,))]).decode().endswith(expected)
