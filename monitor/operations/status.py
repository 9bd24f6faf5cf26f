"""Reports how each site stands and whether Samepage itself is well, also in Prometheus's text format."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from prometheus_client import CollectorRegistry, Gauge, generate_latest
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import Connection

from constraints.kinds import Kind
from monitor.app import Monitor
from monitor.config import Config, Site
from monitor.config.schedule import next_due
from monitor.cycle.crawl.sites import is_crawling
from monitor.store.entries import entries_at
from monitor.store.findings import count_by_kind, count_by_site
from monitor.store.opinions import ModelState, model_key, model_state
from monitor.store.outbox import OutboxState, outbox_state
from monitor.store.pages import failed_counts, page_counts
from monitor.store.sites import SiteState, site_state
from pages.message import Message, say

OVERDUE_AFTER = timedelta(minutes=15)  # lateness that is allowed beyond the time that the site's last crawl took
LONGEST_CRAWL = timedelta(days=1)  # a crawl that runs past its due time by more has hung


@dataclass(frozen=True, slots=True)
class SiteStatus:
    """One site's schedule, and the counts from its last crawl."""

    name: str
    url: str
    last_cycle: datetime | None
    next_cycle: datetime
    running: bool
    overdue: bool
    pages: int
    failed: int
    findings: int
    error: Message | None  # why its last crawl could not read it
    truncated: bool  # it has more pages than `max_pages`


@dataclass(frozen=True, slots=True)
class Status:
    """What `samepage status`, the overview and /healthz show."""

    sites: list[SiteStatus]
    findings: dict[Kind, int]
    mail: OutboxState
    problems: list[Message]  # Samepage's own; none names a site, since /healthz shows them to anyone
    second_opinion: ModelState | None = None  # its problem is not among those, since all works without a model
    unread_sources: dict[str, Message] = field(default_factory=dict)  # by name: why it could not be read the last time


def status(monitor: Monitor) -> Status:
    """Gathers the state of every site, the counts of findings, and Samepage's own problems."""
    with monitor.store.read() as db:
        sites = list(_site_statuses(monitor, db))
        findings, mail = count_by_kind(db), outbox_state(db, monitor.now())
        settings = monitor.config.second_opinion
        second_opinion = model_state(db, model_key(settings)) if settings else None
        unread = _unread_sources(db, monitor.config)
    problems = []
    if any(site.overdue for site in sites):
        problems.append(say("A cycle is overdue."))
    if monitor.failing:
        problems.append(say("The last cycle failed; see the log."))
    if mail.stuck:
        problems.append(say("Mail cannot be delivered."))
    return Status(sites, findings, mail, problems, second_opinion, unread)


def _unread_sources(db: Connection, config: Config) -> dict[str, Message]:
    names = {source.address: source.name for source in config.sources}
    return {names[url]: entry.error for url, entry in entries_at(db, names).items() if entry.error}


def due_at(config: Config, site: Site, state: SiteState, now: datetime) -> datetime:
    """Returns when the site's next cycle is due. However many were missed, one makes up for them."""
    if not state.started_at or state.started_at > now:  # or the clock was set back
        return now
    if state.requested_at and state.requested_at > state.started_at:
        return state.requested_at
    return next_due(site.schedule, state.started_at, ZoneInfo(site.timezone) if site.timezone else config.zone)


def _site_statuses(monitor: Monitor, db: Connection) -> Iterator[SiteStatus]:
    now, pages, failed, findings = monitor.now(), page_counts(db), failed_counts(db), count_by_site(db)
    for site in monitor.config.sites:
        state = site_state(db, site.name)
        due, running = due_at(monitor.config, site, state, now), is_crawling(monitor.store, site.name)
        took = state.finished_at - state.started_at if state.finished_at and state.started_at else timedelta()
        yield SiteStatus(
            site.name,
            site.url,
            last_cycle=state.finished_at,
            next_cycle=due,
            running=running,
            overdue=now - due > (LONGEST_CRAWL if running else OVERDUE_AFTER + took),
            pages=pages.get(site.name, 0),
            failed=failed.get(site.name, 0),
            findings=findings.get(site.name, 0),
            error=state.error,
            truncated=state.truncated,
        )


def render_metrics(monitor: Monitor) -> bytes:
    """Returns the status in Prometheus's text format."""
    now, registry = status(monitor), CollectorRegistry()

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(name, meaning, labels, namespace="samepage", registry=registry)

    gauge("healthy", "1 unless a cycle is overdue or failed, or mail is stuck.").set(not now.problems)
    gauge("mail_waiting", "Reports in the outbox.").set(now.mail.waiting)
    findings = gauge("findings", "Findings that are neither resolved nor dismissed.", "kind")
    for kind, count in now.findings.items():
        findings.labels(kind.value).set(count)
    readable = gauge("site_readable", "1 unless the last crawl could not read the site.", "site")
    pages = gauge("pages", "Pages that are watched.", "site")
    failed = gauge("pages_failed", "Pages that could not be read the last time.", "site")
    last = gauge("last_cycle_timestamp_seconds", "When the last crawl ended.", "site")
    due = gauge("next_cycle_timestamp_seconds", "When the next cycle is due.", "site")
    for site in now.sites:
        readable.labels(site.name).set(not site.error)
        pages.labels(site.name).set(site.pages)
        failed.labels(site.name).set(site.failed)
        due.labels(site.name).set(site.next_cycle.timestamp())
        if site.last_cycle:
            last.labels(site.name).set(site.last_cycle.timestamp())
    if now.second_opinion:
        _add_second_opinion(registry, now.second_opinion)
    return generate_latest(registry)


def _add_second_opinion(registry: CollectorRegistry, state: ModelState) -> None:
    prefix = "samepage_second_opinion"
    meaning = "1 unless the model was turned down, or some of the last questions went without an answer."
    Gauge(f"{prefix}_ok", meaning, registry=registry).set(not state.problem)
    questions = CounterMetricFamily(f"{prefix}_questions", "Questions for the model.", labels=["result"])
    for result, count in (("answered", state.answers), ("failed", state.failures), ("skipped", state.skipped)):
        questions.add_metric([result], count)
    tokens = CounterMetricFamily(f"{prefix}_tokens", "Tokens, as the model's server counts them.", state.tokens)
    registry.register(_Totals([questions, tokens]))


@dataclass(eq=False)
class _Totals(Collector):
    """Counters that the database keeps. A `Counter` would claim to have been created at each request."""

    families: list[CounterMetricFamily]

    def collect(self) -> list[CounterMetricFamily]:
        return self.families
