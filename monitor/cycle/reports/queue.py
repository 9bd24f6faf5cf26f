"""Decides what is news to each recipient and when it is due, and puts the reports in the outbox."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from sqlalchemy import Connection

from constraints.findings import Quote
from constraints.kinds import Kind, State
from monitor.app import Monitor
from monitor.config import Catalog, Config, Site
from monitor.cycle.catalogs import all_catalogs
from monitor.cycle.reports.links import Editors
from monitor.cycle.reports.recipients import outside_snooze, recipients
from monitor.cycle.reports.render import render_report
from monitor.cycle.reports.report import (
    CatalogNews,
    FindingView,
    News,
    Report,
    ReportEntry,
    add_digest,
    add_summary,
    add_upgrade,
    entries,
)
from monitor.findings.snapshot import Snapshot
from monitor.store import outbox
from monitor.store.findings import (
    AUDITED,
    LIVE,
    FindingEvent,
    Happening,
    Pending,
    StoredFinding,
    clear_news,
    doubted_sites,
    having_ids,
    histories,
    is_prompt,
    load_findings,
    pending_findings,
    stale_sites,
)
from monitor.store.index import unindexed_pages
from monitor.store.outbox import enqueue
from monitor.store.pages import page_state
from monitor.store.records import catalogs_with_news, mark_reported, unreported_changes
from monitor.store.repairs import written_for
from monitor.store.reported import (
    Reported,
    ReportTimes,
    ReportTopic,
    forget_reported,
    load_report_times,
    load_reported,
    record_report,
    save_reported,
)
from monitor.store.sites import site_state
from pages.urls import normalise

_CALLS_FOR_ACTION = (Happening.OPENED, Happening.GREW, Happening.RETURNED, Happening.REOPENED, Happening.WOKE)


# An unstable finding counts as resolved once it has stayed so through a day's cycles.
STEADY_FOR = timedelta(days=1)
# Each site has its own cycle, so one edit's findings open moments apart. Within this share of the grace, they wait
# for each other and are one mail.
BUNCHED_WITHIN = 0.2
# A summary waits for other new sites and for discovery, but not for ever.
LONGEST_SUMMARY_WAIT = timedelta(hours=1)
# Weekly reports arrive as the working week begins.
MORNING_HOUR = 8
# A digest so soon after the first summary, or a late digest, would repeat it.
SHORTEST_DIGEST_GAP = timedelta(days=3)


def add_findings(db: Connection, config: Config, reports: list[Report], ids: Collection[int]) -> None:
    """Gives each report the findings that are news to its recipient, and notes what each has been told."""
    found, sites, events = load_findings(db, having_ids(ids)), stale_sites(db, ids), histories(db, ids)
    repairs = {id_: _last_repair(db, id_, events[id_]) for id_ in ids}
    doubted = doubted_sites(db, [stored.id for stored in found if stored.finding.possible or stored.finding.past])
    awake = {id_: outside_snooze(config, events[id_], sites[id_]) for id_ in ids}
    for report in reports:
        recipient, items = report.recipient, []
        known = load_reported(db, recipient.key, ids)
        for stored in found:
            pages = recipient.pages_among(sites[stored.id])
            repaired = tuple(quote for site, quote in repairs[stored.id] if recipient.hears_of(site, quote.url))
            news = news_for(stored, events[stored.id], pages, known.get(stored.id), bool(repaired), awake[stored.id])
            if news:
                shown = known[stored.id].pages if news is News.RESOLVED else pages
                others = recipient.pages_among(doubted.get(stored.id, {}))
                items.append(FindingView(stored, shown, news, repaired, others))
        report.alarms = entries(item for item in items if item.news not in (News.REPAIRED, News.RESOLVED))
        report.repaired = [ReportEntry([item]) for item in items if item.news is News.REPAIRED]
        report.resolved = entries(item for item in items if item.news is News.RESOLVED)
        save_reported(db, recipient.key, {item.id: Reported(item.pages, events[item.id][-1].id) for item in items})
    forget_reported(db, (stored.id for stored in found if stored.state not in LIVE))
    clear_news(db, ids)


def news_for(
    stored: StoredFinding,
    history: Sequence[FindingEvent],
    pages: frozenset[str],
    known: Reported | None,
    repaired: bool,
    awake: frozenset[str],
) -> News | None:
    """Returns why a recipient should hear of a finding now, or None if they should not.

    `pages` are the stale ones that concern them, and `repaired` says that a repair has written to a page of theirs.
    `awake` are the stale pages that the finding's last snooze does not cover.
    """
    since = [event for event in history if not known or event.id > known.last_event]
    happened = [event.what for event in since]
    if stored.state is State.DISMISSED:
        return None
    if stored.state is State.SNOOZED and not (pages & awake) - (known.pages if known else frozenset()):
        return None
    if repaired and _was_repaired(since):
        return News.REPAIRED
    if stored.state is State.RESOLVED:
        corrected = _last(happened, Happening.RESOLVED, Happening.CLOSED) is Happening.RESOLVED
        return News.RESOLVED if known and corrected and stored.finding.kind is not Kind.UNCHECKED else None
    if not is_prompt(stored.finding):
        return None
    if not pages or _last(happened, Happening.ACKNOWLEDGED, *_CALLS_FOR_ACTION) is Happening.ACKNOWLEDGED:
        return None
    if not known:
        return News.RETURNED if Happening.RETURNED in happened else News.OPENED
    if Happening.RETURNED in happened and {Happening.DISMISSED, Happening.CLOSED} & set(happened):
        return News.RETURNED
    # A page may also be new to them because the config has given it to them, which is for the digest.
    grew = _last(happened, Happening.OPENED, Happening.GREW, Happening.RETURNED)
    if grew and pages - known.pages and stored.finding.kind is not Kind.UNCHECKED:
        return News.GREW
    return News.WOKE if Happening.WOKE in happened and pages - awake else None


def add_changes(db: Connection, reports: list[Report], catalog: Catalog, now: datetime) -> None:
    """Gives a catalog's changes to those who hear of one of its list pages."""
    changes = unreported_changes(db, catalog.name)
    mark_reported(db, catalog.name)
    if not changes or catalog.changes == "never":
        return
    lists = {url: _site_of(db, url) for url in map(normalise, catalog.url)}
    for report in reports:
        if report.recipient.pages_among(lists):
            report.catalogs.append(CatalogNews(catalog.name, catalog.url[0], changes))
    record_report(db, now, ReportTopic.CATALOG, catalog.name)


def _was_repaired(events: Sequence[FindingEvent]) -> bool:
    """Says whether Samepage repaired the finding unasked since it last became news."""
    unasked = [event.what for event in events if event.what is not Happening.REPAIRED or event.who is None]
    return _last(unasked, Happening.REPAIRED, *_CALLS_FOR_ACTION) is Happening.REPAIRED


def _last(happened: list[Happening], *among: Happening) -> Happening | None:
    return next((what for what in reversed(happened) if what in among), None)


def _last_repair(db: Connection, finding_id: int, history: Sequence[FindingEvent]) -> list[tuple[str | None, Quote]]:
    """Lists the passages that the finding's last repair wrote, each with its site."""
    if not any(event.what is Happening.REPAIRED for event in history):
        return []
    files = [written for written in written_for(db, finding_id) if not written.undone]
    latest = [file for file in reversed(files) if file.at == files[0].at]
    return [(_site_of(db, file.url), edit) for file in latest for edit in file.edits]


def _site_of(db: Connection, url: str) -> str | None:
    return state.site if (state := page_state(db, url)) else None


class DueReports(NamedTuple):
    """What is to be reported now."""

    findings: set[int]
    catalogs: list[Catalog]
    new_sites: list[Site]
    digest: bool
    upgrade: bool = False  # the summary of the first audit after an upgrade


class _Summary(NamedTuple):
    """The summary that is owed for the sites that were crawled for the first time."""

    sites: list[Site]
    complete_at: datetime | None  # when the last of them was read; None while other sites are on their first crawl
    deadline: datetime

    def is_due(self, now: datetime, discovered_at: datetime | None) -> bool:
        is_discovered = self.complete_at and discovered_at and self.complete_at <= discovered_at
        return bool(is_discovered) or self.deadline <= now


class _Agenda(NamedTuple):
    """Everything that waits to be reported, with the time at which each part falls due."""

    held: dict[int, datetime]  # findings that wait out the grace
    prompt: dict[int, datetime]  # findings with other news
    with_summary: set[int]  # findings that go out with the summary, whenever that does
    summary: _Summary | None
    catalogs: dict[Catalog, datetime]  # those with changes
    digest: datetime | None
    upgrade_deadline: datetime | None  # while the summary of an upgrade is owed: until when other mail waits for it
    with_upgrade: set[int]  # findings that go out with that summary, whatever is left of their grace


def due_now(
    monitor: Monitor, db: Connection, grace: timedelta, discovered_at: datetime | None, looked_at: datetime | None
) -> DueReports:
    """Returns what is due now.

    `discovered_at` is when a discovery that has now ended began; the sites read before that can be summed up.
    `looked_at` is when the held findings were chosen for another look; one that has ripened since waits for its own.
    """
    agenda, now = _read_agenda(db, monitor, grace), monitor.now()
    findings = _ripe(agenda.held, looked_at or now) | _ripe(agenda.prompt, now)
    catalogs = [catalog for catalog, at in agenda.catalogs.items() if at <= now]
    upgrade = bool(agenda.upgrade_deadline and discovered_at and not unindexed_pages(db))
    if upgrade:
        findings |= agenda.with_upgrade
    elif agenda.upgrade_deadline and now < agenda.upgrade_deadline:
        return DueReports(set(), [], [], digest=False)
    if agenda.summary and agenda.summary.is_due(now, discovered_at):
        return DueReports(findings | agenda.with_summary, catalogs, agenda.summary.sites, False, upgrade)
    return DueReports(findings, catalogs, [], agenda.digest is not None and agenda.digest <= now, upgrade)


def held_findings(monitor: Monitor, db: Connection, grace: timedelta) -> list[StoredFinding]:
    """Lists the findings whose grace has run out, which are looked at again before they are mailed."""
    ids = _ripe(_read_agenda(db, monitor, grace).held, monitor.now())
    return load_findings(db, having_ids(ids)) if ids else []


def next_due(monitor: Monitor, db: Connection, grace: timedelta) -> datetime | None:
    """Returns when there is next something to queue or deliver. That is now, if something is overdue."""
    agenda = _read_agenda(db, monitor, grace)
    times = [*agenda.held.values(), *agenda.prompt.values(), *agenda.catalogs.values(), agenda.digest]
    if agenda.summary:
        times.append(agenda.summary.deadline)
    if deadline := agenda.upgrade_deadline:
        times = [max(at, deadline) for at in times if at]
    times += [envelope.next_attempt for envelope in outbox.waiting(db)]
    first = min(filter(None, times), default=None)
    return first and max(first, monitor.now())


def next_week(last: datetime, zone: tzinfo) -> datetime:
    """Returns the Monday morning on which the next weekly report is due."""
    day = (last + SHORTEST_DIGEST_GAP).astimezone(zone).date()
    return datetime.combine(day + timedelta(days=-day.weekday() % 7), time(MORNING_HOUR), zone).astimezone(UTC)


def _read_agenda(db: Connection, monitor: Monitor, grace: timedelta) -> _Agenda:
    """Reads from the database what waits to be reported, and works out when."""
    config, report_times, pending = monitor.config, load_report_times(db), pending_findings(db)
    upgrade_deadline = None
    if report_times.owes_audit:
        upgrade_deadline = (report_times.last(ReportTopic.UPGRADE) or monitor.now()) + LONGEST_SUMMARY_WAIT
        pending = [finding for finding in pending if finding.kind not in AUDITED]
    summary = _summary(db, config, report_times)
    with_summary = _found_by_first_crawl(db, pending, summary)
    held, prompt = {}, {}
    for finding in (finding for finding in pending if finding.id not in with_summary):
        # A lagging translation has had a week of grace.
        if finding.state in LIVE and finding.is_prompt and finding.kind is not Kind.LAGGING:
            # Someone may still be working through the pages. One that keeps coming and going must not start its
            # grace anew for ever.
            held[finding.id] = (finding.unstable_since or finding.news_at) + grace
        elif finding.unstable_since and finding.state is State.RESOLVED:
            prompt[finding.id] = finding.news_at + STEADY_FOR
        else:
            prompt[finding.id] = finding.news_at
    digest = report_times.week_began and next_week(report_times.week_began, config.zone)
    catalogs = _catalog_times(db, config, report_times)
    with_upgrade = {finding.id for finding in pending if finding.id in held and finding.kind is not Kind.DRIFT}
    # A correction may resolve one finding and leave other pages behind. One mail then says both.
    within, ends = grace * BUNCHED_WITHIN, set(held.values())
    for id_ in (finding.id for finding in pending if finding.state is State.RESOLVED and not finding.unstable_since):
        if id_ in prompt and any(abs(end - grace - prompt[id_]) < within for end in ends):
            held[id_] = prompt.pop(id_) + grace
    held = _bunched(held, within)
    return _Agenda(held, prompt, with_summary, summary, catalogs, digest, upgrade_deadline, with_upgrade)


def _ripe(times: dict[int, datetime], now: datetime) -> set[int]:
    return {id_ for id_, at in times.items() if at <= now}


def _bunched(times: dict[int, datetime], within: timedelta) -> dict[int, datetime]:
    """Puts off the findings that fall due within that time of each other, so that they go out with the last."""
    bunches: list[list[int]] = []
    for id_ in sorted(times, key=times.__getitem__):
        if not bunches or times[id_] - times[bunches[-1][0]] > within:
            bunches.append([])
        bunches[-1].append(id_)
    return {id_: times[bunch[-1]] for bunch in bunches for id_ in bunch}


def _summary(db: Connection, config: Config, report_times: ReportTimes) -> _Summary | None:
    # A site that keeps either its name or its address is the same site.
    new = [site for site in config.sites if not report_times.last(ReportTopic.SUMMARY, site.name, site.prefix)]
    states = [site_state(db, site.name) for site in new]
    reads = {state.name: state.first_read_at for state in states if state.first_read_at}
    if not reads:
        return None
    complete_at = max(reads.values()) if all(state.finished_at for state in states) else None
    deadline = min(reads.values()) + LONGEST_SUMMARY_WAIT
    return _Summary([site for site in new if site.name in reads], complete_at, deadline)


def _found_by_first_crawl(db: Connection, pending: list[Pending], summary: _Summary | None) -> set[int]:
    """Picks the findings of a first crawl. They wait for the summary, but never for a slower site."""
    # A drift comes from a later edit, which someone may still be working on.
    ids = [finding.id for finding in pending if finding.kind is not Kind.DRIFT]
    if not (ids and summary and summary.complete_at):
        return set()
    names = {site.name for site in summary.sites}
    return {id_ for id_, sites in stale_sites(db, ids).items() if set(sites.values()) <= names}


def _catalog_times(db: Connection, config: Config, report_times: ReportTimes) -> dict[Catalog, datetime]:
    if not (catalogs := all_catalogs(db, config)):
        return {}
    changed = catalogs_with_news(db)
    return {catalog: _next_mail(catalog, report_times, config.zone) for catalog in catalogs if catalog.name in changed}


def _next_mail(catalog: Catalog, report_times: ReportTimes, zone: tzinfo) -> datetime:
    last = report_times.last(ReportTopic.CATALOG, catalog.name)
    if last and catalog.changes == "daily":
        # Counted in calendar days, so that a daily cycle which ends a second early is not put off for a day.
        return datetime.combine(last.astimezone(zone).date() + timedelta(days=1), time(), zone).astimezone(UTC)
    if last and catalog.changes == "weekly":
        return next_week(last, zone)
    return datetime.min.replace(tzinfo=UTC)


def queue_reports(
    monitor: Monitor,
    db: Connection,
    grace: timedelta,
    *,
    discovered_at: datetime | None = None,
    looked_at: datetime | None = None,
) -> None:
    """Puts the due reports into the outbox, in the same transaction that notes their news as dealt with."""
    report_times = load_report_times(db)
    if report_times.owes_audit and not report_times.last(ReportTopic.UPGRADE):
        record_report(db, monitor.now(), ReportTopic.UPGRADE)
    due = due_now(monitor, db, grace, discovered_at, looked_at)
    if not any(due):
        return
    config, now = monitor.config, monitor.now()
    reports = [Report(recipient, now) for recipient in recipients(config)]
    if due.upgrade:
        add_upgrade(db, config, reports, now)
    if due.findings:
        add_findings(db, config, reports, due.findings)
    for catalog in due.catalogs:
        add_changes(db, reports, catalog, now)
    if due.new_sites:
        add_summary(db, config, reports, due.new_sites, now)
    if due.digest:
        add_digest(db, config, reports, now)
    editors = Editors(Snapshot(db, config, now))
    for report in filter(None, reports):
        enqueue(db, report.recipient.channel, report.recipient.address, render_report(monitor, report, editors), now)
