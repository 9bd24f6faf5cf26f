"""Defines a report, which is all that one recipient is told at one time, and gathers the summary and the digest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection

from constraints.findings import Quote
from constraints.kinds import Kind, State
from monitor.config import Config, Site
from monitor.cycle.reports.recipients import Recipient, outside_snooze
from monitor.store.findings import (
    AUDITED,
    LIVE,
    StoredFinding,
    clear_news,
    dismissed_since,
    finding_ids,
    findings,
    having_ids,
    histories,
    load_findings,
    matching,
    prompt_ones,
    stale_sites,
)
from monitor.store.index import count_repeated_facts
from monitor.store.outbox import Channel
from monitor.store.pages import failed_counts, page_counts
from monitor.store.proposals import StoredProposal, count_proposals, list_proposals
from monitor.store.records import RecordChange
from monitor.store.reported import (
    Reported,
    ReportTopic,
    last_id_shown,
    load_report_times,
    load_reported,
    record_report,
    save_reported,
)
from pages.message import Message, say, say_count

BEST_SHOWN = 5  # proposals in a summary, and proposals and new findings in a digest
BEST_IN_SUMMARY = 10  # findings; that is an hour's work
# A weight ranks a finding within its kind. A wrong fee or date misleads a visitor, a past event only shows neglect,
# and at a dead link they at least see that something is wrong. Other kinds count in full.
HARM = {Kind.SUSPECT: 0.9, Kind.LAGGING: 0.8, Kind.EXPIRED: 0.7, Kind.BROKEN: 0.6}


class News(StrEnum):
    """Why a recipient hears of a finding."""

    OPENED = "opened"
    GREW = "grew"
    RETURNED = "returned"
    WOKE = "woke"
    REPAIRED = "repaired"
    RESOLVED = "resolved"


class FindingView(NamedTuple):
    """A finding as one recipient sees it."""

    stored: StoredFinding
    pages: frozenset[str]  # the stale pages that concern the recipient
    news: News | None = None
    repairs: tuple[Quote, ...] = ()  # what its last repair wrote on their pages
    doubted: frozenset[str] = frozenset()  # their pages with a place that is possible, or was passed over as past

    @classmethod
    def whole(cls, stored: StoredFinding) -> "FindingView":
        """Makes the view of someone who hears of every page."""
        return cls(stored, frozenset(stored.finding.stale_urls), doubted=frozenset(stored.finding.urls))

    @property
    def id(self) -> int:
        return self.stored.id

    @property
    def stale(self) -> list[Quote]:
        """The stale places that concern the recipient or, in a suspect that has none, the possible ones."""
        quotes = self.stored.finding.flagged
        if self.stored.finding.kind is Kind.SUSPECT:  # nothing says that it should read otherwise
            quotes = tuple(replace(quote, instead=()) for quote in quotes)
        return [quote for quote in quotes if quote.url in self.pages]

    @property
    def unlisted(self) -> int:
        """The number of stale places that the finding only counts. It is 0 for an owner of only some pages."""
        finding = self.stored.finding
        return finding.unlisted.get(finding.flagged_state, 0) if finding.stale_urls <= self.pages else 0

    @property
    def also_check(self) -> list[Quote]:
        """The recipient's possible places in a finding that has stale ones."""
        finding = self.stored.finding
        return [quote for quote in finding.possible if finding.stale and quote.url in self.doubted]

    @property
    def unrepaired(self) -> list[Quote]:
        """The recipient's stale places on the pages that the last repair did not write."""
        repaired = {quote.url for quote in self.repairs}
        return [quote for quote in self.stale if quote.url not in repaired] if self.stored.state in LIVE else []

    @property
    def unpublished(self) -> bool:
        """Whether a page whose file was repaired is still served as it was."""
        return self.stored.state in LIVE and any(quote.url in self.pages for quote in self.repairs)

    @property
    def remarks(self) -> list[Message]:
        """The sentences that follow its places."""
        remarks = [self.stored.finding.reason]
        if others := len(self.stored.finding.stale_urls - {quote.url for quote in self.stale}):
            remarks.append(
                say_count("Others look after {count} more page.", "Others look after {count} more pages.", others)
            )
        if past := len({quote.url for quote in self.stored.finding.past} & self.doubted):
            remarks.append(
                say_count(
                    "{count} page was passed over as a record of the past.",
                    "{count} pages were passed over as records of the past.",
                    past,
                )
            )
        if self.stored.unstable:
            remarks.append(
                say(
                    "Unstable: a page keeps changing back and forth, as if two servers were out of step. "
                    "No more mail follows until it has been right for a day."
                )
            )
        return remarks


class ReportEntry(NamedTuple):
    """One finding, or all that have one cause."""

    items: list[FindingView]

    @property
    def title(self) -> Message:
        finding = self.items[0].stored.finding
        return finding.cause if finding.cause and len(self.items) > 1 else finding.summary


def entries(items: Iterable[FindingView]) -> list[ReportEntry]:
    """Groups findings by their cause, in the order of each group's first finding."""
    groups: dict[str | int, list[FindingView]] = {}
    for item in items:
        cause = item.stored.finding.cause
        groups.setdefault(str(cause) if cause else item.id, []).append(item)
    return [ReportEntry(group) for group in groups.values()]


def findings_in(entries: Iterable[ReportEntry]) -> int:
    return sum(len(entry.items) for entry in entries)


class CatalogNews(NamedTuple):
    """The changes to one catalog's records."""

    name: str
    url: str
    changes: list[RecordChange]


class SiteSummary(NamedTuple):
    """How many pages of a site were read, and how many failed."""

    name: str
    url: str
    pages: int
    failed: int


class Backlog(NamedTuple):
    """What is still open on the pages that have the same owners, oldest first."""

    owners: tuple[str, ...]
    entries: list[ReportEntry]


@dataclass(slots=True)
class Report:
    """The content of one mail, chat message or report file. It is false if there is nothing to say."""

    recipient: Recipient
    now: datetime
    alarms: list[ReportEntry] = field(default_factory=list)
    repaired: list[ReportEntry] = field(default_factory=list)
    resolved: list[ReportEntry] = field(default_factory=list)
    catalogs: list[CatalogNews] = field(default_factory=list)
    sites: list[SiteSummary] = field(default_factory=list)  # those just crawled for the first time
    backlogs: list[Backlog] = field(default_factory=list)
    dismissals: list[tuple[FindingView, str]] = field(default_factory=list)  # each with who dismissed it
    to_correct: list[FindingView] = field(default_factory=list)  # the most harmful of those that have no mail
    counts: dict[Kind, int] = field(default_factory=dict)  # of all the findings that `to_correct` was chosen from
    is_upgrade: bool = False  # it sums up the first audit of sites that an earlier version watched
    facts: int = 0  # the number of facts that are stated in more than one place
    proposals: list[StoredProposal] = field(default_factory=list)
    more_proposals: int = 0

    @property
    def still_open(self) -> int:
        return len({item.id for backlog in self.backlogs for entry in backlog.entries for item in entry.items})

    @property
    def found(self) -> int:
        """The number of findings that `to_correct` was chosen from."""
        return sum(self.counts.values())

    def __bool__(self) -> bool:
        news = self.alarms or self.repaired or self.resolved or self.catalogs
        return bool(news or self.sites or self.backlogs or self.dismissals or self.to_correct or self.proposals)


def add_summary(db: Connection, config: Config, reports: list[Report], sites: list[Site], now: datetime) -> None:
    """Adds the summary of these sites' first crawl to the reports of those who hear of everything."""
    overseers = [report for report in reports if report.recipient.oversees]
    summaries, is_first = sum_up(db, sites), not load_report_times(db).owes_audit
    for report in overseers:
        report.sites = summaries
    _add_quiet_findings(db, overseers, BEST_IN_SUMMARY, ~prompt_ones())
    _add_watched(db, config, overseers)
    for site in sites:
        record_report(db, now, ReportTopic.SUMMARY, site.name, site.prefix)
    if is_first:
        record_report(db, now, ReportTopic.AUDIT)


def add_upgrade(db: Connection, config: Config, reports: list[Report], now: datetime) -> None:
    """Sums up the first audit of sites that an earlier version watched. None of its findings gets a mail of its own."""
    overseers = [report for report in reports if report.recipient.oversees]
    audited = findings.c.kind.in_(AUDITED)
    clear_news(db, finding_ids(db, audited))
    _add_quiet_findings(db, overseers, BEST_IN_SUMMARY, audited)
    for report in overseers:
        report.is_upgrade = bool(report.to_correct)
    _add_watched(db, config, [report for report in overseers if report.is_upgrade])
    record_report(db, now, ReportTopic.AUDIT)


def _add_watched(db: Connection, config: Config, reports: list[Report]) -> None:
    """Adds the number of facts that are stated in more than one place, with the best proposals as examples."""
    facts = count_facts(db) if reports else 0
    for report in reports:
        report.facts = facts
    if config.discovery.enabled:
        _add_proposals(db, reports)


def count_facts(db: Connection) -> int:
    """Counts the facts that are stated in more than one place. Each proposal is one, however its places word it."""
    return max(count_repeated_facts(db), count_proposals(db))


def sum_up(db: Connection, sites: Iterable[Site]) -> list[SiteSummary]:
    read, failed = page_counts(db), failed_counts(db)
    return [SiteSummary(site.name, site.url, read.get(site.name, 0), failed.get(site.name, 0)) for site in sites]


def add_digest(db: Connection, config: Config, reports: list[Report], now: datetime) -> None:
    """Adds the weekly digest to each mail or report file, with the pages that concern its recipient."""
    readers = [report for report in reports if report.recipient.channel is not Channel.CHAT]
    overseers = [report for report in reports if report.recipient.oversees]
    report_times = load_report_times(db)
    _add_backlogs(db, config, readers)
    recent = [findings.c.opened_at > since] if (since := report_times.last(ReportTopic.DIGEST)) else []
    _add_quiet_findings(db, readers, BEST_SHOWN, ~prompt_ones(), *recent)
    _add_proposals(db, overseers)
    who = dismissed_since(db, report_times.week_began or now)
    handled = load_findings(db, having_ids(who), *matching(states=[State.DISMISSED, *LIVE]))
    dismissed = [stored for stored in handled if stored.state is State.DISMISSED or stored.finding.right]
    for report in overseers:
        report.dismissals = [(_dismissed_part(stored), who[stored.id]) for stored in dismissed]
    record_report(db, now, ReportTopic.DIGEST)


def _dismissed_part(stored: StoredFinding) -> FindingView:
    """Makes a view that names no page which is still stale."""
    return FindingView.whole(stored) if stored.state is State.DISMISSED else FindingView(stored, frozenset())


def _add_backlogs(db: Connection, config: Config, reports: list[Report]) -> None:
    """Adds the findings that are still open, by owner. Those with news are in their grace or in this report."""
    still_open = (*matching(), prompt_ones())
    found = sorted(load_findings(db, *still_open, findings.c.news_at.is_(None)), key=lambda stored: stored.opened_at)
    sites = stale_sites(db, [stored.id for stored in found])
    for id_, events in histories(db, [stored.id for stored in found if stored.state is State.SNOOZED]).items():
        sites[id_] = {url: sites[id_][url] for url in outside_snooze(config, events, sites[id_])}
    for report in reports:
        above = {item.id for entry in report.alarms + report.repaired for item in entry.items}
        above |= {item.id for item in report.to_correct}
        items_by_owners = defaultdict(list)
        for stored in (stored for stored in found if stored.id not in above):
            pages_by_owners = defaultdict(set)
            for url in report.recipient.pages_among(sites[stored.id]):
                names = config.owners_of(sites[stored.id][url], url) if report.recipient.oversees else ()
                pages_by_owners[names].add(url)
            for names, urls in pages_by_owners.items():
                items_by_owners[names].append(FindingView(stored, frozenset(urls)))
        report.backlogs = [Backlog(names, entries(items)) for names, items in items_by_owners.items()]


def _add_quiet_findings(db: Connection, reports: list[Report], most: int, *conditions: ColumnElement[bool]) -> None:
    """Adds the most harmful of the open findings that meet the conditions, and that each recipient was not shown."""
    found = load_findings(db, *matching(states=[State.OPEN]), *conditions)
    sites = stale_sites(db, [stored.id for stored in found])
    for report in (report for report in reports if not report.to_correct):
        # Kept apart from what they were told, since a suspect can turn into a drift, which is news.
        reader = f"digest:{report.recipient.key}"
        shown = load_reported(db, reader, sites)
        items = (FindingView(stored, report.recipient.pages_among(sites[stored.id])) for stored in found)
        list_to_correct(report, [item for item in items if item.pages and item.id not in shown], most, sites)
        save_reported(db, reader, {item.id: Reported(item.pages, 0) for item in report.to_correct})


def list_to_correct(
    report: Report, items: Iterable[FindingView], most: int, sites: Mapping[int, Mapping[str, str | None]] | None = None
) -> None:
    """Gives a report the most harmful of these findings, with at least the worst of each kind, and counts them all.

    Given the site of each finding's pages, the sites take turns, so that one neglected site does not hide the others.
    """
    ranked = sorted(items, key=_harm, reverse=True)
    worst = {item.stored.finding.kind: item.id for item in reversed(ranked)}.values()
    taken, turns = Counter[str | None](), dict[int, int]()
    for item in ranked:
        site = sites[item.id][min(item.pages)] if sites else None
        turns[item.id] = taken[site] = taken[site] + 1
    chosen = sorted(ranked, key=lambda item: (item.id not in worst, turns[item.id]))[:most]
    report.to_correct = sorted(chosen, key=_harm, reverse=True)
    report.counts = Counter(item.stored.finding.kind for item in ranked)


def _harm(item: FindingView) -> float:
    return item.stored.finding.weight * HARM.get(item.stored.finding.kind, 1)


def _add_proposals(db: Connection, reports: list[Report]) -> None:
    """Adds the best proposals that were made since the last summary or digest."""
    if best := list_proposals(db, after_id=last_id_shown(db), limit=BEST_SHOWN):
        for report in reports:
            report.proposals, report.more_proposals = best, count_proposals(db) - len(best)
