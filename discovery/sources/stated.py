"""Reads the values that a page states, each with its words and the cells of a source that it may be about."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, takewhile

from xxhash import xxh3_64_intdigest

from discovery.audit.rivals import can_contradict
from discovery.sources.cells import (
    CellIndex,
    SourceCell,
    agrees,
    clues_in,
    clues_of,
    in_unit_of,
    is_comparable,
    unit_in,
    with_synonyms,
)
from pages.context import LONGEST_BARE
from pages.statement_table import NEARBY
from pages.statements import CONTACTS, Statement
from pages.terms import meanings_in, meanings_of, values_of
from pages.values import Value, ValueKind
from pages.vocabulary import PRICE, telling

LEAST_FIT = 0.3  # the share of a cell's words that must stand near an equal value for the page to state the cell
GOOD_FIT = 0.6  # the share at which a value is presumed to be about a cell, even though the two differ
AS_GOOD = 0.12  # two fits that are closer than this do not tell which cell is meant
IN_ORDER = 0.25  # what it adds to a fit if the value before or after is that of the cell before or after
PASSAGE_REACH = 30  # terms on each side of a value

# These say how much a word counts by where it stands, as seen from the value.
IN_LABEL, IN_HEADING, IN_SENTENCE, ON_PAGE = 1.0, 0.85, 0.7, 0.55


@dataclass(eq=False)
class StatedText:
    """A value or a name on a page, with the words around it that may say which cell it states."""

    statement: Statement

    @cached_property
    def labelled(self) -> Statement:
        """The statement whose clause names this one."""
        return self.statement

    @cached_property
    def has_colon(self) -> bool:
        """Whether the statement stands right after a colon, as in "Fee: £60"."""
        return self.labelled.live[: self.labelled.span[0]].rstrip().endswith((":", "："))

    @cached_property
    def clause(self) -> tuple[frozenset[str], frozenset[str]]:
        """The words of the clause before and after the statement. In a run of "Label: value", each has its own."""
        said = self.labelled
        before, after = said.clause
        if self.has_colon and said.value:
            kind = said.value.kind
            before = tuple(takewhile(lambda term: not (term.value and term.value.kind is kind), before))
            after = () if any(said.live.startswith((":", "："), term.end) for term in said.sentence[1]) else after
        return clues_in(before, said.live), clues_in(after, said.live)

    @cached_property
    def label(self) -> frozenset[str]:
        """The words of the statement's clause, row and column. A bare value borrows its neighbour's or heading's."""
        context = self.statement.context
        words = self.clause[0] | self.clause[1] | self._words(context.label)
        words |= self._words(context.column)
        for text in (context.companion, context.heading):
            words |= frozenset() if telling(words) else self._words(text)
        return words

    @cached_property
    def prefix(self) -> frozenset[str]:
        """The label without what follows the value, such as "payable in advance", unless nothing stands before."""
        before, after = self.clause
        return self.label - (after - before) if before else self.label

    @cached_property
    def passage(self) -> frozenset[str]:
        """The words of the statement's passage, as far as they are near it."""
        before, after = self.statement.beside(PASSAGE_REACH)
        return clues_in(before + after, self.statement.live)

    @cached_property
    def words(self) -> dict[str, float]:
        """All the words around the statement, with how much each counts."""
        said, context = self.statement, self.statement.context
        beside = (context.section, context.companion, context.before, *context.row.split("\n"))
        rings = (
            (ON_PAGE, with_synonyms(said.page_words).union(self.passage, *map(self._words, beside))),
            (IN_SENTENCE, frozenset() if self.has_colon else clues_in(said.sentence[0] + said.sentence[1], said.live)),
            (IN_HEADING, self._words(context.heading)),
            (IN_LABEL, self.label),
        )
        return {word: weight for weight, words in rings for word in words}

    @cached_property
    def wording(self) -> int:
        """A hash of the words around the statement, which stays the same while only values change there."""
        said, context = self.statement, self.statement.context
        sides = [[None if term.value else term.key for term in side] for side in said.sentence]
        beside = sorted(self._words(context.companion)) if said.value and len(said.text) <= LONGEST_BARE else []
        return xxh3_64_intdigest(ascii((sides, sorted(self.label), beside, context.heading)).encode()) >> 1

    def fit(self, cell: SourceCell) -> float:
        """Measures, from 0 to 1, how much of what names a cell stands near the statement."""
        words = self.words
        if cell.code and (by_code := min(words.get(word, 0) for word in cell.code)):  # it stands for the row's name
            words = {word: by_code for name in cell.names for word in name} | words
        found = sum(weight * words.get(word, 0) for word, weight in cell.weights.items())
        return found / (sum(cell.weights.values()) or 1)

    def _words(self, text: str) -> frozenset[str]:
        """Returns a text's words, unless the text is no header and states another value of the statement's kind."""
        said, context = self.statement, self.statement.context
        kind = said.value.kind if said.value else ValueKind.NUMBER
        is_header = text in (context.heading, context.section, context.column) or kind is ValueKind.NUMBER
        if not is_header and any(value.kind is kind for value in values_of(text, said.language)):
            return frozenset()
        return clues_of(text, said.language)


@dataclass(eq=False)
class StatedValue(StatedText):
    """A value on a page, with its neighbours and the cells that it may be about."""

    value: Value
    near: list["StatedValue"] = field(default_factory=list)  # the values of its kind around it, under its heading
    previous: "StatedValue | None" = None  # the values of its kind before and after it, or before and after its range
    following: "StatedValue | None" = None
    fits: dict[SourceCell, float] = field(default_factory=dict)  # the fit of each cell with a comparable value
    equal: list[SourceCell] = field(default_factory=list)  # those of these cells that have its value
    agreed: list[SourceCell] = field(default_factory=list)  # those of these that it states

    @cached_property
    def labelled(self) -> Statement:
        """The statement whose clause names this one. The end of a range is named by what stands before its start."""
        start = self.partner if self.ends_range else None
        return replace(self.statement, span=(start.start, start.end)) if start else self.statement

    @cached_property
    def best(self) -> float:
        """The fit of the cell whose words fit the value best."""
        return max(self.fits.values(), default=0)

    @cached_property
    def presumed(self) -> list[SourceCell]:
        """The cells that the value states, or else those whose words fit it well and best."""
        return self.agreed or [cell for cell, fit in self.fits.items() if fit >= max(GOOD_FIT, self.best)]

    @cached_property
    def partners(self) -> list[Value]:
        """The values of its kind right before and after it. With both, it stands in a list."""
        sides = (side[:1] if meanings_in(side[:1]) else side[:2] for side in self.statement.sentence)
        alike = ([term.value for term in side if term.value and term.value.kind is self.value.kind] for side in sides)
        return [values[0] for values in alike if values]

    @property
    def partner(self) -> Value | None:
        """The other end of the value's range, if it is in one."""
        return self.partners[0] if self.partners else None

    @property
    def ends_range(self) -> bool:
        return bool(self.partner and self.partner.start < self.value.start)

    def counterpart(self, values: Sequence[Value]) -> Value:
        """Picks the one of a cell's values that this one stands for, by its place in a range."""
        alike = [value for value in values if value.family is self.value.family] or values
        return in_unit_of(self.value, alike[-1 if self.ends_range else 0])

    def states(self, values: Sequence[Value]) -> bool:
        """Says whether the page's value is one of `values`. The end of a range must match the same end."""
        meant = [self.counterpart(values)] if self.partner and len(values) == 2 else values
        return any(agrees(value, self.value) for value in meant)

    def states_whole(self, cell: SourceCell) -> bool:
        """Says whether the value states a cell, with the other end if both are ranges. Only then is it worded so."""
        ends_agree = not self.partner or len(cell.values) < 2 or any(agrees(v, self.partner) for v in cell.values)
        return ends_agree and self.states(cell.values)

    def excludes(self, other: "StatedValue") -> bool:
        """Says whether a value nearby cannot be the same fact, as it differs and is not the other end of the range."""
        return other.value.key not in (self.value.key, self.partner and self.partner.key)

    def in_order(self, cell: SourceCell, cells_of: Callable[["StatedValue"], list[SourceCell]]) -> int:
        """Counts the two neighbours of the value that have the cell before this one and the cell after it."""
        follows = self.previous and any(cell.follows(other) for other in cells_of(self.previous))
        precedes = self.following and any(other.follows(cell) for other in cells_of(self.following))
        return bool(follows) + bool(precedes)


class StatedPage:
    """All of a page's values. What agrees with the source shows how the page words the source's facts."""

    def __init__(self, statements: Iterable[Statement], index: CellIndex) -> None:
        self.index, self.values = index, stated_values(statements)
        self.agreeing: dict[SourceCell, list[StatedValue]] = defaultdict(list)
        # For each cell, these are the places that would have agreed before a change, and whether they were seen to.
        self.linked: dict[SourceCell, dict[StatedValue, bool]] = defaultdict(dict)
        for said in self.values:
            cells = (cell for row in sorted(index.rows_with(said.words)) for cell in index.cells_of(row))
            said.fits = {cell: said.fit(cell) for cell in cells if is_comparable(cell, said.value)}
            said.equal = [cell for cell in said.fits if said.states(cell.values)]
        self._link_neighbours()
        for said in self.values:
            said.agreed = _agreed_cells(said)
            for cell in said.agreed:
                self.agreeing[cell].append(said)

    @cached_property
    def own_words(self) -> set[str]:
        """The words that the page adds to labels without meaning another fact, since those places agree."""
        return {word for said in self.values for cell in self._models(said) for word in said.label - cell.known}

    @cached_property
    def spared_words(self) -> set[str]:
        """The words of the sheet that the page does without, since places that lack them agree."""
        return {
            word for said in self.values for cell in self._models(said) for word in cell.weights.keys() - said.words
        }

    @cached_property
    def claims(self) -> dict[SourceCell, dict[str, float]]:
        """For each cell, the other values that fit no other cell better, each with its best fit."""
        found: dict[SourceCell, dict[str, float]] = defaultdict(dict)
        for said in self.values:
            for cell, fit in () if said.agreed else said.fits.items():
                if fit >= said.best - AS_GOOD:
                    found[cell][said.value.key] = max(fit, found[cell].get(said.value.key, 0))
        return found

    def keep_to(self, known: Container[tuple[str, int]]) -> None:
        """Keeps a place with the cell that it stated before, when it now equals another that fits it no better."""
        for said in (said for said in self.values if said.agreed):
            own = {cell: fit for cell, fit in said.fits.items() if (cell.key, said.wording) in known}
            fit_now = max(said.fits[cell] for cell in said.agreed)
            if own and own.keys().isdisjoint(said.equal) and fit_now <= max(own.values()) + AS_GOOD:
                while said.agreed:
                    self.agreeing[said.agreed.pop()].remove(said)

    @staticmethod
    def _models(said: StatedValue) -> list[SourceCell]:
        return [cell for cell in said.agreed if said.states_whole(cell)]

    def _link_neighbours(self) -> None:
        lists: dict[object, list[StatedValue]] = defaultdict(list)
        ranges: dict[object, list[list[StatedValue]]] = defaultdict(list)
        for said in self.values:
            context = said.statement.context
            lists[said.value.kind, context.region, context.heading].append(said)
            run = ranges[said.value.kind, context.region]
            run.append([*run.pop(), said] if run and said.ends_range and len(run[-1]) == 1 else [said])
        for alike in lists.values():
            for at, said in enumerate(alike):
                said.near = alike[max(at - NEARBY, 0) : at] + alike[at + 1 : at + NEARBY + 1]
        for first, second in (pair for run in ranges.values() for pair in pairwise(run)):
            for said in first:
                said.following = second[0]
            for said in second:
                said.previous = first[-1]


def stated_values(statements: Iterable[Statement]) -> list[StatedValue]:
    """Keeps the statements of values that are in force and say enough to contradict a cell."""
    return [
        StatedValue(each, _as_meant(each, each.value)) for each in statements if can_contradict(each) and each.value
    ]


def _as_meant(said: Statement, value: Value) -> Value:
    """Reads a number that stands alone as an amount if its label says so, as in a column "Fee (£)" or in JSON-LD."""
    if value.kind is not ValueKind.NUMBER or value.unit or said.part != said.live.strip():
        return value
    label = said.context.column or said.context.label
    if unit := unit_in(label):
        return replace(value, kind=unit.kind, unit=unit.unit)
    return replace(value, kind=ValueKind.MONEY) if PRICE in meanings_of(label, said.language) else value


def _agreed_cells(said: StatedValue) -> list[SourceCell]:
    """Picks the cells that a value states, among those that equal it, by their words and by the order of a list."""
    scores = {cell: said.fits[cell] + IN_ORDER * said.in_order(cell, lambda each: each.equal) for cell in said.equal}
    # A phone number or an e-mail address is the same fact under any name.
    least = 0 if said.value.kind in CONTACTS else max(LEAST_FIT, said.best - AS_GOOD)
    return [cell for cell, score in scores.items() if score >= max(least, max(scores.values()) - AS_GOOD)]
