"""Stores findings, their places and their history."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Float,
    ForeignKey,
    Index,
    Integer,
    Select,
    Table,
    Text,
    case,
    func,
    or_,
    select,
)

from constraints.findings import Finding, Quote
from constraints.kinds import ALARMS, Kind, PlaceState, State
from monitor.store.pages import pages
from monitor.store.schema import Instant, JsonOf, among, metadata, take_ids
from monitor.store.sites import site_id, sites
from monitor.system.errors import SamepageError
from pages.message import Message

LIVE = (State.OPEN, State.ACKNOWLEDGED, State.SNOOZED)
_IMPORTANCE = (
    Kind.VIOLATION,
    Kind.DRIFT,
    Kind.MISMATCH,
    Kind.UNCHECKED,
    Kind.LAGGING,
    Kind.SUSPECT,
    Kind.EXPIRED,
    Kind.BROKEN,
)
AUDITED = (Kind.SUSPECT, Kind.BROKEN, Kind.LAGGING, Kind.EXPIRED)  # the kinds that the audit finds
_PROMPT = ALARMS | {Kind.UNCHECKED, Kind.LAGGING}

findings = Table(
    "findings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("weight", Float, nullable=False),
    Column("opened_at", Instant, nullable=False),
    Column("closed_at", Instant),
    Column("snoozed_until", Instant),
    Column("unstable", Boolean, nullable=False, server_default="0"),
    Column("news_at", Instant, index=True),
    Column("finding", JsonOf(Finding), nullable=False),  # without its places
    Index("ix_findings_state", "state", "kind", "weight"),
)
places = Table(
    "finding_places",
    metadata,
    Column("finding", ForeignKey("findings.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("state", Text, nullable=False),
    Column("flagged", Boolean, nullable=False),  # it is one of those that the finding is about
    Column("url", Text, nullable=False, index=True),
    Column("page", ForeignKey("pages.id", ondelete="SET NULL"), index=True),  # None if no page has the address
    Column("site", ForeignKey("sites.id"), index=True),
    Column("quote", JsonOf(Quote), nullable=False),
)
events = Table(
    "finding_events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("finding", ForeignKey("findings.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("at", Instant, nullable=False, index=True),
    Column("what", Text, nullable=False),
    Column("who", Text),
    Column("detail", JsonOf(Message)),
)

_KINDS = (Kind.DRIFT, Kind.SUSPECT)
_settings = func.json_extract(findings.c.finding, "$.memo.drift_settings")
_departs = func.json_array_length(findings.c.finding, "$.memo.drift.behind") > 0


class Happening(StrEnum):
    """The kinds of event in the history of a finding."""

    OPENED = "opened"
    GREW = "grew"  # it gained a stale page
    SHRANK = "shrank"  # one of its stale pages was corrected
    CHANGED = "changed"  # the fact changed again
    RESOLVED = "resolved"
    CLOSED = "closed"  # its site, constraint or catalog left the config; nobody corrected anything
    RETURNED = "returned"
    ACKNOWLEDGED = "acknowledged"
    SNOOZED = "snoozed"
    WOKE = "woke"
    DISMISSED = "dismissed"
    REOPENED = "reopened"
    REPAIRED = "repaired"
    RECHECKED = "rechecked"
    PARTLY_DISMISSED = "partly dismissed"  # for the pages of one owner or site
    PLACE_RIGHT = "place right"  # a person said that one of its places is right as it is
    PLACE_STALE = "place stale"  # a person said that a possible place is stale


class FindingEvent(NamedTuple):
    """One entry in the history of a finding."""

    id: int  # in the order in which they happened
    at: datetime
    what: Happening
    who: str | None  # None for Samepage itself
    detail: Message | None = None  # such as the length of a snooze, or the page that a verdict is about


@dataclass(frozen=True, slots=True)
class StoredFinding:
    """A finding with its id, its state and the times at which that changed."""

    id: int
    finding: Finding
    state: State
    opened_at: datetime  # when it opened, or last returned
    closed_at: datetime | None
    snoozed_until: datetime | None
    unstable: bool  # a page of it answers differently from one fetch to the next
    news_at: datetime | None  # when it opened, grew, returned, woke or resolved, until a report has dealt with that


class Pending(NamedTuple):
    """A finding with news that no report has dealt with."""

    id: int
    kind: Kind
    state: State
    news_at: datetime
    unstable_since: datetime | None  # if it is unstable, when it first opened
    is_prompt: bool


def is_prompt(finding: Finding) -> bool:
    """Says whether a finding gets a mail of its own. The others wait for a summary or digest."""
    return finding.kind in _PROMPT or (finding.kind is Kind.BROKEN and bool(finding.memo.get("prompt")))


def prompt_ones() -> ColumnElement[bool]:
    """Returns the SQL condition that matches the findings for which `is_prompt` is true."""
    was_broken = func.coalesce(func.json_extract(findings.c.finding, "$.memo.prompt"), 0) != 0
    return or_(findings.c.kind.in_(_PROMPT), (findings.c.kind == Kind.BROKEN) & was_broken)


def get_finding(db: Connection, finding_id: int) -> StoredFinding:
    if found := load_findings(db, findings.c.id == finding_id):
        return found[0]
    raise SamepageError(f"There is no finding {finding_id}. List them with: samepage findings")


def load_findings(
    db: Connection, *conditions: ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[StoredFinding]:
    """Loads the findings that meet the conditions, the most important first."""
    by_kind = case({kind.value: rank for rank, kind in enumerate(_IMPORTANCE)}, value=findings.c.kind)
    order = (by_kind, findings.c.weight.desc(), findings.c.id.desc())
    ids = select(findings.c.id).where(*conditions).order_by(*order).limit(limit).offset(offset)
    rows = db.execute(select(findings).where(findings.c.id.in_(ids)).order_by(*order)).all()
    quotes: dict[int, dict[str, list[Quote]]] = defaultdict(lambda: defaultdict(list))
    query = select(places.c.finding, places.c.state, places.c.quote).where(
        among(places.c.finding, (r.id for r in rows))
    )
    for finding_id, state, quote in db.execute(query.order_by(places.c.finding, places.c.position)) if rows else ():
        quotes[finding_id][state].append(quote)
    whole = {r.id: replace(r.finding, **{state: tuple(own) for state, own in quotes[r.id].items()}) for r in rows}
    return [
        StoredFinding(
            r.id, whole[r.id], State(r.state), r.opened_at, r.closed_at, r.snoozed_until, r.unstable, r.news_at
        )
        for r in rows
    ]


def count_findings(db: Connection, *conditions: ColumnElement[bool]) -> int:
    return db.scalar(select(func.count()).select_from(findings).where(*conditions)) or 0


def matching(
    kinds: Collection[Kind] = (),
    states: Collection[State] = LIVE,
    site: str | None = None,
    urls: Collection[str] | None = None,
) -> list[ColumnElement[bool]]:
    """Returns the conditions for findings of these kinds and states, stale on `site`, or with a place on `urls`."""
    touching: Select[int] = select(places.c.finding)
    conditions: list[ColumnElement[bool]] = [findings.c.state.in_(states)]
    if kinds:
        conditions.append(findings.c.kind.in_(kinds))
    if site:
        conditions.append(findings.c.id.in_(touching.join(sites).where(sites.c.name == site, places.c.flagged)))
    if urls is not None:
        conditions.append(findings.c.id.in_(touching.where(among(places.c.url, urls))))
    return conditions


def having_ids(ids: Iterable[int]) -> ColumnElement[bool]:
    return among(findings.c.id, ids)


def pending_findings(db: Connection) -> list[Pending]:
    """Lists the findings with news that no report has dealt with, the oldest news first."""
    first = select(func.min(events.c.at)).where(events.c.finding == findings.c.id, findings.c.unstable)
    columns = (findings.c.id, findings.c.kind, findings.c.state, findings.c.news_at)
    query = select(*columns, first.scalar_subquery(), prompt_ones())
    rows = db.execute(query.where(findings.c.news_at.is_not(None)).order_by(findings.c.news_at))
    return [Pending(row.id, Kind(row.kind), State(row.state), *row[3:]) for row in rows]


def on_other_sites(db: Connection, names: Collection[str]) -> set[int]:
    """Returns the live findings with a stale page that is filed under a site other than these."""
    elsewhere = (places.c.flagged, places.c.site.in_(select(sites.c.id).where(sites.c.name.not_in(names))))
    return set(db.scalars(select(places.c.finding).join(findings).where(*elsewhere, *matching())))


def count_by_site(db: Connection) -> dict[str | None, int]:
    """Counts the live findings that have a stale page on each site."""
    closed = select(findings.c.id).where(findings.c.state.not_in(LIVE))  # a join would have to sort every page
    query = select(sites.c.name, func.count(places.c.finding.distinct())).outerjoin_from(places, sites)
    return dict(
        db.execute(query.where(places.c.flagged, places.c.finding.not_in(closed)).group_by(places.c.site)).all()
    )


def count_by_kind(db: Connection) -> dict[Kind, int]:
    """Counts the live findings of each kind."""
    counts = dict(db.execute(select(findings.c.kind, func.count()).where(*matching()).group_by(findings.c.kind)).all())
    return {kind: counts.get(kind, 0) for kind in Kind}


def snoozes(db: Connection) -> dict[int, datetime]:
    """Returns when each snoozed finding wakes, by id."""
    return dict(
        db.execute(select(findings.c.id, findings.c.snoozed_until).where(findings.c.state == State.SNOOZED)).all()
    )


def stale_sites(db: Connection, ids: Collection[int]) -> dict[int, dict[str, str | None]]:
    """Returns, for each finding, the site of each of its stale pages."""
    return _sites(db, ids, places.c.flagged)


def doubted_sites(db: Connection, ids: Collection[int]) -> dict[int, dict[str, str | None]]:
    """Returns, for each finding, the site of each page that it does not take as current."""
    return _sites(db, ids, places.c.state != PlaceState.CURRENT)


def finding_ids(db: Connection, *conditions: ColumnElement[bool]) -> list[int]:
    return list(db.scalars(select(findings.c.id).where(*conditions)))


def _sites(db: Connection, ids: Collection[int], which: ColumnElement[bool]) -> dict[int, dict[str, str | None]]:
    found: dict[int, dict[str, str | None]] = {finding: {} for finding in ids}
    query = select(places.c.finding, places.c.url, sites.c.name).outerjoin_from(places, sites)
    for finding_id, url, site in db.execute(query.where(among(places.c.finding, ids), which)):
        found[finding_id][url] = site
    return found


def save_finding(
    db: Connection, finding_id: int | None, finding: Finding, names: dict[str, str | None], **columns: object
) -> int:
    """Adds the finding or, given an id, replaces it. `names` has the site of each of its pages."""
    bare = replace(finding, stale=(), current=(), possible=(), past=(), right=())
    columns |= {"key": finding.key, "kind": finding.kind, "weight": finding.weight, "finding": bare}
    if finding_id is None:
        (finding_id,) = take_ids(db)
        db.execute(findings.insert(), {"id": finding_id, **columns})
    else:
        update_finding(db, finding_id, **columns)
        db.execute(places.delete().where(places.c.finding == finding_id))
    page_ids = dict(db.execute(select(pages.c.url, pages.c.id).where(among(pages.c.url, finding.urls))).all())
    site_ids = {name: site_id(db, name) for name in set(names.values()) if name}
    flagged = finding.flagged_state
    rows = [
        {"finding": finding_id, "position": at, "state": state, "flagged": state is flagged, "url": quote.url}
        | {"page": page_ids.get(quote.url), "site": site_ids.get(names.get(quote.url) or ""), "quote": quote}
        for at, (state, quote) in enumerate(finding.places)
    ]
    db.execute(places.insert(), rows)
    return finding_id


def refile_page(db: Connection, url: str, site: str) -> None:
    db.execute(places.update().where(places.c.url == url).values(site=site_id(db, site)))


def update_finding(db: Connection, finding_id: int, **columns: object) -> None:
    db.execute(findings.update().where(findings.c.id == finding_id), columns)


def enter_state(
    db: Connection,
    finding_id: int,
    state: State,
    by: Happening,
    at: datetime,
    who: str | None = None,
    detail: Message | None = None,
    **more: object,
) -> None:
    """Ends any snooze, opens or closes the finding as the state says, and adds the event to its history."""
    columns = {"state": state, "closed_at": None if state in LIVE else at, "snoozed_until": None}
    update_finding(db, finding_id, **columns | more)
    add_event(db, finding_id, at, by, who, detail)


def clear_news(db: Connection, ids: Iterable[int]) -> None:
    db.execute(findings.update().where(having_ids(ids)).values(news_at=None))


def add_event(
    db: Connection,
    finding_id: int,
    at: datetime,
    what: Happening,
    who: str | None = None,
    detail: Message | None = None,
) -> None:
    db.execute(events.insert(), {"finding": finding_id, "at": at, "what": what, "who": who, "detail": detail})


def history(db: Connection, finding_id: int) -> list[FindingEvent]:
    return histories(db, [finding_id])[finding_id]


def histories(db: Connection, ids: Collection[int]) -> dict[int, list[FindingEvent]]:
    """Returns each finding's events, oldest first."""
    found = defaultdict(list)
    for row in db.execute(select(events).where(among(events.c.finding, ids)).order_by(events.c.id)):
        found[row.finding].append(FindingEvent(row.id, row.at, Happening(row.what), row.who, row.detail))
    return found


def dismissed_since(db: Connection, since: datetime) -> dict[int, str]:
    """Returns who last dismissed each finding, or called some of its places right, after `since`."""
    dismissing = (Happening.DISMISSED, Happening.PARTLY_DISMISSED, Happening.PLACE_RIGHT)
    query = select(events.c.finding, events.c.who).where(events.c.at > since, events.c.who.is_not(None))
    return dict(db.execute(query.where(events.c.what.in_(dismissing)).order_by(events.c.id)).all())


def count_events(db: Connection, start: datetime, end: datetime) -> Counter[Happening]:
    query = select(events.c.what, func.count()).where(events.c.at >= start, events.c.at < end).group_by(events.c.what)
    return Counter({Happening(what): count for what, count in db.execute(query)})


def prune(db: Connection, before: datetime) -> None:
    """Drops what was resolved long ago. Dismissed findings stay, so that they can be reopened."""
    db.execute(findings.delete().where(findings.c.state == State.RESOLVED, findings.c.closed_at < before))
    recurring = (
        Happening.RESOLVED,
        Happening.RETURNED,
        Happening.GREW,
        Happening.SHRANK,
        Happening.CHANGED,
        Happening.RECHECKED,
    )
    latest = select(func.max(events.c.id)).group_by(events.c.finding, events.c.what)
    db.execute(events.delete().where(events.c.at < before, events.c.what.in_(recurring), events.c.id.not_in(latest)))


def live_drift(db: Connection) -> list[StoredFinding]:
    return load_findings(db, *matching(_KINDS), _settings.is_not(None))


def unsettled_drift(db: Connection, settings: str) -> list[StoredFinding]:
    """Loads the drifts that can change with no edit: acknowledged departures, and any found under other settings."""
    unsettled = ((findings.c.state == State.ACKNOWLEDGED) & _departs) | (_settings != settings)
    return load_findings(db, *matching(_KINDS), _settings.is_not(None), unsettled)


def resolved_drift(db: Connection, urls: Collection[str], since: datetime) -> list[StoredFinding]:
    return load_findings(db, *matching([Kind.DRIFT], [State.RESOLVED], urls=urls), findings.c.closed_at >= since)
