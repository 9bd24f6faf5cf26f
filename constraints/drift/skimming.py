"""Turns a page down on the bare text of its blocks, which costs far less than its elements.

The index only knows that a page has some keys; these tests ask whether it has them in one place.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from constraints.drift.candidate import states
from constraints.drift.keys import wording_of
from constraints.drift.lines import Lines
from pages.abbreviations import spellings
from pages.edits.edit import Edit
from pages.edits.tuning import LONGEST_BARE
from pages.edits.vocabulary import meanings
from pages.keys import value_query
from pages.values import Value, find_values
from pages.words import fold, words

_DIGIT = re.compile(r"\d")


class Skimmed:
    def __init__(self, blocks: Sequence[str], language: str) -> None:
        self._blocks, self._language = blocks, language

    def may_be_peer(self, edit: Edit) -> bool:
        """Whether one block has the words that stand around the edit."""
        wording = _wording(edit)
        return any(_has_all(block, wording) for block in self._blocks)

    def may_be_stale(self, edit: Edit, needs_words: bool) -> bool:
        """Whether a block with the keys of the old value may state the fact. If there is none, it cannot tell.

        With `needs_words`, a long block must have something in common with the edit besides the value.
        """
        if not (old := edit.was.value) or not (positions := self._numbered.matching(value_query(old))):
            return True
        for at in positions:
            is_enough = not needs_words or len(self._text(at)) <= LONGEST_BARE
            if (is_enough and self._states(old, at)) or self._shares_words(edit, at):
                return True
        return False

    @cached_property
    def _numbered(self) -> Lines:
        return Lines([block if _DIGIT.search(block) else "" for block in self._blocks], self._language)

    def _text(self, at: int) -> str:
        return " ".join(self._blocks[at].split())

    def _states(self, old: Value, at: int) -> bool:
        """`1200` has the keys of `$1,200`, and 5 January those of 1 May."""
        in_any_year = replace(old, year=None, weekday=None)
        return any(states(value, in_any_year) for value in find_values(self._text(at), self._language))

    def _shares_words(self, edit: Edit, at: int) -> bool:
        """A skim does not show what is a heading, so the last short block stands in for it."""
        blocks, setting = self._blocks, edit.setting
        if (wording := _wording(edit)) and _has_all(blocks[at], wording):
            return True
        heading = next((text for text in map(self._text, reversed(range(at))) if len(text) <= LONGEST_BARE), "")
        title, neighbours = blocks[0], blocks[max(at - 1, 0) : at + 2]
        return _speak_of(setting.topics, blocks[at], heading) or _speak_of(meanings(setting.near), title, *neighbours)


def _wording(edit: Edit) -> list[str]:
    return [word for term in wording_of(edit) if not term.value for word in words(term.key)]


def _has_all(block: str, wanted: list[str]) -> bool:
    folded = fold(block)
    return all(any(spelling in folded for spelling in spellings(word)) for word in wanted)


def _speak_of(topics: set[str], *texts: str) -> bool:
    return not topics.isdisjoint(meanings(set(words(" ".join(texts)))))
