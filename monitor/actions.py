"""What people do with findings and sites, from the command line or the review pages."""

from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection

from constraints.dismissals import Dismissal
from constraints.findings import State
from monitor.app import Monitor
from monitor.check.settle import look_again
from monitor.errors import SamepageError
from monitor.store.dismissals import add_dismissal, forget_dismissals
from monitor.store.findings import LIVE, Happening, StoredFinding, enter_state, get_finding
from monitor.store.pages import mark_checked, page_state
from monitor.store.sites import update_site


def acknowledge(monitor: Monitor, finding_id: int, who: str | None = None) -> None:
    """Says that someone is on it. It is mailed again only if it gains a place or resolves."""
    with monitor.store.write() as db:
        _live(db, finding_id)
        enter_state(db, finding_id, State.ACKNOWLEDGED, Happening.ACKNOWLEDGED, monitor.now(), who)


def snooze(monitor: Monitor, finding_id: int, duration: timedelta, who: str | None = None) -> None:
    """Sets it aside. If it still holds afterwards, it opens and is mailed again."""
    with monitor.store.write() as db:
        _live(db, finding_id)
        now = monitor.now()
        enter_state(db, finding_id, State.SNOOZED, Happening.SNOOZED, now, who, snoozed_until=now + duration)
    monitor.wakeups.put(0)


def dismiss(monitor: Monitor, finding_id: int, always: bool = False, who: str | None = None) -> None:
    """Says that its places differ on purpose: in this fact or, with `always`, in every later one too."""
    with monitor.store.write() as db:
        finding = _live(db, finding_id, State.DISMISSED).finding
        add_dismissal(db, finding_id, Dismissal.of(finding, finding.stale + finding.possible, always))
        enter_state(db, finding_id, State.DISMISSED, Happening.DISMISSED, monitor.now(), who, news_at=None)


def reopen(monitor: Monitor, finding_id: int, who: str | None = None) -> None:
    """Takes back an acknowledgement, a snooze or a dismissal."""
    with monitor.store.write() as db:
        stored = _live(db, finding_id, State.DISMISSED)
        forget_dismissals(db, finding_id)
        # Its pages may have been corrected while nothing watched it, so the next check takes them as new.
        pages = filter(None, (page_state(db, url) for url in stored.finding.stale_urls))
        mark_checked(db, (replace(page, version=None) for page in pages if page.version == page.checked_version))
        enter_state(db, finding_id, State.OPEN, Happening.REOPENED, monitor.now(), who)


def recheck(monitor: Monitor, finding_id: int) -> StoredFinding:
    """Fetches its pages now, checks them, and returns the finding as it then is."""

    with monitor.store.read() as db:
        stored = get_finding(db, finding_id)
    look_again(monitor, [stored.finding])
    monitor.wakeups.put(0)
    with monitor.store.read() as db:
        return get_finding(db, finding_id)


def request_check(monitor: Monitor, site: str | None = None) -> None:
    """Makes one site, or all, due now."""
    with monitor.store.write() as db:
        for each in [monitor.config.require_site(site)] if site else monitor.config.sites:
            update_site(db, each.name, requested_at=monitor.now())
    monitor.wakeups.put(0)


def _live(db: Connection, finding_id: int, *also: State) -> StoredFinding:
    stored = get_finding(db, finding_id)
    if stored.state not in (*LIVE, *also):
        raise SamepageError(f"Finding {finding_id} is already {stored.state}.")
    return stored
