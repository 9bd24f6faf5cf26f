"""Words the finding about one cell of a source that pages disagree with."""

from collections.abc import Mapping, Sequence

from constraints.findings import Finding, Quote, cut, joined
from constraints.kinds import Kind
from constraints.matcher.wording import LONGEST_NAMED
from discovery.sources.cells import SourceCell, clues_of
from discovery.sources.matching import Agreement
from pages.message import say, say_count

AGREEING_PLACES = 20  # that are quoted beside the cell


def mismatch_key(address: str, cell_key: str = "") -> str:
    """Without a cell, it gives what the keys of all the source's findings start with."""
    return f"{address} {cell_key}"


def as_mismatch(
    address: str, source: str, cell: SourceCell, places: Mapping[Agreement, Sequence[Quote]], formers: Sequence[str]
) -> Finding:
    """Makes a suspect if no place surely differs. `formers` are the texts that the cell had, the latest last."""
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
        what=_short(cell.name if clues_of(cell.header, "").isdisjoint(cell.weights) else label),
        right=_short(cell.text),
        source=source,
        wrong=_short(flagged[0].marked[0]),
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


def _short(text: str) -> str:
    return cut(text, (), LONGEST_NAMED)[0]
