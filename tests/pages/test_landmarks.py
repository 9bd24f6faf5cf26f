"""A page gives the crawler a page's links, and tells whether its text has changed."""

from pages.document import Document
from pages.page import Page

URL = "https://example.edu/a/page.html"


def document(body):
    return Document(URL, body.encode(), "text/html; charset=utf-8")


def test_links_frames_and_the_canonical_address_go_by_the_base():
    head = '<base href="/b/"><link rel="Canonical" href="c"><link rel="next" href="n"><link rel="icon" href="i">'
    body = '<a href="#top">Top</a><a href="x.html#y">X</a><iframe src="f"></iframe><object data="o"></object><embed>'
    marks = Page(document(head + body)).landmarks
    assert marks.onward_links() == [f"https://example.edu/b/{name}" for name in ("x.html", "n", "f", "o")]
    assert marks.canonical == "https://example.edu/b/c"


def test_the_unspaced_text_changes_with_the_text_and_not_with_markup_comments_or_scripts():
    plain = Page(document("<p>The fee is $120.</p>")).unspaced
    assert Page(document("<div>The fee\n is <b>$1<!-- -->20</b>.</div><script>go()</script>")).unspaced == plain
    assert Page(document("<p>The fee is $130.</p>")).unspaced != plain


def test_links_that_are_ignored_or_need_no_script_still_lead_on():
    body = b'<nav><a href="menu.html">Menu</a></nav><noscript><a href="plain.html">Plain</a></noscript><p>Fees</p>'
    page = Page(Document(URL, body, ignore=("nav",)))
    assert (page.text, page.links) == ("Fees", [])
    assert page.landmarks.onward_links() == ["https://example.edu/a/menu.html", "https://example.edu/a/plain.html"]
