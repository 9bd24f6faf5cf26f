"""Turns what is due into one report for each recipient, in the outbox."""

from collections.abc import Collection
from datetime import datetime, timedelta
from email.utils import make_msgid, parseaddr

from sqlalchemy import Connection

from constraints.findings import Quote
from monitor.app import Monitor
from monitor.config import Catalog, Config
from monitor.reports.agenda import CATALOG, DIGEST, SUMMARY, Agenda, read_agenda, topic
from monitor.reports.news import News, news_for
from monitor.reports.overview import add_digest, add_summary
from monitor.reports.recipients import Recipient, key_of, recipients
from monitor.reports.report import CatalogNews, Entry, Item, Report, entries
from monitor.store import told
from monitor.store.findings import (
    LIVE,
    Happening,
    clear_news,
    findings,
    get_finding,
    load_findings,
    sites_of_stale_pages,
)
from monitor.store.outbox import Channel, Letter, enqueue
from monitor.store.pages import page_state
from monitor.store.records import mark_reported, unreported_changes
from monitor.store.repairs import written_for
from monitor.store.schema import among
from pages.urls import normalise

Reports = dict[Recipient, Report]


def queue_reports(
    monitor: Monitor,
    db: Connection,
    grace: timedelta,
    *,
    discovered_at: datetime | None = None,
    looked_at: datetime | None = None,
) -> int:
    """Returns how many it queued.

    `discovered_at` is when a discovery that has now ended began; the sites read before that can be summed up.
    `looked_at` is when the held findings were chosen for another look; one that has ripened since waits for its own.
    """
    config, now = monitor.config, monitor.now()
    told.forget_corrected_pages(db)
    agenda = read_agenda(db, config, grace)
    new_sites = agenda.summary.sites if agenda.summary and agenda.summary.is_due(now, discovered_at) else frozenset()
    reports = {recipient: Report(now) for recipient in recipients(config)}
    if ripe := _ripe(agenda, now, looked_at or now, bool(new_sites)):
        _add_news(db, reports, ripe)
    for catalog in (catalog for catalog, at in agenda.catalogs.items() if at <= now):
        _add_changes(db, reports, catalog, now)
    if new_sites:
        add_summary(db, config, reports, new_sites, agenda.stamps)
        for site in new_sites:
            told.stamp(db, topic(SUMMARY, site), now)
    elif agenda.digest and agenda.digest <= now:
        add_digest(db, config, reports, agenda.stamps)
        told.stamp(db, DIGEST, now)
    worth_sending = {recipient: report for recipient, report in reports.items() if report}
    for recipient, report in worth_sending.items():
        from monitor.reports.render import render_report

        _post(monitor, db, recipient, render_report(monitor, report, recipient))
    return len(worth_sending)


def queue_link(monitor: Monitor, db: Connection, finding_id: int, address: str) -> bool:
    """Mails a new link to a finding, unless the address has left the config."""
    from monitor.reports.render import render_link

    for recipient in recipients(monitor.config):
        if recipient.key == key_of(Channel.MAIL, address):
            _post(monitor, db, recipient, render_link(monitor, get_finding(db, finding_id), recipient))
            return True
    return False


def new_message_id(config: Config) -> str:
    return make_msgid(domain=parseaddr(config.email.sender)[1].rpartition("@")[2] if config.email else "localhost")


def _post(monitor: Monitor, db: Connection, recipient: Recipient, letter: Letter) -> None:
    enqueue(db, recipient.channel, recipient.address, new_message_id(monitor.config), letter, monitor.now())


def _ripe(agenda: Agenda, now: datetime, looked_at: datetime, summing_up: bool) -> set[int]:
    ripe = {id_ for id_, at in agenda.findings.items() if at <= (looked_at if id_ in agenda.held else now)}
    return ripe | agenda.with_summary if summing_up else ripe - agenda.with_summary


def _add_news(db: Connection, reports: Reports, ids: Collection[int]) -> None:
    stored = load_findings(db, among(findings.c.id, ids))
    sites, histories = sites_of_stale_pages(db, ids), told.histories(db, ids)
    last_events = {id_: history[-1].id for id_, history in histories.items() if history}
    repaired = (id_ for id_, history in histories.items() if any(step.what is Happening.REPAIRED for step in history))
    repairs = {id_: _last_repair(db, id_) for id_ in repaired}
    for recipient, report in reports.items():
        known, items = told.load_told(db, recipient.key, ids), []
        for finding in stored:
            pages = recipient.pages_among(sites[finding.id])
            theirs = tuple(quote for site, quote in repairs.get(finding.id, ()) if recipient.hears_of(site))
            if news := news_for(finding, histories[finding.id], pages, known.get(finding.id), bool(theirs)):
                items.append(Item(finding, known[finding.id].pages if news is News.RESOLVED else pages, news, theirs))
        report.alarms = entries(item for item in items if item.news not in (News.REPAIRED, News.RESOLVED))
        report.repaired = [Entry([item]) for item in items if item.news is News.REPAIRED]
        report.resolved = entries(item for item in items if item.news is News.RESOLVED)
        learnt = {item.stored.id: told.Told(item.pages, last_events.get(item.stored.id, 0)) for item in items}
        told.save_told(db, recipient.key, learnt)
    told.forget_told(db, (finding.id for finding in stored if finding.state not in LIVE))
    clear_news(db, ids)


def _last_repair(db: Connection, finding_id: int) -> list[tuple[str | None, Quote]]:
    """Each passage that it wrote, with its site."""
    files = [written for written in written_for(db, finding_id) if not written.undone]
    return [(_site_of(db, file.url), edit) for file in reversed(files) if file.at == files[0].at for edit in file.edits]


def _site_of(db: Connection, url: str) -> str | None:
    return state.site if (state := page_state(db, url)) else None


def _add_changes(db: Connection, reports: Reports, catalog: Catalog, now: datetime) -> None:
    changes = unreported_changes(db, catalog.name)
    mark_reported(db, catalog.name)
    if not changes or catalog.changes == "never":
        return
    sites = {_site_of(db, normalise(url)) for url in catalog.url}
    for recipient, report in reports.items():
        if any(recipient.hears_of(site) for site in sites):
            report.catalogs.append(CatalogNews(catalog.name, catalog.url[0], changes))
    told.stamp(db, topic(CATALOG, catalog.name), now)
