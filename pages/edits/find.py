"""Finds the edits between two versions of a page."""

from pages.edits.align import align
from pages.edits.edit import Edit
from pages.edits.items import item_edits
from pages.edits.links import link_edits
from pages.edits.replaced import replacements
from pages.elements import Passage
from pages.page import Page


def find_edits(old: Page, new: Page) -> list[Edit]:
    """Moves, markup, respelt values, volatile text and the browser's title bar give none."""
    pairs = [pair for pair in align(old, new) if not any(side and _is_title(side) for side in pair)]
    edits = [*replacements(pairs), *item_edits(pairs, new), *link_edits(pairs, old, new)]
    return [edit for edit in edits if not edit.volatile]


def _is_title(passage: Passage) -> bool:
    parent = passage.element.parent
    return bool(parent and parent.tag == "head")
