"""Stores the records of catalogs, and their history."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Float,
    ForeignKey,
    Index,
    Integer,
    Row,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    func,
    select,
    true,
)
from sqlalchemy.dialects.sqlite import insert

from monitor.store.schema import Instant, JsonOf, among, metadata
from monitor.system.errors import SamepageError
from pages.words import fold
from segmentation.record import Difference, Record, differences, sort_keys

records = Table(
    "records",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("catalog", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("position", Integer, nullable=False),
    Column("page", Text, nullable=False),
    Column("title", Text, nullable=False),  # folded, as is `text`
    Column("text", Text, nullable=False),
    Column("amount", Float),
    Column("added_at", Instant, nullable=False),
    Column("changed_at", Instant, nullable=False),
    Column("removed_at", Instant),
    Column("record", JsonOf(Record), nullable=False),
    UniqueConstraint("catalog", "key"),
    sqlite_autoincrement=True,
)
changes = Table(
    "record_changes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("record", ForeignKey("records.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("at", Instant, nullable=False),
    Column("unreported", Boolean, nullable=False),
    Column("old", JsonOf(Record)),
    Column("new", JsonOf(Record)),
)
_unreported = changes.c.unreported == true()
Index("ix_record_changes_unreported", changes.c.record, sqlite_where=_unreported)

SORTS = {
    "position": records.c.position,
    "title": records.c.title,
    "price": records.c.amount,
    "added": records.c.added_at,
    "changed": records.c.changed_at,
}
_LIST_ORDER = (records.c.position, records.c.id)


class ChangeKind(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    CHANGED = "changed"


@dataclass(frozen=True, slots=True)
class StoredRecord:
    """A record with its place in a catalog and the times of its history."""

    id: int
    catalog: str
    key: str  # its identity within the catalog
    position: int
    page: str  # the list page that it is on
    record: Record
    added_at: datetime
    changed_at: datetime
    removed_at: datetime | None


@dataclass(frozen=True, slots=True)
class RecordChange:
    """One step in a record's history."""

    record_id: int
    at: datetime
    old: Record | None  # None if it was added
    new: Record | None  # None if it was removed

    @property
    def kind(self) -> ChangeKind:
        return ChangeKind.CHANGED if self.old and self.new else ChangeKind.ADDED if self.new else ChangeKind.REMOVED

    @property
    def record(self) -> Record:
        """The record as it was last seen."""
        record = self.new or self.old
        assert record is not None
        return record

    @property
    def differences(self) -> list[Difference]:
        return differences(self.old, self.new) if self.old and self.new else []


def load_records(
    db: Connection,
    catalog: str,
    *,
    search: str = "",
    removed: bool | None = False,
    sort: str = "position",
    descending: bool = False,
    limit: int | None = None,
    offset: int = 0,
) -> list[StoredRecord]:
    """Loads a catalog's records. `sort` is a key of SORTS or the name of a field; `removed=None` gives all records."""
    conditions = _matching(catalog, search, removed)
    if sort in SORTS:
        order = (SORTS[sort].desc() if descending else SORTS[sort].asc()).nulls_last()
        query = select(records).where(*conditions).order_by(order, *_LIST_ORDER).limit(limit).offset(offset)
        return [_stored(row) for row in db.execute(query)]
    texts = dict(db.execute(select(records.c.id, _field(sort)).where(*conditions).order_by(*_LIST_ORDER)).all())
    keys = sort_keys(filter(None, texts.values()))
    filled = sorted((each for each in texts if texts[each]), key=lambda each: keys[texts[each]], reverse=descending)
    ids = [*filled, *(each for each in texts if not texts[each])][offset:][:limit]
    rows = {row.id: row for row in db.execute(select(records).where(among(records.c.id, ids)))}
    return [_stored(rows[each]) for each in ids]


def count_records(db: Connection, catalog: str, *, search: str = "", removed: bool | None = False) -> int:
    return db.scalar(select(func.count()).select_from(records).where(*_matching(catalog, search, removed))) or 0


def get_record(db: Connection, record_id: int) -> StoredRecord:
    if row := db.execute(select(records).where(records.c.id == record_id)).first():
        return _stored(row)
    raise SamepageError(f"There is no record {record_id}. List them with: samepage records CATALOG")


def field_names(db: Connection, catalog: str) -> list[str]:
    """Returns the names of the listed records' fields, the commonest first."""
    fields = func.json_each(records.c.record, "$.fields").table_valued("key", "id")
    query = select(fields.c.key).join_from(records, fields, true()).where(*_matching(catalog, "", False))
    return list(db.scalars(query.group_by(fields.c.key).order_by(func.count().desc(), func.min(fields.c.id))))


def record_history(db: Connection, record_id: int) -> list[RecordChange]:
    """Returns a record's changes, oldest first."""
    rows = db.execute(select(changes).where(changes.c.record == record_id).order_by(changes.c.id))
    return [RecordChange(row.record, row.at, row.old, row.new) for row in rows]


def catalogs_with_news(db: Connection) -> set[str]:
    return set(db.scalars(select(records.c.catalog).join_from(changes, records).where(_unreported).distinct()))


def unreported_changes(db: Connection, catalog: str) -> list[RecordChange]:
    """Returns each record's net change from its last reported state to its present one, unless that was undone."""
    query = select(changes).join(records).where(_unreported, records.c.catalog == catalog)
    net: dict[int, RecordChange] = {}
    for row in db.execute(query.order_by(records.c.position, changes.c.id)):
        old = net[row.record].old if row.record in net else row.old
        net[row.record] = RecordChange(row.record, row.at, old, row.new)
    return [change for change in net.values() if change.differences or bool(change.old) != bool(change.new)]


def mark_reported(db: Connection, catalog: str) -> None:
    of_catalog = changes.c.record.in_(select(records.c.id).where(records.c.catalog == catalog))
    db.execute(changes.update().where(_unreported, of_catalog).values(unreported=False))


def save_records(db: Connection, catalog: str, now: datetime, versions: Iterable[tuple[str, int, str, Record]]) -> None:
    """Adds or replaces listed records, each given as its key, position, list page and content."""
    rows = [
        {"key": key, "position": position, "page": page, "record": record, "amount": record.amount}
        | {"title": fold(record.title), "text": fold(record.text)}
        for key, position, page, record in versions
    ]
    if rows:
        statement = insert(records).values(catalog=catalog, added_at=now, changed_at=now)
        replaced = {name: statement.excluded[name] for name in (*rows[0], "removed_at")}
        db.execute(statement.on_conflict_do_update(["catalog", "key"], set_=replaced), rows)


def save_changes(
    db: Connection, catalog: str, now: datetime, pairs: dict[str, tuple[Record | None, Record | None]], news: bool
) -> None:
    """Adds each record's old and new version, given by its key, to its history. Only `news` is mailed."""
    if not pairs:
        return
    query = select(records.c.key, records.c.id).where(records.c.catalog == catalog, among(records.c.key, pairs))
    ids = dict(db.execute(query).all())
    rows = [{"record": ids[key], "old": old, "new": new} for key, (old, new) in pairs.items()]
    db.execute(changes.insert().values(at=now, unreported=news), rows)
    stamps = [{"changed": ids[key], "removed_at": None if new else now} for key, (_, new) in pairs.items()]
    db.execute(records.update().where(records.c.id == bindparam("changed")).values(changed_at=now), stamps)


def remove_all(db: Connection, catalog: str, now: datetime) -> None:
    """Ends the records of a catalog that is no longer tracked. Their history stays until it is pruned."""
    db.execute(records.update().where(*_matching(catalog, "", False)).values(removed_at=now))
    mark_reported(db, catalog)


def prune(db: Connection, before: datetime) -> None:
    """Drops old history, but keeps each listed record's last change so that its history has a start."""
    db.execute(records.delete().where(records.c.removed_at < before))
    latest = select(func.max(changes.c.id)).group_by(changes.c.record)
    db.execute(changes.delete().where(changes.c.at < before, changes.c.id.not_in(latest)))


def _matching(catalog: str, search: str, removed: bool | None) -> list[ColumnElement[bool]]:
    conditions = [records.c.catalog == catalog]
    if removed is not None:
        conditions.append(records.c.removed_at.is_not(None) if removed else records.c.removed_at.is_(None))
    # The words are sent as one JSON list, since SQLite limits the depth of an expression.
    if wanted := fold(search).split():
        words = func.json_each(bindparam("words", wanted, type_=JsonOf(list[str]))).table_valued("value")
        conditions.append(~select(words).where(func.instr(records.c.text, words.c.value) == 0).exists())
    return conditions


def _field(name: str) -> ColumnElement[Any]:
    fields = func.json_each(records.c.record, "$.fields").table_valued("key", "value")
    return select(fields.c.value).where(fields.c.key == name).scalar_subquery()


def _stored(row: Row[Any]) -> StoredRecord:
    return StoredRecord(
        row.id, row.catalog, row.key, row.position, row.page, row.record, row.added_at, row.changed_at, row.removed_at
    )
