"""The kinds of finding, and the states of a finding and of its places. The command line lists them in its help."""

from enum import StrEnum


class Kind(StrEnum):
    VIOLATION = "violation"
    DRIFT = "drift"
    MISMATCH = "mismatch"
    SUSPECT = "suspect"
    UNCHECKED = "unchecked"
    BROKEN = "broken"
    LAGGING = "lagging"
    EXPIRED = "expired"


# The kinds that say that a page is wrong: they are mailed promptly, and they make `check` exit with 1.
ALARMS = frozenset({Kind.VIOLATION, Kind.DRIFT, Kind.MISMATCH})


class State(StrEnum):
    OPEN = "open"
    ACKNOWLEDGED = "acknowledged"
    SNOOZED = "snoozed"
    DISMISSED = "dismissed"
    RESOLVED = "resolved"


class PlaceState(StrEnum):
    """What a finding says of one of its places. Each is also the name of the finding's field that lists them."""

    STALE = "stale"
    CURRENT = "current"
    POSSIBLE = "possible"
    PAST = "past"
    RIGHT = "right"
