"""Reads stored findings, proposals and records, and gives them the forms that `--json`, the API and CSV have."""

import csv
import io
from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Connection

from constraints.dismissals import place_id
from constraints.findings import Quote
from constraints.kinds import Kind, PlaceState, State
from monitor.app import Monitor
from monitor.config import Config
from monitor.cycle.catalogs import catalog_named
from monitor.cycle.reports.recipients import require_owner
from monitor.store import findings, proposals, records
from monitor.store.records import StoredRecord
from monitor.system.printable import printable
from pages.document import is_source
from pages.words import fold

_COLUMNS = ("id", "title", "price", "amount", "detail", "added", "changed", "removed")
_FORMULA_STARTS = ("=", "+", "-", "@")


def list_findings(
    monitor: Monitor,
    kinds: Collection[Kind] = (),
    states: Collection[State] = findings.LIVE,
    site: str | None = None,
    owner: str | None = None,
) -> list[findings.StoredFinding]:
    """Lists findings, the most important first. By default these are all that are not resolved or dismissed."""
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
    """Lists the open proposals, the best first."""
    with monitor.store.read() as db:
        return proposals.list_proposals(db, limit=limit)


def list_records(monitor: Monitor, catalog: str) -> list[records.StoredRecord]:
    """Lists a catalog's records in the order of its list pages."""
    with monitor.store.read() as db:
        return records.load_records(db, catalog_named(db, monitor.config, catalog).name)


def finding_json(stored: findings.StoredFinding) -> dict[str, object]:
    """Returns a finding with all its places, as `--json` and the API give it."""
    finding = stored.finding
    return {
        "id": stored.id,
        "kind": finding.kind,
        "state": stored.state,
        "summary": str(finding.summary),
        "reason": str(finding.reason),
        "opened": stored.opened_at,
        "unstable": stored.unstable,
        **{state: [{"id": place_id(q), **quote_json(q)} for q in getattr(finding, state)] for state in PlaceState},
        "unlisted": {state: count for state, count in finding.unlisted.items() if count},
    }


def quote_json(quote: Quote) -> dict[str, object]:
    """Returns a place as `--json` and the API give it, without the optional fields that are empty."""
    optional = {"was": quote.was, "select": quote.select, "page": quote.page_number, "probability": quote.probability}
    optional["remark"] = str(quote.remark or "")
    optional["cell"] = quote.title if is_source(quote.url) else None
    always = {"url": quote.url, "text": quote.text, "marks": quote.marks, "label": quote.label}
    return always | {name: value for name, value in optional.items() if value}


def proposal_json(stored: proposals.StoredProposal) -> dict[str, object]:
    """Returns a proposal as `--json` gives it."""
    proposal = stored.proposal
    return {
        "id": stored.id,
        "kind": proposal.kind,
        "compare": proposal.constraint.compare if proposal.constraint else None,
        "state": stored.state,
        "summary": str(proposal.summary),
        "reason": " ".join(map(str, proposal.reasons)),
        "places": [quote_json(quote) for quote in proposal.quotes],
    }


def records_csv(records: Sequence[StoredRecord]) -> bytes:
    """Writes records in UTF-8 with a byte order mark, without which Excel assumes the system's legacy encoding."""
    names = list(dict.fromkeys(name for stored in records for name in stored.record.fields))
    text = io.StringIO()
    # With every text quoted, a semicolon or tab in it starts no new cell where that is the local separator.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_cell, (*_COLUMNS, *names, "text")))
    for stored in records:
        record = stored.record
        times = (stored.added_at, stored.changed_at, stored.removed_at)
        fields = (record.fields.get(name) for name in names)
        row = (stored.id, record.title, record.price, record.amount, record.detail, *times, *fields, record.text)
        writer.writerow(map(_cell, row))
    return text.getvalue().encode("utf-8-sig")


def _cell(value: str | float | datetime | None) -> str | float | None:
    """Returns a value for a cell. A text that a spreadsheet would run as a formula gets an apostrophe before it."""
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if not isinstance(value, str):
        return value
    return "'" * fold(value).lstrip().startswith(_FORMULA_STARTS) + printable(value)
