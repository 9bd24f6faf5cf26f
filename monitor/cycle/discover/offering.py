"""Makes facts of the most promising keys, ranks them, and stores the best as proposals."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from pydantic import TypeAdapter
from sqlalchemy import Connection
from zstandard import compress, decompress

from discovery import tuning
from discovery.drafting import DraftRequest, ListPage, draft, propose_catalogs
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
from discovery.proposal import Proposal, predecessors
from discovery.sketch import Form, Sketch, excerpt_key
from monitor.config import Config
from monitor.cycle.batches import WorkerRun
from monitor.cycle.catalogs.tracked import all_catalogs
from monitor.cycle.constraints.registry import all_constraints
from monitor.findings.snapshot import Snapshot
from monitor.store import repeats
from monitor.store.catalogs import watched_pages
from monitor.store.marks import digest, set_marks
from monitor.store.proposals import Draft, RankedProposal, load_decided, load_drafts, save_drafts, save_offers
from monitor.store.sketches import list_pages, load_sketches
from pages.page import Page
from pages.statements import Force
from pages.urls import normalise
from pages.values import ValueKind

log = logging.getLogger(__name__)

MOST_OPEN = 50  # a webmaster reads no more; as those are decided, the next best take their place
KEYS_PER_SORT = 50  # keys that are looked at, beside one for each decided proposal
MOST_STATEMENTS = 60  # statements of one value that are weighed
DRAFTS_PER_PROPOSAL = 3  # drafts that are tried, as each may parse pages
KEPT_ELEMENTS = 100_000  # elements of the parsed pages that are kept from one draft to the next, about 80 MB
KEPT_SKETCHES = 1024
LIST_PAGES = 200  # list pages that are looked at

_FACTS = TypeAdapter(list[Fact])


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
        repeats.save_facts(db, finder.made)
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
        rows = repeats.most_promising(self._db, keys_per_sort)
        for done, (key, arrival, stored) in enumerate(rows):
            if stored:
                facts = _FACTS.validate_json(decompress(stored))
            else:
                self._job.advance("Matching repeats", done, len(rows))
                facts = self._value_facts(key) if " " in key else self._text_facts(key)
                self.made[key] = compress(_FACTS.dump_json(facts))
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
        number = int(key.removeprefix(repeats.INCLUDED), 16)
        if not key.startswith(repeats.INCLUDED):
            return text_facts(key, self._copies(number, tuning.MOST_PAGES))
        wholes = repeats.wholes_of(self._db, number)[:MOST_WHOLES]
        including = [copy for whole in wholes for copy in self._copies(whole, MOST_WHOLES)]
        return text_facts(key, self._copies(number, tuning.MOST_PAGES), including)

    def _copies(self, key: int, most_pages: int) -> list[Copy]:
        return [
            Copy(page, Form(each.form), each.start, each.end, each.wording)
            for page, page_id, _ in islice(self._holders(excerpt_key(key)), most_pages)
            for each in self._sketch(page_id).under(key)
        ]

    def _holders(self, key: str) -> Iterator[tuple[FactPage, int, int]]:
        """Yields each page that has a key and counts, with its id and the position of the statement."""
        for row in repeats.holders_of(self._db, key):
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
    """Drafts the best facts, and as many more as made no proposal or one that was decided."""
    offers: dict[str, RankedProposal] = {}  # by signature, as two keys can lead to the same places
    waiting = iter([each for each in scored if each[1].key not in decided][: DRAFTS_PER_PROPOSAL * MOST_OPEN])
    unclaimed = {key: decided[key] for key in sorted(decided.keys() - {fact.key for _, fact in scored})}
    while some := list(islice(waiting, MOST_OPEN - len(offers))):
        proposals = drafter.draft([fact for _, fact in some])
        settled = predecessors(proposals, unclaimed)
        for score, fact in some:
            if (proposal := proposals.get(fact.key)) and fact.key not in settled:
                offers.setdefault(
                    proposal.signature, RankedProposal(fact.key, score, fact.only_on(proposal.urls).sites, proposal)
                )
    return list(offers.values())


def _catalogs(job: WorkerRun, db: Connection, decided: Mapping[str, Proposal]) -> Iterator[RankedProposal]:
    tracked = {normalise(url) for catalog in all_catalogs(db, job.config) for url in catalog.url}
    lists = [
        page for page in map(ListPage._make, list_pages(db, LIST_PAGES)) if _counts(job.config, page.site, page.url)
    ]
    for page, score, proposal in propose_catalogs(lists, tracked):
        if proposal.signature not in decided:
            yield RankedProposal(proposal.signature, score, frozenset({page.site}), proposal)
