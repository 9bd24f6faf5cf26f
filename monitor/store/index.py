"""The look-up index: from keys to the pages whose present version has them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sqlalchemy import Connection, event, text

from monitor.store.schema import metadata

if TYPE_CHECKING:
    from pages.keys import Query

# A contentless FTS5 table whose rows are versions. It only stores our own keys, split at spaces.
_CREATE = "CREATE VIRTUAL TABLE page_keys USING fts5(keys, content='', detail=none, columnsize=0, tokenize='ascii')"
event.listen(metadata, "after_create", lambda _metadata, db, **_: db.exec_driver_sql(_CREATE))
_MATCHES = "FROM page_keys CROSS JOIN pages ON pages.version = page_keys.rowid WHERE page_keys MATCH :match"
_EVERY_ROW = "0samepage0"  # a key of all rows, since a table that keeps no content cannot be counted otherwise
FEWEST_DEAD_ROWS = 200  # fewer take too little room to be worth a rebuild


def add_keys(db: Connection, rows: Iterable[tuple[int, str]]) -> None:
    """Each row is a version and its keys, with spaces between."""
    if values := [(version, f"{keys} {_EVERY_ROW}") for version, keys in rows]:
        db.exec_driver_sql("INSERT INTO page_keys (rowid, keys) VALUES (?, ?)", values)


def search(db: Connection, query: Query, limit: int | None = None, since: int = 0) -> list[str]:
    """The pages that match, of those whose version is `since` or a later one."""
    if not query or not all(query):
        return []
    values = {"match": _expression(query), "since": since, "limit": -1 if limit is None else limit}
    return list(db.scalars(text(f"SELECT pages.url {_MATCHES} AND page_keys.rowid >= :since LIMIT :limit"), values))


def compact(db: Connection) -> None:
    """Rebuilds the index from its own entries once most of its rows are versions that are no longer current."""
    values = {"match": _EVERY_ROW}
    rows = db.scalar(text("SELECT count(*) FROM page_keys WHERE page_keys MATCH :match"), values)
    live = db.scalar(text(f"SELECT count(*) {_MATCHES}"), values)
    if rows - live < max(live, FEWEST_DEAD_ROWS):
        return
    for statement in (
        "CREATE VIRTUAL TABLE temp.key_entries USING fts5vocab(main, page_keys, instance)",
        "CREATE TABLE temp.live_keys AS SELECT doc, group_concat(term, ' ') AS keys FROM key_entries"
        " WHERE +doc IN (SELECT version FROM pages) GROUP BY doc",
        "INSERT INTO page_keys (page_keys) VALUES ('delete-all')",
        "INSERT INTO page_keys (rowid, keys) SELECT doc, keys FROM live_keys",
        "DROP TABLE live_keys",
        "DROP TABLE key_entries",
    ):
        db.exec_driver_sql(statement)


def _expression(query: Query) -> str:
    return " AND ".join(f"({' OR '.join(map(_quoted, sorted(group)))})" for group in query)


def _quoted(key: str) -> str:
    text = key.removesuffix("*").replace('"', '""')
    return f'"{text}"*' if key.endswith("*") else f'"{text}"'
