"""Carries out what people decide about findings, such as snoozing one, calling a place right or checking again."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from threading import Lock
from typing import NamedTuple

from constraints.dismissals import Dismissal, place_id
from constraints.findings import Finding, Quote
from constraints.kinds import Kind, State
from monitor.app import Monitor
from monitor.cycle.audit.run import audit
from monitor.cycle.check.drift import with_stale
from monitor.cycle.check.settle import SAMPLE, settle
from monitor.cycle.crawl.single import fetch_pages
from monitor.cycle.reports.names import duration_name
from monitor.cycle.reports.quotes import clip, short_address
from monitor.cycle.reports.recipients import recipient_at
from monitor.cycle.sources.refresh import reread_sources
from monitor.findings import lifecycle
from monitor.findings.snapshot import Snapshot, snapshot_of
from monitor.operations.queries import pages_of
from monitor.store.findings import (
    AUDITED,
    LIVE,
    Happening,
    StoredFinding,
    add_event,
    enter_state,
    get_finding,
    history,
    stale_sites,
)
from monitor.store.history import moves_to
from monitor.store.outbox import Channel
from monitor.store.pages import mark_checked, page_state
from monitor.store.reported import Reported, forget_pages, save_reported
from monitor.store.sites import site_state, update_site
from monitor.store.verdicts import add_dismissal, add_verdict, forget_verdicts, withdraw_dismissals
from monitor.system.errors import SamepageError
from pages.message import Message, say, say_count, verbatim
from pages.urls import normalise, normalised, resolve

UNREAD_NAMED = 3  # pages that could not be read; the others are counted
log = logging.getLogger(__name__)

PATIENCE = 15  # seconds that a request waits for the result; proxies give up after 30 or 60
AT_ONCE = 2


def acknowledge(monitor: Monitor, finding_id: int, who: str | None = None) -> None:
    """Records that someone is working on a finding. It is mailed again only if it gains a page or resolves."""
    with _handling(monitor, finding_id) as (snapshot, _):
        enter_state(snapshot.db, finding_id, State.ACKNOWLEDGED, Happening.ACKNOWLEDGED, snapshot.now, who)


def snooze(monitor: Monitor, finding_id: int, duration: timedelta, who: str | None = None) -> None:
    """Sets a finding aside for a time. If it still holds afterwards, it opens and is mailed again."""
    with _handling(monitor, finding_id) as (snapshot, _):
        now, length = snapshot.now, duration_name(duration)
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


class Recheck(NamedTuple):
    """A finding after a new look at its pages."""

    stored: StoredFinding
    outcome: Message  # what happened, in sentences


def read_again(monitor: Monitor, finding_id: int, who: str | None = None) -> Recheck:
    """Fetches and checks a finding's pages and sources. The outcome goes into its history, as that may take minutes."""
    with snapshot_of(monitor) as snapshot:
        before = get_finding(snapshot.db, finding_id)
        urls = _pages_to_read(snapshot, before)
    failed = (fetch_pages(monitor, urls, fresh=True).failed & before.finding.urls) | reread_sources(monitor, urls)
    settle(monitor)
    if before.finding.kind in AUDITED:
        audit(monitor)
    with monitor.store.write() as db:
        snapshot, after = Snapshot(db, monitor.config, monitor.now()), get_finding(db, finding_id)
        back = _sites_that_are_back(snapshot, urls - failed)
        for name in back:
            update_site(db, name, requested_at=snapshot.now)
        first, *others = (
            *_progress(snapshot, before, after),
            *(say("{site} answers again, and a check of all its pages is due.", site=name) for name in back),
            *_failures(snapshot, sorted(failed)),
        )
        for sentence in others:
            first = say("{first} {second}", first=first, second=sentence)
        add_event(db, finding_id, snapshot.now, Happening.RECHECKED, who, first)
    monitor.wakeups.put(0)
    return Recheck(after, first)


class Rechecks:
    """Runs rechecks in the background, since polite fetching takes longer than a browser or a proxy waits.

    Asking for a recheck that is under way joins it, so no number of clicks adds work.
    """

    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor
        self._pool = ThreadPoolExecutor(AT_ONCE, "recheck")
        self._running: dict[int, Future[Recheck]] = {}
        self._lock = Lock()

    def result(self, finding_id: int, who: str) -> Recheck | None:
        """Returns what came of a new look at a finding's pages, or None if that is still going on."""
        with self._lock:
            self._running = {other: future for other, future in self._running.items() if not future.done()}
            if finding_id not in self._running:
                self._running[finding_id] = self._pool.submit(read_again, self._monitor, finding_id, who)
            future = self._running[finding_id]
        if wait([future], PATIENCE).done:
            return future.result()
        future.add_done_callback(_log_failure)
        return None


def _log_failure(future: Future[Recheck]) -> None:
    if error := future.exception():
        log.error("A recheck failed: %s", error, exc_info=error)


def _pages_to_read(snapshot: Snapshot, stored: StoredFinding) -> set[str]:
    """Lists every page that may need correcting, a sample of the current ones, and where broken links lead."""
    finding = stored.finding
    urls = {quote.url for quote in finding.stale + finding.possible + finding.current[:SAMPLE]}
    if finding.kind is Kind.BROKEN:
        targets = (normalised(resolve(quote.url, quote.target) or "") for quote in finding.stale if quote.target)
        urls |= {url for url in targets if url and snapshot.site_of(url)}
    return urls


def _sites_that_are_back(snapshot: Snapshot, read: set[str]) -> list[str]:
    """Names the sites whose last crawl failed, and whose start page has just been read."""
    sites = (site for site in snapshot.config.sites if normalise(site.url) in read)
    return [site.name for site in sites if site_state(snapshot.db, site.name).failures]


def _progress(snapshot: Snapshot, before: StoredFinding, after: StoredFinding) -> Iterator[Message]:
    """Yields the sentences that say whether a recheck resolved a finding, and how many pages are left."""
    is_resolved = after.state is State.RESOLVED
    yield say("Rechecked: it is resolved.") if is_resolved else say("Rechecked: it is not resolved yet.")
    if is_resolved or after.finding.kind is Kind.UNCHECKED:
        return
    left, right = after.finding.stale_urls, {quote.url for quote in after.finding.right}
    moves = moves_to(snapshot.db, left)
    if corrected := len({moves.get(url, url) for url in before.finding.stale_urls} - left - right):
        yield say_count("{count} page was corrected.", "{count} pages were corrected.", corrected)
    yield say_count("{count} page is left.", "{count} pages are left.", len(left))


def _failures(snapshot: Snapshot, urls: list[str]) -> Iterator[Message]:
    """Yields the sentences that name the pages and sources that a recheck could not read."""
    sources = {source.address: source.name for source in snapshot.config.sources}
    for url in urls[:UNREAD_NAMED]:
        if url in sources:
            yield say("The source {name} could not be read.", name=sources[url])
        else:
            yield say("{page} could not be read.", page=clip(short_address(url)))
    if more := len(urls[UNREAD_NAMED:]):
        yield say_count("{count} more page could not be read.", "{count} more pages could not be read.", more)
