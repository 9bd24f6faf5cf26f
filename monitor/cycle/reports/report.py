"""Defines a report, which holds all that one recipient is told at one time, before it is put into words."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from constraints.findings import Quote
from constraints.kinds import Kind
from monitor.cycle.reports.recipients import Recipient
from monitor.store.findings import LIVE, StoredFinding
from monitor.store.proposals import StoredProposal
from monitor.store.records import RecordChange
from pages.message import Message, say, say_count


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
