"""The items that were added to a list, table or menu, or removed from one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pages.context import extent, in_frame, is_bare, position_of
from pages.edits.align import Pair
from pages.edits.edit import Change, Edit, Listing
from pages.edits.tuning import LIST_REACH, LONGEST_ENTRY, LONGEST_ITEM, REACH
from pages.page import Element, Mention, Page, Passage
from pages.spans import upwards
from pages.statements import statement_at
from pages.volatile import is_volatile
from pages.words import fold

_ITEM_TAGS = frozenset({"li", "tr", "dt", "dd"})


def item_edits(pairs: Sequence[Pair], new: Page) -> list[Edit]:
    added = [pair.new for pair in pairs if pair.new and not pair.old]
    struck = {passage.text for passage in new.passages if passage.live.isspace()} if new.struck else set()
    removed = [pair.old for pair in pairs if pair.old and not pair.new and pair.old.text not in struck]
    return [*_edits(Change.ADDED, added, new.url), *_edits(Change.REMOVED, removed, new.url)]


def item_key(passage: Passage) -> str:
    return fold(" ".join(passage.live.split()))[: 2 * LONGEST_ITEM]


def is_marked_up(item: Element | Passage, name: Passage) -> bool:
    """Whether it is an item of a list, table or menu, and not merely one of several lines."""
    is_link = len(name.links) == 1 and name.links[0].element.text == name.text
    return _is_item(item) or is_link or in_frame(name)


def _edits(change: Change, passages: list[Passage], url: str) -> Iterator[Edit]:
    changed = {passage.index for passage in passages}
    done = -1
    for passage in passages:
        if passage.index <= done or not (item := _item(passage, changed)):
            continue
        done = item.passages[-1].index if isinstance(item, Element) else passage.index
        name, listing = _name(item), _listing(item, changed)
        is_label = name.text.endswith((":", "："))  # of a field, which one record may have and another not
        is_listed = (listing.before or listing.after) and (listing.marked_up or len(name.text) <= LONGEST_ITEM)
        if is_listed and not is_label and not is_volatile(name):
            present = replace(statement_at(Mention.whole(name)), url=url)
            absent = replace(present, text="", unstruck=None, span=(0, 0))
            sides = (absent, present) if change is Change.ADDED else (present, absent)
            yield Edit(change, *sides, listing)


def _item(passage: Passage, changed: set[int]) -> Element | Passage | None:
    """The largest element around it that is new as a whole, or else the line itself. None for a whole section."""
    item: Element | Passage = passage
    for holder in upwards(passage.element):
        positions = extent(holder)
        is_long, is_new = len(positions) > LONGEST_ENTRY, changed.issuperset(positions[: LONGEST_ENTRY + 1])
        if is_long and is_new and item is not passage:
            return item if _is_item(item) else None
        if is_long or not is_new:
            return None if holder.tag in ("html", "head", "body", "tr") else item
        item = holder
    return None


def _is_item(item: Element | Passage) -> bool:
    return isinstance(item, Element) and item.tag in _ITEM_TAGS


def _name(item: Element | Passage) -> Passage:
    lines = [item.page.passages[at] for at in extent(item)[:LONGEST_ENTRY]] if isinstance(item, Element) else [item]
    return next((line for line in lines if not is_bare(line)), lines[0])


def _listing(item: Element | Passage, changed: set[int]) -> Listing:
    entries: Sequence[Element | Passage]
    if isinstance(item, Element):
        entries, position = item.parent.children if item.parent else [item], position_of(item)
    else:
        entries = item.element.passages
        position = item.index - entries[0].index
    sides = entries[max(position - REACH, 0) : position][::-1], entries[position + 1 : position + REACH + 1]
    names = [[_name(entry) for entry in side if entry.start < entry.end] for side in sides]
    before, after = (tuple(item_key(name) for name in side if name.index not in changed) for side in names)
    size = len(entries) - 1 - sum(name.index in changed for side in names for name in side)
    return Listing(before[:LIST_REACH], after[:LIST_REACH], size, is_marked_up(item, _name(item)))
