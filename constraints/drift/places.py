"""Quotes the places that an edit left behind, and follows them when their pages change."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from constraints.drift.judge import speaks_for_today
from constraints.drift.sorts import EditSort, sort_of
from constraints.findings import LONGEST_QUOTE, Quote, cut, find_quote, quote_statement, spans_meet
from constraints.kinds import PlaceState
from constraints.matcher.match import STALE
from pages.context import in_frame
from pages.edits.align import successors
from pages.edits.edit import Edit
from pages.edits.find import find_edits
from pages.force import is_hidden_for_good
from pages.message import Message, say
from pages.page import Mention, Page, Passage
from pages.phrases import Phrase
from pages.statements import Statement, link_statement, statement_at
from pages.terms import meanings_in
from pages.urls import resolve
from pages.values import ValueKind
from pages.words import words

THIRD_VALUE = say("This place was changed, but to a third value.")


@dataclass(frozen=True, slots=True)
class Leftover:
    """One mark on one page that still has the old text, or may have."""

    quote: Quote  # with one mark, what to write there, and its probability
    is_past: bool = False
    reason: Message | None = None  # set only when the place is first found

    @property
    def probability(self) -> float:
        return self.quote.probability or 0

    @property
    def state(self) -> PlaceState:
        if self.is_past:
            return PlaceState.PAST
        return PlaceState.STALE if self.probability >= STALE else PlaceState.POSSIBLE

    def coincides(self, other: "Leftover") -> bool:
        mine, theirs = self.quote, other.quote
        return (mine.select, mine.text) == (theirs.select, theirs.text) and spans_meet(mine.marks[0], theirs.marks[0])


class Revision:
    """Two versions of one page, which may be the same. The older is None if it is not known."""

    def __init__(self, old: Page | None, new: Page) -> None:
        self.old, self.new = old, new

    @cached_property
    def edits(self) -> list[Edit]:
        return find_edits(self.old, self.new) if self.old and self.old is not self.new else []

    @cached_property
    def is_replaced(self) -> bool:
        """Whether the newer version has lost most of the page's own words, as a lasting error page has."""
        if not self.old or self.old is self.new:
            return False
        own = {word for passage in self.old.passages if not in_frame(passage) for word in words(passage.live)}
        return len(own.intersection(words(self.new.text))) < len(own) / 2

    def gained(self, quote: Quote) -> bool:
        """Says whether a place of the newer version is one that the older lacked, or did not show."""
        if not self.old or self.old is self.new:
            return not self.old
        parts = (part for part, _ in find_quote(quote, self.new))
        before = (self._predecessors.get(part.page.passage_at(part.start)) for part in parts)
        if quote.target:
            return not any(link.href == quote.target for each in before if each for link in each.links)
        return not any(each and quote.marked[0] in each.live and not is_hidden_for_good(each) for each in before)

    def follow(self, quote: Quote, edit: Edit) -> Statement | None:
        """Returns what a place of the older version says now, or None if it agrees with the edit or is gone."""
        found = find_quote(quote, self.old or self.new)
        statement = next(
            filter(None, (self._successor(quote, *each, edit) for each in self._marked(quote, found))), None
        )
        if not statement or statement.same(edit.now) or not speaks_for_today(statement, edit):
            return None
        # Without the older version, a cell with the same text may be another cell.
        return statement if self.old or len(found) == 1 or statement.label.startswith(quote.label) else None

    def _marked(self, quote: Quote, found: Sequence[tuple[object, int]]) -> Iterator[tuple[Passage, int]]:
        for _, shift in found:
            position = shift + (0 if quote.target else quote.marks[0][0])
            yield (self.old or self.new).part_for(quote.select).passage_at(position), position

    def _successor(self, quote: Quote, passage: Passage, position: int, edit: Edit) -> Statement | None:
        now = self._successors.get(passage) if self.old and self.old is not self.new else passage
        if quote.target:
            links = [link for link in self.new.links if Mention.of_link(link).passage is now]
            # A link that keeps its words has the same purpose, wherever it now leads.
            said = {link.element.text for link in passage.links if link.href == quote.target} - {""}
            kept = {link.href for link in passage.links}
            same = [link for link in links if link.href == quote.target]
            same = same or [link for link in links if link.element.text in said and link.href not in kept]
            return link_statement(same[0]) if same else None
        start, marked = position - passage.start, quote.marked[0]
        span = (start, start + len(marked))
        if now and now.live == passage.live:
            return statement_at(Mention(now, span))
        for later in self.edits:
            if (later.was.start, later.was.text) == (passage.start, passage.text) and spans_meet(later.was.span, span):
                return later.now if _is_third_value(later, edit) else None
        spans = Phrase(marked, self.new.language).spans(now.live, self.new.language) if now else []
        return statement_at(Mention(now, min(spans, key=lambda each: abs(each[0] - start)))) if now and spans else None

    @cached_property
    def _successors(self) -> dict[Passage, Passage]:
        return successors(self.old, self.new) if self.old else {}

    @cached_property
    def _predecessors(self) -> dict[Passage, Passage]:
        return {new: old for old, new in self._successors.items()}


def _is_third_value(later: Edit, edit: Edit) -> bool:
    """Says whether a stale place was changed to another value or name of the same kind, right or wrong."""
    if later.now.value and edit.now.value and later.now.value.family is edit.now.value.family:
        return True
    if edit.now.value:  # a slip may spoil the value's form too, as "16 Mya" does
        typed, wanted = (set(re.findall(r"\d+", each.now.part)) for each in (later, edit))
        return len(later.now.terms) <= len(words(edit.now.part)) and not typed <= wanted
    is_like_new = not meanings_in(edit.now.terms).isdisjoint(later.now.near_words | meanings_in(later.now.terms))
    return sort_of(edit) is sort_of(later) is EditSort.NAME and not is_like_new


def quote_leftover(statement: Statement, page: Page, edit: Edit, probability: float, note: Message | None) -> Quote:
    """Quotes a place that an edit left behind. `note` is its remark, unless it has changed to a third value."""
    remark = (
        note if statement.same(edit.was) or not (edit.now.value or statement.is_name or statement.href) else THIRD_VALUE
    )
    if statement.value and edit.was.value and statement.value.key == edit.was.value.key:
        remark = note
    quoted = quote_statement(statement, page)
    return replace(quoted, instead=(correction(edit, statement),), probability=round(probability, 2), remark=remark)


def quote_edit(edit: Edit, page: Page) -> Quote:
    """Quotes the edited place as it stands on its page now, with what it said before."""
    old = edit.was
    was, marks = cut(old.text, [old.span])
    if old.href:
        words, _ = cut(old.text, [old.span], LONGEST_QUOTE // 2)
        was, marks = f"{words} {old.href}", ((len(words) + 1, len(words) + 1 + len(old.href)),)
    quoted = quote_statement(edit.now, page)
    if not edit.now.text:  # an item was removed, and the one beside it only shows where
        quoted = replace(quoted, text="", marks=((0, 0),))
    return replace(quoted, was=was, was_marks=marks)


def correction(edit: Edit, stale: Statement) -> str:
    """Returns what to write at a stale place. An address may be edited as text and stale in a link, or vice versa."""
    now = edit.now
    if now.value and now.href and not stale.href:
        return now.value.key if now.value.kind is ValueKind.EMAIL else now.href.partition(":")[2]
    if now.value and stale.href and not now.href:
        return f"mailto:{now.value.key}" if now.value.kind is ValueKind.EMAIL else f"tel:{_dialled(now.value.text)}"
    start, end = now.span
    if edit.was.part or not start or now.href:
        return written(now)
    while start and not now.live[start - 1].isalnum():  # words that were put in come with the comma before them
        start -= 1
    return now.live[start:end]


def corrections(edit: Edit) -> set[str]:
    """Returns every text that `correction` may give for an edit."""
    return {correction(edit, replace(edit.was, href=href)) for href in (None, "link")}


def written(statement: Statement) -> str:
    """Writes a statement's value, words or link target in a form that is right on any page."""
    if statement.href:
        return resolve(statement.url, statement.href) or statement.href
    return statement.value.written_out if statement.value else statement.part


def _dialled(number: str) -> str:
    return "".join(character for character in number.replace("(0)", "") if character.isdigit() or character == "+")
