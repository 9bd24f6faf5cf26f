"""Finds the edits between two versions of a page."""

import re
from dataclasses import replace

from pages.edits.align import Pair, align
from pages.edits.edit import Edit
from pages.edits.items import item_edits
from pages.edits.links import link_edits
from pages.edits.replaced import replacements
from pages.page import Page, Passage, Span
from pages.statement_table import NEARBY

FEWEST_PASSAGES = 20  # that a page counts as having, since one edit of a tiny page is no upheaval
# Bytes that could not be decoded, UTF-8 read as a Western encoding, and letters that a conversion made question marks.
GARBLED = re.compile(
    "\ufffd|[ÂÃÄÅÐÑ][\x80-\xbf‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ€]|[â-é][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]{2}|\\?{4}"
)


def find_edits(old: Page, new: Page) -> list[Edit]:
    """The edits of a page's text and metadata. Moves, markup, respelt values, volatile and garbled text give none."""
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


def _succeeded(old: Page, pairs: list[Pair]) -> set[Span]:
    """What stood struck out alone, which was no edit, and now has a value beside it."""
    changed = [pair.new for pair in pairs if pair.new and pair.new.live != pair.new.text and pair.new.values]
    struck = {_struck_text(passage) for passage in changed}
    if not struck:
        return set()
    alone = ((span, old.passage_at(span[0])) for span in old.struck)
    return {span for span, passage in alone if _struck_text(passage) in struck and not passage.values}


def _struck_text(passage: Passage) -> str:
    return "".join(char for char, live in zip(passage.text, passage.live, strict=True) if char != live)
