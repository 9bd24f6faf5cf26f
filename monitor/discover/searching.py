"""The second step: pair pages by their links, and search the changed ones and their partners for inclusions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from discovery.included import INCLUDED, difference, find_included
from discovery.postings import bucket_of
from discovery.reduction import pair_pages
from discovery.sketch import Sketch
from discovery.tuning import MOST_PARTNERS
from monitor.discover.job import Job, batches
from monitor.discover.reading import PAGE_NUMBERS, PAGES_PER_COMMIT, Edits, address_number
from monitor.store import sketches
from monitor.store.postings import load_marks, set_marks
from monitor.store.sketches import Sketched

PAGES_PER_SEARCH = 128  # with more, their partners are loaded less often, but more unpaired elements meet


class _Search(NamedTuple):
    rows: list[Sketched]
    partners: dict[int, list[int] | None]
    sketches: dict[int, bytes]  # of the pages and their partners
    known: set[int]  # pages whose last result needs only to follow the edits
    formers: dict[int, bytes | None]
    ratio: float


def search_pages(job: Job, edits: Edits) -> None:
    afresh = set() if job.config.discovery.exhaustive else _pair(job)
    with job.store.read() as db:
        unsearched = sketches.unsearched_pages(db)
    known = {page for page in unsearched if edits.trusted and page not in afresh and edits.formers.get(page, True)}
    done = 0
    for rows in job.map(_search, _searches(job, unsearched, known, edits), len(unsearched)):
        for some in batches(rows, PAGES_PER_COMMIT):
            with job.store.write() as db:
                sketches.update_sketched(db, some)
        done += len(rows)
        job.advance("Comparing pages", done, len(unsearched))


def _pair(job: Job) -> set[int]:
    """Stores new partners, if any link has changed, and returns the pages that have them."""
    with job.store.read() as db:
        if load_marks(db).paired:
            return set()
        graph = list(sketches.link_graph(db))
    ids = {address_number(url): page for page, url, _, _, _ in graph}
    links = {
        page: [ids[number] for number in np.frombuffer(targets, PAGE_NUMBERS).tolist() if number in ids]
        for page, _, _, targets, _ in graph
    }
    settings, sites = job.config.discovery, {page: site for page, _, site, _, _ in graph}
    job.advance("Pairing pages", 0, len(graph))
    partners = pair_pages(links, sites, settings.source_hops, settings.target_hops, MOST_PARTNERS)
    changed = [
        (page, packed)
        for page, _, _, _, former in graph
        if (packed := np.array(sorted(partners[page]), PAGE_NUMBERS).tobytes()) != former
    ]
    for some in batches(changed, PAGES_PER_COMMIT * 8):
        with job.store.write() as db:
            sketches.update_sketched(db, [{"id": page, "partners": new, "unsearched": True} for page, new in some])
    with job.store.write() as db:
        set_marks(db, paired=True)
    return {page for page, _ in changed}


def _searches(job: Job, unsearched: Sequence[int], known: set[int], edits: Edits) -> Iterator[_Search]:
    settings = job.config.discovery
    for ids in batches(unsearched, max(len(unsearched), 1) if settings.exhaustive else PAGES_PER_SEARCH):
        with job.store.read() as db:
            rows = list(sketches.load_sketched(db, ids).values())
            partners: dict[int, list[int] | None] = dict.fromkeys(ids)
            if not settings.exhaustive:
                partners = {row.page: np.frombuffer(row.partners, PAGE_NUMBERS).tolist() for row in rows}
            around = (partner for others in partners.values() for partner in others or ())
            packed = sketches.load_sketches(db, sketches.sketched_pages(db) if settings.exhaustive else {*ids, *around})
        following = known.intersection(ids)
        formers = {page: former for page, former in edits.formers.items() if following and page in packed}
        yield _Search(rows, partners, packed, following, formers, settings.min_ratio)


def _search(search: _Search) -> list[dict[str, object]]:
    present = {page: Sketch.unpack(packed) for page, packed in search.sketches.items()}
    former = {row.page: np.frombuffer(row.included, INCLUDED) for row in search.rows}
    edited = [side for page, was in search.formers.items() for side in difference(Sketch.unpack(was), present[page])]
    found = find_included(present, search.partners, search.ratio, {page: former[page] for page in search.known}, edited)
    rows: list[dict[str, object]] = []
    for row in search.rows:
        parts = [part for part, _ in {*former[row.page].tolist()} ^ {*found[row.page].tolist()}]
        unfiled = row.unfiled
        if parts:
            unfiled = (unfiled or b"") + bucket_of(np.array(parts)).tobytes()
        rows.append({"id": row.page, "unsearched": False, "included": found[row.page].tobytes(), "unfiled": unfiled})
    return rows
