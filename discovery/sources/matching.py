"""Finds the cell that each statement of a page is about, and words the finding where they disagree."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from math import exp
from typing import NamedTuple

from constraints.findings import Finding, Quote, joined
from constraints.kinds import Kind
from constraints.matcher.wording import shortened
from discovery.sources.cells import CellIndex, SourceCell, clues_of, is_comparable
from discovery.sources.signals import CellPair
from discovery.sources.stated import StatedPage, StatedValue
from pages.message import Message, say, say_count
from pages.statements import CONTACTS, Statement
from pages.terms import values_of
from pages.values.spelling import respell

STALE_FROM = 0.7  # the probability at which at most one report in twenty was false
POSSIBLE_FROM = 0.3

AGREEING_PLACES = 20  # places that are quoted beside the cell


class Agreement(StrEnum):
    AGREES = "agrees"
    DIFFERS = "differs"
    MAY_DIFFER = "may_differ"


class CellMatch(NamedTuple):
    said: StatedValue
    cell: SourceCell
    agreement: Agreement
    probability: float = 1  # the probability that the two are one fact
    remark: Message | None = None  # if a language model decided it

    def instead(self, language: str) -> str:
        """Gives the cell's value in the page's spelling, unless the source's `language` would misread that."""
        own, stated = self.said.counterpart(self.cell.values), self.said.value
        spelt = respell(stated, own, self.said.statement.language) or ""
        return spelt if any(map(own.same, values_of(spelt, language))) else own.written_out


def compare(
    statements: Iterable[Statement],
    index: CellIndex,
    formers: Mapping[str, Sequence[str]],
    known: Collection[tuple[str, int]] = (),
) -> Iterator[CellMatch]:
    """Matches the statements of one page with a source.

    `formers` has the texts that changed cells had before, by their keys. `known` has the key of each cell that the
    page was found to state the last time, with the wording of that place.
    """
    page = StatedPage(statements, index)
    others = {said: candidates_for(said, index) for said in page.values if not said.agreed}
    for said, cells in others.items():
        wording = said.wording if known and cells else 0
        for cell in cells:
            had = (index.values_for(text, cell.line.table, cell.column) for text in formers.get(cell.key, ()))
            if (is_known := (cell.key, wording) in known) or any(values and said.states(values) for values in had):
                page.linked[cell][said] = is_known
    for said in page.values:
        yield from (CellMatch(said, cell, Agreement.AGREES) for cell in said.agreed)
        odds = {cell: exp(CellPair(said, cell, page).log_odds()) for cell in others.get(said, ())}
        if odds and (found := _likeliest(said, odds)):
            yield found


def candidates_for(said: StatedValue, index: CellIndex) -> list[SourceCell]:
    """Lists the cells that share a word with a place, and those whose row its neighbours state."""
    named = (cell for cell, fit in said.fits.items() if fit or said.value.kind in CONTACTS or said.partner)
    beside = (cell for other in said.near for agreed in other.agreed for cell in index.cells_of(agreed.line.key))
    return list(dict.fromkeys((*named, *(cell for cell in beside if is_comparable(cell, said.value)))))


def _likeliest(said: StatedValue, odds: dict[SourceCell, float]) -> CellMatch | None:
    """Matches a value with its likeliest cell. Cells with another text take their share of the probability."""
    cell = max(odds, key=odds.__getitem__)
    rivals = sum(each for other, each in odds.items() if other.text != cell.text)
    probability = round(odds[cell] / (1 + odds[cell] + rivals), 2)
    if probability < POSSIBLE_FROM:
        return None
    if said.states(cell.values):
        return CellMatch(said, cell, Agreement.AGREES, probability)
    return CellMatch(said, cell, Agreement.DIFFERS if probability >= STALE_FROM else Agreement.MAY_DIFFER, probability)


def mismatch_key(address: str, cell_key: str = "") -> str:
    """Returns the key of a cell's finding or, without a cell, the prefix of all the source's findings."""
    return f"{address} {cell_key}"


def as_mismatch(
    address: str, source: str, cell: SourceCell, places: Mapping[Agreement, Sequence[Quote]], formers: Sequence[str]
) -> Finding:
    """Makes a cell's mismatch, or a suspect if no place surely differs. `formers` are its old texts, latest last."""
    stale, possible = (joined(places.get(each, ())) for each in (Agreement.DIFFERS, Agreement.MAY_DIFFER))
    flagged, was = stale or possible, formers[-1] if formers else None
    label = " · ".join(filter(None, (cell.name, cell.header)))
    marks = tuple((value.start, value.end) for value in cell.values)
    was_marks = ((0, len(was)),) if was else ()
    if was:
        marks = ((0, len(cell.text)),) if len(marks) > 1 else marks
    own = Quote(address, cell.text, marks, cell.title(source), was=was, was_marks=was_marks, label=label)
    # When one page is edited away from the source, these keep the others from being reported as left behind.
    agreeing = () if was else joined(places.get(Agreement.AGREES, ())[:AGREEING_PLACES])
    summary = say_count(
        "“{what}” is “{right}” in {source}, but “{wrong}” on {count} page",
        "“{what}” is “{right}” in {source}, but “{wrong}” on {count} pages",
        len({quote.url for quote in flagged}),
        what=shortened(cell.name if clues_of(cell.header, "").isdisjoint(cell.weights) else label),
        right=shortened(cell.text),
        source=source,
        wrong=shortened(flagged[0].marked[0]),
    )
    if stale:
        reason = say("These places state what this cell is about, and the source is right by definition.")
    else:
        reason = say("These places may state what this cell is about, in other words than the source has.")
    return Finding(
        Kind.MISMATCH if stale else Kind.SUSPECT,
        mismatch_key(address, cell.key),
        summary,
        reason,
        stale,
        (own, *agreeing),
        max(quote.probability or 0 for quote in flagged),
        memo={"formers": list(formers)},
        possible=possible,
    )
