"""Says which rows of a source the pages state, and which disagree, as of the last check."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from constraints.findings import Quote
from discovery.sources.cells import CellIndex, NamedRow, SourceCell, row_key
from discovery.sources.matching import Agreement, mismatch_key
from monitor.config.source import SourceTable
from monitor.cycle.sources.check import cells_in, source_findings
from monitor.findings.snapshot import Snapshot
from monitor.store.entries import Entry, entries_at
from monitor.store.findings import LIVE
from monitor.store.sources import cell_agreements, places_of_cells
from monitor.system.errors import SamepageError
from pages.message import Message, say
from pages.sheets.workbook import Workbook


class RowState(StrEnum):
    """What the pages say of a row, the most pressing first."""

    DIFFERS = Agreement.DIFFERS
    MAY_DIFFER = Agreement.MAY_DIFFER
    AGREES = Agreement.AGREES
    UNSTATED = "unstated"


class CoveredCell(NamedTuple):
    """A cell with the pages that state it."""

    cell: SourceCell
    places: dict[Agreement, list[Quote]]  # one for each page
    finding: int | None  # the id of its live finding


class CoveredRow(NamedTuple):
    """A row with its state and its cells."""

    line: NamedRow
    state: RowState
    cells: list[CoveredCell]  # empty if it has no value that can be compared

    @property
    def name(self) -> str:
        return self.line.table.name_of(self.line.row)


@dataclass(frozen=True)
class SourceCoverage:
    """The state of every row of one source."""

    source: SourceTable
    read_at: datetime | None
    error: Message | None  # why it could not be read the last time
    is_checked: bool  # the pages have been compared with its present version
    index: CellIndex
    states: dict[str, RowState]  # by the key of each row

    @property
    def counts(self) -> dict[RowState, int]:
        counted = Counter(self.states.values())
        return {state: counted[state] for state in RowState}

    def keys(self, state: RowState | None = None) -> list[str]:
        """Lists the rows in one state or, with those that differ first, all of them."""
        return [key for wanted in ([state] if state else RowState) for key, own in self.states.items() if own is wanted]


def source_named(snapshot: Snapshot, name: str) -> SourceTable:
    sources = snapshot.config.sources
    for source in sources:
        if source.name == name:
            return source
    known = ", ".join(source.name for source in sources)
    raise SamepageError(say("There is no source named “{name}”. The sources are: {known}.", name=name, known=known))


def coverage_of(snapshot: Snapshot, source: SourceTable) -> SourceCoverage:
    entry = entries_at(snapshot.db, [source.address]).get(source.address) or Entry(source.address)
    state, version = snapshot.state(source.address), entry.version
    index = cells_in(snapshot, version) if version else CellIndex(Workbook(source.name, "", []))
    states, order = dict.fromkeys(index.rows, RowState.UNSTATED), list(RowState)
    for cell, agreement in cell_agreements(snapshot.db, source.address):
        if (row := row_key(cell)) in states:
            states[row] = min(states[row], RowState(agreement), key=order.index)
    is_checked = bool(state and version and state.checked_version == version)
    return SourceCoverage(source, entry.read_at, entry.error, is_checked, index, states)


def covered_rows(snapshot: Snapshot, coverage: SourceCoverage, keys: list[str]) -> list[CoveredRow]:
    """Gives these rows with the pages that state each of their cells."""
    address, index = coverage.source.address, coverage.index
    places: dict[str, dict[Agreement, dict[int, Quote]]] = defaultdict(lambda: {each: {} for each in Agreement})
    for place in places_of_cells(snapshot.db, address, (cell.key for key in keys for cell in index.cells_of(key))):
        places[place.cell][Agreement(place.agreement)].setdefault(place.page, place.quote)
    ids = {each.finding.key: each.id for each in source_findings(snapshot, LIVE)}

    def covered(cell: SourceCell) -> CoveredCell:
        quotes = {each: sorted(found.values(), key=lambda q: q.url) for each, found in places[cell.key].items()}
        return CoveredCell(cell, quotes, ids.get(mismatch_key(address, cell.key)))

    return [CoveredRow(index.rows[key], coverage.states[key], [*map(covered, index.cells_of(key))]) for key in keys]
