"""The second step: pair pages by their links, and search the changed ones and their partners for inclusions."""

from collections.abc import Iterator, Sequence

import numpy as np

from discovery.included import INCLUDED, Partners, Search, find_included
from discovery.postings import bucket_of
from discovery.reduction import pair_pages
from discovery.search import Numbers
from discovery.sketch import EMPTY
from discovery.tuning import MOST_PARTNERS
from monitor.discover.job import PAGES_PER_COMMIT, Job, batches
from monitor.discover.reading import PAGE_NUMBERS, Edits, address_number
from monitor.store import sketched
from monitor.store.postings import load_marks, set_marks
from monitor.store.sketched import Sketched
from monitor.store.sketches import load_sketches

PAGES_PER_SEARCH = 128  # with more, their partners are loaded less often, but take more memory


def search_pages(job: Job, edits: Edits | None) -> None:
    exhaustive = job.config.discovery.exhaustive
    paired_anew = set() if exhaustive else _pair(job)
    with job.store.read() as db:
        unsearched = sketched.unsearched_pages(db)
    known = set() if edits is None else {page for page in unsearched if edits.get(page) != EMPTY} - paired_anew
    searches = _searches(job, unsearched, known, edits or {})
    done = 0
    for rows, found in job.map(find_included, searches, lengthy=exhaustive and len(unsearched) > PAGES_PER_SEARCH):
        for some in batches(rows, PAGES_PER_COMMIT):
            _save(job, some, found)
        done += len(rows)
        job.advance("Comparing pages", done, len(unsearched))


def _pair(job: Job) -> set[int]:
    """Stores new partners, if any link has changed, and returns the pages that have them."""
    with job.store.read() as db:
        if load_marks(db).paired:
            return set()
        graph = list(sketched.link_graph(db))
    ids = {address_number(url): page for page, url, _, _, _ in graph}
    links = {page: [ids[number] for number in _numbers(targets) if number in ids] for page, _, _, targets, _ in graph}
    settings, sites = job.config.discovery, {page: site for page, _, site, _, _ in graph}
    job.advance("Pairing pages", 0, len(graph))
    partners = pair_pages(links, sites, settings.source_hops, settings.target_hops, MOST_PARTNERS)
    changed = [
        (packed, page)
        for page, _, _, _, former in graph
        if (packed := np.array(sorted(partners[page]), PAGE_NUMBERS).tobytes()) != former
    ]
    for some in batches(changed, PAGES_PER_COMMIT * 8):
        with job.store.write() as db:
            sketched.save_partners(db, some)
    with job.store.write() as db:
        set_marks(db, paired=True)
    return {page for _, page in changed}


def _searches(
    job: Job, unsearched: Sequence[int], known: set[int], edits: Edits
) -> Iterator[tuple[list[Sketched], Search]]:
    settings = job.config.discovery
    for ids in batches(unsearched, max(len(unsearched), 1) if settings.exhaustive else PAGES_PER_SEARCH):
        with job.store.read() as db:
            rows = sketched.load_sketched(db, ids)
            partners: Partners = {page: None if settings.exhaustive else _numbers(rows[page].partners) for page in ids}
            around = {partner for others in partners.values() for partner in others or ()}
            packed = load_sketches(db, None if settings.exhaustive else around.union(ids))
        results = {page: np.frombuffer(rows[page].included, INCLUDED) for page in ids if page in known}
        formers = {page: former for page, former in edits.items() if results and page in packed}
        yield list(rows.values()), Search(partners, packed, settings.min_ratio, results, formers)


def _save(job: Job, rows: Sequence[Sketched], found: dict[int, Numbers]) -> None:
    unfiled = {}
    for row in rows:
        if changed := {*np.frombuffer(row.included, INCLUDED).tolist()} ^ {*found[row.page].tolist()}:
            unfiled[row.page] = bucket_of(np.array([part for part, _ in changed])).tobytes()
    with job.store.write() as db:
        sketched.save_sketched(db, [row._replace(included=found[row.page].tobytes(), unsearched=False) for row in rows])
        sketched.mark_unfiled(db, unfiled)


def _numbers(packed: bytes) -> list[int]:
    return list(np.frombuffer(packed, PAGE_NUMBERS).tolist())
