"""Finds the cell that each statement of a page is about, and words the finding where they disagree."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import lru_cache
from itertools import islice
from math import exp
from operator import itemgetter
from types import MappingProxyType
from typing import NamedTuple

from constraints.findings import Finding, Quote, joined
from constraints.kinds import Kind, PlaceState
from constraints.matcher.match import STALE
from constraints.matcher.table import Question, topic_of
from constraints.matcher.wording import shortened
from discovery.sources.cells import SourceCell, clues_of, is_comparable
from discovery.sources.signals import SIGNALS, CellPair, agreed_before, may_be_sibling, usual_label
from discovery.sources.stated import StatedPage, StatedText, StatedValue, stated_values
from pages.message import Message, say, say_count
from pages.phrases import Phrase
from pages.statements import CONTACTS, Statement
from pages.terms import values_of
from pages.values.spelling import respell

POSSIBLE_FROM = 0.25
AT_LEAST_IF_AGREED = 0.9  # the probability of a stale place that once agreed, which it keeps until it is corrected
AT_MOST = 0.99  # the probability 1 is kept for a place that a person has called stale
AT_MOST_IF_SIBLING = 0.85  # the probability of a place whose words are not the cell's: enough to mail, not to repair
ASSIGNMENT_ROUNDS = 4  # the probabilities hardly move after so many
MOST_WORDINGS = 12  # the commonest wordings of a cell on the sites, with which a place is compared
KEPT_PAGES, KEPT_CELLS = 200, 2000  # whose wordings stay in memory during a check
AGREEING_PLACES = 20  # places that are quoted beside the cell

# The places that stated a cell the last time, by its key and their wording. One that differed has its probability.
Known = Mapping[tuple[str, int], float | None]
Odds = dict[StatedValue, dict[SourceCell, float]]


class Agreement(StrEnum):
    """How a place stands to a cell."""

    AGREES = "agrees"
    DIFFERS = "differs"
    MAY_DIFFER = "may_differ"


class CellMatch(NamedTuple):
    """A place on a page, and the cell that it is about."""

    said: StatedText
    cell: SourceCell
    agreement: Agreement
    probability: float = 1  # the probability that the two are one fact
    remark: Message | None = None  # if a language model decided it

    def instead(self, language: str) -> str:
        """Gives the cell's value in the page's spelling, unless the source's `language` would misread that."""
        if not isinstance(self.said, StatedValue):
            return self.cell.text
        own, stated = self.said.counterpart(self.cell.values), self.said.value
        spelt = respell(stated, own, self.said.statement.language) or ""
        readings = (replace(each, kind=own.kind) if not each.unit else each for each in values_of(spelt, language))
        return spelt if any(map(own.same, readings)) else own.written_out


def match_at(said: StatedText, cell: SourceCell, probability: float, is_equal: bool = False) -> CellMatch:
    """Makes a match that differs surely or only possibly, by its probability, unless it agrees."""
    differs = Agreement.DIFFERS if probability >= STALE else Agreement.MAY_DIFFER
    return CellMatch(said, cell, Agreement.AGREES if is_equal else differs, probability)


class SiteWordings:
    """Finds how the sites word each cell, from the places that agree with it.

    `usual` gives each wording of a cell with a page that has it, commonest first. `read` gives a page's statements.
    """

    def __init__(
        self, usual: Callable[[SourceCell], Iterable[tuple[int, str]]], read: Callable[[str], Iterable[Statement]]
    ) -> None:
        self._usual = usual
        self._values = lru_cache(KEPT_PAGES)(lambda url: stated_values(read(url)))
        self.of = lru_cache(KEPT_CELLS)(self._places_of)

    def _places_of(self, cell: SourceCell) -> list[StatedValue]:
        found: list[StatedValue] = []
        for wording, url in islice(self._usual(cell), MOST_WORDINGS):
            equal = (said for said in self._values(url) if said.states_whole(cell))
            found += islice((said for said in equal if said.wording == wording), 1)
        return found


def compare(
    page: StatedPage,
    wordings: SiteWordings | None = None,
    formers: Mapping[str, Sequence[str]] = MappingProxyType({}),
    known: Known = MappingProxyType({}),
) -> Iterator[CellMatch]:
    """Matches the values of one page with a source.

    `formers` has the texts that changed cells had before, by their keys.
    """
    pairs = {(pair.said, pair.cell): pair for pair in pairs_on(page, wordings, formers, known)}
    odds: Odds = defaultdict(dict)
    for (said, cell), pair in pairs.items():
        odds[said][cell] = exp(_log_odds(pair))
    likeliest = assign(odds)
    for said in page.values:
        yield from (CellMatch(said, cell, Agreement.AGREES) for cell in said.agreed)
        if said in likeliest:
            cell, probability = likeliest[said]
            probability = _bounded(pairs[said, cell], probability)
            earlier = ((each, known.get((each.key, said.wording)) or 0) for each in odds[said] if known)
            sure = (each for each in earlier if each[1] > AT_MOST_IF_SIBLING)  # the others are weighed anew
            cell, probability = max(((cell, probability), *sure), key=itemgetter(1))
            if probability >= POSSIBLE_FROM:
                yield match_at(said, cell, probability, said.states(cell.values))


def _bounded(pair: CellPair, probability: float) -> float:
    """Holds a probability to what the kind of evidence allows, since no fitted weight can promise that."""
    if agreed_before(pair) and probability >= STALE:
        return max(probability, AT_LEAST_IF_AGREED)
    if pair.is_linked and pair.fit:  # an old value beside a word of its cell is at least listed
        probability = max(probability, POSSIBLE_FROM)
    return min(probability, AT_MOST_IF_SIBLING) if may_be_sibling(pair) else probability


def pairs_on(
    page: StatedPage,
    wordings: SiteWordings | None,
    formers: Mapping[str, Sequence[str]],
    known: Known,
) -> list[CellPair]:
    """Pairs each value that states no cell as it is with the cells that anything speaks for."""
    pairs = []
    if known:
        page.keep_to(known)
    for said in (said for said in page.values if not said.agreed):
        neighbours = (each for each in (said.previous, said.following, *said.near) if each)
        rows = dict.fromkeys(cell.line.key for each in neighbours for cell in each.agreed)
        beside = [cell for row in rows for cell in page.index.cells_of(row) if is_comparable(cell, said.value)]
        for cell in dict.fromkeys((*said.fits, *beside)):
            had = (page.index.values_for(text, cell.line.table, cell.column) for text in formers.get(cell.key, ()))
            is_known = bool(known) and known.get((cell.key, said.wording), 0) is None
            if is_known or any(values and said.states(values) for values in had):
                page.linked[cell][said] = is_known
            pair = CellPair(said, cell, page, wordings.of(cell) if wordings else ())
            is_named = pair.fit or said.value.kind in CONTACTS or said.partner or usual_label(pair)
            is_placed = cell in beside or said.in_order(cell, lambda each: each.agreed)
            if is_named or pair.is_linked or is_placed or (known and (cell.key, said.wording) in known):
                pairs.append(pair)
    return pairs


def assign(odds: Odds) -> dict[StatedValue, tuple[SourceCell, float]]:
    """Gives each value its likeliest cell and the probability, where cells and values compete for each other.

    A value is about one cell at most, and a list gives one value for a cell. This is belief propagation for matchings.
    """
    left = {said: dict.fromkeys(cells, 1.0) for said, cells in odds.items()}  # the share of a cell that rivals leave
    rivals = {said: [other for other in said.near if other in odds and said.excludes(other)] for said in odds}
    for _ in range(ASSIGNMENT_ROUNDS):
        bids = {said: _bids({cell: each * left[said][cell] for cell, each in odds[said].items()}) for said in odds}
        claims = {said: {cell: bid / left[said][cell] for cell, bid in bids[said].items()} for said in odds}
        for said, shares in left.items():
            for cell in shares:
                shares[cell] = 1 / (1 + sum(claims[other].get(cell, 0) for other in rivals[said]))
    best = {said: max(cells.items(), key=itemgetter(1)) for said, cells in bids.items()}
    return {said: (cell, min(round(bid / (1 + bid), 2), AT_MOST)) for said, (cell, bid) in best.items()}


def _bids(odds: dict[SourceCell, float]) -> dict[SourceCell, float]:
    """Turns a value's odds for each cell alone into its odds against all else. Cells with one text are no rivals."""
    by_text: dict[str, float] = defaultdict(float)
    for cell, each in odds.items():
        by_text[cell.text] += each
    total = sum(by_text.values())
    return {cell: each / (1 + max(total - by_text[cell.text], 0)) for cell, each in odds.items()}


def _log_odds(pair: CellPair) -> float:
    return SIGNALS.log_odds(pair, Question.SOURCE, topic_of(pair.said.statement, pair.said.statement))


def mismatch_key(address: str, cell_key: str = "") -> str:
    """Returns the key of a cell's finding or, without a cell, the prefix of all the source's findings."""
    return f"{address} {cell_key}"


def _summary(source: str, cell: SourceCell, label: str, flagged: Sequence[Quote]) -> Message:
    """Says what the source and the pages have. It names the pages' value only if they all have the same one."""
    what = shortened(cell.name if cell.values and clues_of(cell.header, "").isdisjoint(cell.weights) else label)
    right = shortened(flagged[0].instead[0] if _is_bare_number(cell) else cell.text)
    count, wrong = len({quote.url for quote in flagged}), flagged[0].marked[0]
    if all(Phrase(wrong).spans(quote.text) or wrong in quote.marked for quote in flagged):
        return say_count(
            "“{what}” is “{right}” in {source}, but “{wrong}” on {count} page",
            "“{what}” is “{right}” in {source}, but “{wrong}” on {count} pages",
            count,
            what=what,
            right=right,
            source=source,
            wrong=shortened(wrong),
        )
    return say_count(
        "“{what}” is “{right}” in {source}, but {count} page says otherwise",
        "“{what}” is “{right}” in {source}, but {count} pages say otherwise",
        count,
        what=what,
        right=right,
        source=source,
    )


def _is_bare_number(cell: SourceCell) -> bool:
    """Says whether a cell is a number alone, which reads better with the page's unit and spelling."""
    return len(cell.values) == 1 and bool(re.fullmatch(r"[\d.,]+", cell.text)) and cell.values[0].amount is not None


def as_mismatch(
    address: str, source: str, cell: SourceCell, places: Mapping[Agreement, Sequence[Quote]], formers: Sequence[str]
) -> Finding:
    """Makes a cell's mismatch, or a suspect if no place surely differs. `formers` are its old texts, latest last."""
    stale, possible = (joined(places.get(each, ())) for each in (Agreement.DIFFERS, Agreement.MAY_DIFFER))
    flagged, was = stale or possible, formers[-1] if formers else None
    label = " · ".join(filter(None, (cell.name, cell.header)))
    marks = tuple((value.start, value.end) for value in cell.values) or ((0, len(cell.text)),)
    was_marks = ((0, len(was)),) if was else ()
    if was:
        marks = ((0, len(cell.text)),) if len(marks) > 1 else marks
    own = Quote(address, cell.text, marks, cell.title(source), was=was, was_marks=was_marks, label=label)
    # When one page is edited away from the source, these keep the others from being reported as left behind.
    agreeing = () if was else places.get(Agreement.AGREES, ())
    summary = _summary(source, cell, label, flagged)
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
        (own, *joined(agreeing[:AGREEING_PLACES])),
        max(quote.probability or 0 for quote in flagged),
        memo={"formers": list(formers)},
        possible=possible,
        unlisted={PlaceState.CURRENT: len(rest)} if (rest := agreeing[AGREEING_PLACES:]) else {},
    )
