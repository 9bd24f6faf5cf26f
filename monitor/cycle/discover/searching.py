"""Takes in the pages that changed: counts who shares their keys, pairs them by links, and searches for inclusions."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import log2
from zlib import crc32

import numpy as np
from sqlalchemy import Connection

from discovery.facts import Arrival
from discovery.included import INCLUDED, InclusionSearch, Partners, find_included
from discovery.reduction import pair_pages
from discovery.sketch import Form, Sketch, role_key
from discovery.tuning import MOST_PAGES, MOST_PARTNERS
from monitor.cycle.batches import PAGES_PER_COMMIT, WorkerRun, batches
from monitor.store import repeats, sketches
from monitor.store.links import page_links
from monitor.store.marks import load_marks, set_marks
from monitor.store.sketches import SketchChange
from pages.statements import CONTACTS

PAGES_PER_STEP = 512  # with more, shared keys and partners are loaded less often, but writers wait longer
MOST_LINKS = 256  # links of one page that are followed to find its partners
MOST_EDITS = 1000  # pages whose former sketches are kept in memory; with more, it is as quick to search afresh
PAGE_NUMBERS = np.dtype("<u4")

# The sketch that each changed page had, which lets the search look at changed elements only.
FormerSketches = dict[int, bytes]


def take_in(job: WorkerRun, changed: Sequence[int]) -> FormerSketches | None:
    """Takes in the changed pages and gives their former sketches, unless they are many or a search is unfinished."""
    with job.store.read() as db:
        is_small = len(changed) <= MOST_EDITS and not sketches.unsearched_pages(db)
        # Most text is on one page only. For many pages, it is quicker to list the rest than to ask about each key.
        shared = repeats.shared_excerpts(db) if len(changed) >= PAGES_PER_STEP else None
    formers, done = dict[int, bytes](), 0
    for ids in batches(changed, PAGES_PER_STEP):
        with job.store.write() as db:
            changes = sketches.load_changes(db, ids)
            _count_repeats(db, changes, shared)
            _mark_for_search(db, changes, job.config.discovery.exhaustive)
        formers |= {change.page: change.former for change in changes if is_small}
        job.advance("Looking for repeats", done := done + len(ids), len(changed))
    return formers if is_small else None


def _count_repeats(db: Connection, changes: Sequence[SketchChange], shared: set[str] | None) -> None:
    """Asks the indexes how many pages have each key that these pages have or had, and keeps those that several do."""
    promises: dict[str, tuple[str, float]] = {}
    gained, excerpts = Counter[str](), set[int]()
    for change in changes:
        former, present = Sketch.unpack(change.former), Sketch.unpack(change.sketch)
        had, has = former.promises(), present.promises()
        promises |= had | has
        gained.update(has.keys() - had.keys() if change.former else ())
        excerpts.update(former.excerpts["key"].tolist(), present.excerpts["key"].tolist())
    asked = [key for key in promises if shared is None or " " in key or key in shared]
    counts, rows = dict.fromkeys(promises, 0) | repeats.count_pages(db, asked, MOST_PAGES), []
    names = [key for key, (sort, _) in promises.items() if sort == Form.NAME.name and counts[key] > 1]
    roles = repeats.count_pages(db, list(map(role_key, names)), 1)
    counts |= {key: 0 for key in names if not roles[role_key(key)]}
    for key, (sort, promise) in promises.items():
        if counts[key] > 1:
            # Many copies speak for a text or an address, but a date or price on many pages is mostly chance.
            is_one_thing = sort in Form.__members__ or sort in CONTACTS
            promise *= log2(counts[key]) if is_one_thing else 1 / log2(max(counts[key], 8))
            arrival = Arrival.TOGETHER if gained[key] >= counts[key] else Arrival.APART if gained[key] else None
            rows.append((key, sort, promise, arrival))
    repeats.save_repeats(db, rows, (key for key, count in counts.items() if count < 2))
    repeats.renew_included(db, excerpts)


def _mark_for_search(db: Connection, changes: Sequence[SketchChange], exhaustive: bool) -> None:
    targets = page_links(db, (change.url for change in changes))
    links = {
        change.page: _pack([_address_number(url) for url in targets.get(change.url, [])[:MOST_LINKS]])
        for change in changes
        if change.sketch
    }
    sketches.mark_taken_in(db, {change.page: links.get(change.page) for change in changes})
    sketches.mark_unsearched(db, None if exhaustive else (n for change in changes for n in _unpack(change.partners)))
    set_marks(db, offering="")
    if any(change.links != links.get(change.page) for change in changes):
        set_marks(db, paired=False)


def search_pages(job: WorkerRun, formers: FormerSketches | None) -> None:
    exhaustive = job.config.discovery.exhaustive
    paired_anew = set() if exhaustive else _pair(job)
    with job.store.read() as db:
        unsearched = sketches.unsearched_pages(db)
    known = set() if formers is None else {page for page in unsearched if formers.get(page) != b""} - paired_anew
    searches = _searches(job, unsearched, known, formers or {})
    done = 0
    for ids, found in job.map(find_included, searches, lengthy=exhaustive and len(unsearched) > PAGES_PER_STEP):
        for some in batches(ids, PAGES_PER_COMMIT):
            with job.store.write() as db:
                parts = {part for page in some for part in sketches.save_inclusions(db, page, found[page].tolist())}
                repeats.renew_included(db, parts)
        job.advance("Comparing pages", done := done + len(ids), len(unsearched))


def _pair(job: WorkerRun) -> set[int]:
    """Stores new partners, if any link has changed, and returns the pages that have them."""
    with job.store.read() as db:
        if load_marks(db).paired:
            return set()
        graph = sketches.link_graph(db, (site.name for site in job.config.sites))
    ids = {_address_number(url): page for page, url, _, _, _ in graph}
    links = {page: [ids[number] for number in _unpack(targets) if number in ids] for page, _, _, targets, _ in graph}
    settings, sites = job.config.discovery, {page: site for page, _, site, _, _ in graph}
    job.advance("Pairing pages", 0, len(graph))
    partners = pair_pages(links, sites, settings.source_hops, settings.target_hops, MOST_PARTNERS)
    changed = [(packed, page) for page, *_, former in graph if (packed := _pack(sorted(partners[page]))) != former]
    for some in batches(changed, PAGES_PER_COMMIT * 8):
        with job.store.write() as db:
            sketches.save_partners(db, some)
    with job.store.write() as db:
        set_marks(db, paired=True)
    return {page for _, page in changed}


def _searches(
    job: WorkerRun, unsearched: Mapping[int, bytes | None], known: set[int], formers: FormerSketches
) -> Iterator[tuple[Sequence[int], InclusionSearch]]:
    settings = job.config.discovery
    for ids in batches(list(unsearched), max(len(unsearched), 1) if settings.exhaustive else PAGES_PER_STEP):
        partners: Partners = {page: None if settings.exhaustive else _unpack(unsearched[page]) for page in ids}
        wanted = {partner for others in partners.values() for partner in others or ()}.union(ids)
        with job.store.read() as db:
            packed = dict.fromkeys(wanted, b"") | sketches.load_sketches(db, None if settings.exhaustive else wanted)
            results = {page: np.array(sketches.load_inclusions(db, page), INCLUDED) for page in ids if page in known}
        edits = {page: former for page, former in formers.items() if results and page in packed}
        yield ids, InclusionSearch(partners, packed, settings.min_ratio, results, edits)


def _address_number(url: str) -> int:
    return crc32(url.encode(errors="replace"))


def _pack(numbers: Sequence[int]) -> bytes:
    return np.array(numbers, PAGE_NUMBERS).tobytes()


def _unpack(packed: bytes | None) -> list[int]:
    return list(np.frombuffer(packed or b"", PAGE_NUMBERS).tolist())
