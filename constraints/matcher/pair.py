"""Two statements that may be one fact, with what the rest of the site shows about them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import Protocol

from pages.edits.edit import Edit
from pages.keys import Query
from pages.statement_table import IndexedStatement, StatementTable
from pages.statements import Statement
from pages.terms import Term, meanings_in
from pages.values import ValueKind
from pages.vocabulary import DUE, INCIDENTAL, size_of
from pages.words import words

GENERIC_SHARE = 0.5  # what "price" or "date" counts for, beside a word that says which one

_LANGUAGE_PART = re.compile(r"(?<=[/_.=-])[a-z]{2}(?:[-_][a-z]{2})?(?=[/.]|$)|index|\.html?|[?&]lang")


class Corpus(Protocol):
    """What the matcher may ask about the watched pages."""

    def statements_on(self, url: str) -> StatementTable: ...

    def count_pages(self, query: Query, most: int, /) -> int: ...

    def statement_ids(self, query: Query, limit: int | None = None, /) -> list[int]: ...

    def values_of(self, ids: Iterable[int]) -> dict[int, str]: ...

    def copies_of(self, ids: Iterable[int]) -> Iterator[Iterator[Statement]]: ...

    def verdict_on(self, one: Statement, other: Statement) -> bool | None: ...


@dataclass(frozen=True)
class Pair:
    """With an edit, `one` is what the edited place said. Without, the two are as they stand today."""

    one: Statement
    other: Statement
    corpus: Corpus
    edit: Edit | None = None
    repeats: int = 1  # the different passages in which the same edit was made

    @property
    def now(self) -> Statement:
        """The first statement as its page has it today."""
        return self.edit.now if self.edit else self.one

    @cached_property
    def pages(self) -> tuple[StatementTable, StatementTable]:
        return self.corpus.statements_on(self.one.url), self.corpus.statements_on(self.other.url)

    @cached_property
    def neighbours(self) -> tuple[list[IndexedStatement], list[IndexedStatement]]:
        """The statements around each of the two. Those that changed along with the edit have their old values."""
        former = dict(self.edit.nearby if self.edit else ())
        mine = [row._replace(key=former.get(row.key, row.key)) for row in self.pages[0].around(self.now)]
        return mine, self.pages[1].around(self.other)

    @cached_property
    def likeness(self) -> float:
        return likeness(self.one, self.other)

    @property
    def both_ways(self) -> tuple[tuple[Statement, Statement], tuple[Statement, Statement]]:
        return (self.one, self.other), (self.other, self.one)


def count_values(corpus: Corpus, query: Query, most: int) -> int:
    """The number of different values among the first so many statements that have the keys."""
    return len(set(corpus.values_of(corpus.statement_ids(query, most)).values()))


def is_deadline(statement: Statement) -> bool:
    """Whether a statement is of a date by which something is due, or on which it is answered."""
    is_date = statement.value and statement.value.kind is ValueKind.DATE
    return bool(is_date) and not DUE.isdisjoint(statement.label_words | statement.heading_words)


def likeness(one: Statement, other: Statement) -> float:
    """A rough measure from 0 to 1 of how alike two statements' words are, by which rivals are compared."""
    labels = overlap(one.label_words, other.label_words)
    reach = share(one.label_words, other.near_words | other.subject_words)
    back = share(other.label_words, one.near_words | one.subject_words)
    return (2 * labels + reach + back + overlap(one.heading_words, other.heading_words)) / 5


@lru_cache(maxsize=1 << 14)
def worth(meanings: frozenset[str]) -> float:
    """How much some meanings say, in words."""
    generic = [each for each in meanings if each[0] == "="]
    return size_of(meanings) - sum(1 if each in INCIDENTAL else 1 - GENERIC_SHARE for each in generic)


def share(part: frozenset[str], whole: frozenset[str]) -> float:
    return min(worth(shared) / total, 1) if (shared := part & whole) and (total := worth(part)) else 0


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return 0 if one.isdisjoint(other) else share(one | other, one & other)


def copied_words(one: Statement, other: Statement) -> float:
    """How much of the wording runs on unchanged from the value, to the left and to the right."""
    (left, right), (other_left, other_right) = one.beside(12), other.beside(12)
    same = [*_common_start(left[::-1], other_left[::-1]), *_common_start(right, other_right)]
    return worth(meanings_in(same)) + sum(bool(term.value) for term in same)


def same_sentence(one: Statement, other: Statement) -> bool:
    """Whether both sentences are the same, word for word, around the part at issue."""
    return all(_keys(mine) == _keys(theirs) for mine, theirs in zip(one.sentence, other.sentence, strict=True))


def same_passage(one: Statement, other: Statement) -> bool:
    return all(_keys(mine) == _keys(theirs) for mine, theirs in zip(one.beside(60), other.beside(60), strict=True))


def in_any_language(url: str) -> list[str]:
    """What the addresses of a page and of its translations share."""
    return words(_LANGUAGE_PART.sub("", url.lower()))


def _keys(terms: Sequence[Term]) -> list[str]:
    return [term.key for term in terms]


def _common_start(mine: Sequence[Term], theirs: Sequence[Term]) -> list[Term]:
    return [pair[0] for pair in takewhile(lambda pair: pair[0].key == pair[1].key, zip(mine, theirs, strict=False))]
