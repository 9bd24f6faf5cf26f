"""Finds where a phrase, name or link stands on a page that may be stale."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from pages.caches import PASSAGES, text_cache
from pages.edits.edit import Edit
from pages.keys import Query, line_keys
from pages.page import Link, Mention, Page, Passage, remembered
from pages.phrases import Phrase
from pages.statements import Statement, link_statement, statement_at
from pages.targets import target_of
from pages.terms import terms_in
from pages.values import Value, ValueKind

ANCHOR_TERMS = 3  # terms on each side of inserted words, by which their place is found in a copy
MOST_MENTIONS = 200  # mentions of one text on one page; a page with more has it as a default, not as a fact

phrase_of = text_cache(PASSAGES)(Phrase)


class Candidate:
    """A page that may be stale, with its passages indexed so that each edit need not read the whole page."""

    def __init__(self, page: Page) -> None:
        self.page = page

    @staticmethod
    @remembered
    def of(page: Page) -> "Candidate":
        return Candidate(page)

    def passages_with(self, query: Query) -> list[Passage]:
        """Returns the passages of the page's text and metadata that have a key of each group of the query."""
        groups = [set().union(*(self._positions.get(key, ()) for key in group)) for group in query]
        found: set[int] = set.intersection(*groups) if groups else set()
        return [self._passages[at] for at in sorted(found)[:MOST_MENTIONS]]

    def repeating(self, model: Statement) -> list[Statement]:
        """Finds where the page repeats the model's `part`, in any spelling. Struck-out text does not count."""
        if model.target:
            return list(map(link_statement, self._links.get(model.target, [])[:MOST_MENTIONS]))
        return list(map(statement_at, self.saying(model.part, model.language) if model.part else self._joints(model)))

    def saying(self, text: str, language: str) -> list[Mention]:
        phrase = phrase_of(text, language)
        passages = self.passages_with(phrase.query)
        return [Mention(each, span) for each in passages for span in phrase.spans(each.live, self.page.language)]

    @cached_property
    def texts(self) -> dict[str, list[Passage]]:
        """The page's passages, by their text."""
        found = defaultdict(list)
        for passage in self._passages:
            found[passage.text].append(passage)
        return dict(found)

    @cached_property
    def _passages(self) -> Sequence[Passage]:
        return [passage for part in self.page.parts for passage in part.passages]

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for at, passage in enumerate(self._passages):
            for key in line_keys(passage.live, self.page.language):
                positions[key].append(at)
        return positions

    @cached_property
    def _links(self) -> dict[str | None, list[Link]]:
        links: dict[str | None, list[Link]] = defaultdict(list)
        for link in self.page.links if self.page.passages else ():
            if not link.element.text or Mention.of_link(link).text.strip():
                links[target_of(link)].append(link)
        return links

    def _joints(self, model: Statement) -> Iterator[Mention]:
        """Yields the points at which the page has the words between which an edit inserted something."""
        before, after = model.beside(ANCHOR_TERMS)
        if not (anchor := [*before, *after]):
            return
        opening = phrase_of(model.live[anchor[0].start : model.span[0]], model.language)
        for passage, (start, end) in self.saying(model.live[anchor[0].start : anchor[-1].end], model.language):
            terms = terms_in(passage)
            if (before or start == terms[0].start) and (after or end == terms[-1].end):
                joint = dict(opening.spans(passage.live, self.page.language)).get(start, start)
                yield Mention(passage, (joint, joint))


def has_old_value(statement: Statement, edit: Edit) -> bool:
    """Says whether a statement has an edit's old value and not its new one. The old day in the new year counts."""
    found, old, new = statement.value, edit.was.value, edit.now.value
    if not (found and old) or (new and states(found, new)):
        return False
    if (
        found.kind is ValueKind.NUMBER
        and old.unit
        and not found.unit
        and statement.clause_words
        and not statement.company
    ):
        return False  # a number lacks its unit only in a cell or a field, or before another of a range
    return states(found, old) or bool(new and old.day and found.same(replace(old, year=new.year, weekday=None)))


def states(found: Value, wanted: Value) -> bool:
    """Says whether one value is the other. The currency may stand elsewhere, as in a column's header.

    A translator leaves `$1,200` as it is, although the page's language reads it as a little over one.
    """
    if found.same(wanted) or (wanted.amount is not None and found.text == wanted.text):
        return True
    money, number = (found, wanted) if found.kind is ValueKind.MONEY else (wanted, found)
    is_bare = number.kind is ValueKind.NUMBER and not number.unit and number.text[0].isdigit()
    return money.kind is ValueKind.MONEY and is_bare and money.key == number.key
