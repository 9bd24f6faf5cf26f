"""Decides whether to tell a recipient about a finding or a catalog's changes, and why."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import Connection

from constraints.findings import Quote
from constraints.kinds import Kind, State
from monitor.config import Catalog, Config
from monitor.cycle.reports.recipients import outside_snooze
from monitor.cycle.reports.report import CatalogNews, FindingView, News, Report, ReportEntry, entries
from monitor.store.findings import (
    LIVE,
    Event,
    Happening,
    StoredFinding,
    clear_news,
    doubted_sites,
    having_ids,
    histories,
    is_prompt,
    load_findings,
    stale_sites,
)
from monitor.store.pages import page_state
from monitor.store.records import mark_reported, unreported_changes
from monitor.store.repairs import written_for
from monitor.store.reported import Reported, ReportTopic, forget_reported, load_reported, record_report, save_reported
from pages.urls import normalise

_CALLS_FOR_ACTION = (Happening.OPENED, Happening.GREW, Happening.RETURNED, Happening.REOPENED, Happening.WOKE)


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
    history: Sequence[Event],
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


def _was_repaired(events: Sequence[Event]) -> bool:
    """Says whether Samepage repaired the finding unasked since it last became news."""
    unasked = [event.what for event in events if event.what is not Happening.REPAIRED or event.who is None]
    return _last(unasked, Happening.REPAIRED, *_CALLS_FOR_ACTION) is Happening.REPAIRED


def _last(happened: list[Happening], *among: Happening) -> Happening | None:
    return next((what for what in reversed(happened) if what in among), None)


def _last_repair(db: Connection, finding_id: int, history: Sequence[Event]) -> list[tuple[str | None, Quote]]:
    """Lists the passages that the finding's last repair wrote, each with its site."""
    if not any(event.what is Happening.REPAIRED for event in history):
        return []
    files = [written for written in written_for(db, finding_id) if not written.undone]
    latest = [file for file in reversed(files) if file.at == files[0].at]
    return [(_site_of(db, file.url), edit) for file in latest for edit in file.edits]


def _site_of(db: Connection, url: str) -> str | None:
    return state.site if (state := page_state(db, url)) else None
