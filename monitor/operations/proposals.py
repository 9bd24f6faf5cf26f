"""Accepts and rejects proposals, and writes them as config."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import tomli_w

from constraints.checks.dispute import failing
from constraints.constraint import Constraint
from monitor.app import Monitor
from monitor.config.rules import constraints_toml
from monitor.cycle.catalogs import track
from monitor.cycle.constraints.accepted import add_constraint, constraint_from_finding
from monitor.cycle.constraints.registry import unique_name
from monitor.findings.snapshot import Snapshot
from monitor.store.findings import count_findings, findings
from monitor.store.proposals import ProposalState, StoredProposal, close_proposals, get_proposal
from monitor.system.errors import SamepageError, for_each
from monitor.system.i18n import translate
from pages.message import say


def accept(monitor: Monitor, ids: Iterable[int], who: str | None = None) -> None:
    """Turns each proposal into a constraint or a tracked catalog, and each finding into a constraint.

    One that cannot be accepted does not hold up the others: the error at the end names each such one.
    """
    for_each(ids, lambda each: accept_one(monitor, each, who))


def accept_one(monitor: Monitor, proposal_id: int, who: str | None) -> None:
    """Accepts one proposal or finding, or raises the reason why it cannot."""
    with monitor.store.read() as db:
        is_finding = count_findings(db, findings.c.id == proposal_id)
    if is_finding:
        constraint_from_finding(monitor, proposal_id, who)
        return
    with monitor.store.write() as db:
        stored = get_proposal(db, proposal_id)
        snapshot, name = Snapshot(db, monitor.config, monitor.now()), _name(monitor, stored)
        if not (constraint := stored.proposal.constraint):
            track(db, monitor.config, name, stored.proposal.quotes[0].url)
        elif _still_holds(constraint, snapshot):
            add_constraint(snapshot, replace(constraint, name=name))
        else:
            reason = say("Proposal {id} no longer holds: its pages have changed since it was made.", id=proposal_id)
            raise SamepageError(reason)
        close_proposals(db, [proposal_id], ProposalState.ACCEPTED, snapshot.now, who)


def reject(monitor: Monitor, ids: Sequence[int], who: str | None = None) -> None:
    """Rejects proposals, so that they are not offered again. If one cannot be rejected, none is."""
    with monitor.store.write() as db:
        for each in ids:
            if count_findings(db, findings.c.id == each):
                raise SamepageError(f"{each} is a finding, not a proposal. Use: samepage dismiss {each}")
            if get_proposal(db, each).state is ProposalState.ACCEPTED:
                raise SamepageError(say("Proposal {id} was accepted. To undo that, remove its constraint.", id=each))
        close_proposals(db, ids, ProposalState.REJECTED, monitor.now(), who)


def offer_again(monitor: Monitor, proposal_id: int) -> None:
    """Takes back the rejection of a proposal."""
    with monitor.store.write() as db:
        if get_proposal(db, proposal_id).state is not ProposalState.REJECTED:
            raise SamepageError(say("Proposal {id} is not rejected.", id=proposal_id))
        close_proposals(db, [proposal_id], ProposalState.OPEN, monitor.now())


def proposals_toml(monitor: Monitor, listed: Sequence[StoredProposal]) -> str:
    """Writes proposals as tables to paste into the config, with names that it does not have yet."""
    config = monitor.config
    taken = {table.name for table in config.constraint_tables} | {catalog.name for catalog in config.catalogs}
    tables = []
    for stored in listed:
        name = unique_name(_name(monitor, stored), taken)
        taken.add(name)
        if constraint := stored.proposal.constraint:
            table = constraints_toml([replace(constraint, name=name)])
        else:
            table = "[[catalog]]\n" + tomli_w.dumps({"name": name, "url": stored.proposal.quotes[0].url})
        tables.append(f"# proposal {stored.id}\n{table.strip()}\n")
    return "\n".join(tables)


def _still_holds(constraint: Constraint, snapshot: Snapshot) -> bool:
    pages = {place.url: page for place in constraint.places if (page := snapshot.page(place.url))}
    return not failing(constraint, pages)


def _name(monitor: Monitor, stored: StoredProposal) -> str:
    proposal = stored.proposal
    return translate(proposal.summary, monitor.config.language) if proposal.constraint else proposal.quotes[0].text
