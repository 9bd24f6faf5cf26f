from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from constraints.findings import quote
from constraints.repair.correction import Correction, Current, Splice, Unrepairable
from constraints.repair.markup import in_style_of, shown_like
from constraints.repair.patch import patch, went_as_planned
from pages.document import Document
from pages.page import Page
from tests.support.pdf import pdf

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
        ("<p>Art, law, music", "Art", "", "<p>law, music"),
        ("<p>Ask Ann <b>L</b>e<b>e</b>!", "Ann Lee", "Ann Ek", "<p>Ask Ann <b>Ek</b><b></b>!"),
        ("<p>In <b>Mill</b>&nbsp;Hall", "Mill Hall", "Old Mill Hall", "<p>In <b>Old Mill</b>&nbsp;Hall"),
        ("<p>In Old&nbsp;Mill&nbsp;Hall", "Old Mill Hall", "Old New Quay Hall", "<p>In Old&nbsp;New Quay&nbsp;Hall"),
        ("<p>Ask <b>Ann</b> Lee", "Ann Lee", "Bo Ann Ek", "<p>Ask <b>Bo Ann</b> Ek"),
        ("<p>From £4 to £5 or £7", "£5", "6 GBP", "<p>From £4 to £6 or £7"),
        ("<p>1 June, then a pause: 3-5 May", "3", "30 April", "<p>1 June, then a pause: 30 April-5 May"),
        ("<p>May 3–5, then a pause: June 9", "5", "2 June", "<p>May 3–June 2, then a pause: June 9"),
        ("<a href=/2027-05-01>1 May</a>", "1 May", "3 May", "<a href=/2027-05-01>3 May</a>"),
        ("<time datetime=2027-06-09>1 May</time>", "1 May", "3 May", "<time datetime=2027-06-09>3 May</time>"),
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


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("MILL HALL", "North Wing", "NORTH WING"),
        ("mill hall", "North Wing", "north wing"),
        ("mill hall", "YMCA", "YMCA"),
        ("Mill hall", "North Wing", "North Wing"),
        ("THE BARN", "North Wing", "North Wing"),
    ],
)
def test_a_phrase_follows_the_capitals_in_which_the_stale_page_has_the_old_one(old, new, expected):
    page, source = parsed(f"<h1>{old}</h1>"), parsed(f"<p>{new}")
    current = replace(stale(source, new, ""), was="Mill Hall", was_marks=((0, 9),))
    assert patch(page, [stale(page, old, new)], [Current(current, source)]).decode() == f"<h1>{expected}</h1>"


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
        ("<ul>Art<br/>Zoo</ul>", "", "<ul>Law<br/>Art<br/>Zoo</ul>"),
        (
            "<ul><a href=a>Art</a><br>Zoo</ul>",
            "Art",
            '<ul><a href=a>Art</a><br><a href="https://example.edu/law.html">Law</a><br>Zoo</ul>',
        ),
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
        ("<p>Law<br>Zoo", "<p>Zoo"),
        ("<p>Art<br>Law", "<p>Art"),
        ("<p>Art</p>\n<p>Law</p>", "<p>Art</p>"),
    ],
)
def test_an_item_is_removed_with_its_markup(markup, expected):
    assert repaired(markup, "Law", "") == expected


@pytest.mark.parametrize(
    ("markup", "old", "new", "reason"),
    [
        ("<p>03/04/2027", "03/04/2027", "15 May 2027", "“15 May 2027” in the form of “03/04/2027” would take a guess"),
        ("<p>Ask <a href=a>Ann</a> <a href=b>Lee</a>", "Ann Lee", "Bo", "markup or text around it"),
        ("<p>1 May", "1 May", "1 May 2028", "no room"),
        ("<p>Art", "Art", "Law\nZoo", "More differs"),
        ("<p>3-5 May", "5 May", "tomorrow", "meaning of what is beside it"),
        ("<div>Law<p>Zoo</p></div>", "Law", "", "cannot be told apart"),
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
    [
        ("Open daily", 4, "twice", "Open twice daily"),
        ("Open (daily)", 6, "twice", "Open (twice daily)"),
        ("毎日開館", 2, "午後", "毎日午後開館"),
    ],
)
def test_words_that_are_put_in_get_a_space_only_in_a_script_that_has_them(text, at, new, expected):
    page = parsed(f"<meta charset=utf-8><p>{text}")
    assert patch(page, [replace(quote(page.passages[0], [(at, at)]), instead=(new,))]).decode().endswith(expected)


def test_a_shifting_encoding_gets_a_reference_for_a_character_that_it_lacks():
    markup = "<meta charset=iso-2022-jp><p>担当：{}"
    page = parsed(markup.format("Anna").encode("iso2022_jp"))
    assert patch(page, [stale(page, "Anna", "Łuk")]) == markup.format("&#321;uk").encode("iso2022_jp")


def test_the_end_of_a_range_on_the_current_page_is_read_with_its_month():
    page, source = parsed("<p>Starts on May 3rd"), parsed("<p>Welcome<p>For £5, come 2-5 June, or on 9 July")
    current = Current(stale(source, "2", ""), source)
    assert patch(page, [stale(page, "May 3rd", "2")], [current]) == b"<p>Starts on June 2nd"


def test_a_value_is_read_in_the_stale_pages_language_if_no_current_page_can_be_read():
    page = parsed("<html lang=de><p>EUR 900")
    assert patch(page, [stale(page, "EUR 900", "1.250 €")]) == b"<html lang=de><p>EUR 1.250"


def test_a_mark_that_was_cut_off_with_its_quote_is_declined():
    words = " ".join(["word"] * 200)
    with pytest.raises(Unrepairable, match="More differs"):
        repaired(f"<h1>Rules</h1><p>{words}", words, "Short")
    assert repaired("<h1>Rules</h1><p>More soon…", "soon", "later") == "<h1>Rules</h1><p>More later…"


def test_a_quote_with_a_mark_that_has_no_new_text_is_declined():
    page = parsed("<p>$5 or $7")
    with pytest.raises(Unrepairable, match="Nothing says"):
        patch(page, [replace(stale(page, "$5", "$6"), marks=((0, 2), (6, 8)))])


def test_a_pdf_is_declined():
    with pytest.raises(Unrepairable, match="A PDF has to be made again"):
        patch(parsed(pdf([(72, 700, 12, "Fee: $5")]), "application/pdf"), [])


@pytest.mark.parametrize(
    ("markup", "new", "expected"),
    [
        ("<ul><li>Art<li><a href=z>Zoo</a></ul>", "Law", "<ul><li>Art<li><a href=z>Zoo</a><li>Law</ul>"),
        ("<table><tr><td>Art<td>$5</table>", "Sea law\n$6", "<table><tr><td>Art<td>$5<tr><td>Sea law<td>$6</table>"),
        ("<p>Art<br>Zoo</p>", "R&D", "<p>Art<br>Zoo<br>R&amp;D</p>"),
    ],
)
def test_a_new_item_gets_its_own_words_and_not_its_neighbours_link(markup, new, expected):
    page = parsed(markup)
    holder = page.select("ul, table, p")[0]
    assert patch(page, [replace(quote(holder, [(len(holder.text),) * 2]), instead=(new,))]).decode() == expected


@pytest.mark.parametrize(("markup", "new"), [("<div>Art<p>Zoo</div>", "Law"), ("<div>Art<br>Zoo</div>", "Law\nMusic")])
def test_no_line_is_added_without_a_break_to_copy_or_with_several_parts(markup, new):
    page = parsed(markup)
    with pytest.raises(Unrepairable, match="no markup that a new item could follow"):
        patch(page, [replace(quote(page.select("div")[0], [(3, 3)]), instead=(new,))])


@pytest.mark.parametrize(
    ("old", "path", "expected"),
    [
        ("./a.pdf", "/help/b.pdf?v=2#top", "./b.pdf?v=2#top"),
        ("./a.pdf", "/b.pdf", "../b.pdf"),
        ("a.pdf", "/help/forms/", "forms/"),
        ("a.pdf", "/help/a:b.pdf", "/help/a:b.pdf"),
        ("https://example.edu/a.pdf", "/b.pdf", "https://example.edu/b.pdf"),
        ("a.pdf", ".org/b.pdf", "https://example.edu.org/b.pdf"),
    ],
)
def test_an_address_is_relative_only_if_the_old_one_was_and_it_still_leads_there(old, path, expected):
    assert in_style_of(old, f"https://example.edu{path}", URL) == expected


@pytest.mark.parametrize(
    ("words", "old", "new", "expected"),
    [
        ("https://a.org/x", "https://a.org/x", "https://b.org/y", "https://b.org/y"),
        ("a.org", "https://www.a.org/", "https://www.b.org/", "b.org"),
        ("a.org", "http://a.org", "https://b.org/y", "b.org/y"),
        ("ada@a.org", "mailto:ada@a.org", "mailto:ben@a.org", "ben@a.org"),
        ("a.org", "https://a.org/fees", "https://b.org/fees", None),
        ("fees", "https://a.org/fees", "https://a.org/costs", None),
    ],
)
def test_a_links_words_follow_its_target_only_if_they_are_its_address(words, old, new, expected):
    assert shown_like(words, old, new) == expected


@pytest.mark.parametrize(
    ("stated", "old", "new", "expected"),
    [
        ('"price" : 240 ', "240", "260.50", '"price" : 260.50 '),
        ('"description": "In Mill Hall"', "Mill", "Quay", '"description": "In Quay Hall"'),
        ('"price": 240', "240", "ask us", None),
        ('"description": "In Mill Hall"', "Mill", 'the "Quay"', None),
        ('"description": "In Mill Hall"', "Mill", "</script>", None),
        ('"price": 240, "addOn": {"price": 240}', "240", "260", None),
    ],
)
def test_structured_data_is_corrected_only_where_it_stays_valid_and_the_place_is_plain(stated, old, new, expected):
    markup = '<script type="application/ld+json">{"@type": "Offer", "name": "Pottery", %s}</script><p>Welcome'
    page = parsed(markup % stated)
    places = [stale(page.metadata, old, new)]
    if expected:
        assert patch(page, places).decode() == markup % expected
    else:
        with pytest.raises(Unrepairable, match="markup or text around it"):
            patch(page, places)


@pytest.mark.parametrize(
    ("written", "is_sound"),
    [
        ("<p id=a>Pay  6 <a href=x>here</a><p><b>now</b>", True),
        ("<p id=a>Pay 7 <a href=x>here</a><p><b>now</b>", False),
        ("<p id=a>Pay 6 <a href=y>here</a><p><b>now</b>", False),
        ("<p id=b>Pay 6 <a href=x>here</a><p><b>now</b>", False),
        ("<p id=a>Pay 6 <a href=x></a>here<p><b>now</b>", False),
        ("<p id=a>Pay 6 <a href=x>here</a><p><b>now</b><i></i>", False),
        ("<p id=a>Pay 6 <a href=x>here</a><p></p><b>now</b>", False),
        ("<p id=a>Pay 6<p><a href=x>here</a> <b>now</b>", False),
    ],
)
def test_a_repaired_page_is_read_again_and_may_differ_only_as_planned(written, is_sound):
    old = parsed("<p id=a>Pay 5 <a href=x>here</a><p><b>now</b>")
    assert went_as_planned(old, parsed(written), [Correction(visible=[Splice((4, 5), "6")])]) is is_sound


def test_a_link_that_has_got_another_target_since_is_declined():
    place = replace(quote(parsed("<a href=a>Fees</a>").passages[0], target="a"), instead=("b",))
    with pytest.raises(Unrepairable, match="no longer has"):
        patch(parsed("<a href=c>Fees</a>"), [place])


def test_a_copy_of_the_replaced_value_keeps_its_spelling_if_its_language_reads_it_right():
    source, copy = parsed("<p>May 15th"), parsed("<p>1 May")
    edited = replace(stale(source, "May 15th", ""), was="1 May", was_marks=((0, 5),))
    assert patch(copy, [stale(copy, "1 May", "May 15th")], [Current(edited, source)]) == b"<p>15 May"


@pytest.mark.parametrize(
    ("markup", "target", "expected"),
    [
        ("<ul><li><a href=/a>Art</a></ul>", "/l", "<ul><li><a href=/a>Art</a><li><a href=/l>Law</a></ul>"),
        ("<ul><a href=/a>Art</a><br>Zoo</ul>", "javascript:x()", "<ul><a href=/a>Art</a><br>Law<br>Zoo</ul>"),
    ],
)
def test_a_new_item_stands_by_itself_and_never_links_to_a_script(markup, target, expected):
    page, source = parsed(markup), parsed(f'<li><a href="{target}">Law</a>')
    place = replace(quote(page.select("ul")[0], [(3, 3)]), instead=("Law",))
    assert patch(page, [place], [Current(stale(source, "Law", ""), source)]).decode() == expected
