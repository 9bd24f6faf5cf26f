"""One series of ids for findings and proposals, so that `accept 7` can mean only one thing, and always the same."""

from sqlalchemy import Column, Connection, Integer, Table
from sqlalchemy.dialects.sqlite import insert

from monitor.store.schema import metadata

series = Table("id_series", metadata, Column("id", Integer, primary_key=True), Column("last", Integer, nullable=False))


def take_ids(db: Connection, count: int = 1) -> range:
    statement = insert(series).values(id=1, last=count).on_conflict_do_update(set_={"last": series.c.last + count})
    last = db.execute(statement.returning(series.c.last)).scalar_one()
    return range(last - count + 1, last + 1)
