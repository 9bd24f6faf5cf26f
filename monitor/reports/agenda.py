"""When each thing that there is to report falls due."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo

from sqlalchemy import Connection

from constraints.findings import Kind
from monitor.app import Monitor
from monitor.catalogs.tracked import all_catalogs
from monitor.config import Catalog, Config
from monitor.reports.news import is_held, ripe_at
from monitor.reports.tuning import BUNCHED_WITHIN, LONGEST_SUMMARY_WAIT, MORNING_HOUR, SHORTEST_DIGEST_GAP
from monitor.store import outbox, told
from monitor.store.findings import StoredFinding, findings, load_findings, sites_of_stale_pages
from monitor.store.records import catalogs_with_news
from monitor.store.schema import among

DIGEST = "digest"
SUMMARY = "summary"
CATALOG = "catalog"


@dataclass(frozen=True, slots=True)
class Summary:
    """The one that is owed for the sites that were crawled for the first time."""

    sites: frozenset[str]
    complete_at: datetime | None  # when the last of them was read; None while other sites are on their first crawl
    deadline: datetime

    def is_due(self, now: datetime, discovered_at: datetime | None) -> bool:
        return self.deadline <= now or bool(self.complete_at and discovered_at and self.complete_at <= discovered_at)


@dataclass(frozen=True, slots=True)
class Agenda:
    findings: dict[int, datetime]  # those with news
    held: frozenset[int]  # those of them that wait out the grace
    with_summary: frozenset[int]  # those of them that go out with a summary, whenever that does
    summary: Summary | None
    catalogs: dict[Catalog, datetime]  # those with changes
    digest: datetime | None
    stamps: dict[str, datetime]


def read_agenda(db: Connection, config: Config, grace: timedelta) -> Agenda:
    stamps = told.load_stamps(db)
    summary = _summary(db, config, stamps)
    pending = told.pending_findings(db)
    times = {finding.id: ripe_at(finding, grace) for finding in pending}
    held = frozenset(finding.id for finding in pending if is_held(finding))
    times |= _bunched({id_: times[id_] for id_ in held}, grace * BUNCHED_WITHIN)
    with_summary: frozenset[int] = frozenset()
    # What a first crawl finds waits for discovery, to be one mail with the summary, but never for a slower site.
    # A drift comes from a later edit, which someone may still be working on.
    if summary and summary.complete_at:
        stale = sites_of_stale_pages(db, [finding.id for finding in pending if finding.kind is not Kind.DRIFT])
        with_summary = frozenset(id_ for id_, sites in stale.items() if set(sites.values()) <= summary.sites)
        times |= dict.fromkeys(with_summary, summary.deadline)
    last_digest = stamps.get(DIGEST) or min(stamps.values(), default=None)
    digest = last_digest and next_week(last_digest, config.zone)
    return Agenda(times, held, with_summary, summary, _catalog_times(db, config, stamps), digest, stamps)


def held_findings(monitor: Monitor, db: Connection, grace: timedelta) -> list[StoredFinding]:
    """Those whose grace has run out, and which are to be looked at again before they are mailed."""
    agenda, now = read_agenda(db, monitor.config, grace), monitor.now()
    ids = [id_ for id_ in agenda.held if agenda.findings[id_] <= now]
    return load_findings(db, among(findings.c.id, ids)) if ids else []


def next_due(monitor: Monitor, db: Connection, grace: timedelta) -> datetime | None:
    """The first moment at which there is something to queue or deliver. It is now, if something is overdue."""
    agenda = read_agenda(db, monitor.config, grace)
    times = [
        *agenda.findings.values(),
        *agenda.catalogs.values(),
        *([agenda.summary.deadline] if agenda.summary else []),
    ]
    first = min(filter(None, [*times, agenda.digest, outbox.next_attempt(db)]), default=None)
    return first and max(first, monitor.now())


def topic(kind: str, name: str) -> str:
    return f"{kind}:{name}"


def next_week(last: datetime, zone: tzinfo) -> datetime:
    """When a weekly report is next due: on a Monday morning."""
    day = (last + SHORTEST_DIGEST_GAP).astimezone(zone).date()
    return datetime.combine(day + timedelta(days=-day.weekday() % 7), time(MORNING_HOUR), zone).astimezone(UTC)


def _bunched(times: dict[int, datetime], within: timedelta) -> dict[int, datetime]:
    """Moments that follow the first of a bunch that closely all become its last."""
    bunches: list[list[int]] = []
    for id_ in sorted(times, key=times.__getitem__):
        if not bunches or times[id_] - times[bunches[-1][0]] > within:
            bunches.append([])
        bunches[-1].append(id_)
    return {id_: times[bunch[-1]] for bunch in bunches for id_ in bunch}


def _summary(db: Connection, config: Config, stamps: dict[str, datetime]) -> Summary | None:
    names = {site.name for site in config.sites if topic(SUMMARY, site.name) not in stamps}
    reads = {name: at for name, at in told.first_reads(db).items() if name in names} if names else {}
    if not reads:
        return None
    complete = names <= reads.keys() | told.tried_sites(db)
    deadline = min(reads.values()) + LONGEST_SUMMARY_WAIT
    return Summary(frozenset(reads), max(reads.values()) if complete else None, deadline)


def _catalog_times(db: Connection, config: Config, stamps: dict[str, datetime]) -> dict[Catalog, datetime]:
    changed = catalogs_with_news(db)
    catalogs = [catalog for catalog in all_catalogs(db, config) if catalog.name in changed] if changed else []
    return {catalog: _next_mail(catalog, stamps.get(topic(CATALOG, catalog.name)), config.zone) for catalog in catalogs}


def _next_mail(catalog: Catalog, last: datetime | None, zone: tzinfo) -> datetime:
    """Counted in calendar days, so that a daily cycle which ends a second early is not put off for a day."""
    if last and catalog.changes == "daily":
        return datetime.combine(last.astimezone(zone).date() + timedelta(days=1), time(), zone).astimezone(UTC)
    return next_week(last, zone) if last and catalog.changes == "weekly" else datetime.min.replace(tzinfo=UTC)
