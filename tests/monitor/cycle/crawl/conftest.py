import pytest

from tests.support.crawling import Crawler


@pytest.fixture
def crawler_of(serve, install):
    """Serves the pages as a site. Unless they have a home page, one links to them all."""
    return lambda pages, extra="", others="": Crawler(install, serve(pages), extra, others)


@pytest.fixture
def crawled(crawler_of):
    def make(*arguments):
        crawler = crawler_of(*arguments)
        crawler.first = crawler.crawl()
        return crawler

    return make
