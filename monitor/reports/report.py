"""All that one recipient is told at one time, before it is put into words."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from constraints.findings import Kind, Quote
from monitor.reports.recipients import Recipient
from monitor.store.findings import LIVE, StoredFinding
from pages.message import Message, say, say_count

if TYPE_CHECKING:
    from monitor.store.proposals import StoredProposal
    from monitor.store.records import Change


class News(StrEnum):
    """Why a recipient hears of a finding."""

    OPENED = "opened"
    GREW = "grew"
    RETURNED = "returned"
    WOKE = "woke"
    REPAIRED = "repaired"
    RESOLVED = "resolved"


class Item(NamedTuple):
    """A finding as one recipient sees it."""

    stored: StoredFinding
    pages: frozenset[str] = frozenset()  # the stale ones that concern the recipient, if not all
    news: News | None = None
    repairs: tuple[Quote, ...] = ()  # what its last repair wrote on their pages

    @property
    def id(self) -> int:
        return self.stored.id

    @property
    def stale(self) -> list[Quote]:
        quotes = self.stored.finding.stale
        if self.stored.finding.kind is Kind.SUSPECT:  # nothing says that it should read otherwise
            quotes = tuple(replace(quote, instead=()) for quote in quotes)
        return [quote for quote in quotes if quote.url in self.pages] or list(quotes)

    @property
    def unrepaired(self) -> list[Quote]:
        left = self.pages - {quote.url for quote in self.repairs}
        return [quote for quote in self.stale if quote.url in left] if self.stored.state in LIVE else []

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
                say_count(
                    "{count} more page is on a site that others look after.",
                    "{count} more pages are on sites that others look after.",
                    others,
                )
            )
        if self.stored.unstable:
            remarks.append(
                say("Unstable: a page differs from one request to the next, as if two servers were out of step.")
            )
        return remarks


class Entry(NamedTuple):
    """One finding, or all that have one cause."""

    items: list[Item]

    @property
    def title(self) -> Message:
        finding = self.items[0].stored.finding
        return finding.cause if finding.cause and len(self.items) > 1 else finding.summary


def entries(items: Iterable[Item]) -> list[Entry]:
    """In the order of each one's first item."""
    groups: dict[str | int, list[Item]] = {}
    for item in items:
        cause = item.stored.finding.cause
        groups.setdefault(str(cause) if cause else item.id, []).append(item)
    return [Entry(group) for group in groups.values()]


def findings_in(entries: Iterable[Entry]) -> int:
    return sum(len(entry.items) for entry in entries)


class CatalogNews(NamedTuple):
    name: str
    url: str
    changes: list[Change]


class SiteSummary(NamedTuple):
    name: str
    url: str
    pages: int
    failed: int


class Backlog(NamedTuple):
    """What is still open on the sites that have the same owners, oldest first."""

    owners: tuple[str, ...]
    entries: list[Entry]


@dataclass(slots=True)
class Report:
    recipient: Recipient
    now: datetime
    alarms: list[Entry] = field(default_factory=list)
    repaired: list[Entry] = field(default_factory=list)
    resolved: list[Entry] = field(default_factory=list)
    catalogs: list[CatalogNews] = field(default_factory=list)
    sites: list[SiteSummary] = field(default_factory=list)  # those just crawled for the first time
    backlogs: list[Backlog] = field(default_factory=list)
    dismissals: list[tuple[Item, str]] = field(default_factory=list)  # each with who dismissed it
    suspects: list[Item] = field(default_factory=list)
    more_suspects: int = 0
    proposals: list[StoredProposal] = field(default_factory=list)
    more_proposals: int = 0

    @property
    def still_open(self) -> int:
        return len({item.id for backlog in self.backlogs for entry in backlog.entries for item in entry.items})

    def __bool__(self) -> bool:
        news = self.alarms or self.repaired or self.resolved or self.catalogs
        return bool(news or self.sites or self.backlogs or self.dismissals or self.suspects or self.proposals)
