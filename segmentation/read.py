"""Reads one page of a catalog, in the light of what was read before."""

from segmentation.claims import claims_of
from segmentation.identity import identify
from segmentation.paging import next_page
from segmentation.proposing import list_size
from segmentation.reading import Reading
from segmentation.segment import ListPage


def read_first(listed: ListPage, before: Reading) -> Reading:
    """When a list is emptied, some other links of its page rank first. Those are not its new records."""
    if before.layout and listed.layout != before.layout and not list_size(listed.page):
        known = {str(index): record for index, (record, _) in enumerate(before.entries)}
        if not identify(known, [segment.record for segment in listed.segments]):
            return Reading(layout=before.layout)
    return _read(listed, 1)


def read_following(listed: ListPage, number: int, first: Reading) -> Reading:
    """A page in other markup than the first does not continue its list."""
    same = listed.layout and first.layout and listed.layout.path == first.layout.path
    return _read(listed, number) if same else Reading()


def _read(listed: ListPage, number: int) -> Reading:
    entries = tuple((segment.record, claims_of(segment)) for segment in listed.segments)
    return Reading(entries, listed.layout, next_page(listed.page, listed.segments, number) if entries else None)
