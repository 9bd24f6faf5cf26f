"""Gives checks the stored pages at one moment, with a language model's stored answers about their doubtful places."""

from __future__ import annotations

from collections import OrderedDict, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property, lru_cache, partial
from itertools import islice
from threading import Event

from sqlalchemy import Connection

from constraints.doubts import Answer, Doubt, decided, doubt_of_edit, doubt_of_pair, doubt_of_source, is_copy
from constraints.drift.candidate import Candidate
from constraints.drift.judge import EditCase, speaks_for_today
from constraints.drift.places import Revision
from constraints.drift.sorts import EditSort
from constraints.kinds import ALARMS, Kind, State
from constraints.matcher.match import POSSIBLE, STALE, SUSPECT, Match
from constraints.matcher.pair import likeness, same_sentence
from monitor.app import Monitor
from monitor.config import Config, Site
from monitor.store import index
from monitor.store.findings import LIVE, StoredFinding, load_findings, matching
from monitor.store.opinions import load_answer, model_key
from monitor.store.pages import PageState, load_document, page_state
from monitor.store.verdicts import load_verdicts
from pages.document import Document
from pages.edits.edit import Edit
from pages.keys import Query, terms_query
from pages.page import Page
from pages.statement_table import StatementTable
from pages.statements import Statement

FAINT = 0.03  # the probability from which two different values are worth a question; any site has thousands below it
MANY_COPIES = 4  # pages with one passage, from which it is one question; fewer are told apart by their surroundings
COPY_PAGES = 30  # pages that are searched for those copies
COPY_TERMS = 6  # terms on each side of a value, by which the index finds those pages


KEPT_ELEMENTS = 100_000  # of parsed pages, about 80 MB
KEPT_STATEMENTS = 12_000  # about 50 MB, once all have been matched
FEWEST_KEPT_TABLES = 4  # however large they are, since the matcher goes back and forth between a few pages
KEPT_ANSWERS = 1 << 14  # of the index


class Opinions:
    """A language model's stored answers. Each `on_` method returns its verdict if any, and else the built-in one.

    Nothing here uses the network. `monitor.cycle.opinion` asks what is `wanted`, and runs the check again.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._settings = snapshot, snapshot.config.second_opinion
        self._model = model_key(self._settings) if self._settings else ""
        self.is_on = bool(self._settings)
        self.answers: dict[str, Answer | None] = {}  # by the id of the question
        self.wanted: dict[Doubt, float] = {}  # with how far the built-in verdict is from its threshold
        self._wordings: dict[tuple[str, str], list[Edit]] = defaultdict(list)  # by the change that they make

    def expect(self, cases: Iterable[EditCase]) -> None:
        """Takes note of the cases that are looked up together, as several may be one change in other words."""
        self._wordings.clear()
        for case in cases if self.is_on else ():
            self._wordings[case.edit.fact].append(case.edit)

    def on_edit(self, case: EditCase, statement: Statement, found: Match | None) -> Match | None:
        """Decides a place that did not follow an edit. None stands for one that is dropped.

        A change that was made in many passages is one question, which shows the passage that is most like the place.
        """
        edits = [edit for edit in self._wordings.get(case.edit.fact, [case.edit]) if self._is_shared(edit.url)]
        is_open = self._may_ask(case.edit.now, statement) and all(self._may_ask(e.now, statement) for e in edits)
        if not (is_open and (found or _may_state_it(case, statement))):
            return found
        copies = self._copies(statement)
        edit = max(edits, key=lambda edit: (same_sentence(edit.was, copies[0]), likeness(edit.was, copies[0])))
        probability = found.probability if found else POSSIBLE * likeness(edit.was, statement)
        return self._decide(doubt_of_edit(edit, copies), found, abs(probability - STALE), len(copies) > 1)

    def on_pair(self, one: Statement, other: Statement, found: Match) -> Match | None:
        """Decides two statements with different values. A suspect is only possible anyway, so doubt moves nothing."""
        if found.probability < FAINT or not self._may_ask(one, other) or self._is_reported(one, other):
            return found
        doubt = doubt_of_pair(self._copies(one), self._copies(other))
        return self._decide(doubt, found, abs(found.probability - SUSPECT), keeps_if_unsure=True)

    def on_source(self, source: str, cell: Statement, statement: Statement, found: Match | None) -> Match | None:
        """Decides a place that differs from a cell of the source with that name."""
        is_shared = self._settings and source in self._settings.share_sources and self._is_shared(statement.url)
        if not is_shared or self._snapshot.verdict_on(cell, statement) is not None:
            return found
        copies, probability = self._copies(statement), found.probability if found else 0
        return self._decide(doubt_of_source(cell, copies), found, abs(probability - STALE), len(copies) > 1)

    def _decide(self, doubt: Doubt, found: Match | None, certainty: float, keeps_if_unsure: bool) -> Match | None:
        if doubt.id not in self.answers:
            self.answers[doubt.id] = load_answer(self._snapshot.db, self._model, doubt.id)
        if not (answer := self.answers[doubt.id]):
            self.wanted[doubt] = min(certainty, self.wanted.get(doubt, 1))
            return found
        return found if answer is Answer.UNSURE and keeps_if_unsure else decided(found, answer)

    def _may_ask(self, one: Statement, other: Statement) -> bool:
        """Says whether both may be sent, and no person has judged them."""
        is_shared = self._is_shared(one.url) and self._is_shared(other.url)
        return is_shared and self._snapshot.verdict_on(one, other) is None

    def _is_reported(self, one: Statement, other: Statement) -> bool:
        """Says whether one drift, violation or mismatch has both places, so that no suspect would be shown."""
        ours, theirs = (self._alarms.get((each.url, each.href or each.part), set()) for each in (one, other))
        return not ours.isdisjoint(theirs)

    @cached_property
    def _alarms(self) -> dict[tuple[str, str], set[int]]:
        """The ids of the live alarms, by each page and text that they mark."""
        found = defaultdict(set)
        for stored in self._snapshot.findings(*ALARMS):
            for _, quote in stored.finding.places:
                for text in quote.marked:
                    found[quote.url, text].add(stored.id)
        return found

    def _is_shared(self, url: str) -> bool:
        return bool(self._settings and (site := self._snapshot.site_of(url)) and self._settings.shares(site))

    def _copies(self, statement: Statement) -> list[Statement]:
        """Gives the statement alone or, if many pages make it, the same few copies whichever of them it is."""
        if statement.framed:
            return [statement]
        before, after = statement.beside(COPY_TERMS)
        urls = self._snapshot.search(terms_query((*before, *statement.terms, *after)), COPY_PAGES)
        if len(urls) < MANY_COPIES:
            return [statement]
        pages = (self._repeating(statement, url) for url in sorted(urls) if self._is_shared(url))
        firsts = (next((each for each in page if is_copy(each, statement)), None) for page in pages)
        copies = list(islice(filter(None, firsts), MANY_COPIES))
        return copies if len(copies) == MANY_COPIES else [statement]

    def _repeating(self, statement: Statement, url: str) -> Iterable[Statement]:
        if statement.value:
            return self._snapshot.statements_on(url).stating(statement.value)
        return candidate.repeating(statement) if (candidate := self._snapshot.candidate(url)) else ()


def _may_state_it(case: EditCase, statement: Statement) -> bool:
    """Says whether a place that the built-in rules dropped is worth a question. Everyday words are, in a copy."""
    if case.sort in (EditSort.LINK, EditSort.REWORDING) or not speaks_for_today(statement, case.edit):
        return False
    return case.sort is not EditSort.PHRASE or len(case.edit.was.terms) > 1 or same_sentence(case.edit.was, statement)


class Snapshot:
    """Addresses are normalised ones throughout. Nothing here writes or uses the network."""

    def __init__(
        self,
        db: Connection,
        config: Config,
        now: datetime,
        changes: Sequence[PageState] = (),
        stopping: Event | None = None,
    ) -> None:
        self.db = db
        self.config = config
        self.now = now
        self.changes = changes  # the pages to check: new, edited, moved or gone since they were last checked
        self.stopping = stopping or Event()  # once it is set, the outcome will not be used
        self.statement_ids = lru_cache(KEPT_ANSWERS)(partial(index.statement_ids, db))
        self.count_pages = lru_cache(KEPT_ANSWERS)(lambda query, most: len(index.search(db, query, most)))
        self._states: dict[str, PageState | None] = {}
        self._parsed: OrderedDict[int, Page] = OrderedDict()
        self._tables: OrderedDict[str, StatementTable] = OrderedDict()
        self._elements = self._statements = 0

    @cached_property
    def changed_urls(self) -> frozenset[str]:
        return frozenset(change.url for change in self.changes)

    @cached_property
    def opinions(self) -> Opinions:
        """What a language model has said of doubtful places, if the config names one."""
        return Opinions(self)

    def state(self, url: str) -> PageState | None:
        """The page that an address stands for now, wherever it has moved."""
        if url not in self._states:
            self._states[url] = page_state(self.db, url)
        return self._states[url]

    def is_held_back(self, url: str) -> bool:
        """Whether a page has a version that is not up for checking yet, as while its site is being crawled."""
        state = self.state(url)
        return bool(state and state.version != state.checked_version and state.url not in self.changed_urls)

    def is_exempt(self, url: str) -> bool:
        """Whether the config says that a page is never stale."""
        site = self.site_of(url)
        return not site or site.archives(url) or (url != site.url and site.matches(site.exclude, url))

    def page(self, url: str) -> Page | None:
        """A page's last good version."""
        state = self.state(url)
        return self.version(state, state.version) if state else None

    def candidate(self, url: str) -> Candidate | None:
        return Candidate.of(page) if (page := self.page(url)) else None

    def revision(self, url: str) -> Revision | None:
        """A page as it was last checked and as it is now. None if it is gone."""
        if not ((state := self.state(url)) and (new := self.page(url))):
            return None
        if (key := (Revision, state.checked_version)) not in new.memory:
            new.memory[key] = Revision(self.version(state, state.checked_version), new)
        revision: Revision = new.memory[key]
        return revision

    def version(self, state: PageState, version: int | None) -> Page | None:
        """One version of a page, such as `state.checked_version`."""
        if version is None:
            return None
        if version not in self._parsed:
            while self._elements > KEPT_ELEMENTS:
                self._elements -= len(self._parsed.popitem(last=False)[1].elements)
            self._parsed[version] = Page(self.document(state, version))
            self._elements += len(self._parsed[version].elements)
        self._parsed.move_to_end(version)
        return self._parsed[version]

    def document(self, state: PageState, version: int) -> Document:
        site = self.config.site_named(state.site)
        return load_document(self.db, version, site.ignore if site else ())

    def site_of(self, url: str) -> Site | None:
        state = self.state(url)
        if site := self.config.site_named(state.site if state else None):
            return site
        sites = (site for site in self.config.sites if url == site.url or url.startswith(site.prefix))
        return max(sites, key=lambda site: len(site.prefix), default=None)

    def search(self, query: Query, limit: int | None = None) -> list[str]:
        """The addresses of the pages that have the keys."""
        return index.search(self.db, query, limit)

    def statements_on(self, url: str) -> StatementTable:
        """Gives a page's statements. None is of the past if the config says that the page is kept current."""
        if url not in self._tables:
            while self._statements > KEPT_STATEMENTS and len(self._tables) >= FEWEST_KEPT_TABLES:
                self._statements -= len(self._tables.popitem(last=False)[1].rows) + 1
            state = self.state(url)
            is_indexed = state and state.version == state.indexed_version
            table = index.load_statements(self.db, state.id, state.url) if state and is_indexed else StatementTable()
            if (site := self.site_of(url)) and site.keeps_current(url):
                table = table.in_force()
            self._tables[url] = table
            self._statements += len(table.rows) + 1
        self._tables.move_to_end(url)
        return self._tables[url]

    def copies_of(self, ids: Iterable[int], within: Collection[str] | None = None) -> Iterator[Iterator[Statement]]:
        """Each of these statements as every page makes it, or as those pages do."""
        for number in ids:
            places = (place for place in index.places_of(self.db, number) if within is None or place[0] in within)
            yield (self.statements_on(url).rows[position].statement for url, position in places)

    def values_under(self, query: Query, most: int) -> Iterator[tuple[int, str]]:
        return index.values_under(self.db, query, most)

    def site_folder(self, url: str) -> str:
        """Gives the address of the top folder of a page's site, or nothing for a page outside all sites."""
        return site.prefix if (site := self.site_of(url)) else ""

    def verdict_on(self, one: Statement, other: Statement) -> bool | None:
        """Whether a person has said of two statements with these labels on this site that they are one fact."""
        site = self.site_of(other.url) if self._verdicts else None
        return self._verdicts.get((site.name, one.label.casefold(), other.label.casefold())) if site else None

    def findings(
        self, *kinds: Kind, urls: Collection[str] | None = None, states: Collection[State] = LIVE
    ) -> list[StoredFinding]:
        """The findings with a place on one of the pages, if any are given."""
        return load_findings(self.db, *matching(kinds, states, urls=urls))

    @cached_property
    def _verdicts(self) -> dict[tuple[str, str, str], bool]:
        return load_verdicts(self.db)


@contextmanager
def snapshot_of(monitor: Monitor) -> Iterator[Snapshot]:
    with monitor.store.read() as db:
        yield Snapshot(db, monitor.config, monitor.now())
