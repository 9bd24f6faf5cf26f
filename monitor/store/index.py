"""The look-up index: from keys to the pages whose present version has them."""

from collections.abc import Iterable

from sqlalchemy import DDL, Connection, event, text

from monitor.store.schema import metadata
from pages.keys import Query

# Rows are versions. FTS5 only stores our own keys, so its tokenizer has nothing to do but split at spaces.
_CREATE = "CREATE VIRTUAL TABLE page_keys USING fts5(keys, content='', detail=none, columnsize=0, tokenize='ascii')"
event.listen(metadata, "after_create", DDL(_CREATE))  # type: ignore[no-untyped-call]
_MATCHES = "FROM page_keys CROSS JOIN pages ON pages.version = page_keys.rowid WHERE page_keys MATCH :match"


def add_keys(db: Connection, rows: Iterable[tuple[int, str]]) -> None:
    """Each row is a version and its keys, with spaces between."""
    db.exec_driver_sql("INSERT INTO page_keys (rowid, keys) VALUES (?, ?)", list(rows))


def search(db: Connection, query: Query, limit: int | None = None) -> list[str]:
    if not query or not all(query):
        return []
    values = {"match": _expression(query), "limit": -1 if limit is None else limit}
    return list(db.scalars(text(f"SELECT pages.url {_MATCHES} LIMIT :limit"), values))


def _expression(query: Query) -> str:
    groups = (" OR ".join('"' + key.replace('"', '""') + '"' for key in sorted(group)) for group in query)
    return " AND ".join(f"({group})" for group in groups)
