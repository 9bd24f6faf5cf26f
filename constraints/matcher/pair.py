"""Defines a pair of statements that may be one fact, and the measures of likeness that the signals share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Protocol

from pages.caches import WORDS, text_cache
from pages.edits.edit import Edit
from pages.keys import Query
from pages.statement_table import IndexedStatement, StatementTable
from pages.statements import Statement
from pages.terms import Term
from pages.values import ValueKind
from pages.vocabulary import DUE, INCIDENTAL, size_of
from pages.words import words

GENERIC_SHARE = 0.5  # what "price" or "date" counts for, beside a word that says which one

_LANGUAGE_PART = re.compile(
    r"(?:(?<=/)[a-z]{2}(?=[-_][a-z]{2}/|/)|(?<=[_-])[ej]|(?<=[/_.=-])(?:ar|ca|cn|cs|cy|da|de|el|en|es|fi|fr|he|hu|id|it|ja"
    r"|jp|ko|kr|nb|nl|no|pl|pt|ro|ru|sv|th|tr|tw|uk|vi|zh|eng|english|japanese))(?:[-_][a-z]{2})?(?=[/.]|$)"
    r"|index|\.html?|[?&]lang"
)


class Corpus(Protocol):
    """The questions that the matcher may ask about the watched pages."""

    def statements_on(self, url: str) -> StatementTable: ...

    def count_pages(self, query: Query, most: int, /) -> int: ...

    def statement_ids(self, query: Query, limit: int | None = None, /) -> list[int]: ...

    def values_under(self, query: Query, most: int) -> Iterator[tuple[int, str]]: ...

    def copies_of(self, ids: Iterable[int]) -> Iterator[Iterator[Statement]]: ...

    def site_folder(self, url: str) -> str: ...

    def verdict_on(self, one: Statement, other: Statement) -> bool | None: ...


@dataclass(frozen=True)
class Pair:
    """Two statements to be weighed. With an edit, `one` is what the edited place said; without, both are of today."""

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
    """Counts the different values among the first `most` statements that match a query."""
    return len({value for _, value in corpus.values_under(query, most)})


def is_deadline(statement: Statement) -> bool:
    """Says whether a statement is of a date by which something is due, or on which it is answered."""
    is_date = statement.value and statement.value.kind is ValueKind.DATE
    return bool(is_date) and not DUE.isdisjoint(statement.label_words | statement.heading_words)


def likeness(one: Statement, other: Statement) -> float:
    """Measures roughly, from 0 to 1, how alike the labels and headings of two statements are."""
    labels = overlap(one.label_words, other.label_words)
    reach = share(one.label_words, other.near_words | other.subject_words)
    back = share(other.label_words, one.near_words | one.subject_words)
    return (2 * labels + reach + back + overlap(one.heading_words, other.heading_words)) / 5


@lru_cache(maxsize=1 << 14)
def worth(meanings: frozenset[str]) -> float:
    """Measures in words how much some meanings say. Those that only name a kind of fact count for less."""
    generic = [each for each in meanings if each[0] == "="]
    return size_of(meanings) - sum(1 if each in INCIDENTAL else 1 - GENERIC_SHARE for each in generic)


def share(part: frozenset[str], whole: frozenset[str]) -> float:
    """Returns the share of the worth of `part` that is also in `whole`."""
    return min(worth(shared) / total, 1) if (shared := part & whole) and (total := worth(part)) else 0


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """Returns the share of the worth of two sets of meanings that is in both."""
    return 0 if one.isdisjoint(other) else share(one | other, one & other)


def same_sentence(one: Statement, other: Statement) -> bool:
    """Says whether two statements' sentences are the same, word for word, apart from their values."""
    return all(_keys(mine) == _keys(theirs) for mine, theirs in zip(one.sentence, other.sentence, strict=True))


def same_passage(one: Statement, other: Statement) -> bool:
    """Says whether two statements' whole passages are the same, word for word, apart from their values."""
    return all(_keys(mine) == _keys(theirs) for mine, theirs in zip(one.beside(60), other.beside(60), strict=True))


@text_cache(WORDS)
def in_any_language(url: str) -> tuple[str, ...]:
    """Returns the words of an address that a page shares with its translations."""
    return tuple(words(_LANGUAGE_PART.sub("", url.lower())))


def _keys(terms: Sequence[Term]) -> list[str]:
    return [term.key for term in terms]
