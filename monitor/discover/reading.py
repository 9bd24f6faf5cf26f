"""The first step: parse the pages that changed, and store their sketches."""

import logging
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from discovery.included import INCLUDED
from discovery.postings import changed_buckets, postings_of
from discovery.sketch import Sketch
from discovery.suspects.keys import suspect_keys
from monitor.discover.job import Job, batches
from monitor.store import sketches
from monitor.store.links import page_links
from monitor.store.pages import load_document
from monitor.store.postings import set_marks
from monitor.store.sketches import OUTDATED, Sketched
from monitor.store.suspects import replace_keys
from pages.document import Document
from pages.page import Page
from segmentation.proposing import list_size

log = logging.getLogger(__name__)

PAGES_PER_COMMIT = 512
BYTES_PER_TASK = 1 << 20  # of documents; about a quarter of a second, so that a stop is soon noticed
MOST_LINKS = 256  # of one page that are followed to find its partners
MOST_EDITS = 1000  # pages whose former sketches are kept in memory; with more, it is as quick to search afresh

PAGE_NUMBERS = np.dtype("<u4")


class Edits(NamedTuple):
    """What the search needs in order to look at changed elements only."""

    formers: dict[int, bytes | None]  # the sketch that each changed page had
    trusted: bool  # False if there were too many, or an earlier run left its search unfinished


class _Source(NamedTuple):
    row: Sketched  # with the present version, site and links
    document: Document | None  # None if it is gone or an archive
    former_site: str
    former: bytes | None
    since: int


class _Study(NamedTuple):
    sketch: Sketch = Sketch()
    elements: int = 0
    list_size: int = 0
    suspect_keys: Sequence[tuple[int, int]] = ()


class _Read(NamedTuple):
    row: Sketched
    sketch: bytes
    former: bytes | None
    suspect_keys: Sequence[tuple[int, int]]


def address_number(url: str) -> int:
    return crc32(url.encode(errors="replace"))


def sketch_pages(job: Job, outdated: Sequence[int]) -> Edits:
    with job.store.read() as db:
        edits = Edits({}, len(outdated) <= MOST_EDITS and not sketches.unsearched_pages(db))
    waiting: list[_Read] = []
    done = 0
    for results in job.map(_read_pages, _tasks(job, outdated), len(outdated)):
        waiting += results
        done += len(results)
        if edits.trusted:
            edits.formers.update((read.row.page, read.former) for read in results)
        if len(waiting) >= PAGES_PER_COMMIT or done == len(outdated):
            _save(job, waiting)
            waiting = []
        job.advance("Reading pages", done, len(outdated))
    return edits


def _tasks(job: Job, outdated: Sequence[int]) -> Iterator[list[_Source]]:
    task: list[_Source] = []
    size = 0
    for source in _sources(job, outdated):
        task.append(source)
        size += len(source.document.body) if source.document else 0
        if size >= BYTES_PER_TASK or len(task) >= PAGES_PER_COMMIT:
            yield task
            task, size = [], 0
    if task:
        yield task


def _sources(job: Job, outdated: Sequence[int]) -> Iterator[_Source]:
    now = int(job.monitor.now().timestamp())
    for ids in batches(outdated, PAGES_PER_COMMIT):
        with job.store.read() as db:
            addresses = sketches.present_addresses(db, ids, job.site_names)
            rows, formers = sketches.load_sketched(db, ids), sketches.load_sketches(db, ids)
            links = page_links(db, (address.url for address in addresses.values()))
            for page in ids:
                old = rows.get(page) or Sketched(page, OUTDATED, "", 0, 0, True, None, b"")
                row, document = old._replace(version=None, links=b""), None
                if (address := addresses.get(page)) and (site := job.config.site_named(address.site)):
                    targets = np.array([*map(address_number, links.get(address.url, [])[:MOST_LINKS])], PAGE_NUMBERS)
                    row = old._replace(version=address.version, site=site.name, links=targets.tobytes())
                    if not site.archives(address.url):
                        document = load_document(db, address.version, site.ignore)
                yield _Source(row, document, old.site, formers.get(page), 0 if old.version == OUTDATED else now)


def _read_pages(sources: list[_Source]) -> list[_Read]:
    return [_read_page(source) for source in sources]


def _read_page(source: _Source) -> _Read:
    row, former = source.row, Sketch.unpack(source.former)
    study = _study(source.document) if source.document else _Study()
    sketch = study.sketch.following(former, source.since)
    included = np.frombuffer(row.included, INCLUDED)
    buckets = changed_buckets(
        postings_of(row.page, source.former_site, former, included), postings_of(row.page, row.site, sketch, included)
    )
    unfiled = (row.unfiled or b"") + buckets.tobytes()
    row = row._replace(elements=study.elements, list_size=study.list_size, unsearched=True, unfiled=unfiled)
    return _Read(row, sketch.pack(), source.former, study.suspect_keys)


def _study(document: Document) -> _Study:
    try:
        page = Page(document)
        sketch = Sketch.of(page)
        return _Study(sketch, len(page.elements), list_size(page) if len(sketch.mentions) else 0, suspect_keys(page))
    except Exception:  # one page must not hold up the others, cycle after cycle
        log.exception("Discovery leaves out %s", document.url)
        return _Study()


def _save(job: Job, results: Sequence[_Read]) -> None:
    rows = [read.row for read in results]
    partners = np.frombuffer(b"".join(row.partners for row in rows), PAGE_NUMBERS).tolist()
    with job.store.write() as db:
        formers = sketches.load_sketched(db, (row.page for row in rows))
        if any(_position(row) != _position(formers.get(row.page)) for row in rows):
            set_marks(db, paired=False)
        sketches.save_sketches(db, rows, {read.row.page: read.sketch for read in results})
        sketches.mark_unsearched(db, None if job.config.discovery.exhaustive else partners)
        replace_keys(db, {read.row.page: read.suspect_keys for read in results})
        set_marks(db, offering="")


def _position(row: Sketched | None) -> tuple[str, bytes] | None:
    """In the graph of links."""
    return (row.site, row.links) if row and row.version is not None else None
