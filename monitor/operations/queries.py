"""Reads what is stored, as the Python API, the commands and the review pages ask for it."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection

from constraints.kinds import Kind, State
from monitor.app import Monitor
from monitor.config import Config
from monitor.cycle.catalogs.tracked import catalog_named
from monitor.cycle.reports.recipients import require_owner
from monitor.store import findings, proposals, records


def list_findings(
    monitor: Monitor,
    kinds: Collection[Kind] = (),
    states: Collection[State] = findings.LIVE,
    site: str | None = None,
    owner: str | None = None,
) -> list[findings.StoredFinding]:
    """The most important first. By default, all that are neither resolved nor dismissed."""
    with monitor.store.read() as db:
        return findings.load_findings(db, *filtered(db, monitor.config, kinds, states, site, owner))


def filtered(
    db: Connection,
    config: Config,
    kinds: Collection[Kind],
    states: Collection[State],
    site: str | None,
    owner: str | None,
) -> list[ColumnElement[bool]]:
    """Returns the conditions for findings of these kinds and states with a stale page of that site and owner."""
    conditions = findings.matching(kinds, states, site)
    if not owner:
        return conditions
    recipient, stale = require_owner(config, owner), findings.stale_sites(db, findings.finding_ids(db, *conditions))
    owned = (id_ for id_, sites in stale.items() if recipient.pages_among(_on_site(sites, site)))
    return [findings.having_ids(owned)]


def pages_of(db: Connection, config: Config, finding_id: int, site: str | None, owner: str | None) -> frozenset[str]:
    """Lists the pages that a finding does not take as current, or those of them that belong to a site and an owner."""
    sites = _on_site(findings.doubted_sites(db, [finding_id])[finding_id], site and config.require_site(site).name)
    return require_owner(config, owner).pages_among(sites) if owner else frozenset(sites)


def _on_site(sites: dict[str, str | None], site: str | None) -> dict[str, str | None]:
    return {url: name for url, name in sites.items() if not site or name == site}


def list_proposals(monitor: Monitor, limit: int | None = None) -> list[proposals.StoredProposal]:
    """The open ones, best first."""
    with monitor.store.read() as db:
        return proposals.list_proposals(db, limit=limit)


def list_records(monitor: Monitor, catalog: str) -> list[records.StoredRecord]:
    """In the order of the list."""
    with monitor.store.read() as db:
        return records.load_records(db, catalog_named(db, monitor.config, catalog).name)
