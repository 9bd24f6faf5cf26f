"""Stores proposals, and what was decided about them."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Column, ColumnElement, Connection, Float, ForeignKey, Integer, Table, Text, func, select

from discovery.proposal import Proposal, predecessors
from monitor.store.schema import Instant, JsonOf, among, metadata, take_ids
from monitor.system.errors import SamepageError


class ProposalState(StrEnum):
    OPEN = "open"
    WITHDRAWN = "withdrawn"  # it keeps its id, in case it returns
    ACCEPTED = "accepted"
    REJECTED = "rejected"


DECIDED = (ProposalState.ACCEPTED, ProposalState.REJECTED)

proposals = Table(
    "proposals",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("signature", Text, nullable=False),
    Column("state", Text, nullable=False, index=True),
    Column("score", Float, nullable=False),
    Column("closed_at", Instant),
    Column("closed_by", Text),
    Column("proposal", JsonOf(Proposal), nullable=False),
)
proposal_sites = Table(
    "proposal_sites",
    metadata,
    Column("proposal", ForeignKey("proposals.id", ondelete="CASCADE"), primary_key=True),
    Column("site", Text, primary_key=True, index=True),
    sqlite_with_rowid=False,
)
# What each fact came to when it was last looked at, so that its pages are parsed again only after a change.
drafts = Table(
    "proposal_drafts",
    metadata,
    Column("key", Text, primary_key=True),
    Column("basis", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("proposal", JsonOf(Proposal)),
)


class Draft(NamedTuple):
    basis: str  # a digest of all that it was made from, but for the pages' versions
    version: int  # the newest of its pages' versions
    proposal: Proposal | None  # None if the fact makes none


class RankedProposal(NamedTuple):
    key: str
    score: float
    sites: frozenset[str]
    proposal: Proposal


@dataclass(frozen=True, slots=True)
class StoredProposal:
    id: int
    proposal: Proposal
    state: ProposalState


def list_proposals(
    db: Connection, *, site: str | None = None, after_id: int = 0, limit: int | None = None, offset: int = 0
) -> list[StoredProposal]:
    """Lists the open proposals, best first. `site` keeps those with a place on it, and `after_id` the newer ones."""
    query = select(proposals).where(*_open(site, after_id)).order_by(proposals.c.score.desc(), proposals.c.key)
    rows = db.execute(query.limit(limit).offset(offset))
    return [StoredProposal(row.id, row.proposal, ProposalState(row.state)) for row in rows]


def count_proposals(db: Connection, *, site: str | None = None, after_id: int = 0) -> int:
    return db.scalar(select(func.count()).select_from(proposals).where(*_open(site, after_id))) or 0


def _open(site: str | None, after_id: int) -> list[ColumnElement[bool]]:
    conditions = [proposals.c.state == ProposalState.OPEN, proposals.c.id > after_id]
    if site:
        conditions.append(proposals.c.id.in_(select(proposal_sites.c.proposal).where(proposal_sites.c.site == site)))
    return conditions


def get_proposal(db: Connection, proposal_id: int) -> StoredProposal:
    if row := db.execute(select(proposals).where(proposals.c.id == proposal_id)).first():
        return StoredProposal(row.id, row.proposal, ProposalState(row.state))
    raise SamepageError(f"There is no proposal {proposal_id}. List them with: samepage proposals")


def site_pairs(db: Connection) -> list[tuple[str, str, int]]:
    """Lists pairs of sites with the number of open or accepted proposals that tie them, most first."""
    one, other = proposal_sites.alias(), proposal_sites.alias()
    query = (
        select(one.c.site, other.c.site, func.count())
        .join_from(one, other, (one.c.proposal == other.c.proposal) & (one.c.site < other.c.site))
        .join(proposals, proposals.c.id == one.c.proposal)
        .where(proposals.c.state.in_((ProposalState.OPEN, ProposalState.ACCEPTED)))
        .group_by(one.c.site, other.c.site)
        .order_by(func.count().desc(), one.c.site, other.c.site)
    )
    return [(first, second, count) for first, second, count in db.execute(query)]


def close_proposals(
    db: Connection, ids: Iterable[int], state: ProposalState, at: datetime, who: str | None = None
) -> None:
    db.execute(proposals.update().where(among(proposals.c.id, ids)).values(state=state, closed_at=at, closed_by=who))


def decided_ids(db: Connection) -> list[int]:
    """Lists the ids of the proposals that were accepted or rejected."""
    return list(db.scalars(select(proposals.c.id).where(proposals.c.state.in_(DECIDED)).order_by(proposals.c.id)))


def load_decided(db: Connection) -> dict[str, Proposal]:
    """Loads the proposals that were accepted or rejected, by their keys."""
    return dict(db.execute(select(proposals.c.key, proposals.c.proposal).where(proposals.c.state.in_(DECIDED))).all())


def save_offers(db: Connection, offers: Sequence[RankedProposal], now: datetime, settled: Container[str] = ()) -> None:
    """Makes these the open proposals. Each keeps the id of the one that it continues, which is none of `settled`."""
    rows = {row.key: row for row in db.execute(select(proposals).order_by(proposals.c.id)) if row.key not in settled}
    former = predecessors({each.key: each.proposal for each in offers}, {k: row.proposal for k, row in rows.items()})
    db.execute(proposals.update().where(*_open(None, 0)).values(state=ProposalState.WITHDRAWN, closed_at=now))
    written = []
    sites: list[dict[str, object]] = []
    for key, score, on_sites, proposal in offers:
        row = rows[former[key]] if key in former else None
        if not (row and row.state in DECIDED):  # someone may have decided while the offers were drafted
            proposal_id = row.id if row else take_ids(db)[0]
            columns = {"key": key, "signature": proposal.signature, "score": score, "proposal": proposal}
            written.append({"id": proposal_id, "state": ProposalState.OPEN, **columns})
            sites += ({"proposal": proposal_id, "site": site} for site in on_sites)
    if written:
        db.execute(proposals.insert().prefix_with("OR REPLACE"), written)  # this deletes their sites too
        db.execute(proposal_sites.insert(), sites)


def load_drafts(db: Connection) -> dict[str, Draft]:
    return {key: Draft(*rest) for key, *rest in db.execute(select(drafts))}


def save_drafts(db: Connection, stored: Mapping[str, Draft], current: Mapping[str, Draft]) -> None:
    """Replaces the drafts that were loaded as `stored` with the current ones."""
    changed = [{"key": key, **draft._asdict()} for key, draft in current.items() if draft is not stored.get(key)]
    db.execute(drafts.delete().where(among(drafts.c.key, stored.keys() - current.keys())))
    if changed:
        db.execute(drafts.insert().prefix_with("OR REPLACE"), changed)


def prune(db: Connection, before: datetime) -> None:
    db.execute(proposals.delete().where(proposals.c.state == ProposalState.WITHDRAWN, proposals.c.closed_at < before))
