"""Keeps discovery's working tables: each page's sketch, the inclusions between pages, and the keys that they share."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Row,
    Table,
    Text,
    select,
)
from zstandard import compress, decompress

from discovery.proposal import SketchedPage
from monitor.store.pages import is_current, is_unindexed, pages
from monitor.store.schema import among, metadata, write_rows

sketches = Table(
    "sketches",
    metadata,
    Column("page", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
    Column("elements", Integer, nullable=False),
    Column("edition", Text, nullable=False),
    Column("list_size", Integer, nullable=False),
    Column("unsearched", Boolean, nullable=False, server_default="0"),
    Column("links", LargeBinary),  # as they were when discovery last took the page in; None if it was gone
    Column("partners", LargeBinary),
    Column("former", LargeBinary),  # the sketch that discovery last took in, for as long as it has not taken this one
    Column("sketch", LargeBinary, nullable=False),
)
Index("ix_sketches_changed", sketches.c.page, sqlite_where=sketches.c.former.is_not(None))
Index("ix_sketches_unsearched", sketches.c.page, sqlite_where=sketches.c.unsearched == 1)
Index("ix_sketches_lists", sketches.c.list_size, sqlite_where=sketches.c.list_size > 0)
# The keys of a part, and of the page's tightest element that includes it.
inclusions = Table(
    "inclusions",
    metadata,
    Column("page", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
    Column("part", Integer, primary_key=True, index=True),
    Column("whole", Integer, nullable=False, index=True),
    sqlite_with_rowid=False,
)

_SAVE = """INSERT INTO sketches (page, elements, edition, list_size, former, sketch) VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET elements = excluded.elements, edition = excluded.edition, list_size = excluded.list_size,
    former = coalesce(former, sketch), sketch = excluded.sketch"""
_WITH_PAGES = sketches.join(pages)


INCLUSION_PREFIX = "in"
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
_SAVE_REPEAT = """INSERT INTO repeats VALUES (?, ?, ?, ?, NULL)
    ON CONFLICT DO UPDATE SET promise = excluded.promise, arrival = coalesce(arrival, excluded.arrival), facts = NULL"""
_SAVE_INCLUDED = f"""INSERT INTO repeats (key, sort, promise)
    SELECT printf('{INCLUSION_PREFIX}0x%x', part), '{INCLUSION_PREFIX}', 1.0 / count(DISTINCT whole)
    FROM inclusions WHERE part IN (SELECT value FROM json_each(?)) GROUP BY part"""
_SORTS = """WITH RECURSIVE sorts(name) AS (SELECT min(sort) FROM repeats
    UNION ALL SELECT (SELECT min(sort) FROM repeats WHERE sort > name) FROM sorts WHERE name NOTNULL)
    SELECT name FROM sorts WHERE name NOTNULL"""


class SketchChange(NamedTuple):
    page: int
    url: str
    links: bytes | None
    partners: bytes | None
    former: bytes
    sketch: bytes


def save_sketches(db: Connection, sketched: Iterable[tuple[int, SketchedPage | None]]) -> None:
    """Replaces the sketches of some pages, each given by its id. None is for one that is gone or cannot be read."""
    rows = ((page, *(each or (0, "", 0, b""))) for page, each in sketched)
    write_rows(db, _SAVE, [(*row[:-1], compress(b""), compress(row[-1])) for row in rows])


def load_sketches(db: Connection, ids: Iterable[int] | None) -> dict[int, bytes]:
    """Loads the packed sketches of some pages or, given None, of all."""
    query = select(sketches.c.page, sketches.c.sketch)
    rows = db.execute(query if ids is None else query.where(among(sketches.c.page, ids)))
    return {page: decompress(data) for page, data in rows}


def changed_pages(db: Connection) -> list[int]:
    """Lists the pages whose sketch discovery has not taken in."""
    return list(db.scalars(select(sketches.c.page).where(sketches.c.former.is_not(None))))


def load_changes(db: Connection, ids: Iterable[int]) -> list[SketchChange]:
    query = select(sketches.c.page, pages.c.url, *sketches.c["links", "partners", "former", "sketch"])
    rows = db.execute(query.select_from(_WITH_PAGES).where(among(sketches.c.page, ids)))
    return [SketchChange._make((*row[:-2], *map(decompress, row[-2:]))) for row in rows]


def mark_taken_in(db: Connection, links: Mapping[int, bytes | None]) -> None:
    """Records the links of the pages whose sketches were taken in. They then have to be searched."""
    statement = "UPDATE sketches SET links = ?2, former = NULL, unsearched = 1 WHERE page = ?1"
    write_rows(db, statement, list(links.items()))


def mark_all_changed(db: Connection) -> None:
    db.execute(sketches.update().values(former=compress(b"")))


def mark_unsearched(db: Connection, ids: Iterable[int] | None) -> None:
    """Asks for a search of some pages or, given None, of all."""
    chosen = () if ids is None else (among(sketches.c.page, ids),)
    db.execute(sketches.update().where(sketches.c.unsearched == 0, *chosen).values(unsearched=True))


def unsearched_pages(db: Connection) -> dict[int, bytes | None]:
    """Gives the pages to search with their partners, in order of addresses, so that like ones come together."""
    query = select(sketches.c.page, sketches.c.partners).select_from(_WITH_PAGES)
    return dict(db.execute(query.where(sketches.c.unsearched == 1).order_by(pages.c.url)).all())


def link_graph(db: Connection, sites: Iterable[str]) -> list[tuple[int, str, str, bytes | None, bytes | None]]:
    """Lists each page of these sites with its address, site, links and partners, in order of addresses."""
    query = select(sketches.c.page, pages.c.url, pages.c.site, sketches.c.links, sketches.c.partners)
    query = query.select_from(_WITH_PAGES).where(is_current, among(pages.c.site, sites))
    return list(db.execute(query.order_by(pages.c.url)))


def save_partners(db: Connection, partners: Sequence[tuple[bytes, int]]) -> None:
    """Saves packed partners, each given with its page, and marks those pages for a search."""
    write_rows(db, "UPDATE sketches SET partners = ?, unsearched = 1 WHERE page = ?", partners)


def load_inclusions(db: Connection, page: int) -> list[tuple[int, int]]:
    query = "SELECT part, whole FROM inclusions WHERE page = ? ORDER BY part"
    return [(part, whole) for part, whole in db.exec_driver_sql(query, (page,))]


def save_inclusions(db: Connection, page: int, found: Sequence[tuple[int, int]]) -> set[int]:
    """Stores what the search of a page found, and returns the parts for which that differs from last time."""
    if changed := {part for part, _ in {*found} ^ {*load_inclusions(db, page)}}:
        db.exec_driver_sql("DELETE FROM inclusions WHERE page = ?", (page,))
        write_rows(
            db, "INSERT INTO inclusions SELECT id, ?, ? FROM pages WHERE id = ?", [(*row, page) for row in found]
        )
    db.exec_driver_sql("UPDATE sketches SET unsearched = 0 WHERE page = ?", (page,))
    return changed


def list_pages(db: Connection, limit: int) -> list[tuple[str, str, str, int]]:
    """Lists the longest lists: each one's address, site, title and number of records."""
    query = select(pages.c.url, pages.c.site, pages.c.title, sketches.c.list_size).select_from(_WITH_PAGES)
    query = query.where(sketches.c.list_size > 0, ~is_unindexed).order_by(sketches.c.list_size.desc(), pages.c.url)
    return list(db.execute(query.limit(limit)))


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
    write_rows(db, _SAVE_REPEAT, rows)


def renew_included(db: Connection, excerpts: Collection[int]) -> None:
    """Brings the keys of inclusions up to date, and forgets their facts, wherever these are the part or a whole."""
    query = "SELECT DISTINCT part FROM inclusions WHERE whole IN (SELECT value FROM json_each(?))"
    parts = sorted({*excerpts, *db.exec_driver_sql(query, (json.dumps(list(excerpts)),)).scalars()})
    db.execute(repeats.delete().where(among(repeats.c.key, (f"{INCLUSION_PREFIX}{part:#x}" for part in parts))))
    db.exec_driver_sql(_SAVE_INCLUDED, (json.dumps(parts),))


def most_promising(db: Connection, limit: int) -> list[tuple[str, str | None, bytes | None]]:
    """Lists the best `limit` keys of each sort, with their arrival and facts."""
    query = select(*repeats.c["key", "arrival", "facts"]).order_by(repeats.c.promise.desc(), repeats.c.key.desc())
    sorts = db.exec_driver_sql(_SORTS).scalars().all()
    return [row for sort in sorts for row in db.execute(query.where(repeats.c.sort == sort).limit(limit))]


def save_facts(db: Connection, facts: Mapping[str, bytes]) -> None:
    write_rows(db, "UPDATE repeats SET facts = ?2 WHERE key = ?1", list(facts.items()))


def forget_repeats(db: Connection) -> None:
    db.execute(repeats.delete())
