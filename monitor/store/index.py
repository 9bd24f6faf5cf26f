"""Keeps the indexes of the stored pages: which pages have some words, and which state a value or label."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby
from typing import NamedTuple

import zstandard
from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    event,
    select,
)

from discovery.proposal import SketchedPage
from monitor.store.pages import is_unindexed, pages
from monitor.store.schema import among, metadata, read_rows, write_rows
from pages.keys import Query
from pages.statement_table import StatementTable
from pages.values import ValueKind

PLACES_AT_ONCE = 100
FEWEST_DEAD_ROWS = 200  # fewer take too little room to be worth a rebuild

# All that a page states, as `StatementTable` packs it. It is compressed, since neighbours repeat each other.
page_statements = Table(
    "page_statements",
    metadata,
    Column("page", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
    Column("packed", LargeBinary, nullable=False),
)
# A statement of a menu or footer has one row for all the pages that carry it, which is known by its digest.
statements = Table(
    "statements",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("digest", Integer),
    Column("value", Text, nullable=False),
    Column("keys", Text, nullable=False),
    sqlite_autoincrement=True,
)
Index("ix_statements_digest", statements.c.digest, sqlite_where=statements.c.digest.is_not(None))
statement_places = Table(
    "statement_places",
    metadata,
    Column("page", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),  # among the page's statements
    Column("statement", Integer, nullable=False, index=True),
    sqlite_with_rowid=False,
)
# Full-text tables of our own keys, split at spaces. A row of the first is a version, and of the second a statement.
KEY_TABLES = ("page_keys", "statement_keys")
_CREATE = "CREATE VIRTUAL TABLE {} USING fts5(keys, content='', detail=none, columnsize=0, tokenize='ascii')"
event.listen(metadata, "after_create", lambda _, db, **__: [db.exec_driver_sql(_CREATE.format(t)) for t in KEY_TABLES])

_STATEMENT = statement_places.c.statement
_PAGES = "FROM page_keys CROSS JOIN pages ON pages.version = page_keys.rowid WHERE page_keys MATCH ?"
_STATEMENTS = "SELECT rowid FROM statement_keys WHERE statement_keys MATCH ? LIMIT ?"
_VALUES = """SELECT id, value FROM statement_keys CROSS JOIN statements ON id = statement_keys.rowid
    WHERE statement_keys MATCH ? LIMIT ?"""
_PLACES = """SELECT page, position, url FROM statement_places CROSS JOIN pages ON id = page
    WHERE statement = ? AND (page, position) > (?, ?) AND version IS indexed_version ORDER BY page, position LIMIT ?"""
_EVERY_ROW = "0samepage0"  # a key of all rows, since a table that keeps no content cannot be counted otherwise


_REPEATED = """
    SELECT value, keys, page FROM statements JOIN statement_places ON statement = id
    WHERE value IN (
        SELECT value FROM statements JOIN statement_places ON statement = id GROUP BY value HAVING min(page) < max(page)
    )
    ORDER BY value"""
_CONTACTS = {f"l{kind[:2]}" for kind in (ValueKind.PHONE, ValueKind.EMAIL)}


class StatementRow(NamedTuple):
    digest: int | None
    value: str
    keys: str


class PageIndex(NamedTuple):
    """What the indexes hold of one version of a page. Keys have spaces between them."""

    keys: str = ""
    packed: bytes = b""  # compressed
    statements: Sequence[StatementRow] = ()
    sketched: SketchedPage | None = None


def unindexed_pages(db: Connection) -> list[int]:
    return list(db.scalars(select(pages.c.id).where(is_unindexed)))


def save_indexes(db: Connection, indexes: Sequence[tuple[int, int | None, PageIndex]]) -> None:
    """Replaces what is indexed of some pages, each given by its id and its version, which is None if it is gone."""
    ids = [page for page, _, _ in indexes]
    former = db.scalars(
        statement_places.delete().where(among(statement_places.c.page, ids)).returning(_STATEMENT)
    ).all()
    db.execute(page_statements.delete().where(among(page_statements.c.page, ids)))
    digests = {row.digest for _, _, index in indexes for row in index.statements if row.digest}
    shared = dict(db.execute(select(statements.c.digest, statements.c.id).where(_is_shared(digests))).all())
    last = db.exec_driver_sql("SELECT seq FROM sqlite_sequence WHERE name = 'statements'").scalar()
    numbers, rows, places = count((last or 0) + 1), [], []
    for page, _, index in indexes:
        for position, row in enumerate(index.statements):
            if (number := shared.get(row.digest)) is None:
                rows.append((number := next(numbers), *row))
                if row.digest:
                    shared[row.digest] = number
            places.append((page, position, number))
    write_rows(db, "INSERT INTO statements VALUES (?, ?, ?, ?)", rows)
    write_rows(db, "INSERT INTO statement_keys (rowid, keys) VALUES (?, ?)", [(row[0], row[-1]) for row in rows])
    write_rows(db, "INSERT INTO statement_places VALUES (?, ?, ?)", places)
    write_rows(
        db, "INSERT INTO page_statements VALUES (?, ?)", [(p, index.packed) for p, _, index in indexes if index.packed]
    )
    keys = sorted((version, f"{index.keys} {_EVERY_ROW}") for _, version, index in indexes if version)
    write_rows(db, "INSERT INTO page_keys (rowid, keys) VALUES (?, ?)", keys)
    write_rows(
        db, "UPDATE pages SET indexed_version = ? WHERE id = ?", [(version, page) for page, version, _ in indexes]
    )
    _drop_unplaced(db, former)


def load_statements(db: Connection, page: int, url: str) -> StatementTable:
    packed = db.exec_driver_sql("SELECT packed FROM page_statements WHERE page = ?", (page,)).scalar()
    return StatementTable.unpack(zstandard.decompress(packed), url) if packed else StatementTable()


def search(db: Connection, query: Query, limit: int | None = None) -> list[str]:
    """Returns the addresses of the pages that match a query."""
    if not (expression := _expression(query)):
        return []
    return list(db.exec_driver_sql(f"SELECT pages.url {_PAGES} LIMIT ?", (expression, limit or -1)).scalars())


def statement_ids(db: Connection, query: Query, limit: int | None = None) -> list[int]:
    if not (expression := _expression(query)):
        return []
    return [number for (number,) in read_rows(db, _STATEMENTS, expression, limit or -1)]


def values_under(db: Connection, query: Query, most: int) -> Iterator[tuple[int, str]]:
    """Yields the id and the value's key of the first statements that match a query, and reads no further than asked."""
    return read_rows(db, _VALUES, expression, most) if (expression := _expression(query)) else iter(())


def statements_placed_on(db: Connection, page: int) -> list[tuple[int, int, str, str]]:
    """Returns the position, id, value and keys of each statement of a page, in order."""
    query = """SELECT position, id, value, keys FROM statement_places CROSS JOIN statements ON id = statement
        WHERE page = ? ORDER BY position"""
    return list(read_rows(db, query, page))


def places_of(db: Connection, statement: int) -> Iterator[tuple[str, int]]:
    """Yields the address of each page that makes a statement, and its position there, a batch at a time."""
    after = (0, 0)
    while rows := list(read_rows(db, _PLACES, statement, *after, PLACES_AT_ONCE)):
        yield from sorted((url, position) for _, position, url in rows)
        if len(rows) < PLACES_AT_ONCE:
            return
        after = rows[-1][0], rows[-1][1]


def compact(db: Connection) -> None:
    """Rebuilds the index of words from its own entries, once most of its rows are of versions that have gone."""
    rows = db.exec_driver_sql("SELECT count(*) FROM page_keys WHERE page_keys MATCH ?", (_EVERY_ROW,)).scalar_one()
    live = db.exec_driver_sql(f"SELECT count(*) {_PAGES}", (_EVERY_ROW,)).scalar_one()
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


def _is_shared(digests: Iterable[int]) -> ColumnElement[bool]:
    return statements.c.digest.is_not(None) & among(statements.c.digest, digests)


def _drop_unplaced(db: Connection, ids: Iterable[int]) -> None:
    is_placed = select(_STATEMENT).where(statements.c.id == _STATEMENT).exists()
    dropping = statements.delete().where(among(statements.c.id, ids), ~is_placed)
    dropped = sorted(map(tuple, db.execute(dropping.returning(statements.c.id, statements.c["keys"]))))
    write_rows(db, "INSERT INTO statement_keys (statement_keys, rowid, keys) VALUES ('delete', ?, ?)", dropped)


def _expression(query: Query) -> str:
    groups = (" OR ".join('"{}"'.format(key.replace('"', '""')) for key in sorted(group)) for group in query)
    return " AND ".join(f"({group})" for group in groups) if all(query) else ""


def count_repeated_facts(db: Connection) -> int:
    """Counts the values that two pages give under the same label, and the phone numbers and addresses on two pages.

    Facts that are repeated in other words are watched too, but counting those would take the matcher.
    """
    count = 0
    for _, rows in groupby(db.exec_driver_sql(_REPEATED), lambda row: row[0]):
        pages = Counter(label for label, _ in {(_label(keys), page) for _, keys, page in rows} if label)
        count += sum(number > 1 for number in pages.values())
    return count


def _label(keys: str) -> tuple[str, ...]:
    """Picks the keys of a statement's label. A contact needs none, and any other value with none is no fact."""
    own = [key for key in keys.split() if key.startswith("l") and not key.startswith("link")]
    kind = min(own, key=len, default="")
    return (kind,) if kind in _CONTACTS else tuple(key for key in own if key != kind)
