"""Reads what is stored, for programs that hold a monitor and no transaction."""

from collections.abc import Collection

from constraints.findings import Kind, State
from monitor.app import Monitor
from monitor.catalogs.tracked import catalog_named
from monitor.store import findings, proposals, records


def list_findings(
    monitor: Monitor, kinds: Collection[Kind] = (), states: Collection[State] = findings.LIVE, site: str | None = None
) -> list[findings.StoredFinding]:
    """The most important first. By default, all that are neither resolved nor dismissed."""
    with monitor.store.read() as db:
        return findings.load_findings(db, *findings.matching(kinds, states, site))


def list_proposals(monitor: Monitor, limit: int | None = None) -> list[proposals.StoredProposal]:
    """The open ones, best first."""
    with monitor.store.read() as db:
        return proposals.list_proposals(db, limit=limit)


def list_records(monitor: Monitor, catalog: str) -> list[records.StoredRecord]:
    """In the order of the list."""
    with monitor.store.read() as db:
        return records.load_records(db, catalog_named(db, monitor.config, catalog).name)
