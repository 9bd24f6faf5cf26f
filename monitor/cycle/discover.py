"""Takes in the pages that changed, searches them for inclusions, and offers the best proposals. Start at `discover`.

Each step records what it leaves to the next in the transaction that stores its own results, so a kill loses nothing.
"""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from math import log2
from zlib import crc32

import numpy as np
from filelock import Timeout
from sqlalchemy import Connection
from zstandard import compress, decompress

from discovery.drafting import DraftRequest, ListPage, draft, is_variant, propose_catalogs
from discovery.facts import (
    MOST_WHOLES,
    Arrival,
    Copy,
    Fact,
    FactPage,
    ranked,
    text_facts,
    value_facts,
    widest,
    without_bygones,
)
from discovery.included import INCLUDED, InclusionSearch, Partners, find_included
from discovery.proposal import MOST_PAGES, MOST_PARTNERS, Proposal, predecessors
from discovery.reduction import pair_pages
from discovery.sketch import Form, Sketch, excerpt_key, role_key
from monitor.app import Monitor, Progress
from monitor.config import Config
from monitor.cycle.batches import PAGES_PER_COMMIT, WorkerRun, batches
from monitor.cycle.catalogs import all_catalogs
from monitor.cycle.constraints.registry import all_constraints
from monitor.findings.snapshot import Snapshot
from monitor.store import sketches
from monitor.store.catalogs import watched_pages
from monitor.store.codec import Codec
from monitor.store.database import Store
from monitor.store.links import page_links
from monitor.store.marks import digest, load_marks, set_marks, settings_digest
from monitor.store.proposals import (
    Draft,
    RankedProposal,
    decided_ids,
    load_decided,
    load_drafts,
    save_drafts,
    save_offers,
)
from monitor.store.sketches import (
    INCLUSION_PREFIX,
    SketchChange,
    changed_pages,
    count_pages,
    forget_repeats,
    holders_of,
    list_pages,
    load_sketches,
    mark_all_changed,
    most_promising,
    renew_included,
    save_facts,
    save_repeats,
    shared_excerpts,
    wholes_of,
)
from pages.page import Page
from pages.statements import CONTACTS, Force
from pages.urls import normalise
from pages.values import ValueKind

PAGES_PER_STEP = 512  # with more, shared keys and partners are loaded less often, but writers wait longer
MOST_LINKS = 256  # links of one page that are followed to find its partners
MOST_EDITS = 1000  # pages whose former sketches are kept in memory; with more, it is as quick to search afresh
PAGE_NUMBERS = np.dtype("<u4")

# The sketch that each changed page had, which lets the search look at changed elements only.
FormerSketches = dict[int, bytes]


log = logging.getLogger(__name__)

MOST_OPEN = 50  # a webmaster reads no more; as those are decided, the next best take their place
KEYS_PER_SORT = 50  # keys that are looked at, beside one for each decided proposal
MOST_STATEMENTS = 60  # statements of one value that are weighed
DRAFTS_PER_PROPOSAL = 3  # drafts that are tried, as each may parse pages
KEPT_ELEMENTS = 50_000  # elements of the parsed pages that are kept from one draft to the next, about 40 MB
KEPT_SKETCHES = 1024
LIST_PAGES = 200  # list pages that are looked at

_FACTS = Codec(list[Fact])


def take_in(job: WorkerRun, changed: Sequence[int]) -> FormerSketches | None:
    """Takes in the changed pages and gives their former sketches, unless they are many or a search is unfinished."""
    with job.store.read() as db:
        is_small = len(changed) <= MOST_EDITS and not sketches.unsearched_pages(db)
        # Most text is on one page only. For many pages, it is quicker to list the rest than to ask about each key.
        shared = shared_excerpts(db) if len(changed) >= PAGES_PER_STEP else None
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
    counts, rows = dict.fromkeys(promises, 0) | count_pages(db, asked, MOST_PAGES), []
    names = [key for key, (sort, _) in promises.items() if sort == Form.NAME.name and counts[key] > 1]
    roles = count_pages(db, list(map(role_key, names)), 1)
    counts |= {key: 0 for key in names if not roles[role_key(key)]}
    for key, (sort, promise) in promises.items():
        if counts[key] > 1:
            # Many copies speak for a text or an address, but a date or price on many pages is mostly chance.
            is_one_thing = sort in Form.__members__ or sort in CONTACTS
            promise *= log2(counts[key]) if is_one_thing else 1 / log2(max(counts[key], 8))
            arrival = Arrival.TOGETHER if gained[key] >= counts[key] else Arrival.APART if gained[key] else None
            rows.append((key, sort, promise, arrival))
    save_repeats(db, rows, (key for key, count in counts.items() if count < 2))
    renew_included(db, excerpts)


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
                renew_included(db, parts)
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


def offer(job: WorkerRun, decisions: str) -> None:
    with job.store.read() as db:
        decided = load_decided(db)
        snapshot = Snapshot(db, job.config, job.monitor.now())
        finder, drafter = _FactFinder(job, snapshot), _Drafter(job, snapshot)
        facts = _without_tracked_prices(job, db, finder.find(KEYS_PER_SORT + len(decided)))
        facts = without_bygones(facts, snapshot.now.date(), snapshot.count_pages)
        offers = _best(ranked(widest(facts)), drafter, decided) + list(_catalogs(job, db, decided))
    drafter.free_pages()
    with job.store.write() as db:
        save_facts(db, finder.made)
        save_drafts(db, drafter.stored, drafter.current)
        save_offers(db, offers, job.monitor.now(), decided)
        set_marks(db, offering=decisions)


class _FactFinder:
    """Gives the facts of keys as they were stored, and asks the indexes and the matcher only where a page changed."""

    def __init__(self, job: WorkerRun, snapshot: Snapshot) -> None:
        self._job, self._snapshot, self._db = job, snapshot, snapshot.db
        self._sketch = lru_cache(KEPT_SKETCHES)(lambda page: Sketch.unpack(load_sketches(self._db, [page])[page]))
        self.made: dict[str, bytes] = {}

    def find(self, keys_per_sort: int) -> Iterator[Fact]:
        rows = most_promising(self._db, keys_per_sort)
        for done, (key, arrival, stored) in enumerate(rows):
            if stored:
                facts = _FACTS.from_json(decompress(stored))
            else:
                self._job.advance("Matching repeats", done, len(rows))
                facts = self._value_facts(key) if " " in key else self._text_facts(key)
                self.made[key] = compress(_FACTS.to_json(facts))
            yield from (replace(fact, arrival=Arrival(arrival)) if arrival else fact for fact in facts)

    def _value_facts(self, key: str) -> list[Fact]:
        statements, pages = [], {}
        for page, page_id, position in islice(self._holders(key), MOST_STATEMENTS):
            statement = self._snapshot.statements_on(page.url).rows[position].statement
            if statement.force is Force.PAST or self._sketch(page_id).states(key):
                statements.append(statement)
                pages[page.url] = page
        return value_facts(key, statements, pages, self._snapshot)

    def _text_facts(self, key: str) -> list[Fact]:
        number = int(key.removeprefix(INCLUSION_PREFIX), 16)
        if not key.startswith(INCLUSION_PREFIX):
            return text_facts(key, self._copies(number, MOST_PAGES))
        wholes = wholes_of(self._db, number)[:MOST_WHOLES]
        including = [copy for whole in wholes for copy in self._copies(whole, MOST_WHOLES)]
        return text_facts(key, self._copies(number, MOST_PAGES), including)

    def _copies(self, key: int, most_pages: int) -> list[Copy]:
        return [
            Copy(page, Form(each.form), each.start, each.end, each.wording)
            for page, page_id, _ in islice(self._holders(excerpt_key(key)), most_pages)
            for each in self._sketch(page_id).under(key)
        ]

    def _holders(self, key: str) -> Iterator[tuple[FactPage, int, int]]:
        """Yields each page that has a key and counts, with its id and the position of the statement."""
        for row in holders_of(self._db, key):
            if _counts(self._job.config, (page := FactPage._make(row[:-2])).site, page.url):
                yield page, row.id, row.position


def _counts(config: Config, site_name: str, url: str) -> bool:
    """Says whether a page is on a site of the config, and is no archive there."""
    site = config.site_named(site_name)
    return site is not None and not site.archives(url)


def _without_tracked_prices(job: WorkerRun, db: Connection, facts: Iterable[Fact]) -> list[Fact]:
    """Leaves out the prices on a catalog's pages, since the catalog already holds its list against those."""
    tracked = {url for catalog in all_catalogs(db, job.config) for url in watched_pages(db, catalog.name)}
    return [fact for fact in facts if fact.kind is not ValueKind.MONEY or not tracked.issuperset(fact.pages)]


class _Drafter:
    """Drafts facts as proposals, and parses only the pages that have changed since a fact was last drafted."""

    def __init__(self, job: WorkerRun, snapshot: Snapshot) -> None:
        self._job, self._snapshot = job, snapshot
        self._constraints = [(c, {p.url for p in c.places}) for c in all_constraints(snapshot.db, job.config)]
        self._parsed: dict[int, Page] = {}  # by version, the last used at the end
        self.stored = load_drafts(snapshot.db)
        self.current: dict[str, Draft] = {}  # by the keys of the facts that were asked for

    def draft(self, facts: Sequence[Fact]) -> dict[str, Proposal]:
        """Gives the proposals that these facts make, by their keys. Facts on the same pages are taken together."""
        in_order = sorted(facts, key=lambda fact: sorted((-page.elements, url) for url, page in fact.pages.items()))
        for done, fact in enumerate(in_order):
            self._job.advance("Writing proposals", done, len(facts))
            try:
                self.current[fact.key] = self._draft(fact)
            except Exception:  # one page must not hold up all proposals, cycle after cycle
                log.exception("Discovery leaves out a fact on %s", fact.copies[0].page.url)
            self.free_pages(KEPT_ELEMENTS)
        return {key: each.proposal for key, each in self.current.items() if each.proposal}

    def free_pages(self, kept_elements: int = 0) -> None:
        """Frees the pages that were used longest ago. The garbage collector would let hundreds of megabytes pile up."""
        while sum(len(page.elements) for page in self._parsed.values()) > kept_elements:
            self._parsed.pop(next(iter(self._parsed))).discard()

    def _draft(self, fact: Fact) -> Draft:
        settings = self._job.config.discovery
        rivals = [constraint for constraint, watched in self._constraints if watched.issuperset(fact.pages)]
        stated = [(copy.page.url, copy.page.site, copy.form, copy.wording) for copy in fact.copies]
        basis = digest(stated, fact.kind, fact.subject, fact.arrival, [each.signature for each in rivals], settings)
        former = self.stored.get(fact.key)
        if not former or former.basis != basis:
            former = Draft(basis, 0, None)
        if not (edited := {url: page.version for url, page in fact.pages.items() if page.version > former.version}):
            return former
        request = DraftRequest(fact, settings.min_ratio, rivals, former.proposal, edited)
        return Draft(basis, max(edited.values()), draft(request, self._page))

    def _page(self, copy: Copy) -> Page:
        state = self._snapshot.state(copy.page.url)
        assert state  # a page that went would have been taken in, and the facts on it forgotten
        version = copy.page.version
        kept = self._parsed.pop(version, None)
        self._parsed[version] = kept or Page(self._snapshot.document(state, version))
        return self._parsed[version]


def _best(
    scored: Sequence[tuple[float, Fact]], drafter: _Drafter, decided: Mapping[str, Proposal]
) -> list[RankedProposal]:
    """Drafts the best facts, and as many more as made no proposal, a decided one or a variant of a better one."""
    offers: dict[str, RankedProposal] = {}  # by signature, as two keys can lead to the same places
    waiting = iter([each for each in scored if each[1].key not in decided][: DRAFTS_PER_PROPOSAL * MOST_OPEN])
    unclaimed = {key: decided[key] for key in sorted(decided.keys() - {fact.key for _, fact in scored})}
    while some := list(islice(waiting, MOST_OPEN - len(offers))):
        proposals = drafter.draft([fact for _, fact in some])
        settled = predecessors(proposals, unclaimed)
        for score, fact in some:
            if (proposal := proposals.get(fact.key)) and fact.key not in settled:
                sites = fact.only_on(proposal.urls).sites
                if not any(sites <= each.sites and is_variant(proposal, each.proposal) for each in offers.values()):
                    offers.setdefault(proposal.signature, RankedProposal(fact.key, score, sites, proposal))
    return list(offers.values())


def _catalogs(job: WorkerRun, db: Connection, decided: Mapping[str, Proposal]) -> Iterator[RankedProposal]:
    tracked = {normalise(url) for catalog in all_catalogs(db, job.config) for url in catalog.url}
    lists = [
        page for page in map(ListPage._make, list_pages(db, LIST_PAGES)) if _counts(job.config, page.site, page.url)
    ]
    for page, score, proposal in propose_catalogs(lists, tracked):
        if proposal.signature not in decided:
            yield RankedProposal(proposal.signature, score, frozenset({page.site}), proposal)


def discover(monitor: Monitor, progress: Progress | None = None) -> None:
    """Brings the proposals up to date with the indexed pages. If another process is at it, that one is left to."""
    config = monitor.config  # the daemon may load another meanwhile
    try:
        with monitor.store.lock("discover").acquire(timeout=0):
            if config.discovery.enabled:
                _update_proposals(monitor, config, progress)
    except Timeout:
        return


def _update_proposals(monitor: Monitor, config: Config, progress: Progress | None) -> None:
    _follow_settings(monitor.store, config)
    with monitor.store.read() as db:
        changed, settled = changed_pages(db), _decisions(db, config)
        if not changed and load_marks(db).offering == settled:
            return

    with WorkerRun(monitor, config, progress) as job:
        search_pages(job, take_in(job, changed))
        offer(job, settled)


def _follow_settings(store: Store, config: Config) -> None:
    """Has every page taken in again once the config says otherwise which pages count, or how they are searched."""
    settings = settings_digest(config, config.discovery)
    with store.read() as db:
        if load_marks(db).searching == settings:
            return
    with store.write() as db:
        forget_repeats(db)
        mark_all_changed(db)
        set_marks(db, searching=settings, offering="", paired=False)


def _decisions(db: Connection, config: Config) -> str:
    """Makes a digest of all that users have settled, which leaves room for other proposals."""
    rules = [constraint.signature for constraint in all_constraints(db, config)]
    return digest(decided_ids(db), rules, [catalog.url for catalog in all_catalogs(db, config)])
