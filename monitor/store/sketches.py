"""The packed sketches of pages. A site's pages share menus and footers, so each is compressed against a sample."""

from collections.abc import Collection, Iterable, Mapping
from itertools import islice

from sqlalchemy import Column, Connection, Integer, LargeBinary, Table, Text, select
from zstandard import DICT_TYPE_RAWCONTENT, ZstdCompressionDict, ZstdCompressor, ZstdDecompressor

from monitor.store.schema import among, metadata

SAMPLE_PAGES = 4  # the first of a site, as its home page alone may be unlike the rest
SAMPLE_BYTES = 1 << 16

sketches = Table(
    "sketches",
    metadata,
    Column("page", Integer, primary_key=True),
    Column("site", Text, nullable=False),
    Column("sketch", LargeBinary, nullable=False),
)
# A sample never changes while a sketch needs it.
samples = Table(
    "sketch_samples",
    metadata,
    Column("site", Text, primary_key=True),
    Column("sample", LargeBinary, nullable=False),
)


def load_sketches(db: Connection, ids: Iterable[int] | None) -> dict[int, bytes]:
    """None is all pages."""
    rows = db.execute(select(sketches) if ids is None else select(sketches).where(among(sketches.c.page, ids))).all()
    known = _samples(db, {site for _, site, _ in rows})
    readers = {site: ZstdDecompressor(sample) for site, sample in known.items()}
    return {page: readers[site].decompress(data) for page, site, data in rows}


def save_sketches(db: Connection, by_site: Mapping[str, Mapping[int, bytes]]) -> None:
    for site, packed in by_site.items():
        first = b"".join(islice(packed.values(), SAMPLE_PAGES))[-SAMPLE_BYTES:]
        db.execute(samples.insert().prefix_with("OR IGNORE"), {"site": site, "sample": first})
    for site, sample in _samples(db, by_site).items():
        compress = ZstdCompressor(dict_data=sample).compress
        rows = [(page, site, compress(data)) for page, data in by_site[site].items()]
        db.exec_driver_sql("INSERT OR REPLACE INTO sketches VALUES (?, ?, ?)", rows)


def delete_sketches(db: Connection, ids: Collection[int]) -> None:
    if ids:
        db.execute(sketches.delete().where(among(sketches.c.page, ids)))
        db.execute(samples.delete().where(~select(sketches).where(sketches.c.site == samples.c.site).exists()))


def _samples(db: Connection, sites: Iterable[str]) -> dict[str, ZstdCompressionDict]:
    rows = db.execute(select(samples).where(among(samples.c.site, sites)))
    return {site: ZstdCompressionDict(sample, DICT_TYPE_RAWCONTENT) for site, sample in rows}
