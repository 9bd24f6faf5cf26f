import pytest

from pages.document import Document
from pages.force import edition_of, records_the_past
from pages.page import Page
from tests.support.pages import page

FACT = "<p>The fee is $20."


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/news/fees-rise", f"<h1>Fees rise</h1><p>3 May 2024, by the bursar{FACT}"),
        ("/2024/05/fees/", f"<p>May 3, 2024<h1>Fees</h1>{FACT}"),
        ("/fees", f'<script type="application/ld+json">{{"@type": "NewsArticle"}}</script>{FACT}'),
        ("/log.html", f"<h1>Changelog</h1><h2>Fees</h2>{FACT}"),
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
        ("/news/contact", f"<h1>Contact the press office</h1>{FACT}"),
        ("/news/open-day", f"<h1>Open day</h1><p>Next one: 3 May 2027{FACT}"),
        ("/uploads/2026/09/fees", FACT),
        ("/archives/opening-hours", f"<h1>Opening hours of the archives</h1>{FACT}"),
        ("/old-testament.html", FACT),
        ("/", f"<h2>News</h2>{FACT}"),
        ("/news/fees-rise", f"<footer>{FACT}</footer>"),
        ("/dates", "<p>News<table><tr><td>Papers<td>3 May 2027<tr><td>Posters<td>9 May 2027</table>"),
        ("/dates", "<p>3 May 2027: papers are due."),
    ],
)
def test_other_text_speaks_of_the_present(path, body):
    assert not records_the_past(page(body, path).passages[-1])


@pytest.mark.parametrize(
    ("path", "body", "edition"),
    [
        ("/conf2024/cfp", "<h1>Conf 2024</h1>", "2024"),
        ("/docs/2.4/install", "<p>Manual for 2.4", "2.4"),
        ("/node/2015", FACT, ""),
        ("/room/12045", "<p>Room 12045", ""),
        ("/uploads/2026/09/guide", "<h1>Guide 2026</h1>", ""),
    ],
)
def test_an_edition_is_named_by_the_address_and_the_page_alike(path, body, edition):
    assert edition_of(page(body, path)) == edition


def test_the_entries_of_a_feed_are_news_posts():
    feed = b"<rss><channel><item><description>The fee is $20.</description></item></channel></rss>"
    assert records_the_past(Page(Document("https://example.edu/feed.xml", feed, "text/xml")).passages[-1])
