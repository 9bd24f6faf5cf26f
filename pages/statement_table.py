"""Looks up the statements of one page by value and by label, and packs them for storage."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Self

from pages.context import Context, Region
from pages.statements import Force, Statement
from pages.values import Value

NEARBY = 4  # statements on each side of one, whose values tell whether two stretches of page run in parallel


class IndexedStatement(NamedTuple):
    """A statement with its look-up keys, so that a look-up does not have to read its text again."""

    statement: Statement
    family: str
    key: str  # the key of its value
    label_words: frozenset[str]


class StatementTable:
    def __init__(self, rows: Iterable[IndexedStatement] = ()) -> None:
        self.rows = list(rows)

    @classmethod
    def of(cls, statements: Iterable[Statement]) -> Self:
        return cls(IndexedStatement(s, s.value.family, s.value.key, s.label_words) for s in statements if s.value)

    def pack(self) -> bytes:
        """Writes the table as JSON with a list for each passage. The order of fields is part of the database format."""
        passages: list[list[object]] = []
        last, values = None, list[object]()
        for each, family, key, label_words in self.rows:
            if (passage := [each.text, each.unstruck, each.start, each.language, each.edition, each.context]) != last:
                last = passage
                passages.append([*passage, values := []])
            link = [each.href, each.target, each.link_words] if each.href else []
            values.append([*each.span, each.force, family, key, " ".join(sorted(label_words)), *link])
        return json.dumps(passages, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")

    @classmethod
    def unpack(cls, packed: bytes, url: str) -> Self:
        rows = []
        for text, unstruck, start, language, edition, (*around, links, markup, region), values in json.loads(packed):
            context = Context._make((*around, tuple(links), markup, Region(region)))
            for left, right, force, family, key, label_words, *link in values:
                said = Statement(
                    url, text, (left, right), language, context, Force(force), edition, start, unstruck, *link
                )
                rows.append(IndexedStatement(said, family, key, frozenset(label_words.split())))
        return cls(rows)

    def in_force(self) -> "StatementTable":
        """Gives the same statements, with none taken for a record of the past or of another edition."""

        def current(said: Statement) -> Statement:
            return replace(said, edition="", force=Force.CURRENT if said.force is Force.PAST else said.force)

        return StatementTable(row._replace(statement=current(row.statement)) for row in self.rows)

    def stating(self, value: Value) -> list[Statement]:
        found = (row.statement for row in self._by_value.get(value.key, ()))
        return [each for each in found if each.value and each.value.same(value)]

    def of_family(self, value: Value) -> list[IndexedStatement]:
        """Returns the statements of values that can be compared with this one."""
        return self._by_family.get(value.family, [])

    def around(self, statement: Statement) -> list[IndexedStatement]:
        """Returns what the page states just before and after a statement."""
        if (at := self._positions.get(statement.spot)) is None:
            return []
        return self.rows[max(at - NEARBY, 0) : at] + self.rows[at + 1 : at + NEARBY + 1]

    @cached_property
    def _positions(self) -> dict[object, int]:
        return {row.statement.spot: at for at, row in enumerate(self.rows)}

    @cached_property
    def _by_value(self) -> dict[str, list[IndexedStatement]]:
        found = defaultdict(list)
        for row in self.rows:
            found[row.key].append(row)
        return found

    @cached_property
    def _by_family(self) -> dict[str, list[IndexedStatement]]:
        found = defaultdict(list)
        for row in self.rows:
            found[row.family].append(row)
        return found
