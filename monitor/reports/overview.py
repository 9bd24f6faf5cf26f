"""The reports that look over everything: a first crawl's summary, and the weekly digest."""

from collections import defaultdict
from datetime import datetime

from sqlalchemy import Connection

from constraints.findings import ALARMS, Kind, State
from monitor.config import Config, Site
from monitor.reports.agenda import CATALOG, DIGEST
from monitor.reports.recipients import Recipient
from monitor.reports.report import Backlog, Dismissal, Item, Report, SiteSummary, entries
from monitor.reports.tuning import BEST_SHOWN
from monitor.store import told
from monitor.store.findings import findings, load_findings, matching, sites_of_stale_pages
from monitor.store.outbox import Channel
from monitor.store.proposals import count_proposals, list_proposals
from monitor.store.schema import among


def add_summary(
    db: Connection, config: Config, reports: dict[Recipient, Report], names: frozenset[str], stamps: dict[str, datetime]
) -> None:
    reports = {recipient: report for recipient, report in reports.items() if recipient.oversees}
    sites = [sum_up(db, site) for site in config.sites if site.name in names]
    for report in reports.values():
        report.sites = sites
    _add_suspects(db, reports, None)
    _add_proposals(db, reports, stamps)


def sum_up(db: Connection, site: Site) -> SiteSummary:
    return SiteSummary(site.name, site.url, *told.count_pages(db, site.name))


def add_digest(db: Connection, config: Config, reports: dict[Recipient, Report], stamps: dict[str, datetime]) -> None:
    reports = {recipient: report for recipient, report in reports.items() if recipient.channel is not Channel.CHAT}
    _add_backlogs(db, config, reports)
    _add_suspects(db, reports, stamps.get(DIGEST))
    _add_proposals(db, reports, stamps)
    who = told.dismissals(db, stamps.get(DIGEST) or min(stamps.values()))
    dismissed = load_findings(db, among(findings.c.id, who), *matching(states=[State.DISMISSED]))
    for recipient, report in reports.items():
        if recipient.oversees:
            report.dismissals = [Dismissal(Item(finding), who[finding.id]) for finding in dismissed]


def _add_backlogs(db: Connection, config: Config, reports: dict[Recipient, Report]) -> None:
    """Leaves out what has news, since that is either in its grace or in this very report."""
    still_open = matching([*ALARMS, Kind.UNCHECKED], [State.OPEN, State.ACKNOWLEDGED])
    stored = sorted(load_findings(db, *still_open, findings.c.news_at.is_(None)), key=lambda found: found.opened_at)
    sites = sites_of_stale_pages(db, [finding.id for finding in stored])
    owners: dict[str | None, tuple[str, ...]] = {site.name: site.owners for site in config.sites}
    for recipient, report in reports.items():
        above = {item.stored.id for entry in report.alarms + report.repaired for item in entry.items}
        items = defaultdict(list)
        for finding in (finding for finding in stored if finding.id not in above):
            pages = defaultdict(set)
            for url in recipient.pages_among(sites[finding.id]):
                pages[owners.get(sites[finding.id][url], ()) if recipient.oversees else ()].add(url)
            for names, urls in pages.items():
                items[names].append(Item(finding, frozenset(urls)))
        report.backlogs = [Backlog(names, entries(theirs)) for names, theirs in items.items()]


def _add_suspects(db: Connection, reports: dict[Recipient, Report], since: datetime | None) -> None:
    """The best of those that each recipient has not been shown."""
    recent = [findings.c.opened_at > since] if since else []
    stored = load_findings(db, *matching([Kind.SUSPECT], [State.OPEN]), *recent)
    sites = sites_of_stale_pages(db, [finding.id for finding in stored])
    for recipient, report in reports.items():
        # Kept apart from what they were told, since a suspect can turn into a drift, which is news.
        reader = f"digest:{recipient.key}"
        known = told.load_told(db, reader, sites)
        items = (Item(finding, recipient.pages_among(sites[finding.id])) for finding in stored)
        new = [item for item in items if item.pages and item.stored.id not in known]
        report.suspects, report.more_suspects = new[:BEST_SHOWN], len(new[BEST_SHOWN:])
        told.save_told(db, reader, {item.stored.id: told.Told(item.pages, 0) for item in report.suspects})


def _add_proposals(db: Connection, reports: dict[Recipient, Report], stamps: dict[str, datetime]) -> None:
    """The best of those that were made since the last summary or digest."""
    seen = told.last_id_at(db, (topic for topic in stamps if not topic.startswith(CATALOG)))
    best = list_proposals(db, after_id=seen, limit=BEST_SHOWN)
    for recipient, report in reports.items():
        if recipient.oversees and best:
            report.proposals, report.more_proposals = best, count_proposals(db) - len(best)
