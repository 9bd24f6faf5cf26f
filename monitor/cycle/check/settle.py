"""Checks what changed, confirms it with a second fetch, and commits it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import islice

from constraints.findings import Finding
from constraints.kinds import ALARMS
from monitor.app import Monitor
from monitor.cycle.check.run import CheckResult, run_checks
from monitor.cycle.crawl.single import fetch_pages
from monitor.cycle.sources.refresh import reread_sources
from monitor.findings.lifecycle import Step, record, wake_snoozed
from monitor.findings.snapshot import Snapshot
from monitor.store.findings import LIVE, Happening
from monitor.store.pages import mark_checked

SAMPLE = 20  # pages fetched again on each side of a finding; if these all agree, so will a template's other thousand
MOST_AT_ONCE = 300  # pages fetched again in one round, while other sites' checks wait
MOST_ROUNDS = 6
STEADY_FETCHES = 4  # that must agree before an unstable finding resolves
_NEWS = (Happening.OPENED, Happening.RETURNED, Happening.GREW, Happening.RESOLVED)


def settle(monitor: Monitor, crawled: Collection[str] = (), confirm: bool = True) -> list[str]:
    """Returns the pages that could not be checked.

    The sites just `crawled` are checked even if their next crawl has begun. Files have no server to `confirm` them.
    """
    with monitor.store.lock("check"):
        monitor.allowance = monitor.allowance.renewed()
        verdict, unstable = _confirm(monitor, crawled) if confirm else (run_checks(monitor, crawled), set())
        if monitor.stopping.is_set():
            return []  # the confirmation was cut short; the versions stay unchecked for the next start
        with monitor.store.write() as db:
            now = monitor.now()
            record(Snapshot(db, monitor.config, now), verdict.outcome, unstable)
            wake_snoozed(db, now)
            mark_checked(db, verdict.checked)
    return verdict.failed


def look_again(monitor: Monitor, findings: Iterable[Finding]) -> None:
    """Reads the pages and sources of these findings, and settles whatever has changed."""
    if urls := _pages_of(findings, set()):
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
    verdict = run_checks(monitor, crawled)
    for turn in range(MOST_ROUNDS + 1):
        news = [(step, finding) for step in verdict.steps if step.what in _NEWS and (finding := _alarm(step))]
        for step, finding in news:
            subjects[step.key] = finding
            held[step.key] = held[step.key] or [bool(step.stored and step.stored.state in LIVE)]
        overturned = _note_turn(held, verdict.steps)
        unstable = {key for key, turns in held.items() if turns[-3:] == [True, False, True]}
        wary = {step.key for step, _ in news if step.stored and step.stored.unstable and turn < STEADY_FETCHES}
        again = {key for key in overturned | wary if not held[key][-1]}
        urls = _pages_of((subjects[key] for key in again), set())
        urls |= _pages_of((finding for step, finding in news if step.key not in unstable), fetched)
        if not urls or turn == MOST_ROUNDS:
            break
        fetched |= urls
        answers = fetch_pages(monitor, urls, fresh=True)
        if answers.changed or answers.failed:  # a page that fails may have been deleted
            verdict = run_checks(monitor, crawled)
        elif not wary:
            break
    return verdict, unstable


def _alarm(step: Step) -> Finding | None:
    finding = step.finding or (step.stored and step.stored.finding)
    return finding if finding and finding.kind in ALARMS else None


def _note_turn(held: dict[str, list[bool]], steps: list[Step]) -> set[str]:
    """Adds each finding's standing where it has turned. Returns the keys that a confirming fetch has just turned."""
    holds = {step.key: step.finding is not None for step in steps}
    turned = {key for key, turns in held.items() if holds.get(key, turns[0]) != turns[-1]}
    for key in turned:
        held[key].append(not held[key][-1])
    return {key for key in turned if len(held[key]) > 2}


def _pages_of(findings: Iterable[Finding], but: set[str]) -> set[str]:
    """A sample of each side, for the weightiest findings first."""
    urls: dict[str, None] = {}
    for finding in sorted(findings, key=lambda finding: -finding.weight):
        for side in (finding.stale, finding.current):
            urls |= dict.fromkeys(islice(dict.fromkeys(quote.url for quote in side if quote.url not in but), SAMPLE))
    return set(islice(urls, MOST_AT_ONCE))
