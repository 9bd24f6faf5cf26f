"""What mail and the review pages call the kinds, states and history of findings."""

from constraints.findings import Kind, State
from constraints.message import Message, say
from monitor.store.findings import Happening

_KINDS = {
    Kind.VIOLATION: say("Violation"),
    Kind.DRIFT: say("Drift"),
    Kind.MISMATCH: say("Mismatch"),
    Kind.SUSPECT: say("Suspect"),
    Kind.UNCHECKED: say("Unchecked"),
}
_STATES = {
    State.OPEN: say("Open"),
    State.ACKNOWLEDGED: say("Acknowledged"),
    State.SNOOZED: say("Snoozed"),
    State.DISMISSED: say("Dismissed"),
    State.RESOLVED: say("Resolved"),
}
_HAPPENINGS = {
    Happening.OPENED: say("Opened"),
    Happening.GREW: say("Found on another page"),
    Happening.SHRANK: say("A page was corrected"),
    Happening.CHANGED: say("The fact changed again"),
    Happening.RESOLVED: say("Resolved"),
    Happening.CLOSED: say("No longer watched"),
    Happening.RETURNED: say("Returned"),
    Happening.ACKNOWLEDGED: say("Acknowledged"),
    Happening.SNOOZED: say("Snoozed"),
    Happening.WOKE: say("The snooze ended"),
    Happening.DISMISSED: say("Dismissed"),
    Happening.REPAIRED: say("Repaired"),
}


def name_of(term: Kind | State | Happening) -> Message:
    if isinstance(term, Kind):
        return _KINDS[term]
    return _STATES[term] if isinstance(term, State) else _HAPPENINGS[term]
