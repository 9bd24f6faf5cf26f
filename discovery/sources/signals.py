"""Measures the signals that a page's value and a cell with another value are one fact.

To add one, write a function under `@signal` and run `make fit`. It stays only if it helps on the sites left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from itertools import pairwise

from rapidfuzz.distance import OSA

from constraints.matcher.pair import overlap, same_sentence
from constraints.matcher.table import AGAINST, EITHER, FOR, SignalTable
from discovery.sources.cells import SourceCell, agrees, clues_in
from discovery.sources.stated import AS_GOOD, IN_HEADING, IN_SENTENCE, LEAST_FIT, StatedPage, StatedValue
from pages.context import LONGEST_BARE
from pages.force import years_in
from pages.statement_table import NEARBY
from pages.statements import CONTACTS, Statement
from pages.terms import terms_of
from pages.values import Value, ValueKind
from pages.vocabulary import INCIDENTAL, PRICE, tax_basis, telling

LINE_DIGITS = 4  # digits at the end of a phone number, which tell the lines of one organisation apart


@dataclass(frozen=True)
class CellPair:
    """A page's value and a cell that differs from it, with places on the sites that state the cell as it is."""

    said: StatedValue
    cell: SourceCell
    page: StatedPage
    elsewhere: Sequence[StatedValue] = ()

    @cached_property
    def fit(self) -> float:
        return self.said.fit(self.cell)

    @cached_property
    def is_linked(self) -> bool:
        """Whether the two agreed before one of them changed."""
        return self.said in self.page.linked[self.cell]

    @cached_property
    def own(self) -> Value:
        """The cell's value, or the end of its range that the page's value stands for."""
        return self.said.counterpart(self.cell.values)

    @cached_property
    def strays(self) -> frozenset[str]:
        """The words of the page's label that nothing accounts for, such as "late" in "late application fee"."""
        usual = (each.label for each in self.models)
        return telling(self.said.prefix).difference(self.cell.known, self.page.own_words, *usual)

    @cached_property
    def lacking(self) -> frozenset[str]:
        """The telling words of the cell that stand nowhere near the value."""
        return telling(self.cell.weights).difference(self.said.words)

    @cached_property
    def witnesses(self) -> list[StatedValue]:
        """The places on the page that give the cell's value, or gave it. If one is the fact, this place is another."""
        agreeing = [other for other in self.page.agreeing[self.cell] if agrees(self.own, other.value)]
        return agreeing if self.is_linked else [*agreeing, *self.page.linked[self.cell]]

    @cached_property
    def models(self) -> list[StatedValue]:
        """The agreeing places that show how the sites word the cell, and that have no more of its words than this."""
        said = self.said.statement

        def is_sibling(other: Statement) -> bool:
            return other.url == said.url and other.context.heading == said.context.heading

        found = (
            each
            for each in self.elsewhere
            if each.ends_range == self.said.ends_range and not is_sibling(each.statement)
        )
        return [each for each in found if each.fit(self.cell) <= self.fit + 2 * AS_GOOD]

    @cached_property
    def beside(self) -> list[SourceCell]:
        """The cells that the other values of the passage or table row state."""
        beside = (other for other in self.said.near if _side_by_side(self.said.statement, other.statement))
        return [cell for other in beside for cell in other.agreed]


SIGNALS = SignalTable[CellPair](files("discovery.sources") / "weights.json")
signal = SIGNALS.signal


# The past.


@signal(FOR)
def agreed_before(pair: CellPair) -> float:
    """Says whether the place, in its present wording, was seen to state the cell."""
    return pair.page.linked[pair.cell].get(pair.said, False)


@signal(FOR)
def former_value(pair: CellPair) -> float:
    """Says whether the place has a value that the cell once had, or agreed with it otherwise."""
    return pair.is_linked


# The words.


@signal(FOR)
def cell_words(pair: CellPair) -> float:
    """Measures how much of what names the cell stands near the value."""
    return pair.fit


@signal(FOR)
def needed_words(pair: CellPair) -> float:
    """Measures the same without the words that the page's agreeing places do without."""
    words, spared = pair.said.words, pair.page.spared_words
    needed = {word: weight for word, weight in pair.cell.weights.items() if word in words or word not in spared}
    return sum(weight * words.get(word, 0) for word, weight in needed.items()) / (sum(needed.values()) or 1)


@signal(FOR)
def exact(pair: CellPair) -> float:
    """Says whether the cell's words are all near the value, and the label has no others."""
    return not pair.strays and pair.fit >= IN_SENTENCE


@signal(FOR)
def named_in_full(pair: CellPair) -> float:
    """Says whether the cell's words are all near the value, with no qualifier, and no other cell's are."""
    is_clear = ahead_of_other_cells(pair) > AS_GOOD and not (qualified(pair) or _has_stray_in_short_line(pair))
    return pair.fit >= IN_SENTENCE and not pair.lacking and is_clear and not pair.witnesses


@signal(AGAINST)
def behind_another_cell(pair: CellPair) -> float:
    """Measures by how much another cell's words fit the value better."""
    return max(pair.said.best - pair.fit, 0)


@signal(FOR)
def ahead_of_other_cells(pair: CellPair) -> float:
    """Measures by how much the cell fits better than any with another text that the page does not state already."""
    rivals = ((cell, fit) for cell, fit in pair.said.fits.items() if cell.text != pair.cell.text)
    return max(pair.fit - max((fit for cell, fit in rivals if not pair.page.agreeing.get(cell)), default=0), 0)


@signal(AGAINST)
def name_missing(pair: CellPair) -> float:
    """Says whether a whole cell of the row's name is absent, and nothing else singles out the row."""
    is_missing = any(telling(name) and name.isdisjoint(pair.said.words) for name in pair.cell.names)
    return is_missing and not (_has_own_word_in_label(pair) or row_agrees(pair))


@signal(AGAINST)
def word_swapped(pair: CellPair) -> float:
    """Says whether each has a telling word that the other lacks, which is how siblings are named."""
    return bool(pair.strays and pair.lacking - pair.page.spared_words)


@signal(AGAINST)
def distinction_lacking(pair: CellPair) -> float:
    """Says whether the place has a word that the cell's row shares with others, and none that tells it from them."""
    rows = pair.page.index.rows_by_word
    counts = {word: len(rows[word]) for word in telling(pair.cell.weights) if word in rows}
    near = [count for word, count in counts.items() if pair.said.words.get(word, 0) >= IN_SENTENCE]
    return bool(near) and min(near) > min(counts.values())


@signal(AGAINST)
def stray_share(pair: CellPair) -> float:
    """Measures the share of the label's words that nothing accounts for."""
    return len(pair.strays) / (len(telling(pair.said.prefix) | (pair.said.prefix & pair.cell.known)) or 1)


@signal(AGAINST)
def unnamed(pair: CellPair) -> float:
    """Says whether a short line or a contact may be anyone's, as no word of the cell stands near it."""
    name = telling(pair.cell.weights)
    may_be_anyones = _has_stray_in_short_line(pair) or (bool(name) and pair.own.kind in CONTACTS)
    return may_be_anyones and name == pair.lacking


@signal(AGAINST)
def qualified(pair: CellPair) -> float:
    """Says whether a stray word stands right before the cell's words, as in "late application fee"."""
    said, label, name = pair.said.labelled, pair.said.statement.context.label, telling(pair.cell.weights)
    return bool(pair.strays) and any(
        clues_in([first], text) & pair.strays and clues_in([second], text) & name and second.start - first.end <= 1
        for text, terms in ((said.live, said.clause[0][::-1]), (label, terms_of(label, said.language)))
        for first, second in pairwise(terms)
    )


@signal(AGAINST)
def labelled_otherwise(pair: CellPair) -> float:
    """Says whether the page names the value with none of the cell's words, as in "Fax: …"."""
    return bool(pair.strays) and pair.said.has_colon and pair.said.label.isdisjoint(pair.cell.known - INCIDENTAL)


@signal(FOR)
def named_with_its_sort(pair: CellPair) -> float:
    """Says whether a place that has the cell's name in full also says its sort, as "Pottery costs £100" does."""
    return named_in_full(pair) and _has_same_sort(pair)


@signal(AGAINST)
def names_another(pair: CellPair) -> float:
    """Says whether the label has a word of another row or column, which this cell lacks."""
    index = pair.page.index
    return any(word in index.rows_by_word or word in index.header_words for word in pair.strays)


@signal(AGAINST)
def other_number(pair: CellPair) -> float:
    """Says whether the page has "Level 3" where the row has "Level 2", or another day of the week."""
    said, cell = pair.said, pair.cell
    lacks = any(word[0] == "#" and said.words.get(word, 0) < IN_HEADING for word in cell.weights)
    return lacks and any(word[0] == "#" for word in said.prefix - cell.known)


# How the sites word the cell elsewhere.


@signal(FOR)
def usual_label(pair: CellPair) -> float:
    """Measures how much the label is like that of a place that agrees with the cell."""
    return max((overlap(pair.said.label, each.label) for each in pair.models), default=0) ** 2


@signal(FOR)
def usual_passage(pair: CellPair) -> float:
    """Measures how much the whole passage is like that of a place that agrees with the cell."""
    return max((overlap(pair.said.passage, each.passage) for each in pair.models), default=0) ** 2


@signal(FOR)
def usual_sentence(pair: CellPair) -> float:
    """Says whether an agreeing place has the same sentence and the same label, word for word."""
    said = pair.said
    return any(each.label == said.label and same_sentence(said.statement, each.statement) for each in pair.models)


@signal(FOR)
def usual_subject(pair: CellPair) -> float:
    """Measures how much all the words around the value are like those around an agreeing place."""
    words = frozenset(pair.said.words)
    return max((overlap(words, frozenset(each.words)) for each in pair.models), default=0)


@signal(FOR)
def stated_nowhere(pair: CellPair) -> float:
    """Says whether no place agrees with the cell. A sheet's facts are usually somewhere on its site."""
    return not pair.elsewhere and not pair.page.agreeing[pair.cell]


# The rest of the page.


@signal(FOR)
def row_agrees(pair: CellPair) -> float:
    """Says whether another value of the passage or table row states another cell of the row."""
    return any(cell.line is pair.cell.line for cell in pair.beside) and not stated_in_line(pair)


@signal(AGAINST)
def row_is_anothers(pair: CellPair) -> float:
    """Says whether the other values of the table row state other rows of the sheet, and none this one."""
    return bool(pair.said.statement.context.column and pair.beside) and not row_agrees(pair)


@signal(FOR)
def list_of_row(pair: CellPair) -> float:
    """Says whether the values under the same heading that agree with the sheet are mostly of the cell's row."""
    lines = [cell.line is pair.cell.line for other in pair.said.near for cell in other.agreed if cell is not pair.cell]
    return 2 * sum(lines) > len(lines)


@signal(FOR)
def column_agrees(pair: CellPair) -> float:
    """Says whether values under the same header of a table state the cell's column, or else another column."""
    header, own = pair.said.statement.context.column, pair.cell
    others = (other for other in pair.said.near if header and other.statement.context.column == header)
    columns = {cell.column for other in others for cell in other.agreed if cell.line.table is own.line.table}
    return 1 if own.column in columns else -bool(columns)


@signal(FOR)
def in_order(pair: CellPair) -> float:
    """Counts the two neighbours of the value that state the cell before this one and the cell after it."""
    return pair.said.in_order(pair.cell, lambda each: each.agreed)


@signal(FOR)
def named_in_order(pair: CellPair) -> float:
    """Counts those that are at least named like these cells, as on a page that is wrong throughout."""
    return pair.said.in_order(pair.cell, lambda each: each.presumed)


@signal(EITHER)
def neighbours_differ(pair: CellPair) -> float:
    """Measures how many neighbours fit the source and differ too, as in the list of another event."""
    return sum(not other.agreed and other.best >= LEAST_FIT for other in pair.said.near) / (2 * NEARBY)


@signal(AGAINST)
def contested(pair: CellPair) -> float:
    """Counts the other values on the page that differ from the cell too, and fit it as well."""
    said, least = pair.said, max(pair.fit - AS_GOOD, LEAST_FIT)
    keys = {key for key, fit in pair.page.claims[pair.cell].items() if fit >= least}
    return min(len(keys - {said.value.key, said.partner and said.partner.key}), 2) / 2


@signal(AGAINST)
def stated_on_page(pair: CellPair) -> float:
    """Says whether the page states the cell as it is in another place."""
    return bool(pair.witnesses)


@signal(AGAINST)
def stated_in_line(pair: CellPair) -> float:
    """Says whether it does so in the same passage or table row."""
    return any(_side_by_side(pair.said.statement, other.statement) for other in pair.witnesses)


@signal(AGAINST)
def stated_in_list(pair: CellPair) -> float:
    """Says whether it does so in a short line nearby."""
    return any(other in pair.said.near and len(other.statement.text) <= LONGEST_BARE for other in pair.witnesses)


@signal(AGAINST)
def stated_better(pair: CellPair) -> float:
    """Says whether it does so in a place that has more of the cell's words."""
    others = (*pair.witnesses, *pair.page.linked[pair.cell])
    return any(other.fits.get(pair.cell, 0) > pair.fit + AS_GOOD for other in others)


# The values.


@signal(AGAINST)
def value_of_like_row(pair: CellPair) -> float:
    """Says whether the value is that of another cell which shares a word with the place, and so may belong there."""
    is_open = not pair.is_linked and bool(pair.strays or pair.lacking)
    return is_open and any(pair.said.fits[cell] for cell in pair.said.equal)


@signal(FOR)
def range_agrees(pair: CellPair) -> float:
    """Says whether both are ranges of dates or amounts, and their other ends agree."""
    return pair.own.kind is not ValueKind.TIME and _other_ends_agree(pair) and not _is_amid_days(pair)


@signal(FOR)
def range_named(pair: CellPair) -> float:
    """Says whether such a range has the cell's words and hardly any others, unlike one that is a part of it."""
    return range_agrees(pair) and not pair.lacking and stray_share(pair) < 0.5


@signal(FOR)
def hours_agree(pair: CellPair) -> float:
    """Says the same of two ranges of hours, which share an end by chance far more often."""
    return pair.own.kind is ValueKind.TIME and _other_ends_agree(pair)


@signal(AGAINST)
def range_against_one(pair: CellPair) -> float:
    """Says whether only one of the two is a range. A row may also give its ends in two cells."""
    if not (partner := pair.said.partner):
        return len(pair.cell.values) > 1
    if _is_amid_days(pair):
        return True
    others = (cell for cell in pair.page.index.cells_of(pair.cell.line.key) if cell is not pair.cell)
    return len(pair.cell.values) == 1 and not any(agrees(each, partner) for cell in others for each in cell.values)


@signal(FOR)
def like_a_slip(pair: CellPair) -> float:
    """Says whether two phone numbers or addresses are one keystroke apart."""
    own, stated = pair.own, pair.said.value
    return own.kind in CONTACTS and OSA.distance(own.digits or own.key, stated.digits or stated.key) == 1


@signal(FOR)
def same_exchange(pair: CellPair) -> float:
    """Says whether two phone numbers differ in their last digits alone."""
    own, stated = (value.digits[:-LINE_DIGITS] for value in (pair.own, pair.said.value))
    return bool(own) and own == stated


@signal(AGAINST)
def plain_number(pair: CellPair) -> float:
    """Says whether the page has a number with no unit, and other words around it than the sheet has."""
    return pair.said.value.kind is ValueKind.NUMBER and not pair.said.value.unit and not _is_plainly_labelled(pair)


@signal(AGAINST)
def in_words(pair: CellPair) -> float:
    """Says whether the value is a word such as "free" or "Monday", which has many other uses."""
    is_word = not any(map(str.isdigit, pair.said.value.text)) and pair.said.value.kind not in CONTACTS
    return is_word and not _is_plainly_labelled(pair)


@signal(AGAINST)
def far_off(pair: CellPair) -> float:
    """Says whether the values are far apart, unless they once agreed or the label is the cell's very own."""
    is_far = all(_is_far(pair.own, reading) for reading in (pair.said.value, *pair.said.value.others))
    return is_far and not pair.is_linked and not (exact(pair) and pair.said.label >= telling(pair.cell.weights))


@signal(AGAINST)
def other_terms(pair: CellPair) -> float:
    """Says whether the two are for different years, or only one of them includes tax."""
    said, cell, table = pair.said.statement, pair.cell, pair.cell.line.table
    wanted = [pair.own.year] if pair.own.year else years_in(f"{table.sheet} {table.title} {cell.header}")
    named = [pair.said.value.year] if pair.said.value.year else years_in(f"{said.edition} {said.context.heading}")
    taxes = {tax_basis(said.live, said.span), tax_basis(f"{cell.text} {cell.header}", (0, len(cell.text)))} - {None}
    return len(taxes) > 1 or bool(wanted and named and set(wanted).isdisjoint(named) and not pair.is_linked)


def may_be_sibling(pair: CellPair) -> bool:
    """Says whether the words leave open that the place is about a like thing, which the sheet may not have."""
    has_own_words = not (pair.strays or pair.lacking)
    return not (
        has_own_words or agreed_before(pair) or usual_sentence(pair) or (pair.is_linked and not qualified(pair))
    )


def _has_own_word_in_label(pair: CellPair) -> bool:
    """Says whether the label or heading has a word that only the cell's row has."""
    words, rows = pair.said.words, pair.page.index.rows_by_word
    return any(words.get(w, 0) >= IN_HEADING and len(rows.get(w, ())) == 1 for w in telling(pair.cell.weights))


def _has_stray_in_short_line(pair: CellPair) -> bool:
    """Says whether the label has such a word in a short line that is no sentence, and so has none by chance."""
    text = pair.said.statement.text
    return len(text) <= LONGEST_BARE and not text.endswith((".", "!", "。")) and bool(pair.strays)


def _has_same_sort(pair: CellPair) -> bool:
    """Says whether both call the value a price, a deadline or the like."""
    shared = pair.said.label & (pair.cell.known | {PRICE} if pair.own.kind is ValueKind.MONEY else pair.cell.known)
    return shared - INCIDENTAL != telling(shared)


def _is_amid_days(pair: CellPair) -> bool:
    """Says whether a date stands between two others, as in "4, 5 and 6 May"."""
    return pair.own.kind is ValueKind.DATE and len(pair.said.partners) > 1


def _other_ends_agree(pair: CellPair) -> bool:
    partner = pair.said.partner
    return bool(partner and len(pair.cell.values) > 1 and any(agrees(each, partner) for each in pair.cell.values))


def _is_plainly_labelled(pair: CellPair) -> bool:
    return bool(exact(pair)) and telling(pair.said.label) <= pair.cell.known and not pair.said.statement.clause[1]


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
