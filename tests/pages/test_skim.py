"""A skim gives the crawler a page's links, and tells whether its text has changed."""

from pages.document import Document
from pages.markup.skim import Skim

URL = "https://example.edu/a/page.html"


def document(body):
    return Document(URL, body.encode(), "text/html; charset=utf-8")


def test_links_frames_and_the_canonical_address_go_by_the_base():
    head = '<base href="/b/"><link rel="Canonical" href="c"><link rel="next" href="n"><link rel="icon" href="i">'
    body = '<a href="#top">Top</a><a href="x.html#y">X</a><iframe src="f"></iframe><object data="o"></object><embed>'
    page = Skim(document(head + body))
    assert page.links == [f"https://example.edu/b/{name}" for name in ("x.html", "n", "f", "o")]
    assert page.canonical == "https://example.edu/b/c"


def test_the_letters_change_with_the_text_and_not_with_markup_comments_or_scripts():
    plain = Skim(document("<p>The fee is $120.</p>")).letters
    assert Skim(document("<div>The fee\n is <b>$1<!-- -->20</b>.</div><script>go()</script>")).letters == plain
    assert Skim(document("<p>The fee is $130.</p>")).letters != plain
