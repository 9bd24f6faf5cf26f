"""Fetches one list page and finds its records, storing nothing."""

from contextlib import nullcontext, suppress

from monitor.app import page_workers
from monitor.config import Config
from monitor.config.fields import web_address
from monitor.cycle.crawl.direct import fetch_documents
from monitor.system.errors import SamepageError
from monitor.system.workers import Workers
from pages.document import Document, PageError
from pages.markup.tree import check_selector
from pages.page import Page
from segmentation.record import Record
from segmentation.segment import segment


def segment_url(
    url: str, select: str | None = None, config: Config | None = None, *, workers: Workers | None = None
) -> tuple[str, list[Record]]:
    """Gives a page's final address and its records. Only the few detail pages that help as evidence are requested."""
    try:
        url = web_address(url)
        if select:
            check_selector(select)
    except ValueError as error:
        raise SamepageError(f"Cannot segment: {error}.") from None
    with nullcontext(workers) if workers else page_workers(1) as pool:
        return _segment(url, select, config, pool)


def _segment(url: str, select: str | None, config: Config | None, workers: Workers) -> tuple[str, list[Record]]:
    if isinstance(document := fetch_documents([url], config, workers)[url], str):
        raise SamepageError(f"{url} could not be read: {document}")
    page = Page(document)
    if select and not page.select(select):
        raise SamepageError(f"Nothing on {page.url} matches “{select}”.")

    def fetch(links: list[str]) -> list[Page | None]:
        documents = fetch_documents(links, config, workers)
        return [_parsed(documents.get(link)) for link in links]

    return page.url, [each.record for each in segment(page, fetch, select).segments]


def _parsed(document: Document | str | None) -> Page | None:
    with suppress(PageError):
        return Page(document) if isinstance(document, Document) else None
    return None
