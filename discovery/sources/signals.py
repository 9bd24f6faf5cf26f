"""Weighs the signals that a page's value and a cell with another value are one fact."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from rapidfuzz.distance import OSA

from discovery.sources.cells import SourceCell, agrees
from discovery.sources.stated import AS_GOOD, IN_HEADING, IN_SENTENCE, LEAST_FIT, StatedPage, StatedValue
from pages.archive import years_in
from pages.context import LONGEST_BARE
from pages.statement_table import NEARBY
from pages.statements import CONTACTS, Statement
from pages.terms import meanings_in, terms_of
from pages.values import Value, ValueKind
from pages.vocabulary import INCIDENTAL, tax_basis, telling

LINE_DIGITS = 4  # at the end of a phone number, which tell the lines of one organisation apart


@dataclass(frozen=True)
class CellPair:
    """A page's value and a cell that differs from it. Each signal is a method that gives a number from 0 to 1."""

    said: StatedValue
    cell: SourceCell
    page: StatedPage

    def log_odds(self) -> float:
        """Returns the log-odds that the two are one fact. If they once agreed, their distance now does not count."""
        if self.is_linked and self.own.kind in CONTACTS:  # a phone number or address is never another's by chance
            return SAME_CONTACT
        weights = WEIGHTS if self.is_linked else WEIGHTS | DISTANCE_WEIGHTS
        link = AGREED_BEFORE if self.page.linked[self.cell].get(self.said) else FORMER_VALUE * self.is_linked
        return BIAS + link + sum(weight * signal(self) for signal, weight in weights.items())

    @cached_property
    def is_linked(self) -> bool:
        return self.said in self.page.linked[self.cell]

    @cached_property
    def own(self) -> Value:
        return self.said.counterpart(self.cell.values)

    @cached_property
    def strays(self) -> frozenset[str]:
        """The words of the page's label that nothing accounts for, such as "late" in "late application fee"."""
        return telling(self.said.prefix) - self.cell.known - self.page.own_words

    @cached_property
    def witnesses(self) -> list[StatedValue]:
        """The places on the page that give the cell's value, or gave it. If one is the fact, this place is another."""
        agreeing = [other for other in self.page.agreeing[self.cell] if agrees(self.own, other.value)]
        return agreeing if self.is_linked else [*agreeing, *self.page.linked[self.cell]]

    # The words

    def fit(self) -> float:
        return self.said.fits.get(self.cell) or self.said.fit(self.cell)

    def exact(self) -> float:
        return not self.strays and self.fit() >= IN_SENTENCE

    def behind_another_cell(self) -> float:
        return max(self.said.best - self.fit(), 0)

    def name_missing(self) -> float:
        """Says whether a whole cell of the row's name is absent, and nothing else singles out the row."""
        words, rows = self.said.words, self.page.index.rows_by_word
        is_named = any(words.get(w, 0) >= IN_HEADING and len(rows.get(w, ())) == 1 for w in telling(self.cell.weights))
        is_missing = any(telling(name) and name.isdisjoint(words) for name in self.cell.names)
        return is_missing and not (is_named or self.row_agrees())

    def stray_share(self) -> float:
        return len(self.strays) / (len(telling(self.said.prefix) | (self.said.prefix & self.cell.known)) or 1)

    def stray_in_short_line(self) -> float:
        return len(self.said.statement.text) <= LONGEST_BARE and bool(self.strays)

    def unnamed(self) -> float:
        """Says whether a short line or a contact may be anyone's, as no word of the cell stands near it."""
        name = telling(self.cell.weights)
        may_be_anyones = self.stray_in_short_line() or (bool(name) and self.own.kind in CONTACTS)
        return may_be_anyones and name.isdisjoint(self.said.words)

    def qualified(self) -> float:
        """Says whether a stray word stands right before the cell's words, as in "late application fee"."""
        said, name = self.said.statement, telling(self.cell.weights)
        label = terms_of(said.context.label, said.language)
        return any(
            meanings_in([first]) & self.strays and meanings_in([second]) & name and second.start - first.end <= 1
            for terms in (said.clause[0][::-1], label)
            for first, second in pairwise(terms)
        )

    def labelled_otherwise(self) -> float:
        """Says whether the page names the value with none of the cell's words, as in "Fax: …"."""
        said = self.said.statement
        is_named = bool(self.strays) and said.live[: said.span[0]].rstrip().endswith((":", "："))
        return is_named and self.said.label.isdisjoint(self.cell.known - INCIDENTAL)

    def same_sort(self) -> float:
        """Says whether both call the value a price, a deadline or the like."""
        shared = self.said.label & self.cell.known - INCIDENTAL
        return shared != telling(shared)

    def names_another(self) -> float:
        index = self.page.index
        return any(word in index.rows_by_word or word in index.header_words for word in self.strays)

    def other_number(self) -> float:
        """Says whether the page has "Level 3" where the row has "Level 2"."""
        lacks = any(word[0] == "#" and word not in self.said.words for word in self.cell.weights)
        return lacks and any(word[0] == "#" for word in self.strays)

    def other_tax(self) -> float:
        said, own = self.said.statement, f"{self.cell.text} {self.cell.header}"
        return len({tax_basis(said.live, said.span), tax_basis(own, (0, len(self.cell.text)))} - {None}) > 1

    # The rest of the page

    def row_agrees(self) -> float:
        beside = (other for other in self.said.near if _side_by_side(self.said.statement, other.statement))
        has_row = any(cell.line is self.cell.line for other in beside for cell in other.agreed)
        return has_row and not self.stated_in_line()

    def in_sequence(self) -> float:
        """Says whether the page lists the row above before this place, or the row below after it."""
        line, start = self.cell.line, self.said.statement.start
        return any(
            cell.line.table is line.table
            and cell.column == self.cell.column
            and cell.line.position - line.position == (1 if other.statement.start > start else -1)
            for other in self.said.near
            for cell in other.agreed
        )

    def neighbours_differ(self) -> float:
        """Counts against a list that fits the source and differs throughout, as that of another event does."""
        return sum(not other.agreed and other.best >= LEAST_FIT for other in self.said.near) / (2 * NEARBY)

    def contested(self) -> float:
        """Counts the other values on the page that fit the cell as well."""
        ours = (self.said.value.key, self.said.partner and self.said.partner.key)
        claims = self.page.claims[self.cell].items()
        return min(sum(key not in ours and fit >= self.fit() - AS_GOOD for key, fit in claims), 2) / 2

    def stated_in_line(self) -> float:
        return any(_side_by_side(self.said.statement, other.statement) for other in self.witnesses)

    def stated_in_list(self) -> float:
        return any(other in self.said.near and len(other.statement.text) <= LONGEST_BARE for other in self.witnesses)

    def stated_better(self) -> float:
        others = (*self.witnesses, *self.page.linked[self.cell])
        return any(other.fits.get(self.cell, 0) > self.fit() + AS_GOOD for other in others)

    # The values

    def range_agrees(self) -> float:
        partner = self.said.partner
        return bool(partner and len(self.cell.values) > 1 and any(agrees(v, partner) for v in self.cell.values))

    def range_against_one(self) -> float:
        """Says whether only one of the two is a range. A row may also give its ends in two cells."""
        if not self.said.partner:
            return len(self.cell.values) > 1
        row = self.page.index.cells_of(self.cell.line.key)
        has_other_end = any(cell is not self.cell and agrees(cell.values[0], self.said.partner) for cell in row)
        return len(self.cell.values) == 1 and not has_other_end

    def like_a_slip(self) -> float:
        own, stated = self.own, self.said.value
        return own.kind in CONTACTS and OSA.distance(own.digits or own.key, stated.digits or stated.key) == 1

    def same_exchange(self) -> float:
        """Says whether a number that is named like the cell is another line of the same organisation."""
        own, stated = (value.digits[:-LINE_DIGITS] for value in (self.own, self.said.value))
        return bool(own) and own == stated and not self.unnamed()

    def plain_number(self) -> float:
        """Says whether the page has a number with no unit, and other words around it than the sheet has."""
        return self.said.value.kind is ValueKind.NUMBER and not self.said.value.unit and not self._is_plainly_labelled()

    def in_words(self) -> float:
        """Says whether the value is a word such as "free" or "Monday", which has many other uses."""
        is_word = not any(map(str.isdigit, self.said.value.text)) and self.said.value.kind not in CONTACTS
        return is_word and not self._is_plainly_labelled()

    def far_off(self) -> float:
        """Says whether the values are far apart, unless the label is the cell's very own. Then it is a slip."""
        is_far = all(_is_far(self.own, reading) for reading in (self.said.value, *self.said.value.others))
        return is_far and not (self.exact() and self.said.label >= telling(self.cell.weights))

    def other_year(self) -> float:
        said, table = self.said.statement, self.cell.line.table
        wanted = [self.own.year] if self.own.year else years_in(f"{table.sheet} {table.title} {self.cell.header}")
        named = [self.said.value.year] if self.said.value.year else years_in(f"{said.edition} {said.context.heading}")
        return bool(wanted and named and set(wanted).isdisjoint(named))

    def _is_plainly_labelled(self) -> bool:
        return bool(self.exact()) and telling(self.said.label) <= self.cell.known and not self.said.statement.clause[1]


def _side_by_side(one: Statement, other: Statement) -> bool:
    """Says whether two statements are in one passage, or in one row of a table."""
    in_one_row = one.context.label == other.context.label and other.part in one.context.row
    return one.start == other.start or (bool(one.context.column) and in_one_row)


def _is_far(own: Value, stated: Value) -> bool:
    """Says whether two values are further apart than a fact usually moves in one change."""
    if own.amount is not None and stated.amount is not None:
        low, high = sorted((abs(own.amount), abs(stated.amount)))
        return high > 2 * low
    if own.month and stated.month:
        return 1 < abs(own.month - stated.month) < 11
    return own.hour is not None and stated.hour is not None and abs(own.hour - stated.hour) > 3


# Log-odds. All but the first three are fitted to wrong values planted in pages, as docs/accuracy.md describes.
SAME_CONTACT = 6.0
AGREED_BEFORE = 3.0
FORMER_VALUE = 1.5
BIAS = 0.5
WEIGHTS: dict[Callable[[CellPair], float], float] = {
    CellPair.fit: 1.4,
    CellPair.exact: 0.8,
    CellPair.behind_another_cell: -4.3,
    CellPair.name_missing: -0.9,
    CellPair.stray_share: -1.3,
    CellPair.stray_in_short_line: -0.7,
    CellPair.unnamed: -1.5,
    CellPair.qualified: -1.2,
    CellPair.labelled_otherwise: -2.3,
    CellPair.same_sort: 0.1,
    CellPair.names_another: -0.6,
    CellPair.other_number: -2.2,
    CellPair.other_tax: -3.0,
    CellPair.row_agrees: 1.3,
    CellPair.in_sequence: 1.7,
    CellPair.neighbours_differ: -0.8,
    CellPair.contested: -1.0,
    CellPair.stated_in_line: -1.0,
    CellPair.stated_in_list: -1.6,
    CellPair.stated_better: -0.9,
    CellPair.range_agrees: 2.5,
    CellPair.range_against_one: -3.3,
    CellPair.like_a_slip: 1.2,
    CellPair.same_exchange: 1.5,
    CellPair.plain_number: -2.5,
    CellPair.in_words: -2.7,
}
DISTANCE_WEIGHTS: dict[Callable[[CellPair], float], float] = {
    CellPair.far_off: -2.5,
    CellPair.other_year: -4.1,
}
