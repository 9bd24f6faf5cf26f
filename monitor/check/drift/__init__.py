"""The check for drift."""

from constraints.findings import Kind
from monitor.check.outcome import Outcome
from monitor.snapshot import Snapshot
from monitor.store.findings import count_findings, matching


def check(snapshot: Snapshot) -> Outcome:
    """A cycle with no change and nothing to follow is spared the imports."""
    if not (snapshot.changes or count_findings(snapshot.db, *matching((Kind.DRIFT, Kind.SUSPECT)))):
        return Outcome()
    from monitor.check.drift import follow

    return follow.check(snapshot)
