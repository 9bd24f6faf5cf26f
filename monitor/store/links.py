"""The links of each page's last version."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from sqlalchemy import Column, Connection, ForeignKey, LargeBinary, Table, Text, select

from monitor.store.packing import pack, unpack
from monitor.store.pages import is_current, pages
from monitor.store.schema import among, metadata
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


def page_links(db: Connection, urls: Iterable[str]) -> dict[str, list[str]]:
    """Where current pages link to: normalised, and past moves and second addresses."""
    query = select(pages.c.url, links.c.targets).join_from(pages, links).where(is_current, among(pages.c.url, urls))
    moved = dict(db.execute(select(pages.c.url, pages.c.same_as).where(pages.c.same_as.is_not(None))).all())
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
