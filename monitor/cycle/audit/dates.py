"""Looks at the dates on the changed pages, and on those whose offers have run out meanwhile."""

from collections.abc import Iterator
from datetime import UTC, datetime, time

from constraints.findings import Finding
from discovery.audit import expired, weekdays
from discovery.audit.keys import AuditKey
from monitor.config import Site
from monitor.cycle.audit.pagewise import changed_with, merged, page_at, quote_of, watched
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.audits import Reminder, due_urls
from pages.urls import normalise


def check_weekdays(snapshot: Snapshot) -> Outcome:
    return merged(snapshot, weekdays.KEY_PREFIX, snapshot.changed_urls, _wrong_weekdays(snapshot))


def check_expired(snapshot: Snapshot) -> Outcome:
    """Finds the offers that have run out, and sets a reminder for the day on which each page's next one will."""
    today, found = snapshot.now.date(), []
    waiting = due_urls(snapshot.db, expired.KEY_PREFIX, snapshot.now)
    read = snapshot.changed_urls.union(waiting)
    reminders: dict[str, Reminder | None] = dict.fromkeys(read)
    for state in watched(snapshot, changed_with(snapshot, AuditKey.OFFERS).union(waiting)):
        site = snapshot.site_of(state.url)
        assert site  # a page outside all sites is exempt
        offers = expired.offers_in(snapshot.statements_on(state.url), _title_of(snapshot, site))
        if past := [offer for offer in offers if offer.expires <= today]:
            places = [quote_of(snapshot, offer.statement) for offer in past]
            found.append(expired.expired_finding(past, places, site.prefix))
        if due := min((offer.expires for offer in offers if offer.expires > today), default=None):
            reminders[state.url] = Reminder(datetime.combine(due, time(), UTC))
    outcome = merged(snapshot, expired.KEY_PREFIX, read, found)
    if reminders:
        outcome.reminders[expired.KEY_PREFIX] = reminders
    return outcome


def _wrong_weekdays(snapshot: Snapshot) -> Iterator[Finding]:
    today = snapshot.now.date()
    for state in watched(snapshot, changed_with(snapshot, AuditKey.WEEKDAYS)):
        site = snapshot.site_of(state.url)
        assert site
        if found := list(weekdays.wrong_weekdays(snapshot.statements_on(state.url), today)):
            places = [quote_of(snapshot, wrong.statement) for wrong in found]
            yield weekdays.weekday_finding(found, places, site.prefix, today)


def _title_of(snapshot: Snapshot, site: Site) -> str:
    """Gives the title of a site's start page."""
    return start.title if (start := page_at(snapshot, normalise(site.url))) else ""
