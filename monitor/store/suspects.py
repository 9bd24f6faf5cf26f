"""The index of claims: which pages state each shape, and with which values."""

import json
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from sqlalchemy import BigInteger, Column, Connection, ForeignKey, Index, Integer, LargeBinary, Table, select
from sqlalchemy.dialects.sqlite import insert

from constraints.findings import Kind
from discovery.suspects import KEY_PREFIX
from monitor.store.findings import count_findings, findings, matching
from monitor.store.pages import pages
from monitor.store.schema import among, metadata

BATCH = 1000  # pages whose shapes are looked up at once

claims = Table(
    "claims",
    metadata,
    Column("shape", BigInteger, primary_key=True),
    Column("variant", BigInteger, primary_key=True),
    Column("page", Integer, primary_key=True),
    sqlite_with_rowid=False,
)
# A second index on `claims` would double its random writes, so each page lists its own rows here.
claim_pages = Table(
    "claim_pages",
    metadata,
    Column("page", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
    Column("keys", LargeBinary, nullable=False),
    Column("pending", LargeBinary),  # the shapes that it changed since suspects were last looked for
)
_is_pending = claim_pages.c.pending.is_not(None)
Index("ix_claim_pages_pending", claim_pages.c.page, sqlite_where=_is_pending)
# The first test is two seeks, and spares the second a footer's hundred thousand rows.
_CONTESTED = """SELECT value FROM json_each(?)
    WHERE (SELECT min(variant) FROM claims WHERE shape = value)
        < (SELECT max(variant) FROM claims WHERE shape = value)
    AND (SELECT count(*) FROM (SELECT DISTINCT variant FROM claims WHERE shape = value LIMIT ? + 1)) <= ?"""


def replace_claims(db: Connection, keys: Mapping[int, Sequence[tuple[int, int]]]) -> None:
    """For each page's id, the shape and variant of each of its claims."""
    known = {row.page: row for row in db.execute(select(claim_pages).where(among(claim_pages.c.page, keys)))}
    added: list[tuple[int, int, int]] = []
    removed: list[tuple[int, int, int]] = []
    rows = []
    for page, pairs in keys.items():
        row = known.get(page)
        numbers = _unpack(row._mapping["keys"] if row else None)
        old, new = set(zip(numbers[::2], numbers[1::2], strict=True)), set(pairs)
        added += ((*pair, page) for pair in new - old)
        removed += ((*pair, page) for pair in old - new)
        if old or new:
            pending = {*_unpack(row.pending if row else None), *(shape for shape, _ in old ^ new)}
            rows.append({"page": page, "keys": _pack(chain.from_iterable(new)), "pending": _pack(pending)})
    if removed:
        db.exec_driver_sql("DELETE FROM claims WHERE shape = ? AND variant = ? AND page = ?", removed)
    if added:
        db.exec_driver_sql("INSERT OR IGNORE INTO claims VALUES (?, ?, ?)", sorted(added))
    if rows:
        db.execute(insert(claim_pages).prefix_with("OR REPLACE"), rows)


def has_live_suspects(db: Connection) -> bool:
    """Of those that come from claims."""
    return bool(count_findings(db, *matching([Kind.SUSPECT]), findings.c.key.startswith(KEY_PREFIX)))


def pending_pages(db: Connection) -> dict[int, str]:
    """The id and address of each page that was indexed since suspects were last looked for."""
    return dict(db.execute(select(pages.c.id, pages.c.url).join_from(claim_pages, pages).where(_is_pending)).all())


def contested_shapes(db: Connection, most: int) -> set[int]:
    """Of the shapes that those pages changed, the ones with from two to `most` variants."""
    found: set[int] = set()
    for batch in db.scalars(select(claim_pages.c.pending).where(_is_pending)).partitions(BATCH):
        shapes = {shape for pending in batch for shape in _unpack(pending)} - found
        found.update(db.exec_driver_sql(_CONTESTED, (json.dumps(sorted(shapes)), most, most)).scalars())
    return found


def claimants(db: Connection, shapes: Collection[int]) -> Iterator[tuple[int, int, str, str | None]]:
    """Shape, variant, address and site, in order of shape."""
    query = select(claims.c.shape, claims.c.variant, pages.c.url, pages.c.site)
    query = query.join_from(claims, pages, pages.c.id == claims.c.page).where(among(claims.c.shape, shapes))
    return iter(db.execute(query.where(pages.c.version.is_not(None)).order_by(claims.c.shape)))


def clear_pending(db: Connection, page_ids: Iterable[int]) -> None:
    db.execute(claim_pages.update().where(among(claim_pages.c.page, page_ids)).values(pending=None))


def mark_all_pending(db: Connection) -> None:
    """The variants among a page's keys are then looked up as shapes too, which finds nothing."""
    db.execute(claim_pages.update().values(pending=claim_pages.c["keys"]))


def _pack(numbers: Iterable[int]) -> bytes:
    return array("q", numbers).tobytes()


def _unpack(packed: bytes | None) -> Sequence[int]:
    return array("q", packed or b"")
