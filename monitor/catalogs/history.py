"""Sets a new reading of a catalog against its stored records."""

from dataclasses import dataclass, field

from xxhash import xxh3_64_hexdigest

from monitor.catalogs.lists import FollowedPage
from monitor.store.records import StoredRecord
from segmentation.identity import identify, likeness
from segmentation.reading import RecordClaims
from segmentation.record import Record, differences


@dataclass
class RecordUpdate:
    """What a new reading changes in a catalog's stored records. Each part is by record key."""

    listed: dict[str, tuple[Record, RecordClaims]] = field(default_factory=dict)
    unseen: set[str] = field(default_factory=set)  # not found, but a page that may have them could not be read
    rows: list[tuple[str, int, str, Record]] = field(default_factory=list)
    changes: dict[str, tuple[Record | None, Record | None]] = field(default_factory=dict)


def update_of(records: list[StoredRecord], list_pages: list[FollowedPage]) -> RecordUpdate:
    """Sets a catalog's pages against its stored records, which include the removed ones in case they return."""
    stored = {each.key: each for each in sorted(records, key=lambda each: each.removed_at is not None)}
    entries = _distinct(list_pages)
    keys = identify({key: each.record for key, each in stored.items()}, [record for _, record, _ in entries])
    update = RecordUpdate()
    for position, (page, record, claims) in enumerate(entries):
        key = keys.get(position) or _new_key(record, stored)
        update.listed[key] = record, claims
        before = stored.get(key)
        old = before.record if before and not before.removed_at else None
        if not old or differences(old, record):
            update.changes[key] = old, record
        if not before or (old, before.position, before.page) != (record, position, page):
            update.rows.append((key, position, page, record))
    missing = {key: each.record for key, each in stored.items() if key not in update.listed and not each.removed_at}
    if all(each.is_sure for each in list_pages):
        update.changes |= {key: (record, None) for key, record in missing.items()}
    else:
        update.unseen = set(missing)
    return update


def _distinct(list_pages: list[FollowedPage]) -> list[tuple[str, Record, RecordClaims]]:
    """Lists each item once, though it be on two pages. A page that was just read goes before one that failed."""
    entries: dict[object, tuple[str, Record, RecordClaims]] = {}
    fresh = {likeness(record) for each in list_pages if each.is_sure for record in each.reading.records}
    for each in list_pages:
        for record, claims in each.reading.entries:
            if each.is_sure or likeness(record) not in fresh:
                entries.setdefault(likeness(record), (each.url, record, claims))
    return list(entries.values())


def _new_key(record: Record, taken: dict[str, StoredRecord]) -> str:
    """A key for a new record. It is the same on every run, so that a finding keeps its own while being confirmed."""
    key = xxh3_64_hexdigest(repr(likeness(record)).encode())
    while key in taken:
        key = xxh3_64_hexdigest(key.encode())
    return key
