import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.cycle.crawl.digest import digest_of
from pages.document import Document, PageError
from pages.keys import page_keys
from pages.page import Page
from pages.words import words
from tests.support.pages import page
from tests.support.pdf import pdf
from tests.support.site import html

URL = "https://example.edu/"


def passages(parsed):
    return [passage.text for passage in parsed.passages]


def test_blocks_and_line_breaks_make_passages_and_inline_elements_do_not():
    parsed = page("<p>Apply  by <b>1</b>\n May<br>Late: <i>no</i></p><ul><li>A<li>B</ul><pre>x\n y</pre>")
    assert passages(parsed) == ["Apply by 1 May", "Late: no", "A", "B", "x", "y"]
    assert (parsed.select("b")[0].text, parsed.select("ul")[0].text) == ("1", "A\nB")


def test_what_a_visitor_never_reads_is_left_out():
    body = '<p>Fee<script>1</script><span hidden>2</span></p><svg><text>3</text></svg><p class="weather">4</p>'
    assert Page(Document(URL, body.encode(), ignore=(".weather",))).text == "Fee"


def test_struck_text_keeps_its_place_but_has_no_words():
    (passage,) = page("<p>Fee <s>10</s> 12</p>").passages
    assert (passage.text, passage.live, passage.words) == ("Fee 10 12", "Fee    12", {"fee", "12"})


def test_links_follow_the_base_address():
    parsed = page('<base href="/a/"><p><a href="b#c">B</a> <a href="mailto:x@example.edu">X</a></p>')
    assert [link.url for link in parsed.passages[0].links] == [f"{URL}a/b", None]


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ('<meta charset="Shift_JIS"><p>学費 １２万円'.encode("cp932"), "text/html"),
        ("<p>学費 １２万円".encode("euc-jp"), "text/html; charset=EUC-JP"),
        ("<p>学費 12万円".encode("utf-16"), "application/octet-stream"),
        ("<p>学費 12万円".encode("utf-8-sig"), "text/html; charset=iso-8859-1"),
    ],
    ids=["Shift_JIS", "EUC-JP", "UTF-16", "BOM"],
)
def test_encodings_and_digit_widths_give_the_same_words(body, content_type):
    assert Page(Document(URL, body, content_type)).root.words == {"学費", "12", "万円"}


def test_latin_1_is_read_as_windows_1252():
    assert Page(Document(URL, b"<p>\x8012", "text/html; charset=iso-8859-1")).text == "€12"


def test_words_part_letters_from_digits_and_pair_unspaced_characters():
    assert words("Room B12, Straße ＡＢ 入学金") == ["room", "b", "12", "strasse", "ab", "入学", "学金"]


def test_every_xml_element_is_a_passage():
    feed = b"<rss><item><title>Fees &amp; more</title><b><![CDATA[$12]]></b></item><!-- no --></rss>"
    assert passages(Page(Document(URL, feed, "application/rss+xml"))) == ["Fees & more", "$12"]


def test_a_pdf_has_headings_paragraphs_tables_and_page_numbers():
    first = [
        (72, 780, 18, "Fees"),
        (72, 750, 11, "Applications for the evening course in the autumn term close on 1"),
        (72, 737, 11, "May, and candidates who are admitted must then pay their regis-"),
        (72, 724, 11, "tration fee."),
        (72, 711, 11, "Books are not included."),
    ]
    second = [(72, 780, 11, "Tuition"), (300, 780, 11, "$1,200"), (72, 765, 11, "Books"), (300, 765, 11, "$80")]
    parsed = Page(Document(URL, pdf(first, second), "application/pdf"))
    assert [element.text for element in parsed.select('[data-pdf-page="1"] > :is(h2, p)')] == [
        "Fees",
        "Applications for the evening course in the autumn term close on 1 May, and candidates who are admitted must"
        " then pay their registration fee.",
        "Books are not included.",
    ]
    assert [row.text for row in parsed.select('[data-pdf-page="2"] tr')] == ["Tuition\n$1,200", "Books\n$80"]


@pytest.mark.parametrize(
    ("body", "content_type", "reason"),
    [
        (b"x" * (11 << 20), "text/html", "larger than 10 MB"),
        (b"<br>" * 200_001, "text/html", "200,000 elements"),
        (b"<a href=a.html></a>" * 50_001, "text/html", "50,000 links"),
        (b"<a>" * 300 + b"</a>" * 300, "text/xml", "nested"),
        (b'<!DOCTYPE a [<!ENTITY b SYSTEM "b.txt">]><a>&b;</a>', "text/xml", "entities"),
        (b"<rss><item>Fees</item><item>Bo", "text/xml", "breaks off"),
        (b"Fees", "text/xml", "XML"),
        (pdf(*[[]] * 501), "application/pdf", "500 pages"),
        (pdf([(72, 700, 11, "Fees")])[:100], "application/pdf", "not a PDF"),
        (b"GIF89a", "image/gif", "image/gif"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_document_past_a_limit_fails_with_the_reason(body, content_type, reason):
    with pytest.raises(PageError, match=reason):
        digest_of(Document(URL, body, content_type), is_known=False)


def test_html_is_flattened_where_a_browser_flattens_it():
    page = Page(Document(URL, b"<div>" * 5000 + b"Fees"))
    assert page.text == "Fees"
    assert 500 < len(list(page.passages[0].element.ancestors())) <= 512


TAGS = "<p>|</p>|<b>|</b>|<a href=1>|<a href=2>|</a>|<s>|</s>|<sup>|<br>|<i hidden>x</i>|<!---->".split("|")  # noqa: SIM905
TEXTS = ["fee", "Fee", "12", "0", "$3", "入学", "金", "é"]
texts, tags = st.sampled_from(TEXTS), st.lists(st.sampled_from(TAGS), max_size=3).map("".join)


@given(st.lists(st.tuples(tags, texts, tags, texts).map("".join), max_size=6).map(" ".join))
def test_the_index_has_every_word_of_the_page_whether_tags_join_or_part_it(body):
    document = Document(URL, html(body).encode())
    parsed = Page(document)
    assert parsed.root.words <= page_keys(parsed)
