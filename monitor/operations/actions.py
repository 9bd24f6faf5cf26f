"""Carries out what people decide about findings, such as snoozing one or calling a place right."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

from constraints.dismissals import Dismissal, place_id
from constraints.findings import Finding, Quote
from constraints.kinds import State
from monitor.app import Monitor
from monitor.cycle.check.drift.follow import with_stale
from monitor.cycle.reports.names import length_of
from monitor.cycle.reports.quotes import clip, short_address
from monitor.cycle.reports.recipients import recipient_at
from monitor.findings import lifecycle
from monitor.findings.snapshot import Snapshot
from monitor.operations.queries import pages_of
from monitor.operations.recheck import read_again
from monitor.store.findings import (
    LIVE,
    Happening,
    StoredFinding,
    add_event,
    enter_state,
    get_finding,
    history,
    stale_sites,
)
from monitor.store.outbox import Channel
from monitor.store.pages import mark_checked, page_state
from monitor.store.reported import Reported, forget_pages, save_reported
from monitor.store.sites import update_site
from monitor.store.verdicts import add_dismissal, add_verdict, forget_verdicts, withdraw_dismissals
from monitor.system.errors import SamepageError
from pages.message import Message, say, say_count, verbatim
from pages.urls import normalised


def acknowledge(monitor: Monitor, finding_id: int, who: str | None = None) -> None:
    """Records that someone is working on a finding. It is mailed again only if it gains a page or resolves."""
    with _handling(monitor, finding_id) as (snapshot, _):
        enter_state(snapshot.db, finding_id, State.ACKNOWLEDGED, Happening.ACKNOWLEDGED, snapshot.now, who)


def snooze(monitor: Monitor, finding_id: int, duration: timedelta, who: str | None = None) -> None:
    """Sets a finding aside for a time. If it still holds afterwards, it opens and is mailed again."""
    with _handling(monitor, finding_id) as (snapshot, _):
        now, length = snapshot.now, length_of(duration)
        enter_state(
            snapshot.db, finding_id, State.SNOOZED, Happening.SNOOZED, now, who, length, snoozed_until=now + duration
        )
    monitor.wakeups.put(0)


def dismiss(
    monitor: Monitor,
    finding_id: int,
    always: bool = False,
    who: str | None = None,
    *,
    site: str | None = None,
    owner: str | None = None,
) -> StoredFinding:
    """Records that a finding's places differ on purpose, in this fact or, with `always`, in every later one too.

    Given the name of a `site` or the address of an `owner`, it touches only their places. The finding then stays open
    for the others.
    """
    with _handling(monitor, finding_id, State.DISMISSED) as (snapshot, stored):
        pages = pages_of(snapshot.db, monitor.config, finding_id, site, owner)
        if not (places := [quote for quote in stored.finding.stale + stored.finding.possible if quote.url in pages]):
            raise SamepageError(say("Finding {id} has no place to dismiss on those pages.", id=finding_id))
        meaning = say("These places always differ") if always else say("This difference is meant")
        if _set_aside(snapshot, stored, places, always):
            detail = say("{meaning}: {pages}", meaning=meaning, pages=_pages_named(places))
            add_event(snapshot.db, finding_id, snapshot.now, Happening.PARTLY_DISMISSED, who, detail)
        else:
            _close(snapshot, finding_id, who, meaning)
        return get_finding(snapshot.db, finding_id)


def mark_right(
    monitor: Monitor, finding_id: int, url: str, who: str | None = None, place: Quote | str | None = None
) -> StoredFinding:
    """Says that a page is right as it is, and returns the finding as it then is.

    `place` limits this to one place of the page, given as its quote or its id. With its last stale place, the finding
    is dismissed.
    """
    with _handling(monitor, finding_id) as (snapshot, stored):
        if not (places := _on_page(stored.finding.stale + stored.finding.possible, url, place)):
            raise SamepageError(
                say("Finding {id} has no such stale or possible place on {url}.", id=finding_id, url=url)
            )
        _learn(snapshot, stored, places, same=False)
        add_event(snapshot.db, finding_id, snapshot.now, Happening.PLACE_RIGHT, who, _pages_named(places))
        if not _set_aside(snapshot, stored, places, always=False):
            _close(snapshot, finding_id, who, say("No stale place is left"))
        return get_finding(snapshot.db, finding_id)


def mark_stale(
    monitor: Monitor, finding_id: int, url: str, who: str | None = None, place: Quote | str | None = None
) -> StoredFinding:
    """Says that a page is stale too, and returns the finding as it then is.

    It takes the page's possible places or, if there are none, those that were called right or passed over as past.
    `place` limits this to one place, given as its quote or its id. The page's owners are told.
    """
    with monitor.store.lock("check"), _handling(monitor, finding_id, State.DISMISSED) as (snapshot, stored):
        finding = stored.finding
        set_aside = finding.right + finding.past + (finding.stale if stored.state is State.DISMISSED else ())
        if not (places := _on_page(finding.possible, url, place) or _on_page(set_aside, url, place)):
            raise SamepageError(say("Finding {id} has no such place to call stale on {url}.", id=finding_id, url=url))
        withdraw_dismissals(snapshot.db, finding, places)
        _learn(snapshot, stored, places, same=True)
        if stored.state is State.DISMISSED:
            _open_again(snapshot, stored, who)
        add_event(snapshot.db, finding_id, snapshot.now, Happening.PLACE_STALE, who, _pages_named(places))
        revised = with_stale(snapshot, stored, places) or lifecycle.called_stale(finding, places)
        lifecycle.revise(snapshot, get_finding(snapshot.db, finding_id), revised)
        _spare_the_mail(snapshot, finding_id, who)
        stored = get_finding(snapshot.db, finding_id)
    monitor.wakeups.put(0)
    return stored


def reopen(monitor: Monitor, finding_id: int, who: str | None = None) -> None:
    """Takes back an acknowledgement, a snooze or a dismissal. Places that were called right before that stay so."""
    with _handling(monitor, finding_id, State.DISMISSED) as (snapshot, stored):
        if stored.state is State.DISMISSED:
            withdraw_dismissals(snapshot.db, stored.finding, stored.finding.stale + stored.finding.possible)
            forget_verdicts(snapshot.db, finding_id)
        _open_again(snapshot, stored, who)


def recheck(monitor: Monitor, finding_id: int, who: str | None = None) -> StoredFinding:
    """Fetches a finding's pages now, checks them, and returns the finding as it then is."""
    return read_again(monitor, finding_id, who).stored


def request_check(monitor: Monitor, site: str | None = None) -> None:
    """Makes the next cycle of one site, or of all sites, due now."""
    with monitor.store.write() as db:
        for each in [monitor.config.require_site(site)] if site else monitor.config.sites:
            update_site(db, each.name, requested_at=monitor.now())
    monitor.wakeups.put(0)


@contextmanager
def _handling(monitor: Monitor, finding_id: int, *also: State) -> Iterator[tuple[Snapshot, StoredFinding]]:
    """Opens a write transaction on a finding that is live, or `also` in one of these states."""
    with monitor.store.write() as db:
        stored = get_finding(db, finding_id)
        if stored.state is State.RESOLVED:
            raise SamepageError(say("Finding {id} is already resolved.", id=finding_id))
        if stored.state not in (*LIVE, *also):
            raise SamepageError(say("Finding {id} is already dismissed.", id=finding_id))
        yield Snapshot(db, monitor.config, monitor.now()), stored


def _on_page(quotes: Sequence[Quote], url: str, place: Quote | str | None) -> list[Quote]:
    """Picks the quotes of one page or, given a place or its id, that place alone."""
    wanted, urls = place_id(place) if isinstance(place, Quote) else place, (url, normalised(url))
    return [quote for quote in quotes if quote.url in urls and wanted in (None, place_id(quote))]


def _pages_named(places: Sequence[Quote]) -> Message:
    first, others = clip(short_address(places[0].url)), len({quote.url for quote in places}) - 1
    if not others:
        return verbatim(first)
    return say_count("{page} and {count} more page", "{page} and {count} more pages", others, page=first)


def _set_aside(snapshot: Snapshot, stored: StoredFinding, places: Sequence[Quote], always: bool) -> Finding | None:
    """Remembers that places differ on purpose, and takes them out of the finding. Returns what is left of it."""
    add_dismissal(snapshot.db, stored.id, Dismissal.of(stored.finding, places, always))
    if not (rest := lifecycle.without_dismissed(snapshot, stored.finding)) or stored.state not in LIVE:
        return None
    forget_pages(snapshot.db, stored.id, stored.finding.stale_urls - rest.stale_urls)
    lifecycle.revise(snapshot, stored, rest)
    return rest


def _close(snapshot: Snapshot, finding_id: int, who: str | None, detail: Message) -> None:
    enter_state(snapshot.db, finding_id, State.DISMISSED, Happening.DISMISSED, snapshot.now, who, detail, news_at=None)


def _open_again(snapshot: Snapshot, stored: StoredFinding, who: str | None) -> None:
    """Opens a finding again, and has the next check read its stale pages afresh."""
    # Its pages may have been corrected while nothing watched it, so the next check takes them as new.
    db = snapshot.db
    pages = filter(None, (page_state(db, url) for url in stored.finding.stale_urls))
    mark_checked(db, (replace(page, version=None) for page in pages if page.version == page.checked_version))
    enter_state(db, stored.id, State.OPEN, Happening.REOPENED, snapshot.now, who)


def _learn(snapshot: Snapshot, stored: StoredFinding, places: Sequence[Quote], same: bool) -> None:
    """Tells the matcher whether the labels of these places name the same fact as those of the current ones.

    Where a current place has the same label, the verdict was about the subject and says nothing of the label. Nor is a
    label held against the fact while another stale place has it.
    """
    current = {quote.label.casefold() for quote in stored.finding.current if quote.label}
    still_stale = {quote.label.casefold() for quote in stored.finding.stale if not same and quote not in places}
    for quote in places:
        if (
            quote.label
            and quote.label.casefold() not in current | still_stale
            and (site := snapshot.site_of(quote.url))
        ):
            for label in current:
                add_verdict(snapshot.db, stored.id, site.name, (label, quote.label), same)


def _spare_the_mail(snapshot: Snapshot, finding_id: int, who: str | None) -> None:
    """Notes that the reader of a mail who has just called a place stale needs no mail about it."""
    db = snapshot.db
    recipient = recipient_at(snapshot.config, Channel.MAIL, who) if who else None
    if recipient and (pages := recipient.pages_among(stale_sites(db, [finding_id])[finding_id])):
        save_reported(db, recipient.key, {finding_id: Reported(pages, history(db, finding_id)[-1].id)})
