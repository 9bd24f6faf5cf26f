"""Indexes the cells of a source that state facts, each with the words that say what it is about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from pages.context import LONGEST_LABEL
from pages.keys import line_keys, value_keys
from pages.sheets.formats import SAMPLE_ROWS
from pages.sheets.tables import values_in_cell
from pages.sheets.workbook import SheetRow, SheetTable, Workbook, cell_title, reference
from pages.terms import Term, meanings_in, meanings_of, terms_of, values_of
from pages.values import Value, ValueKind
from pages.values.units import amount_key, same_unit
from pages.vocabulary import PRICE, is_name, is_placeholder, meaning, telling, topic_words
from pages.words import fold

MOST_ROWS = 40  # rows compared with a statement for one of its words; a commoner word only narrows down
GENERIC_WEIGHT = 0.25  # the weight of a word such as "fee" or "date", which a page need not repeat
ASIDE_WEIGHT = 0.7  # the weight of a word in brackets

_ASIDE = re.compile(r"[(（][^()（）]*[)）]")
_NO_FACT = re.compile(r"yes|no|true|false|n/a|none|null|nan|-?inf|#.*|ja|nein|oui|non|あり|なし")
_CODE = re.compile(r"[A-Z]{1,5}[ -]?\d{2,}[A-Z]?")
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
_IMPLIED = frozenset({PRICE, "=date", "=time", "=phone", "=email"})  # meanings that a value's kind implies
_NAMING_VALUES = (ValueKind.NUMBER, ValueKind.WEEKDAY)
_UNIT_IN_HEADER = re.compile(r"[(（\[] ?(?:in )?([^()（）\[\]]{1,4}) ?[)）\]]|\b([A-Z]{3})\b|([$£€¥￥₹%])")
# This cache has the index keys of each text in a source's last version, so that a changed cell costs only its own.
_KEYS: dict[tuple[str, str], dict[str, str]] = {}
# An office and a web editor often choose different ones of these for the same thing.
_SYNONYMS = (
    "extra additional supplementary",
    "standard regular normal ordinary",
    "decision notification acceptance result outcome",
    "registration enrolment enrollment",
    "dinner banquet",
    "child kid junior",
    "concession reduced",
    "accommodation housing lodging",
)
_USUAL = {meaning(word): meaning(words.split()[0]) for words in _SYNONYMS for word in words.split()}


def with_synonyms(meanings: frozenset[str]) -> frozenset[str]:
    """Replaces each meaning that has synonyms with the one that stands for them all."""
    return meanings if _USUAL.keys().isdisjoint(meanings) else frozenset(_USUAL.get(each, each) for each in meanings)


def clues_in(terms: Iterable[Term], text: str) -> frozenset[str]:
    """Gives the meanings of some terms, with what tells "Level 2" from "Level 3" and "Plan A" from "Plan B"."""
    terms = tuple(terms)
    numbers = (t.value.key for t in terms if t.value and t.value.kind in _NAMING_VALUES and not t.value.is_year)
    single = [term for term in terms if len(term.key) == 1]
    letters = (term.key for term in single if term.start and text[term.start].isupper())
    ideographs = (term.key for term in single if _IDEOGRAPH.match(term.key))  # one may be a whole name
    return with_synonyms(meanings_in(terms)).union(ideographs, (f"#{key}" for key in (*numbers, *letters)))


@lru_cache(maxsize=1 << 14)
def clues_of(text: str, language: str) -> frozenset[str]:
    """Gives the meanings of a whole text, with its telling numbers and letters."""
    return clues_in(terms_of(text, language), text)


class NamedRow(NamedTuple):
    """A row with its table and its position there."""

    key: str  # stays the same when other rows come and go
    table: SheetTable
    row: SheetRow
    position: int


@dataclass(frozen=True, eq=False)
class SourceCell:
    """One cell that states a value, a range of two, or words such as a name."""

    key: str
    line: NamedRow
    column: int
    values: tuple[Value, ...]  # with the unit that the header gives them; none in a cell of words
    alike: tuple[int, ...]  # the columns in which its row has values of this kind
    weights: Mapping[str, float]  # the weight of each word of its row's name and its header
    names: tuple[frozenset[str], ...]  # the words of each cell that names its row
    code: frozenset[str]  # those of a code beside them, such as "CS101", which a page may give or leave out
    known: frozenset[str]  # all that the sheet says of it, with its title and remarks

    @property
    def text(self) -> str:
        return self.line.row.cells[self.column]

    @property
    def header(self) -> str:
        return self.line.table.headers[self.column]

    @property
    def name(self) -> str:
        return self.line.table.name_of(self.line.row)

    @property
    def reference(self) -> str:
        return reference(self.line.table.sheet, self.line.row.number, self.column)

    def title(self, source: str) -> str:
        return cell_title(source, self.reference, self.name, self.header)

    def follows(self, other: "SourceCell") -> bool:
        """Says whether this cell comes next after another of its kind, for someone who reads across or down."""
        if self.line.table is not other.line.table:
            return False
        if self.line is other.line:
            return (other.column, self.column) in pairwise(self.alike)
        starts_row = self.column == self.alike[0] and other.column == other.alike[-1]
        return self.line.position == other.line.position + 1 and (starts_row or self.column == other.column)


class CellIndex:
    """Finds a source's cells by their words. Values are read only in the rows that something asks about."""

    def __init__(self, workbook: Workbook, earlier: "CellIndex | None" = None) -> None:
        """Indexes a workbook. With an `earlier` version, only the rows that have come or gone are read for that."""
        self.name, self.language = workbook.name, workbook.language
        self.rows = {line.key: line for line in _named_rows(workbook)}
        self._cells: dict[str, list[SourceCell]] = {}
        if earlier and earlier.language != self.language:
            earlier = None
        former = earlier.rows if earlier else {}
        come, gone = (
            self._by_word(self.rows, self.rows.keys() - former),
            self._by_word(former, former.keys() - self.rows),
        )
        self.rows_by_word: dict[str, set[str]] = dict(earlier.rows_by_word) if earlier else {}
        for word in come.keys() | gone.keys():
            if rows := self.rows_by_word.pop(word, set()).difference(gone.get(word, ())).union(come.get(word, ())):
                self.rows_by_word[word] = rows

    @cached_property
    def header_words(self) -> Counter[str]:
        """The number of columns that have each word in their header."""
        tables = {id(line.table): line.table for line in self.rows.values()}.values()
        return Counter(w for table in tables for at in table.checked for w in self._clues(table.headers[at]))

    @cached_property
    def has_words(self) -> bool:
        """Whether there are cells of words, as far as the first rows of each table show."""
        first = (key for key, line in self.rows.items() if line.position < SAMPLE_ROWS)
        return any(not cell.values for key in first for cell in self.cells_of(key))

    @cached_property
    def _texts(self) -> set[str]:
        return {text for line in self.rows.values() for text in line.row.cells}

    def rows_with(self, words: Mapping[str, float]) -> set[str]:
        """Finds the rows that have one of the rarer words, and those that have the most of the common ones."""
        if len(self.rows) <= MOST_ROWS:
            return set(self.rows)
        lists = [(-words[word], len(rows), word, rows) for word in words if (rows := self.rows_by_word.get(word))]
        found, narrowed = set[str](), None
        for _, size, _, rows in sorted(lists):
            if size <= MOST_ROWS:
                found |= rows
            else:
                narrowed = rows if narrowed is None else narrowed & rows or narrowed
        return found | narrowed if narrowed and len(narrowed) <= MOST_ROWS else found

    def changed_rows(self, old: "CellIndex") -> set[str]:
        """Finds the rows that have come or gone, or have other cells or headers than in an earlier version."""
        was, now = (
            {key: (row.cells, row.group, table.title, table.headers) for key, table, row, _ in each.rows.values()}
            for each in (old, self)
        )
        return {key for key in was.keys() | now.keys() if was.get(key) != now.get(key)}

    def text_of(self, cell: SourceCell) -> str:
        """Gives the text that a cell of another version has in this one. It is empty if there is no such cell."""
        if not (line := self.rows.get(cell.line.key)):
            return ""
        return next((line.row.cells[at] for at in line.table.checked if _cell_key(line, at) == cell.key), "")

    def has_text(self, text: str) -> bool:
        """Says whether any cell has exactly this text."""
        return text in self._texts

    def search_keys(self, row: str) -> Iterator[str]:
        """Yields the keys under which the index of pages has the words of a row's name and cells, and its values."""
        if line := self.rows.get(row):
            cells = self.cells_of(row)
            for text in (line.table.name_of(line.row), *(cell.text for cell in cells if not cell.values)):
                for term in terms_of(text, self.language):
                    yield from value_keys(term.value) if term.value else topic_words(term.key)
            yield from (key for cell in cells for value in cell.values for key in value_keys(value))

    def cell(self, key: str) -> SourceCell | None:
        return next((cell for cell in self.cells_of(row_key(key)) if cell.key == key), None)

    def cells_of(self, row: str) -> list[SourceCell]:
        if row not in self._cells:
            self._cells[row] = sorted(self._read(self.rows[row]), key=attrgetter("column")) if row in self.rows else []
        return self._cells[row]

    def values_for(self, text: str, table: SheetTable, column: int) -> tuple[Value, ...]:
        """Reads a text as it would be meant in a column. A bare 60 under "Fee (£)" is £60."""
        values = values_in_cell(text, self.language)
        if not (values and values[0].kind is ValueKind.NUMBER and not values[0].unit):
            return values
        if len(values) > 2 or (is_name(text) and len(re.findall(r"[^\W\d]{2,}", text)) > 1):  # such as "12 Mill Road"
            return ()
        unit = unit_in(table.headers[column]) or unit_in(table.title)
        return tuple(replace(value, kind=unit.kind, unit=unit.unit) for value in values) if unit else values

    def _by_word(self, rows: Mapping[str, NamedRow], keys: Iterable[str]) -> dict[str, list[str]]:
        """Lists these rows under each word of their names."""
        found = defaultdict(list)
        for key in keys:
            for at in rows[key].table.naming:
                for word in self._clues(rows[key].row.cells[at]):
                    found[word].append(key)
        return found

    def _read(self, line: NamedRow) -> Iterator[SourceCell]:
        table, row = line.table, line.row
        stated = {at: found for at in table.checked if (found := self.values_for(row.cells[at], table, at))}
        remarks = (text for at, text in enumerate(row.cells) if at not in stated)
        kinds = (table.headers[at] for at in table.naming)  # such as "Programme", which a page may say for its name
        shared = frozenset().union(*map(self._clues, (table.sheet, table.title, row.group, *remarks, *kinds)))
        texts = [row.cells[at] for at in table.naming if row.cells[at]]
        code = self._clues(texts.pop(0)) if len(texts) > 1 and _CODE.fullmatch(texts[0]) else frozenset()
        names, named = tuple(filter(None, map(self._clues, texts))), self._weights(" · ".join(texts))
        for at, values in stated.items():
            header = table.headers[at]
            alike = tuple(other for other in stated if stated[other][0].kind is values[0].kind)
            # The header of the only column with such values is often just "Amount", which a page need not repeat.
            weights = self._weights(header) if len(alike) > 1 or not names else {}
            weights |= named
            known = shared | self._clues(header) | with_synonyms(meanings_of(row.cells[at], self.language))
            yield SourceCell(_cell_key(line, at), line, at, values, alike, weights, names, code, known)
        for at in table.checked:
            if at not in stated and _may_state_fact(row.cells[at]):
                yield SourceCell(_cell_key(line, at), line, at, (), (at,), named, names, code, shared)

    def _weights(self, text: str) -> dict[str, float]:
        """Weighs a text's words. One counts for less the more rows have it, and if it is generic or in brackets."""
        main = self._clues(_ASIDE.sub(" ", text))
        # "Home" and "Overseas" are both names, although the first is also a generic word.
        generic = main - telling(main) if telling(main) else main & _IMPLIED
        return {
            word: (GENERIC_WEIGHT if word in generic or word in _IMPLIED else 1 if word in main else ASIDE_WEIGHT)
            * min(len(self.rows_by_word.get(word, " ")), MOST_ROWS) ** -0.5
            for word in self._clues(text)
        }

    def _clues(self, text: str) -> frozenset[str]:
        return clues_of(text, self.language)


def workbook_keys(packed: bytes) -> set[str]:
    """Gives the index keys of a source's page, without the time and memory that laying it out takes."""
    name, language, tables = Workbook.unpack(packed)
    texts = {name, *(text for table in tables for text in (table.title or table.sheet, *table.headers))}
    texts.update(text for table in tables for row in table.rows for text in row.cells)
    known = _KEYS.get((name, language), {})
    keys = _KEYS[name, language] = {text: known.get(text) or " ".join(line_keys(text, language)) for text in texts}
    return set(" ".join(keys.values()).split())


def _may_state_fact(text: str) -> bool:
    """Says whether a cell's words are worth looking for on pages, as a remark, a "yes" or a formula's error is not."""
    return 1 < len(text) <= LONGEST_LABEL and not _NO_FACT.fullmatch(fold(text)) and not is_placeholder(text)


def _cell_key(line: NamedRow, column: int) -> str:
    header = line.table.headers[column]
    return f"{line.key}\n{header}\t{line.table.headers[:column].count(header)}"


def row_key(cell_key: str) -> str:
    return cell_key.partition("\n")[0]


def is_comparable(cell: SourceCell, stated: Value) -> bool:
    """Says whether a page's value is of the sort that a cell holds. A bare number may be an amount of anything."""
    for own in cell.values:
        if own.kind is ValueKind.NUMBER and not own.unit:
            is_price = PRICE in cell.known
            if stated.kind is ValueKind.MONEY or (stated.family is own.kind and not (is_price or stated.is_year)):
                return True
        elif own.family is stated.family and (own.kind in (ValueKind.TIME, ValueKind.PHONE) or _one_unit(own, stated)):
            return True
    return False


def in_unit_of(stated: Value, own: Value) -> Value:
    """Gives a cell's bare number the unit that a page has. Beside a per cent sign, 0.15 is 15."""
    if own.kind is not ValueKind.NUMBER or own.unit or own.amount is None or stated.amount is None:
        return own
    amount = own.amount * 100 if stated.unit == "%" and own.amount < 1 and stated.amount >= 1 else own.amount
    return replace(own, kind=stated.kind, unit=stated.unit, amount=amount, key=amount_key(amount))


def agrees(own: Value, stated: Value) -> bool:
    """Says whether a page may mean a cell's value. It may round what a formula gave."""
    amount = in_unit_of(stated, own).amount
    if amount is not None and stated.amount is not None and own.kind is not ValueKind.VERSION:
        is_computed = amount * 100 != int(amount * 100)
        if amount == stated.amount or (is_computed and abs(amount - stated.amount) <= _half_step(stated.amount)):
            return True
    return own.family is stated.family and not own.differs(stated)


def _half_step(amount: Decimal) -> Decimal:
    return Decimal(5).scaleb(min(int(amount.as_tuple().exponent), 0) - 1)


def _one_unit(own: Value, stated: Value) -> bool:
    return own.unit == stated.unit if own.kind is ValueKind.NUMBER else same_unit(own.unit, stated.unit)


@lru_cache(maxsize=256)
def unit_in(header: str) -> Value | None:
    """Finds the currency or other unit that a header names, as the value that one of it would be."""
    signs = (found[found.lastindex or 0] for found in _UNIT_IN_HEADER.finditer(header))
    return next((value for sign in signs for value in values_of(f"100 {sign}") if value.unit), None)


def _named_rows(workbook: Workbook) -> Iterator[NamedRow]:
    seen: Counter[str] = Counter()
    for table in workbook.tables:
        for position, row in enumerate(table.rows):
            seen[name := f"{table.sheet}\t{table.name_of(row)}"] += 1
            yield NamedRow(f"{name}\t{seen[name]}", table, row, position)
