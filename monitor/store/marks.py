"""Stores how far discovery and the audit have come, and makes the digests by which a step sees its input change."""

from typing import NamedTuple

from sqlalchemy import Boolean, Column, Connection, Integer, Table, Text, select
from sqlalchemy.dialects.sqlite import insert
from xxhash import xxh3_64_hexdigest

from monitor.config import Config
from monitor.store.schema import metadata

marks = Table(
    "discovery_marks",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("searching", Text, nullable=False, server_default=""),
    Column("offering", Text, nullable=False, server_default=""),
    Column("paired", Boolean, nullable=False, server_default="0"),
    Column("auditing", Text, nullable=False, server_default=""),
)


class ProgressMarks(NamedTuple):
    """What each step last worked from. A step whose mark differs has to run again."""

    searching: str = ""
    offering: str = ""
    paired: bool = False  # no link has changed since the pages were paired
    auditing: str = ""


def digest(*parts: object) -> str:
    return xxh3_64_hexdigest(ascii(parts).encode())


def settings_digest(config: Config, *more: object) -> str:
    """Makes a digest of the settings that say which pages count and which are right, and of whatever `more` is."""
    sites = [
        (site.name, site.url, site.authority, site.archive, site.current, site.exclude, site.ignore)
        for site in config.sites
    ]
    return digest(sites, config.discovery.enabled, *more)


def load_marks(db: Connection) -> ProgressMarks:
    row = db.execute(select(marks)).first()
    return ProgressMarks(*row[1:]) if row else ProgressMarks()


def set_marks(db: Connection, **columns: object) -> None:
    db.execute(insert(marks).values(id=1, **columns).on_conflict_do_update(set_=columns))
