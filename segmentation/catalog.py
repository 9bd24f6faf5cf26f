"""Reads one page of a catalog, in the light of what was read before."""

from pages.page import Page
from segmentation.claims import claims_of
from segmentation.identity import identify
from segmentation.paging import next_page
from segmentation.proposing import list_size
from segmentation.reading import Reading
from segmentation.segment import Fetch, ListPage, segment


def read_list(page: Page, fetch: Fetch, select: str | None, number: int, model: Reading) -> Reading:
    """`number` counts the page within its list, from 1.

    The `model` of a first page is its last reading, and that of a following page is the reading of the first.
    """
    listed = segment(page, fetch, select, model.layout)
    if number == 1 and _is_emptied(listed, model):
        return Reading(layout=model.layout)
    if number > 1 and not _continues(listed, model):
        return Reading()
    entries = tuple((each.record, claims_of(each)) for each in listed.segments)
    return Reading(entries, listed.layout, next_page(page, listed.segments, number) if entries else None)


def _is_emptied(listed: ListPage, before: Reading) -> bool:
    """When a list is emptied, some other links of its page rank first. Those are not its new records."""
    if not before.layout or listed.layout == before.layout or list_size(listed.page):
        return False
    known = {str(index): record for index, record in enumerate(before.records)}
    return not identify(known, [each.record for each in listed.segments])


def _continues(listed: ListPage, first: Reading) -> bool:
    """A page in other markup than the first does not continue its list."""
    return bool(listed.layout and first.layout and listed.layout.path == first.layout.path)
