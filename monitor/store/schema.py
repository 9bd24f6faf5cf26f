"""Defines what all tables share: metadata, column types, and one series of ids for findings and proposals."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Dialect,
    Float,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    column,
    func,
    select,
)
from sqlalchemy.dialects.sqlite import insert

from monitor.store.codec import Codec

T = TypeVar("T")

metadata = MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s"})

series = Table("id_series", metadata, Column("id", Integer, primary_key=True), Column("last", Integer, nullable=False))


class Instant(TypeDecorator[datetime]):
    """A moment, as seconds since 1970, because SQLAlchemy's DateTime drops the time zone."""

    impl = Float
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> float | None:
        return None if value is None else value.timestamp()

    def process_result_value(self, value: float | None, dialect: Dialect) -> datetime | None:
        return None if value is None else datetime.fromtimestamp(value, UTC)


class JsonOf(TypeDecorator[T], Generic[T]):
    """A column that holds an object as JSON."""

    impl = Text
    cache_ok = True

    def __init__(self, shape: type[T]) -> None:
        super().__init__()
        self.shape = shape
        self._codec = Codec(shape)

    def process_bind_param(self, value: T | None, dialect: Dialect) -> str | None:
        return None if value is None else self._codec.to_json(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> T | None:
        return None if value is None else self._codec.from_json(value)


def among(target: ColumnElement[Any], values: Iterable[str | int]) -> ColumnElement[bool]:
    """Builds an IN condition for any number of values. SQLite limits parameters, so they are sent as one."""
    return target.in_(select(column("value")).select_from(func.json_each(json.dumps(list(values)))))


def write_rows(db: Connection, statement: str, rows: Sequence[tuple[object, ...]]) -> None:
    """Runs a statement for each row, straight on the driver."""
    if rows:
        db.exec_driver_sql(statement, rows)


def read_rows(db: Connection, statement: str, *parameters: object) -> Iterator[Any]:
    """Runs a query on the driver itself. For the matcher's many small ones, SQLAlchemy would take most of the time."""
    driver = db.connection.driver_connection
    assert driver
    rows: Iterator[Any] = driver.execute(statement, parameters)
    return rows


def take_ids(db: Connection, count: int = 1) -> range:
    statement = insert(series).values(id=1, last=count).on_conflict_do_update(set_={"last": series.c.last + count})
    last = db.execute(statement.returning(series.c.last)).scalar_one()
    return range(last - count + 1, last + 1)
