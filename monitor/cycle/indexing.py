"""The step between a crawl and its check: parses each new version once, and stores its words and statements.

All of it can be made again from the stored pages, and each batch is committed with its mark, so a kill loses nothing.
"""

import logging
from collections.abc import Iterator, Sequence

import zstandard

from discovery.sketch import sketch_page
from discovery.sources.cells import workbook_keys
from monitor.app import Monitor, Progress
from monitor.cycle.batches import PAGES_PER_COMMIT, WorkerRun, batches
from monitor.store.index import PageIndex, StatementRow, save_indexes, unindexed_pages
from monitor.store.pages import load_document, states_of
from monitor.store.sketches import save_sketches
from pages.document import Document, is_source
from pages.keys import page_keys, statement_keys
from pages.page import Page
from pages.statement_table import StatementTable
from pages.statements import statements_of

log = logging.getLogger(__name__)

BYTES_PER_TASK = 1 << 19  # of documents; about a quarter of a second, so that a stop is soon noticed

Version = tuple[int, int | None]  # a page's id, and its present version


def index_pages(monitor: Monitor, progress: Progress | None = None) -> None:
    with monitor.store.lock("index"):
        with monitor.store.read() as db:
            if not (ids := unindexed_pages(db)):
                return
        waiting: list[tuple[int, int | None, PageIndex]] = []
        done = 0
        with WorkerRun(monitor, monitor.config, progress) as job:
            for versions, indexes in job.map(_index_all, _tasks(monitor, ids)):
                waiting += ((*version, index) for version, index in zip(versions, indexes, strict=True))
                done += len(versions)
                if len(waiting) >= PAGES_PER_COMMIT:
                    _save(monitor, waiting)
                job.advance("Reading pages", done, len(ids))
        _save(monitor, waiting)


def _save(monitor: Monitor, waiting: list[tuple[int, int | None, PageIndex]]) -> None:
    with monitor.store.write() as db:
        save_indexes(db, waiting)
        save_sketches(db, [(page, index.sketched) for page, _, index in waiting])
    waiting.clear()


def _tasks(monitor: Monitor, ids: Sequence[int]) -> Iterator[tuple[list[Version], list[Document | None]]]:
    versions, documents, size = list[Version](), list[Document | None](), 0
    for some in batches(ids, PAGES_PER_COMMIT):
        with monitor.store.read() as db:
            for state in states_of(db, some):
                site = monitor.config.site_named(state.site)
                document = load_document(db, state.version, site.ignore if site else ()) if state.version else None
                versions.append((state.id, state.version))
                documents.append(document)
                size += len(document.body) if document else 0
                if size >= BYTES_PER_TASK or len(versions) >= PAGES_PER_COMMIT // 4:
                    yield versions, documents
                    versions, documents, size = [], [], 0
    if versions:
        yield versions, documents


def _index_all(documents: Sequence[Document | None]) -> list[PageIndex]:
    """May run in a worker process. None stands for a page that is gone."""
    return [_index(document) if document else PageIndex() for document in documents]


def _index(document: Document) -> PageIndex:
    if is_source(document.url):  # it has cells in place of statements
        return PageIndex(" ".join(workbook_keys(document.body)))
    try:
        page = Page(document)
        table = StatementTable.of(statements_of(page))
        rows = [StatementRow(said.digest, key, " ".join(statement_keys(said))) for said, _, key, _ in table.rows]
        sketched, excerpt_keys = sketch_page(page)
        keys = " ".join(page_keys(page) | excerpt_keys)
        index = PageIndex(keys, zstandard.compress(table.pack()) if rows else b"", rows, sketched)
    except Exception:  # one page must not hold up the others, cycle after cycle
        log.exception("%s cannot be indexed, so no edit will find it stale", document.url)
        return PageIndex()
    page.discard()
    return index
