"""Finds the edits between two versions of a page."""

from pages.edits.align import Pair, align
from pages.edits.edit import Edit
from pages.edits.items import item_edits
from pages.edits.links import link_edits
from pages.edits.replaced import replacements
from pages.elements import Passage, Span
from pages.page import Page


def find_edits(old: Page, new: Page) -> list[Edit]:
    """Moves, markup, respelt values and volatile text give none."""
    pairs = align(old, new)
    if succeeded := _succeeded(old, pairs):
        old = old.without_striking(succeeded)
        pairs = align(old, new)
    return [*replacements(pairs), *item_edits(pairs, new), *link_edits(pairs, old, new)]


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
