"""Sets a new reading of a catalog against its stored records."""

from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Connection
from xxhash import xxh3_64_hexdigest

from monitor.catalogs.lists import Stop
from monitor.store.records import StoredRecord, save_changes, save_records
from segmentation.identity import identify, likeness
from segmentation.reading import Claims
from segmentation.record import Record, differences


@dataclass
class Update:
    """Everything in it is by record key."""

    listed: dict[str, tuple[Record, Claims]] = field(default_factory=dict)
    unseen: set[str] = field(default_factory=set)  # not found, but a page that may have them could not be read
    rows: list[tuple[str, int, str, Record]] = field(default_factory=list)
    changes: dict[str, tuple[Record | None, Record | None]] = field(default_factory=dict)

    def save(self, db: Connection, catalog: str, now: datetime, news: bool) -> None:
        save_records(db, catalog, now, self.rows)
        save_changes(db, catalog, now, self.changes, news)


def update_of(records: list[StoredRecord], stops: list[Stop]) -> Update:
    """`records` has the removed ones too, so that one that returns goes on with its history."""
    stored = {each.key: each for each in sorted(records, key=lambda each: each.removed_at is not None)}
    entries = _distinct(stops)
    keys = identify({key: each.record for key, each in stored.items()}, [record for _, record, _ in entries])
    update = Update()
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
    if all(stop.is_sure for stop in stops):
        update.changes |= {key: (record, None) for key, record in missing.items()}
    else:
        update.unseen = set(missing)
    return update


def _distinct(stops: list[Stop]) -> list[tuple[str, Record, Claims]]:
    """An item on two pages is one record. The old version of a page that failed yields to one that was just read."""
    entries: dict[object, tuple[str, Record, Claims]] = {}
    fresh = {likeness(record) for stop in stops if stop.is_sure for record in stop.reading.records}
    for stop in stops:
        for record, claims in stop.reading.entries:
            if stop.is_sure or likeness(record) not in fresh:
                entries.setdefault(likeness(record), (stop.url, record, claims))
    return list(entries.values())


def _new_key(record: Record, taken: dict[str, StoredRecord]) -> str:
    """The same on every run of a check, so that a finding keeps its key while it is being confirmed."""
    key = xxh3_64_hexdigest(repr(likeness(record)).encode())
    while key in taken:
        key = xxh3_64_hexdigest(key.encode())
    return key
