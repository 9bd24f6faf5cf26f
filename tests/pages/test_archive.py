import pytest

from pages.archive import edition_of, records_the_past
from pages.document import Document
from pages.page import Page
from tests.support.pages import page

FACT = "<p>The fee is $20."


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/news/fees-rise", FACT),
        ("/2024/05/fees/", FACT),
        ("/changelog.html", FACT),
        ("/index_old.html", FACT),
        ("/", f"<h2>Past events</h2>{FACT}"),
        ("/", f"<h2>過去の大会</h2>{FACT}"),
        ("/", "<h2>News</h2><p>3 May 2024: the fee is $20."),
        ("/fees", f"<article><p>Posted on 3 May 2024{FACT}</article>"),
    ],
)
def test_posts_logs_and_dated_entries_record_the_past(path, body):
    assert records_the_past(page(body, path).passages[-1])


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/history/fees", FACT),
        ("/old-testament.html", FACT),
        ("/", f"<h2>News</h2>{FACT}"),
        ("/news/fees-rise", f"<footer>{FACT}</footer>"),
        ("/dates", "<p>News<table><tr><td>Papers<td>3 May 2027<tr><td>Posters<td>9 May 2027</table>"),
        ("/dates", "<p>3 May 2027: papers are due."),
    ],
)
def test_other_text_speaks_of_the_present(path, body):
    assert not records_the_past(page(body, path).passages[-1])


def test_an_address_names_its_year_or_version():
    paths = ["/conf2024/cfp", "/docs/2.4/install", "/v3/install", "/room/12045", "/fees"]
    assert [edition_of(f"https://example.edu{path}") for path in paths] == ["2024", "2.4", "3", "", ""]


def test_the_entries_of_a_feed_are_news_posts():
    feed = b"<rss><channel><item><description>The fee is $20.</description></item></channel></rss>"
    assert records_the_past(Page(Document("https://example.edu/feed.xml", feed, "text/xml")).passages[-1])
