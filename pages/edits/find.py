"""Finds the edits between two versions of a page: of text, of list items and of link targets."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pages.context import extent, in_frame, is_bare, position_of
from pages.edits.align import PassagePair, align
from pages.edits.edit import LIST_REACH, LONGEST_ENTRY, LONGEST_ITEM, REACH, Change, Edit, Listing
from pages.edits.replaced import replacements
from pages.page import Element, Link, Mention, Page, Passage, Span
from pages.spans import upwards
from pages.statement_table import NEARBY
from pages.statements import link_statement, statement_at
from pages.targets import target_of, words_of
from pages.volatile import is_volatile
from pages.words import fold

_ITEM_TAGS = frozenset({"li", "tr", "dt", "dd"})

FEWEST_PASSAGES = 20  # passages that a page counts as having at least, since one edit of a tiny page is no upheaval
# Bytes that could not be decoded, UTF-8 read as a Western encoding, and letters that a conversion made question marks.
GARBLED = re.compile(
    "\ufffd|[ÂÃÄÅÐÑ][\x80-\xbf‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ€]|[â-é][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]{2}|\\?{4}"
)


def link_edits(pairs: Sequence[PassagePair], old: Page, new: Page) -> list[Edit]:
    if not (old.passages and new.passages) or [link.href for link in old.links] == [link.href for link in new.links]:
        return []
    earlier = {pair.new.index: pair.old for pair in pairs if pair.new}
    before, after = ([(_known_by(link), target_of(link)) for link in page.links] for page in (old, new))
    gone, came = Counter(before) - Counter(after), Counter(after) - Counter(before)
    waiting: dict[tuple[str, str], list[Link]] = defaultdict(list)
    for link, (words, target) in reversed(list(zip(old.links, before, strict=True))):
        if target and (words, target) in gone:
            waiting[words, Mention.of_link(link).passage.text].append(link)
    relinked = []
    for link, (words, target) in zip(new.links, after, strict=True):
        if target and (words, target) in came:
            passage = Mention.of_link(link).passage
            was_in = earlier.get(passage.index, passage)
            if was_in and (former := waiting.get((words, was_in.text))):
                relinked.append((former.pop(), link))
    return [Edit(Change.LINK, link_statement(was), link_statement(now)) for was, now in relinked if _is_news(was, now)]


def _known_by(link: Link) -> str:
    """Returns the words that identify a link. Words that are an address do not, since they change with the target."""
    words = words_of(link)
    return "" if words.startswith(("http://", "https://", "www.")) else words


def _is_news(old: Link, new: Link) -> bool:
    return target_of(old) != target_of(new) and not any(is_volatile(*Mention.of_link(link)) for link in (old, new))


def item_edits(pairs: Sequence[PassagePair], new: Page) -> list[Edit]:
    added = [pair.new for pair in pairs if pair.new and not pair.old]
    struck = {passage.text for passage in new.passages if passage.live.isspace()} if new.struck else set()
    removed = [pair.old for pair in pairs if pair.old and not pair.new and pair.old.text not in struck]
    return [*_edits_of_items(Change.ADDED, added, new.url), *_edits_of_items(Change.REMOVED, removed, new.url)]


def item_key(passage: Passage) -> str:
    return fold(" ".join(passage.live.split()))[: 2 * LONGEST_ITEM]


def is_marked_up(item: Element | Passage, name: Passage) -> bool:
    """Says whether an item belongs to a list, table or menu, and is not merely one of several lines."""
    is_link = len(name.links) == 1 and name.links[0].element.text == name.text
    return _is_item(item) or is_link or in_frame(name)


def _edits_of_items(change: Change, passages: list[Passage], url: str) -> Iterator[Edit]:
    changed = {passage.index for passage in passages}
    done = -1
    for passage in passages:
        if passage.index <= done or not (item := _item(passage, changed)):
            continue
        done = item.passages[-1].index if isinstance(item, Element) else passage.index
        name, listing = _name(item), _listing(item, changed)
        is_label = name.text.endswith((":", "："))  # a field, which one record may have and another not
        is_listed = (listing.before or listing.after) and (listing.marked_up or len(name.text) <= LONGEST_ITEM)
        if is_listed and not is_label and not is_volatile(name):
            present = replace(statement_at(Mention.whole(name)), url=url)
            absent = replace(present, text="", unstruck=None, span=(0, 0))
            sides = (absent, present) if change is Change.ADDED else (present, absent)
            yield Edit(change, *sides, listing)


def _item(passage: Passage, changed: set[int]) -> Element | Passage | None:
    """Returns the largest wholly changed element around a passage, or else the passage. A whole section gives None."""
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


def find_edits(old: Page, new: Page) -> list[Edit]:
    """Finds the edits of a page's text and metadata. Moves, markup, respellings, volatile and garbled text are none."""
    return [edit for before, after in zip(old.parts, new.parts, strict=True) for edit in _edits(before, after)]


def _edits(old: Page, new: Page) -> list[Edit]:
    pairs = align(old, new)
    if succeeded := _succeeded(old, pairs):
        old = old.without_striking(succeeded)
        pairs = align(old, new)
    pairs = [pair for pair in pairs if not any(side and GARBLED.search(side.text) for side in pair)]
    edits = _with_nearby(replacements(pairs))
    if not new.is_metadata:
        edits += [*item_edits(pairs, new), *link_edits(pairs, old, new)]
    upheaval = len(pairs) / max(len(old.passages), len(new.passages), FEWEST_PASSAGES)
    return [replace(edit, was=replace(edit.was, url=new.url), upheaval=upheaval) for edit in edits]


def _with_nearby(edits: list[Edit]) -> list[Edit]:
    """Notes in each edit of a value what its neighbours were, so that a copy of the old table is still known."""
    keys = [(e.now.value.key, e.was.value.key) if e.now.value and e.was.value else None for e in edits]
    return [
        replace(edit, nearby=tuple(filter(None, keys[max(at - NEARBY, 0) : at] + keys[at + 1 : at + NEARBY + 1])))
        if keys[at]
        else edit
        for at, edit in enumerate(edits)
    ]


def _succeeded(old: Page, pairs: list[PassagePair]) -> set[Span]:
    """Returns the spans that stood struck out alone, which was no edit, and now have a value beside them."""
    changed = [pair.new for pair in pairs if pair.new and pair.new.live != pair.new.text and pair.new.values]
    struck = {_struck_text(passage) for passage in changed}
    if not struck:
        return set()
    alone = ((span, old.passage_at(span[0])) for span in old.struck)
    return {span for span, passage in alone if _struck_text(passage) in struck and not passage.values}


def _struck_text(passage: Passage) -> str:
    return "".join(char for char, live in zip(passage.text, passage.live, strict=True) if char != live)
