"""Finds a list again on another page, and where an added item is missing from it or a removed one remains."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz

from constraints.drift.candidate import Candidate
from constraints.drift.judge import CERTAIN, DOUBTFUL
from constraints.matcher.match import Match
from pages.context import MARKUP_DEPTH, extent
from pages.edits.edit import ALIKE_ANYWHERE, LIST_REACH, LONGEST_ENTRY, LONGEST_ITEM, Change, Edit, Listing
from pages.edits.find import is_marked_up, item_key
from pages.keys import Query, text_query
from pages.message import say_count
from pages.page import Element, Mention, Passage, Span
from pages.spans import upwards
from pages.statements import Statement, statement_at
from pages.vocabulary import telling
from pages.words import fold

LEAST_SHARED_ITEMS = 0.75  # the share of the items around the one that came or went
SIZE_TOLERANCE = 0.25  # a list much longer or shorter is a selection, not a copy
ENOUGH_ITEMS = 4  # shared items that make two lists one; a like heading or markup stands in for some

_CLASS = re.compile(r"\.\S*")


class ListCopy(NamedTuple):
    anchor: Passage  # the item that remains, or the one beside which an item is missing
    part: Element | Passage  # what to quote
    mark: Span  # the span to mark, within `part`
    shared: int  # items that both lists have


def list_queries(edit: Edit, listing: Listing) -> list[Query]:
    """Returns queries of which a page with a copy of the list matches at least one."""
    return [text_query(item, edit.was.language) for item in _anchors(edit, listing)]


def judge_lists(edit: Edit, listing: Listing, candidate: Candidate) -> Iterator[tuple[ListCopy, Statement, Match]]:
    """Yields the copies of an edited list on another page that did not follow the edit."""
    for copy in _copies(edit, listing, candidate) if candidate.page.url != edit.url else ():
        there = statement_at(Mention.whole(copy.anchor))
        if (lacking := ENOUGH_ITEMS - _likeness(edit.was, there, copy.shared) - listing.marked_up / 2) <= 1:
            reason = say_count(
                "These lists have {count} other item in common.",
                "These lists have {count} other items in common.",
                copy.shared,
            )
            yield copy, there, Match(CERTAIN if lacking <= 0 else DOUBTFUL, reason)


def _likeness(here: Statement, there: Statement, shared: int) -> float:
    """Scores two lists' likeness in items. The same menu or heading adds to it, and clashing headings take from it."""
    shared = min(shared, ENOUGH_ITEMS)
    if here.framed and there.framed:  # a class often marks the entry for the page that the menu is on
        is_same_menu = _CLASS.sub("", here.context.markup) == _CLASS.sub("", there.context.markup)
        return shared + (ENOUGH_ITEMS - 1.5) * is_same_menu
    mine, theirs = (telling(each.heading_words) or telling(each.page_words) for each in (here, there))
    if mine - there.all_words and theirs - here.all_words:
        return shared - 2
    return shared + 1.5 * (here.heading_words == there.heading_words != frozenset())


def _anchors(edit: Edit, listing: Listing) -> tuple[str, ...]:
    """Returns the items by which a list is looked for: the one removed, or those on each side of the one added."""
    return (fold(edit.was.part),) if edit.change is Change.REMOVED else (*listing.before[:1], *listing.after[:1])


def _copies(edit: Edit, listing: Listing, candidate: Candidate) -> list[ListCopy]:
    """Finds a page's copies of a list, by the removed item, or by the item before or else after the added one."""
    for wanted, query in zip(_anchors(edit, listing), list_queries(edit, listing), strict=True):
        visible = (line for line in candidate.passages_with(query) if not line.page.is_metadata)
        if lines := [line for line in visible if _begins(item_key(line), wanted)]:
            follows = listing.before[:1] == (wanted,)
            return [copy for line in lines if (copy := _copy_at(line, edit, listing, follows))]
    return []


def _copy_at(anchor: Passage, edit: Edit, listing: Listing, follows: bool) -> ListCopy | None:
    removed = edit.change is Change.REMOVED
    if not (found := _list_around(anchor, listing.size + removed)):
        return None
    item, holder = found
    if listing.marked_up and len(anchor.text) > LONGEST_ITEM and not is_marked_up(item, anchor):
        return None
    ours, theirs = (*listing.before, *listing.after), [item_key(line) for line in _stretch(anchor, holder)]
    shared = sum(any(_begins(line, each) for line in theirs) for each in ours)
    if shared < LEAST_SHARED_ITEMS * len(ours):
        return None
    if removed:
        return ListCopy(anchor, anchor, (0, len(anchor.text)), shared)
    if any(_has(line, fold(edit.now.part)) for line in theirs if line not in ours):
        return None
    at = (item.end if follows else item.start) - holder.start
    return ListCopy(anchor, holder, (at, at), shared)


def _begins(line: str, item: str) -> bool:
    """Says whether a line is that item, perhaps with details after a comma, dash or bracket."""
    rest = line.removeprefix(item[: 2 * LONGEST_ITEM])
    return rest != line and not rest.lstrip()[:1].isalpha()


def _has(line: str, item: str) -> bool:
    return _begins(line, item) or _begins(item, line) or fuzz.ratio(line, item) >= ALIKE_ANYWHERE


def _list_around(anchor: Passage, size: int) -> tuple[Element | Passage, Element] | None:
    """Returns the item that a passage is in and the list around that, if the list has about `size` items."""
    item: Element | Passage = anchor
    for holder in islice(upwards(anchor.element), MARKUP_DEPTH + 1):
        count = len(extent(holder)) if item is anchor else len(holder.children)
        if holder.tag != "tr" and count >= max(size - (size > 3), 1) and len(extent(holder)) >= min(size, 2):
            return (item, holder) if count <= size + max(SIZE_TOLERANCE * size, size > 2) else None
        item = holder
    return None


def _stretch(anchor: Passage, holder: Element) -> list[Passage]:
    positions, reach = extent(holder), LIST_REACH * LONGEST_ENTRY
    return anchor.page.passages[max(positions.start, anchor.index - reach) : min(positions.stop, anchor.index + reach)]
