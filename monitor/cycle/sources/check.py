"""Compares changed pages with every source, and a changed source with the pages that it may concern."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from constraints.doubts import cell_statement
from constraints.findings import Finding, Quote, cut, quote_statement
from constraints.kinds import Kind, State
from constraints.matcher.match import STALE, Match
from discovery.sources.cells import CellIndex, row_key
from discovery.sources.matching import Agreement, CellMatch, as_mismatch, compare, mismatch_key
from monitor.config.source import SourceTable
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.findings import LIVE, StoredFinding, findings, load_findings, matching
from monitor.store.pages import CYCLES_UNREAD, PageState, load_document, states_of
from monitor.store.sources import (
    SourcePlace,
    SourceUpdate,
    cell_agreements,
    places_of_cells,
    places_on_pages,
    site_page_ids,
)
from pages.document import SOURCE_SCHEME, is_source
from pages.message import say, verbatim
from pages.sheets.workbook import Workbook

MOST_ROWS_LOOKED_UP = 200  # that have changed; with more, it is as quick to read every page

_UNREAD = "unread"  # in place of a cell's key
_INDEXES: dict[str, tuple[bytes, CellIndex]] = {}  # a cache, with one version of each source


def check(snapshot: Snapshot) -> Outcome:
    outcome = Outcome()
    stored = {each.finding.key: each.finding for each in source_findings(snapshot)}
    for source in snapshot.config.sources:
        prefix = mismatch_key(source.address)
        own = {key.removeprefix(prefix): stored.pop(key) for key in list(stored) if key.startswith(prefix)}
        own.pop(_UNREAD, None)
        if state := snapshot.state(source.address):
            outcome.add(_readability(source, state))
            if state.version and not snapshot.is_held_back(state.url):
                outcome.add(_SourceCheck(snapshot, state, own).run())
    outcome.closed |= stored.keys()  # their sources have left the config
    return outcome


def source_findings(snapshot: Snapshot, states: Collection[State] = (*LIVE, State.DISMISSED)) -> list[StoredFinding]:
    is_of_source = findings.c.key.between(SOURCE_SCHEME, f"{SOURCE_SCHEME}\x7f")
    return load_findings(snapshot.db, is_of_source, *matching(states=states))


def cells_in(snapshot: Snapshot, version: int) -> CellIndex:
    """Reads a source's cells, or has them from the last time. Indexing 50,000 rows takes seconds."""
    document = load_document(snapshot.db, version)
    kept = _INDEXES.get(document.url)
    if not kept or kept[0] != document.body:
        kept = _INDEXES[document.url] = document.body, CellIndex(Workbook.unpack(document.body))
    return kept[1]


def _readability(source: SourceTable, state: PageState) -> Outcome:
    """A source that has a good version may fail for a while, as it does when someone is saving it."""
    key = mismatch_key(source.address, _UNREAD)
    if not state.error:
        return Outcome(cleared={key})
    if state.version and state.failures < CYCLES_UNREAD:
        return Outcome()
    if state.version:
        reason = say("Pages are compared with its last good version, because {error}.", error=state.error)
    else:
        reason = say("No page is compared with it, because {error}.", error=state.error)
    summary, place = say("The source {name} cannot be read", name=source.name), Quote(state.url, "", title=source.name)
    return Outcome([Finding(Kind.UNCHECKED, key, summary, reason, (place,), weight=0.9)])


class _SourceCheck:
    """Checks one source. `stored` has its findings by the keys of their cells."""

    def __init__(self, snapshot: Snapshot, state: PageState, stored: dict[str, Finding]) -> None:
        self.snapshot, self.state, self.stored = snapshot, state, stored
        self.formers: dict[str, list[str]] = {key: each.memo["formers"] for key, each in stored.items()}

    def run(self) -> Outcome:
        snapshot, state = self.snapshot, self.state
        ids = {page.id for page in snapshot.changes if not is_source(page.url)}
        has_changed = state.url in snapshot.changed_urls
        if not (state.version and (ids or has_changed)):
            return Outcome()
        index = cells_in(snapshot, state.version)
        if has_changed:
            ids |= self._concerned_pages(index)
        before: dict[int, list[SourcePlace]] = defaultdict(list)
        for place in places_on_pages(snapshot.db, state.url, ids):
            before[place.page].append(place)
        pages = [page for page in states_of(snapshot.db, ids) if page.version and not snapshot.is_exempt(page.url)]
        after = [place for page in pages for place in self._places_on(page, index, before[page.id])]
        gone = [place for places in before.values() for place in places]
        # Any cell may have moved to another row, so a changed source has all its findings worded again.
        touched = {place.cell for place in (*gone, *after) if place.agreement != Agreement.AGREES}
        touched |= self.stored.keys() if has_changed else self.stored.keys() & {p.cell for p in (*gone, *after)}
        kept = [place for place in places_of_cells(snapshot.db, state.url, touched) if place.page not in ids]
        outcome = self._conclude(index, touched, kept + after, {page.url for page in pages})
        outcome.sources.append(SourceUpdate(state.url, ids, after))
        return outcome

    def _concerned_pages(self, index: CellIndex) -> set[int]:
        """Finds the pages that state a changed row, or have one of its words or values. Also notes the old texts."""
        snapshot, state = self.snapshot, self.state
        if not state.checked_version:
            return set(site_page_ids(snapshot.db))
        old = CellIndex(Workbook.unpack(load_document(snapshot.db, state.checked_version).body))
        rows = index.changed_rows(old)
        stated = {cell for cell, _ in cell_agreements(snapshot.db, state.url) if row_key(cell) in rows}
        is_few = len(rows) <= MOST_ROWS_LOOKED_UP
        for row in rows if is_few else set(map(row_key, stated)):
            for cell in index.cells_of(row):
                if (was := old.text_of(cell)) and was != cell.text:
                    earlier = (text for text in self.formers.get(cell.key, ()) if text not in (was, cell.text))
                    self.formers[cell.key] = [*earlier, was]
        if not is_few:
            return set(site_page_ids(snapshot.db))
        keys = frozenset(key for each in (old, index) for row in rows for key in each.search_keys(row))
        found = (snapshot.state(url) for url in snapshot.search((keys,)))
        return {page.id for page in found if page} | {p.page for p in places_of_cells(snapshot.db, state.url, stated)}

    def _places_on(self, page: PageState, index: CellIndex, before: list[SourcePlace]) -> Iterator[SourcePlace]:
        if self.snapshot.stopping.is_set():
            return
        statements = [row.statement for row in self.snapshot.statements_on(page.url).rows]
        known = {(place.cell, place.wording) for place in before if place.agreement != Agreement.MAY_DIFFER}
        for found in compare(statements, index, self.formers, known):
            if reviewed := self._review(found):
                quote = replace(self._quote(reviewed, page, index.language), remark=reviewed.remark)
                yield SourcePlace(found.cell.key, page.id, reviewed.agreement, found.said.wording, quote)

    def _review(self, found: CellMatch) -> CellMatch | None:
        """Lets a language model decide a place that differs, if there is one. None stands for a dropped place."""
        opinions, cell = self.snapshot.opinions, found.cell
        if found.agreement is Agreement.AGREES or not opinions.is_on:
            return found
        name = next(source.name for source in self.snapshot.config.sources if source.address == self.state.url)
        right, built_in = cell_statement(cell.text, cell.name, cell.header), Match(found.probability, verbatim(""))
        if not (verdict := opinions.on_source(name, right, found.said.statement, built_in)):
            return None
        agreement = Agreement.DIFFERS if verdict.probability >= STALE else Agreement.MAY_DIFFER
        decided = found._replace(agreement=agreement, probability=verdict.probability, remark=verdict.remark)
        return decided if verdict.remark else found

    def _quote(self, found: CellMatch, state: PageState, language: str) -> Quote:
        """A place that agrees is quoted from its statement, which spares parsing its page."""
        said = found.said.statement
        if found.agreement is Agreement.AGREES or not (page := self.snapshot.page(state.url)):
            return Quote(state.url, *cut(said.text.replace("\n", " "), [said.span]), state.title, label=said.label)
        return replace(quote_statement(said, page), instead=(found.instead(language),), probability=found.probability)

    def _conclude(self, index: CellIndex, cells: set[str], places: list[SourcePlace], read: set[str]) -> Outcome:
        """`read` are the addresses of the pages that were compared just now."""
        quotes: dict[str, dict[Agreement, list[Quote]]] = defaultdict(lambda: defaultdict(list))
        for place in sorted(places, key=lambda place: place.quote.url):
            quotes[place.cell][Agreement(place.agreement)].append(place.quote)
        outcome = Outcome()
        for key in sorted(cells):
            cell, stored, found = index.cell(key), self.stored.get(key), quotes[key]
            # Once its stale places agree it is over, whatever else was possible.
            may_suspect = self.snapshot.config.discovery.enabled and not (stored and stored.stale)
            if cell and (found[Agreement.DIFFERS] or (found[Agreement.MAY_DIFFER] and may_suspect)):
                outcome.found.append(as_mismatch(self.state.url, index.name, cell, found, self.formers.get(key, ())))
            elif cell and stored and stored.stale_urls & read:
                outcome.cleared.add(mismatch_key(self.state.url, key))
            else:  # its row or its pages have gone, and nobody corrected anything
                outcome.closed.add(mismatch_key(self.state.url, key))
        return outcome
