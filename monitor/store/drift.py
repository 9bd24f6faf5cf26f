"""The findings that the check for drift has to look at, and what it keeps with them."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from functools import cache

from pydantic import TypeAdapter
from sqlalchemy import Connection, func

from constraints.drift.finding import Memo
from constraints.findings import Finding, Kind, State
from monitor.store.findings import StoredFinding, findings, load_findings, matching

_KINDS = (Kind.DRIFT, Kind.SUSPECT)
_settings = func.json_extract(findings.c.finding, "$.memo.drift_settings")


def with_memo(finding: Finding, memo: Memo, settings: str) -> Finding:
    """`settings` stands for the config that it was found under."""
    return replace(finding, memo={"drift": _adapter().dump_python(memo, mode="json"), "drift_settings": settings})


def memo_of(finding: Finding) -> Memo:
    return _adapter().validate_python(finding.memo["drift"])


def settings_of(finding: Finding) -> str:
    return str(finding.memo["drift_settings"])


@cache
def _adapter() -> TypeAdapter[Memo]:
    return TypeAdapter(Memo)


def live_drift(db: Connection) -> list[StoredFinding]:
    return load_findings(db, *matching(_KINDS), _settings.is_not(None))


def unsettled_drift(db: Connection, settings: str) -> list[StoredFinding]:
    """Those that can change although no page did: acknowledged ones, and those found under other settings."""
    unsettled = (findings.c.state == State.ACKNOWLEDGED) | (_settings != settings)
    return load_findings(db, *matching(_KINDS), _settings.is_not(None), unsettled)


def resolved_drift(db: Connection, urls: Collection[str], since: datetime) -> list[StoredFinding]:
    return load_findings(db, *matching([Kind.DRIFT], [State.RESOLVED], urls=urls), findings.c.closed_at >= since)
