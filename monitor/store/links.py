"""Stores the links of each page's last version, and looks up where addresses lead."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Column, Connection, ForeignKey, LargeBinary, Table, Text, select

from monitor.store.packing import pack, unpack
from monitor.store.pages import has_versions, is_current, pages
from monitor.store.schema import among, metadata
from pages.message import Message
from pages.urls import normalise

# Absolute addresses, as the page spells them.
links = Table(
    "links",
    metadata,
    Column("page", ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True),
    Column("targets", LargeBinary, nullable=False),
)
# What one site's pages link to on another, which that site's own links may never reach.
referrals = Table(
    "referrals",
    metadata,
    Column("to_site", Text, primary_key=True),
    Column("from_site", Text, primary_key=True),
    Column("targets", LargeBinary, nullable=False),
)


class GoneAddress(NamedTuple):
    """An address that gave no page when it was last asked for, by no fault of the server."""

    url: str
    site: str | None
    error: Message
    since: datetime
    moved_to: str | None
    was_page: bool
    has_version: bool  # it has not been gone for long enough to be given up


def gone_addresses(db: Connection) -> list[GoneAddress]:
    columns = (pages.c.url, pages.c.site, pages.c.error, pages.c.gone_since, pages.c.moved_to, has_versions, is_current)
    query = select(*columns).where(pages.c.error.is_not(None), pages.c.gone_since.is_not(None))
    return [GoneAddress(*row) for row in db.execute(query)]


def second_addresses(db: Connection) -> dict[str, str]:
    """Gives the addresses that redirect or repeat a page, each with the one that it stands for."""
    return dict(db.execute(select(pages.c.url, pages.c.same_as).where(pages.c.same_as.is_not(None))).all())


def page_links(db: Connection, urls: Iterable[str]) -> dict[str, list[str]]:
    """Returns where each current page links to, normalised and followed past moves and second addresses."""
    query = select(pages.c.url, links.c.targets).join_from(pages, links).where(is_current, among(pages.c.url, urls))
    moved = second_addresses(db)
    identities: dict[str, str] = {}
    found = {}
    for url, packed in db.execute(query):
        targets = unpack(packed)
        for target in set(targets).difference(identities):
            with suppress(ValueError):
                identities[target] = moved.get(identity := normalise(target), identity)
        found[url] = list(dict.fromkeys(filter(None, map(identities.get, targets))))
    return found


def referred_to(db: Connection, site: str) -> list[str]:
    rows = db.scalars(select(referrals.c.targets).where(referrals.c.to_site == site))
    return [target for packed in rows for target in unpack(packed)]


def save_referrals(db: Connection, site: str, targets: Mapping[str, list[str]]) -> None:
    """Replaces what a site links to, given by the name of the other site."""
    db.execute(referrals.delete().where(referrals.c.from_site == site))
    if rows := [{"from_site": site, "to_site": other, "targets": pack(urls)} for other, urls in targets.items()]:
        db.execute(referrals.insert(), rows)
