"""Whether to tell a recipient about a finding, when, and why."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum

from constraints.findings import Kind, State
from monitor.reports.tuning import STEADY_FOR
from monitor.store.findings import Happening, StoredFinding
from monitor.store.told import Pending, Step, Told


class News(StrEnum):
    OPENED = "opened"
    GREW = "grew"
    RETURNED = "returned"
    WOKE = "woke"
    REPAIRED = "repaired"
    RESOLVED = "resolved"


def is_held(pending: Pending) -> bool:
    """Whether it waits out the grace, in case someone is still working through the pages."""
    return pending.state in (State.OPEN, State.ACKNOWLEDGED) and pending.kind is not Kind.SUSPECT


def ripe_at(pending: Pending, grace: timedelta) -> datetime:
    """When its news may be told."""
    if is_held(pending):
        # One that keeps coming and going would otherwise start its grace anew for ever.
        return (pending.unstable_since or pending.news_at) + grace
    return (
        pending.news_at + STEADY_FOR if pending.unstable_since and pending.state is State.RESOLVED else pending.news_at
    )


def news_for(
    stored: StoredFinding, history: Sequence[Step], pages: frozenset[str], told: Told | None, repaired: bool
) -> News | None:
    """Why a recipient should hear of a finding now, if at all.

    `pages` are the stale ones that concern them, and `repaired` says that a repair has written to a page of theirs.
    """
    since = [step for step in history if not told or step.id > told.last_event]
    happened = [step.what for step in since]
    if stored.state in (State.DISMISSED, State.SNOOZED):
        return None
    if repaired and _was_repaired(since):
        return News.REPAIRED
    if stored.state is State.RESOLVED:
        corrected = _last(happened, Happening.RESOLVED, Happening.CLOSED) is Happening.RESOLVED
        return News.RESOLVED if told and corrected and stored.finding.kind is not Kind.UNCHECKED else None
    if stored.finding.kind is Kind.SUSPECT:
        return None
    if not pages or _last(happened, Happening.ACKNOWLEDGED, *_STIRRINGS) is Happening.ACKNOWLEDGED:
        return None
    if not told:
        return News.RETURNED if Happening.RETURNED in happened else News.OPENED
    if Happening.RETURNED in happened and {Happening.DISMISSED, Happening.CLOSED} & set(happened):
        return News.RETURNED
    # A page that is new to them with none of these events has only moved.
    grew = _last(happened, Happening.OPENED, Happening.GREW, Happening.RETURNED)
    if grew and pages - told.pages and stored.finding.kind is not Kind.UNCHECKED:
        return News.GREW
    return News.WOKE if Happening.WOKE in happened else None


_STIRRINGS = (Happening.OPENED, Happening.GREW, Happening.RETURNED, Happening.REOPENED, Happening.WOKE)


def _was_repaired(steps: Sequence[Step]) -> bool:
    """By Samepage itself, since it last became news."""
    unasked = [step.what for step in steps if not (step.what is Happening.REPAIRED and step.by_person)]
    return _last(unasked, Happening.REPAIRED, *_STIRRINGS) is Happening.REPAIRED


def _last(happened: list[Happening], *among: Happening) -> Happening | None:
    return next((what for what in reversed(happened) if what in among), None)
