"""Finds a list again on another page, and where an added item is missing from it or a removed one remains."""

from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz

from constraints.drift.candidate import Candidate
from constraints.drift.keys import anchors, keys
from constraints.drift.tuning import LEAST_SHARED_ITEMS, MOST_MENTIONS, SIZE_TOLERANCE
from pages.context import extent
from pages.edits.edit import Change, Edit, Listing
from pages.edits.items import is_marked_up, item_key
from pages.edits.tuning import ALIKE_ANYWHERE, LIST_REACH, LONGEST_ENTRY, LONGEST_ITEM, MARKUP_DEPTH
from pages.elements import Element, Passage, Span
from pages.spans import upwards
from pages.words import fold


class ListCopy(NamedTuple):
    anchor: Passage  # the item that remains, or the one beside which an item is missing
    part: Element | Passage  # what to quote
    mark: Span  # in the part
    shared: int  # items that both lists have


def list_copies(edit: Edit, listing: Listing, candidate: Candidate) -> list[ListCopy]:
    """An added item belongs after the one before it or, in a list that lacks that too, before the one after it."""
    for wanted, query in zip(anchors(edit, listing), keys(edit).old, strict=True):
        lines = [line for line in candidate.passages_with(query)[:MOST_MENTIONS] if _begins(item_key(line), wanted)]
        if lines:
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
    """Whether a line is that item, perhaps with details after a comma, dash or bracket."""
    rest = line.removeprefix(item[: 2 * LONGEST_ITEM])
    return rest != line and not rest.lstrip()[:1].isalpha()


def _has(line: str, item: str) -> bool:
    return _begins(line, item) or _begins(item, line) or fuzz.ratio(line, item) >= ALIKE_ANYWHERE


def _list_around(anchor: Passage, size: int) -> tuple[Element | Passage, Element] | None:
    """The item that a passage is in, and around that a list of about this size."""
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
