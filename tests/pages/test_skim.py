"""A skim gives the index all that the full page says."""

from hypothesis import given
from hypothesis import strategies as st

from monitor.crawl.skimming import keys_of
from pages.document import Document
from pages.keys import value_query
from pages.markup.skim import skim
from pages.page import Page

URL = "https://example.edu/a/page.html"
FACTS = ("Fees", "apply", "$1,200", "1 May 2027", "10:30", "28万円", "café", "McKay", "Été", "020 7946 0958")
WRAPS = ('<a href="/{at}">{text}</a>', "<s>{text}</s>", " <b>{text}</b> ", "<p>{text}</p>", "<i>{text}</i>", "<img>")
FILLER = "<p>Nothing to see here.</p>" * 20


def document(body):
    return Document(URL, body.encode(), "text/html; charset=utf-8")


@given(st.lists(st.tuples(st.sampled_from(FACTS), st.sampled_from(WRAPS), st.booleans()), max_size=8), st.booleans())
def test_words_and_values_that_tags_alone_set_apart_are_indexed(parts, is_at_edge):
    body = "".join(wrap.format(at=at, text=text) + FILLER * far for at, (text, wrap, far) in enumerate(parts))
    source = document(body if is_at_edge else FILLER + body + FILLER)
    keys = set(keys_of(skim(source), URL).split())
    for passage in Page(source).passages:
        assert passage.words <= keys
        assert all(group & keys for value in passage.values for group in value_query(value))


def test_no_half_word_becomes_a_key():
    long = "<p>" + "tuition " * 100 + "</p>"
    page = skim(document(f'{long}<a href="/a">Fees</a><a href="/b">Dates</a>{long}'))
    assert set(keys_of(page, URL).split()) == {"tuition", "fees", "dates"}


def test_links_frames_and_the_canonical_address_go_by_the_base():
    head = '<base href="/b/"><link rel="Canonical" href="c"><link rel="next" href="n"><link rel="icon" href="i">'
    body = '<a href="#top">Top</a><a href="x.html#y">X</a><iframe src="f"></iframe><object data="o"></object><embed>'
    page = skim(document(head + body))
    assert page.links == [f"https://example.edu/b/{name}" for name in ("x.html", "n", "f", "o")]
    assert page.canonical == "https://example.edu/b/c"
