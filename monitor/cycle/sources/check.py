"""Compares changed pages with every source, and a changed source with the pages that it may concern."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from constraints.doubts import cell_statement
from constraints.findings import Finding, Quote, cut, quote_statement
from constraints.kinds import Kind, State
from constraints.matcher.match import STALE, Match
from discovery.sources.cells import CellIndex, SourceCell, row_key
from discovery.sources.matching import (
    KEPT_PAGES,
    Agreement,
    CellMatch,
    SiteWordings,
    as_mismatch,
    compare,
    mismatch_key,
)
from discovery.sources.stated import StatedPage
from discovery.sources.words import compare_words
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
    usual_wordings,
)
from pages.document import SOURCE_SCHEME, is_source
from pages.message import say, verbatim
from pages.sheets.workbook import Workbook
from pages.statements import Statement

MOST_ROWS_LOOKED_UP = 200  # that have changed; with more, it is as quick to read every page

_UNREAD = "unread"  # in place of a cell's key
_INDEXES: dict[str, dict[bytes, CellIndex]] = {}  # a cache, with the last two versions of each source


def check(snapshot: Snapshot) -> Outcome:
    """Finds the mismatches with every source, and the sources that cannot be read."""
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
    """Reads one version of a source's cells. Indexing 50,000 rows takes seconds, so it starts from one that is kept."""
    document = load_document(snapshot.db, version)
    kept = _INDEXES.get(document.url, {})
    if document.body not in kept:
        latest = dict(list(kept.items())[-1:])
        index = CellIndex(Workbook.unpack(document.body), next(iter(latest.values()), None))
        kept = _INDEXES[document.url] = latest | {document.body: index}
    return kept[document.body]


def _readability(source: SourceTable, state: PageState) -> Outcome:
    """Reports a source that cannot be read. One with a good version may fail for a while, as when it is being saved."""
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
        self._stated = lru_cache(KEPT_PAGES)(self._stated_page)  # each page is gone through twice

    def run(self) -> Outcome:
        snapshot, state = self.snapshot, self.state
        ids = {page.id for page in snapshot.changes if not is_source(page.url)}
        has_changed = state.url in snapshot.changed_urls
        if not (state.version and (ids or has_changed)):
            return Outcome()
        old = cells_in(snapshot, state.checked_version) if state.checked_version else None
        index = cells_in(snapshot, state.version)
        if has_changed:
            ids |= self._concerned_pages(index, old) if old else set(site_page_ids(snapshot.db))
        before: dict[int, list[SourcePlace]] = defaultdict(list)
        for place in places_on_pages(snapshot.db, state.url, ids):
            before[place.page].append(place)
        pages = [page for page in states_of(snapshot.db, ids) if page.version and not snapshot.is_exempt(page.url)]
        wordings = self._wordings(pages, index, ids)
        after = [place for page in pages for place in self._places_on(page, index, wordings, before[page.id])]
        gone = [place for places in before.values() for place in places]
        # Any cell may have moved to another row, so a changed source has all its findings worded again.
        touched = {place.cell for place in (*gone, *after) if place.agreement != Agreement.AGREES}
        touched |= self.stored.keys() if has_changed else self.stored.keys() & {p.cell for p in (*gone, *after)}
        kept = [place for place in places_of_cells(snapshot.db, state.url, touched) if place.page not in ids]
        outcome = self._conclude(index, touched, kept + after, {page.url for page in pages})
        outcome.sources.append(SourceUpdate(state.url, ids, after))
        return outcome

    def _concerned_pages(self, index: CellIndex, old: CellIndex) -> set[int]:
        """Finds the pages that state a changed row, or have one of its words or values. Also notes the old texts."""
        snapshot, state = self.snapshot, self.state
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

    def _wordings(self, pages: list[PageState], index: CellIndex, ids: set[int]) -> SiteWordings:
        """Learns how each cell is worded, from these pages as they are now and from what is stored of the others."""
        fresh: dict[str, Counter[int]] = defaultdict(Counter)
        urls: dict[tuple[str, int], str] = {}
        for page in takewhile(lambda _: not self.snapshot.stopping.is_set(), pages):
            for cell, agreeing in self._stated(page.url, index).agreeing.items():
                for said in agreeing:
                    fresh[cell.key][said.wording] += 1
                    urls.setdefault((cell.key, said.wording), page.url)

        def usual(cell: SourceCell) -> list[tuple[int, str]]:
            stored = usual_wordings(self.snapshot.db, self.state.url, cell.key, Agreement.AGREES, ids)
            counts = fresh[cell.key] + Counter({wording: count for wording, _, count in stored})
            elsewhere = {wording: url for wording, url, _ in stored}
            return [(each, urls.get((cell.key, each)) or elsewhere[each]) for each, _ in counts.most_common()]

        return SiteWordings(usual, self._statements)

    def _statements(self, url: str) -> list[Statement]:
        return [row.statement for row in self.snapshot.statements_on(url).rows]

    def _stated_page(self, url: str, index: CellIndex) -> StatedPage:
        return StatedPage(self._statements(url), index)

    def _places_on(
        self, page: PageState, index: CellIndex, wordings: SiteWordings, before: list[SourcePlace]
    ) -> Iterator[SourcePlace]:
        """Compares one page. A place that surely differed stays so, and no other grows surer by being seen again."""
        if self.snapshot.stopping.is_set():
            return
        sure = (place for place in before if place.agreement != Agreement.MAY_DIFFER)
        known = {(place.cell, place.wording): place.quote.probability for place in sure}
        matches = list(compare(self._stated(page.url, index), wordings, self.formers, known))
        if index.has_words and (parsed := self.snapshot.page(page.url)):
            matches += compare_words(parsed, index, self.formers, known)
        for found in filter(None, map(self._review, matches)):
            quote = replace(self._quote(found, page, index.language), remark=found.remark)
            yield SourcePlace(found.cell.key, page.id, found.agreement, found.said.wording, quote)

    def _review(self, found: CellMatch) -> CellMatch | None:
        """Lets a language model decide a place that differs, if there is one. None stands for a dropped place."""
        opinions, cell = self.snapshot.opinions, found.cell
        if found.agreement is Agreement.AGREES or not (opinions.is_on and cell.values):
            return found
        name = next(source.name for source in self.snapshot.config.sources if source.address == self.state.url)
        right, built_in = cell_statement(cell.text, cell.name, cell.header), Match(found.probability, verbatim(""))
        if not (verdict := opinions.on_source(name, right, found.said.statement, built_in)):
            return None
        agreement = Agreement.DIFFERS if verdict.probability >= STALE else Agreement.MAY_DIFFER
        decided = found._replace(agreement=agreement, probability=verdict.probability, remark=verdict.remark)
        return decided if verdict.remark else found

    def _quote(self, found: CellMatch, state: PageState, language: str) -> Quote:
        """Quotes a place. One that agrees is quoted from its statement, which spares parsing its page."""
        said = found.said.statement
        if found.agreement is Agreement.AGREES or not (page := self.snapshot.page(state.url)):
            return Quote(state.url, *cut(said.text.replace("\n", " "), [said.span]), state.title, label=said.label)
        return replace(quote_statement(said, page), instead=(found.instead(language),), probability=found.probability)

    def _conclude(self, index: CellIndex, cells: set[str], places: list[SourcePlace], read: set[str]) -> Outcome:
        """Makes, clears or closes the findings of these cells. `read` has the pages that were compared just now."""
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
