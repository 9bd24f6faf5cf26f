"""Gives the names that mail and the review pages use for the kinds, states and history of findings."""

from datetime import timedelta

from constraints.drift.places import THIRD_VALUE
from constraints.findings import Quote
from constraints.kinds import Kind, PlaceState, State
from monitor.store.findings import Happening
from pages.document import is_source
from pages.message import Message, say, say_count

# A state and the event that leads to it are one string where they have one name.
_NAMES: dict[str, Message] = {
    Kind.VIOLATION: say("Violation"),
    Kind.DRIFT: say("Drift"),
    Kind.MISMATCH: say("Mismatch"),
    Kind.SUSPECT: say("Suspect"),
    Kind.UNCHECKED: say("Unchecked"),
    Kind.BROKEN: say("Broken link"),
    Kind.LAGGING: say("Lagging translation"),
    Kind.EXPIRED: say("Expired"),
    State.OPEN: say("Open"),
    State.ACKNOWLEDGED: say("Acknowledged"),
    State.SNOOZED: say("Snoozed"),
    State.DISMISSED: say("Dismissed"),
    State.RESOLVED: say("Resolved"),
    Happening.OPENED: say("Opened"),
    Happening.GREW: say("Found on another page"),
    Happening.SHRANK: say("A page was corrected"),
    Happening.CHANGED: say("The fact changed again"),
    Happening.CLOSED: say("No longer watched"),
    Happening.RETURNED: say("Returned"),
    Happening.WOKE: say("The snooze ended"),
    Happening.REOPENED: say("Reopened"),
    Happening.REPAIRED: say("Repaired"),
    Happening.RECHECKED: say("Rechecked"),
    Happening.PARTLY_DISMISSED: say("Dismissed for some pages"),
    Happening.PLACE_RIGHT: say("A place was called right"),
    Happening.PLACE_STALE: say("A place was called stale"),
}


def name_of(term: Kind | State | Happening) -> Message:
    return _NAMES[term]


def count_of(kind: Kind, count: int) -> Message:
    """Says how many findings of a kind there are."""
    match kind:
        case Kind.SUSPECT:
            return say_count("{count} suspect", "{count} suspects", count)
        case Kind.BROKEN:
            return say_count("{count} broken link", "{count} broken links", count)
        case Kind.EXPIRED:
            return say_count("{count} expired notice", "{count} expired notices", count)
        case Kind.LAGGING:
            return say_count("{count} lagging translation", "{count} lagging translations", count)
    return say("{label}: {text}", label=name_of(kind), text=count)


def duration_name(duration: timedelta) -> Message:
    """Says how long a snooze lasts, in the largest unit that gives it exactly."""
    minutes = max(round(duration / timedelta(minutes=1)), 1)
    if minutes % 60:
        return say_count("For {count} minute", "For {count} minutes", minutes)
    if (hours := minutes // 60) % 24:
        return say_count("For {count} hour", "For {count} hours", hours)
    return say_count("For {count} day", "For {count} days", hours // 24)


def heading_of(kind: Kind, quote: Quote, state: str, page: str) -> Message:
    """Returns the heading above a place in that `PlaceState`. `page` is the page's name, or a link to it."""
    is_current = state == PlaceState.CURRENT
    if kind is Kind.UNCHECKED:
        return say("It may now be this, on {page}", page=page) if is_current else say("Not checked: {page}", page=page)
    if is_source(quote.url):
        if quote.was is None:
            return say("Stated in the source {cell}", cell=page)
        return say("Changed in the source {cell}", cell=page)
    if quote.was and not quote.text:
        return say("Removed from {page}", page=page)
    if quote.was is not None or (is_current and kind is Kind.LAGGING):
        return say("Changed on {page}", page=page)
    if is_current:
        return say("It may now be at {page}", page=page) if kind is Kind.BROKEN else say("Stated on {page}", page=page)
    if state == PlaceState.POSSIBLE:
        return (
            say("May differ on {page}", page=page) if kind is Kind.MISMATCH else say("May be old on {page}", page=page)
        )
    if quote.remark == THIRD_VALUE:
        return say("Differs on {page}", page=page)
    headings = {
        Kind.DRIFT: say("Still old on {page}", page=page),
        Kind.BROKEN: say("Linked from {page}", page=page),
        Kind.LAGGING: say("Not yet translated on {page}", page=page),
        Kind.EXPIRED: say("Out of date on {page}", page=page),
    }
    return headings.get(kind) or say("Differs on {page}", page=page)
