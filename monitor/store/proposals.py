"""Proposals, and what was decided about them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlalchemy import Column, ColumnElement, Connection, Float, ForeignKey, Integer, Table, Text, func, select

from discovery.proposal import Proposal
from monitor.errors import SamepageError
from monitor.store.schema import Instant, JsonOf, among, metadata


class Standing(StrEnum):
    OPEN = "open"
    WITHDRAWN = "withdrawn"  # it keeps its id, in case it returns
    ACCEPTED = "accepted"
    REJECTED = "rejected"


DECIDED = (Standing.ACCEPTED, Standing.REJECTED)

proposals = Table(
    "proposals",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("state", Text, nullable=False, index=True),
    Column("score", Float, nullable=False),
    Column("made_at", Instant, nullable=False),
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


@dataclass(frozen=True, slots=True)
class StoredProposal:
    id: int
    proposal: Proposal
    state: Standing
    made_at: datetime


def list_proposals(
    db: Connection, *, site: str | None = None, after_id: int = 0, limit: int | None = None, offset: int = 0
) -> list[StoredProposal]:
    """The open ones, best first. `site` keeps those with a place on it, and `after_id` those made since that one."""
    query = select(proposals).where(*_open(site, after_id)).order_by(proposals.c.score.desc(), proposals.c.key)
    rows = db.execute(query.limit(limit).offset(offset))
    return [StoredProposal(row.id, row.proposal, Standing(row.state), row.made_at) for row in rows]


def count_proposals(db: Connection, *, site: str | None = None, after_id: int = 0) -> int:
    return db.scalar(select(func.count()).select_from(proposals).where(*_open(site, after_id))) or 0


def _open(site: str | None, after_id: int) -> list[ColumnElement[bool]]:
    conditions = [proposals.c.state == Standing.OPEN, proposals.c.id > after_id]
    if site:
        conditions.append(proposals.c.id.in_(select(proposal_sites.c.proposal).where(proposal_sites.c.site == site)))
    return conditions


def find_proposal(db: Connection, proposal_id: int) -> StoredProposal | None:
    row = db.execute(select(proposals).where(proposals.c.id == proposal_id)).first()
    return StoredProposal(row.id, row.proposal, Standing(row.state), row.made_at) if row else None


def get_proposal(db: Connection, proposal_id: int) -> StoredProposal:
    if found := find_proposal(db, proposal_id):
        return found
    raise SamepageError(f"There is no proposal {proposal_id}. List them with: samepage proposals")


def site_pairs(db: Connection) -> list[tuple[str, str, int]]:
    """Which sites repeat which: two names in order, and how many open or accepted proposals tie them. Most first."""
    one, other = proposal_sites.alias(), proposal_sites.alias()
    query = (
        select(one.c.site, other.c.site, func.count())
        .join_from(one, other, (one.c.proposal == other.c.proposal) & (one.c.site < other.c.site))
        .join(proposals, proposals.c.id == one.c.proposal)
        .where(proposals.c.state.in_((Standing.OPEN, Standing.ACCEPTED)))
        .group_by(one.c.site, other.c.site)
        .order_by(func.count().desc(), one.c.site, other.c.site)
    )
    return [(first, second, count) for first, second, count in db.execute(query)]


def close_proposals(db: Connection, ids: Iterable[int], state: Standing, at: datetime, who: str | None = None) -> None:
    """Only those that are not decided yet: discovery may run while someone decides."""
    undecided = proposals.update().where(among(proposals.c.id, ids), proposals.c.state.not_in(DECIDED))
    db.execute(undecided.values(state=state, closed_at=at, closed_by=who))


def prune(db: Connection, before: datetime) -> None:
    db.execute(proposals.delete().where(proposals.c.state == Standing.WITHDRAWN, proposals.c.closed_at < before))
