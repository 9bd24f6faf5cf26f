"""Reads the values that a page states, each with its words and the cells of a source that it may be about."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from xxhash import xxh3_64_intdigest

from discovery.audit.rivals import can_contradict
from discovery.sources.cells import CellIndex, SourceCell, agrees, clues_in, clues_of, in_unit_of, is_comparable
from pages.context import LONGEST_BARE
from pages.statement_table import NEARBY
from pages.statements import CONTACTS, Statement
from pages.terms import meanings_in, values_of
from pages.values import Value, ValueKind
from pages.vocabulary import telling

LEAST_FIT = 0.3  # the share of a cell's words that must stand near an equal value for the page to state the cell
AS_GOOD = 0.12  # two fits that are closer than this do not tell which cell is meant
PASSAGE_REACH = 30  # terms on each side of a value

# How much a word counts by where it stands, as seen from the value.
IN_LABEL, IN_HEADING, IN_SENTENCE, ON_PAGE = 1.0, 0.85, 0.7, 0.55


@dataclass(eq=False)
class StatedValue:
    statement: Statement
    value: Value
    near: list["StatedValue"] = field(default_factory=list)  # those of its kind around it, under its heading
    fits: dict[SourceCell, float] = field(default_factory=dict)  # the fit of each cell with a comparable value
    agreed: list[SourceCell] = field(default_factory=list)

    @cached_property
    def label(self) -> frozenset[str]:
        """The words of the value's clause, row and column. A bare value borrows its neighbour's or heading's."""
        said, context = self.statement, self.statement.context
        words = clues_in(said.clause[0] + said.clause[1], said.live) | self._words(context.label)
        words |= self._words(context.column)
        for text in (context.companion, context.heading):
            words |= frozenset() if telling(words) else self._words(text)
        return words

    @cached_property
    def prefix(self) -> frozenset[str]:
        """The label without what follows the value, such as "payable in advance", unless nothing stands before."""
        said = self.statement
        before, after = (clues_in(side, said.live) for side in said.clause)
        return self.label - (after - before) if before else self.label

    @cached_property
    def words(self) -> dict[str, float]:
        """All the words around the value, with how much each counts."""
        said, context = self.statement, self.statement.context
        before, after = said.beside(PASSAGE_REACH)
        beside = (context.section, context.companion, context.before, *context.row.split("\n"))
        rings = (
            (ON_PAGE, said.page_words.union(clues_in(before + after, said.live), *map(self._words, beside))),
            (IN_SENTENCE, clues_in(said.sentence[0] + said.sentence[1], said.live)),
            (IN_HEADING, self._words(context.heading)),
            (IN_LABEL, self.label),
        )
        return {word: weight for weight, words in rings for word in words}

    @cached_property
    def best(self) -> float:
        return max(self.fits.values(), default=0)

    @cached_property
    def partner(self) -> Value | None:
        """The other end of the value's range, if it is in one."""
        sides = (side[:1] if meanings_in(side[:1]) else side[:2] for side in self.statement.sentence)
        beside = (term.value for side in sides for term in side)
        return next((value for value in beside if value and value.kind is self.value.kind), None)

    @property
    def wording(self) -> int:
        """A hash of the words around the value, which stays the same while only values change there."""
        said, context = self.statement, self.statement.context
        sides = [[None if term.value else term.key for term in side] for side in said.sentence]
        beside = sorted(self._words(context.companion)) if len(said.text) <= LONGEST_BARE else []
        return xxh3_64_intdigest(ascii((sides, sorted(self.label), beside, context.heading)).encode()) >> 1

    def fit(self, cell: SourceCell) -> float:
        """Measures, from 0 to 1, how much of what names a cell stands near the value."""
        found = sum(weight * self.words.get(word, 0) for word, weight in cell.weights.items())
        return found / (sum(cell.weights.values()) or 1)

    def counterpart(self, values: Sequence[Value]) -> Value:
        """Picks the one of a cell's values that this one stands for, by its place in a range."""
        alike = [value for value in values if value.family is self.value.family] or values
        return in_unit_of(self.value, alike[-1 if self.partner and self.partner.start < self.value.start else 0])

    def states(self, values: Sequence[Value]) -> bool:
        """Says whether the page's value is one of `values`. The end of a range must match the same end."""
        meant = [self.counterpart(values)] if self.partner and len(values) == 2 else values
        return any(agrees(value, self.value) for value in meant)

    def _words(self, text: str) -> frozenset[str]:
        """Returns a text's words, unless the text is no header and states another value of this kind."""
        language, context = self.statement.language, self.statement.context
        is_header = text in (context.heading, context.section, context.column) or self.value.kind is ValueKind.NUMBER
        if not is_header and any(value.kind is self.value.kind for value in values_of(text, language)):
            return frozenset()
        return clues_of(text, language)


class StatedPage:
    """All of a page's values. What agrees with the source shows how the page words the source's facts."""

    def __init__(self, statements: Iterable[Statement], index: CellIndex) -> None:
        self.index = index
        self.values = [StatedValue(each, each.value) for each in statements if each.value and can_contradict(each)]
        self.agreeing: dict[SourceCell, list[StatedValue]] = defaultdict(list)
        # For each cell, the places that would have agreed with it before a change, and whether they were seen to.
        self.linked: dict[SourceCell, dict[StatedValue, bool]] = defaultdict(dict)
        self.claims: dict[SourceCell, dict[str, float]] = defaultdict(dict)  # the best fit of each other value
        alike = defaultdict(list)
        for said in self.values:
            self._fit(said)
            alike[said.value.kind, said.statement.context.heading, said.statement.context.region].append(said)
        for run in alike.values():
            for at, said in enumerate(run):
                said.near = run[max(at - NEARBY, 0) : at] + run[at + 1 : at + NEARBY + 1]

    @cached_property
    def own_words(self) -> set[str]:
        """The words that the page adds to labels without meaning another fact, since those places agree."""
        return {word for said in self.values for cell in said.agreed for word in said.label - cell.known}

    def _fit(self, said: StatedValue) -> None:
        cells = (cell for row in sorted(self.index.rows_with(said.words)) for cell in self.index.cells_of(row))
        said.fits = {cell: said.fit(cell) for cell in cells if is_comparable(cell, said.value)}
        likely = max(LEAST_FIT, said.best - AS_GOOD)
        least = 0 if said.value.kind in CONTACTS else likely  # a phone number is the same fact under any name
        equal = {cell: fit for cell, fit in said.fits.items() if fit >= least and said.states(cell.values)}
        said.agreed = [cell for cell, fit in equal.items() if fit >= max(equal.values()) - AS_GOOD]
        for cell in said.agreed:
            self.agreeing[cell].append(said)
        for cell, fit in said.fits.items():
            if fit >= likely and not said.agreed:
                self.claims[cell][said.value.key] = max(fit, self.claims[cell].get(said.value.key, 0))
