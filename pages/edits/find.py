"""Finds the edits between two versions of a page."""

from pages.edits.align import align
from pages.edits.edit import Edit
from pages.edits.items import item_edits
from pages.edits.links import link_edits
from pages.edits.replaced import replacements
from pages.page import Page


def find_edits(old: Page, new: Page) -> list[Edit]:
    """Moves, markup, respelt values and volatile text give none."""
    pairs = align(old, new)
    edits = [*replacements(pairs), *item_edits(pairs, new), *link_edits(pairs, old, new)]
    return [edit for edit in edits if not edit.volatile]
