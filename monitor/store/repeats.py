"""Stores the keys that several pages share, with the facts made of each. The indexes say which pages have a key.

A key is a query of the statement index if it has a space in it, a part that other text includes if it starts with
`INCLUDED`, and otherwise an excerpt's key in the index of pages.
"""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Column, Connection, Float, Index, LargeBinary, Row, Table, Text, select

from monitor.store.schema import among, metadata, write_rows

INCLUDED = "in"
MOST_HOLDERS = 500  # pages of one key that are read, so that a footer costs no more on a large site than on a small one

repeats = Table(
    "repeats",
    metadata,
    Column("key", Text, primary_key=True),
    Column("sort", Text, nullable=False),
    Column("promise", Float, nullable=False),
    Column("arrival", Text),  # None if no edit brought it
    Column("facts", LargeBinary),  # None until they are asked for, and again once a page with the key changes
    Index("ix_repeats_promise", "sort", "promise", "key"),
)

_PAGES = "page_keys CROSS JOIN pages ON version = page_keys.rowid WHERE page_keys MATCH {}"
# A statement that very many pages share must leave room for the others.
_STATEMENTS = """statement_keys CROSS JOIN statement_places ON statement = statement_keys.rowid AND page <= coalesce(
    (SELECT page FROM statement_places WHERE statement = statement_keys.rowid ORDER BY page LIMIT 1 OFFSET 200), 1e18)
    CROSS JOIN pages ON id = page WHERE statement_keys MATCH {}"""
_HOLDERS = """SELECT url, site, version, elements, edition, id, position FROM
    (SELECT url, site, version, id, {} FROM {} AND version = indexed_version LIMIT ?) CROSS JOIN sketches ON page = id
    ORDER BY row_number() OVER (PARTITION BY statement ORDER BY url), url, position"""
_COUNTS = """SELECT value, (SELECT count(*) FROM (SELECT {} FROM {} LIMIT ?)) FROM json_each(?)"""
_SAVE = """INSERT INTO repeats VALUES (?, ?, ?, ?, NULL)
    ON CONFLICT DO UPDATE SET promise = excluded.promise, arrival = coalesce(arrival, excluded.arrival), facts = NULL"""
_SAVE_INCLUDED = f"""INSERT INTO repeats (key, sort, promise)
    SELECT printf('{INCLUDED}0x%x', part), '{INCLUDED}', 1.0 / count(DISTINCT whole)
    FROM inclusions WHERE part IN (SELECT value FROM json_each(?)) GROUP BY part"""
_SORTS = """WITH RECURSIVE sorts(name) AS (SELECT min(sort) FROM repeats
    UNION ALL SELECT (SELECT min(sort) FROM repeats WHERE sort > name) FROM sorts WHERE name NOTNULL)
    SELECT name FROM sorts WHERE name NOTNULL"""


def count_pages(db: Connection, keys: Collection[str], most: int) -> dict[str, int]:
    """Counts the pages that have each key, up to `most`."""
    counts: dict[str, int] = {}
    for counted, source, of_values in (("1", _PAGES, False), ("DISTINCT pages.id", _STATEMENTS, True)):
        asked = json.dumps(sorted(key for key in keys if (" " in key) == of_values))
        counts |= dict(db.exec_driver_sql(_COUNTS.format(counted, source.format("value")), (most, asked)).all())
    return counts


def shared_excerpts(db: Connection) -> set[str]:
    """Gives the keys of all excerpts that several versions have, in one pass over the index."""
    db.exec_driver_sql("CREATE VIRTUAL TABLE IF NOT EXISTS temp.key_counts USING fts5vocab(main, page_keys, row)")
    query = "SELECT term FROM key_counts WHERE term > '0x' AND term < '0y' AND doc > 1"
    return set(db.exec_driver_sql(query).scalars())


def holders_of(db: Connection, key: str) -> Sequence[Row[Any]]:
    """Lists the pages that have a key, by address. For a value, each statement comes once before any comes again."""
    columns, source = ("position, statement", _STATEMENTS) if " " in key else ("0 position, 0 statement", _PAGES)
    return db.exec_driver_sql(_HOLDERS.format(columns, source.format("?")), (key, MOST_HOLDERS)).all()


def wholes_of(db: Connection, part: int) -> list[int]:
    query = "SELECT DISTINCT whole FROM inclusions WHERE part = ? ORDER BY whole"
    return list(db.exec_driver_sql(query, (part,)).scalars())


def save_repeats(db: Connection, rows: Sequence[tuple[str, str, float, str | None]], dropped: Iterable[str]) -> None:
    """Stores keys with their sort, promise and arrival, and forgets their facts. Other keys are `dropped` entirely."""
    db.execute(repeats.delete().where(among(repeats.c.key, dropped)))
    write_rows(db, _SAVE, rows)


def renew_included(db: Connection, excerpts: Collection[int]) -> None:
    """Brings the keys of inclusions up to date, and forgets their facts, wherever these are the part or a whole."""
    query = "SELECT DISTINCT part FROM inclusions WHERE whole IN (SELECT value FROM json_each(?))"
    parts = sorted({*excerpts, *db.exec_driver_sql(query, (json.dumps(list(excerpts)),)).scalars()})
    db.execute(repeats.delete().where(among(repeats.c.key, (f"{INCLUDED}{part:#x}" for part in parts))))
    db.exec_driver_sql(_SAVE_INCLUDED, (json.dumps(parts),))


def most_promising(db: Connection, limit: int) -> list[tuple[str, str | None, bytes | None]]:
    """Lists the best `limit` keys of each sort, with their arrival and facts."""
    query = select(*repeats.c["key", "arrival", "facts"]).order_by(repeats.c.promise.desc(), repeats.c.key.desc())
    sorts = db.exec_driver_sql(_SORTS).scalars().all()
    return [row for sort in sorts for row in db.execute(query.where(repeats.c.sort == sort).limit(limit))]


def save_facts(db: Connection, facts: Mapping[str, bytes]) -> None:
    write_rows(db, "UPDATE repeats SET facts = ?2 WHERE key = ?1", list(facts.items()))
