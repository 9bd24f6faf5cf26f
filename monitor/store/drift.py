"""The findings that the check for drift has to look at."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection, func

from constraints.kinds import Kind, State
from monitor.store.findings import StoredFinding, findings, load_findings, matching

_KINDS = (Kind.DRIFT, Kind.SUSPECT)
_settings = func.json_extract(findings.c.finding, "$.memo.drift_settings")
_departs = func.json_array_length(findings.c.finding, "$.memo.drift.behind") > 0


def live_drift(db: Connection) -> list[StoredFinding]:
    return load_findings(db, *matching(_KINDS), _settings.is_not(None))


def unsettled_drift(db: Connection, settings: str) -> list[StoredFinding]:
    """Those that can change although no page did: acknowledged departures, and any found under other settings."""
    unsettled = ((findings.c.state == State.ACKNOWLEDGED) & _departs) | (_settings != settings)
    return load_findings(db, *matching(_KINDS), _settings.is_not(None), unsettled)


def resolved_drift(db: Connection, urls: Collection[str], since: datetime) -> list[StoredFinding]:
    return load_findings(db, *matching([Kind.DRIFT], [State.RESOLVED], urls=urls), findings.c.closed_at >= since)
