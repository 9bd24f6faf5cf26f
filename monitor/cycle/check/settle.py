"""Checks the pages that changed, confirms the result with a second fetch, and commits it."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import timedelta
from itertools import islice

from constraints.findings import Finding, Quote
from constraints.kinds import ALARMS
from monitor.app import Monitor
from monitor.cycle.check.run import CheckResult, run_checks
from monitor.cycle.crawl.single import fetch_pages
from monitor.cycle.sources.refresh import reread_sources
from monitor.findings.lifecycle import Step, record_plan, wake_snoozed
from monitor.findings.snapshot import Snapshot, snapshot_of
from monitor.store.findings import LIVE, Happening
from monitor.store.pages import CYCLES_UNREAD, PageState, mark_checked, page_versions
from pages.document import is_source

log = logging.getLogger(__name__)

SAMPLE = 20  # pages fetched again on each side of a finding; if these all agree, so will a template's other thousand
MOST_AT_ONCE = 300  # pages fetched again in one round, while other sites' checks wait
MOST_ROUNDS = 6
STEADY_FETCHES = 4  # fetches that must agree before an unstable finding resolves
LONGEST_WAIT = timedelta(days=1)  # for a failing page to confirm an edit
# A server may refuse every second request in quick succession. After this time, a later crawl counts as confirmation.
LONGEST_WAIT_IF_CRAWLED = timedelta(hours=1)
_NEWS = (Happening.OPENED, Happening.RETURNED, Happening.GREW, Happening.RESOLVED)


def settle(monitor: Monitor, crawled: Collection[str] = (), confirm: bool = True) -> list[str]:
    """Checks the changed pages and saves the findings. Returns the pages on which a check broke.

    The sites just `crawled` are checked even if their next crawl has begun. Files have no server to `confirm` them.
    """
    with monitor.store.lock("check"):
        monitor.allowance = monitor.allowance.renewed()
        for _ in range(MOST_ROUNDS):  # it takes another if a person changes one of the findings meanwhile
            result, unstable = _confirm(monitor, crawled) if confirm else (run_checks(monitor, crawled), set())
            if monitor.stopping.is_set():
                break
            with monitor.store.write() as db:
                now = monitor.now()
                if record_plan(Snapshot(db, monitor.config, now), result.plan, unstable):
                    wake_snoozed(db, now)
                    mark_checked(db, result.checked)
                    return result.failed
    return []  # the versions stay unchecked until the next cycle


def look_again(monitor: Monitor, findings: Iterable[Finding]) -> None:
    """Reads the pages and sources of these findings, and settles whatever has changed."""
    if urls := _pages_of(findings):
        fetch_pages(monitor, urls, fresh=True)
        reread_sources(monitor, urls)
    settle(monitor)


def _confirm(monitor: Monitor, crawled: Collection[str]) -> tuple[CheckResult, set[str]]:
    """Fetches the pages behind each piece of news until they bear it out. Also returns the unstable findings' keys.

    A finding that the second fetch overturns gets a third: one odd answer is no news, but a finding that comes,
    goes and comes again has a page that alternates.
    """
    held: dict[str, list[bool]] = defaultdict(list)  # by key: whether it held before, and then at each turn
    subjects: dict[str, Finding] = {}
    fetched: set[str] = set()
    result = run_checks(monitor, crawled)
    for turn in range(MOST_ROUNDS + 1):
        news = _news(result)
        for step, finding in news:
            subjects[step.key] = finding
            held[step.key] = held[step.key] or [bool(step.stored and step.stored.state in LIVE)]
        overturned = _note_turn(held, result.plan.steps)
        unstable = {key for key, turns in held.items() if turns[-3:] == [True, False, True]}
        wary = {step.key for step, _ in news if step.stored and step.stored.unstable and turn < STEADY_FETCHES}
        again = {key for key in overturned | wary if not held[key][-1]}
        urls = _pages_of(subjects[key] for key in again)
        urls |= _pages_of((finding for step, finding in news if step.key not in unstable), fetched)
        if not urls or turn == MOST_ROUNDS:
            break
        fetched |= urls
        answers = fetch_pages(monitor, urls, fresh=True)
        if answers.changed or answers.failed:  # a page that fails may have been deleted
            result = run_checks(monitor, crawled)
        elif not wary:
            break
    return _without_unconfirmed(monitor, crawled, result), unstable


def _without_unconfirmed(monitor: Monitor, crawled: Collection[str], result: CheckResult) -> CheckResult:
    """Checks again without the edits whose news could not be confirmed. They stay unchecked until it can be."""
    waiting: set[str] = set()
    for _ in range(MOST_ROUNDS):
        changed = {state.url: state for state in result.checked if state.version and state.checked_version}
        with snapshot_of(monitor) as snapshot:
            more = {url for news in _news(result) for url in _unconfirmed_edits(snapshot, *news, changed)}
        if not more:
            break
        log.warning("The edit of %s waits, because the pages that would confirm it cannot be read", min(more))
        waiting |= more
        result = run_checks(monitor, crawled, waiting)
    return result


def _unconfirmed_edits(snapshot: Snapshot, step: Step, finding: Finding, changed: dict[str, PageState]) -> set[str]:
    """Returns the edited pages behind a piece of news if all the pages on one of its sides fail just now."""
    if not (edited := finding.urls & changed.keys()):
        return set()
    age = snapshot.now - min(page_versions(snapshot.db, changed[url].id, 1)[0][1] for url in edited)

    def may_answer_soon(url: str) -> bool:
        state = snapshot.state(url)
        if is_source(url):  # it keeps its last good version, which was read whole
            return False
        if not (state and state.error) or state.gone_since or state.failures >= CYCLES_UNREAD:
            return False
        return age < (LONGEST_WAIT if state.failures else LONGEST_WAIT_IF_CRAWLED)

    sides = [_sample(side) for side in (finding.stale, finding.current) if side]
    if step.what is Happening.RESOLVED:  # only the side that made the correction has anything to confirm
        sides = [side for side in sides if edited.intersection(side)]
    return edited if any(all(map(may_answer_soon, side)) for side in sides) else set()


def _news(result: CheckResult) -> list[tuple[Step, Finding]]:
    """Lists the steps that would cause a mail about an inconsistency, each with its finding."""
    steps = ((step, step.finding or (step.stored and step.stored.finding)) for step in result.plan.steps)
    return [(step, finding) for step, finding in steps if step.what in _NEWS and finding and finding.kind in ALARMS]


def _note_turn(held: dict[str, list[bool]], steps: list[Step]) -> set[str]:
    """Notes which findings have begun or ceased to hold. Returns the keys that a confirming fetch has just turned."""
    holds = {step.key: step.finding is not None for step in steps}
    turned = {key for key, turns in held.items() if holds.get(key, turns[0]) != turns[-1]}
    for key in turned:
        held[key].append(not held[key][-1])
    return {key for key in turned if len(held[key]) > 2}


def _pages_of(findings: Iterable[Finding], but: Collection[str] = ()) -> set[str]:
    """Chooses the pages to fetch again: a sample of each side of each finding, the weightiest findings first."""
    urls: dict[str, None] = {}
    for finding in sorted(findings, key=lambda finding: -finding.weight):
        for side in (finding.stale, finding.current):
            urls |= dict.fromkeys(_sample(quote for quote in side if quote.url not in but))
    return set(islice(urls, MOST_AT_ONCE))


def _sample(side: Iterable[Quote]) -> list[str]:
    return list(dict.fromkeys(quote.url for quote in side))[:SAMPLE]
