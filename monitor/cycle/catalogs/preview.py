"""The records of one list page, fetched now and stored nowhere."""

from contextlib import suppress

from monitor.config import Config
from monitor.config.fields import web_address
from monitor.cycle.crawl.direct import fetch_documents
from monitor.system.errors import SamepageError
from pages.document import Document, PageError
from pages.markup.tree import check_selector
from pages.page import Page
from segmentation.record import Record
from segmentation.segment import segment


def segment_url(url: str, select: str | None = None, config: Config | None = None) -> tuple[str, list[Record]]:
    """The page's final address and its records. Only the few detail pages that help as evidence are requested."""
    try:
        url = web_address(url)
        if select:
            check_selector(select)
    except ValueError as error:
        raise SamepageError(f"Cannot segment: {error}.") from None
    if isinstance(document := fetch_documents([url], config)[url], str):
        raise SamepageError(f"{url} could not be read: {document}")
    page = Page(document)
    if select and not page.select(select):
        raise SamepageError(f"Nothing on {page.url} matches “{select}”.")

    def fetch(links: list[str]) -> list[Page | None]:
        documents = fetch_documents(links, config)
        return [_parsed(documents.get(link)) for link in links]

    return page.url, [each.record for each in segment(page, fetch, select).segments]


def _parsed(document: Document | str | None) -> Page | None:
    with suppress(PageError):
        return Page(document) if isinstance(document, Document) else None
    return None
