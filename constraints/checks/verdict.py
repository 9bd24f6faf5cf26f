"""Decides which side of a dispute is right, by what is known of each place besides its text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from constraints.checks.dispute import Dispute, align
from constraints.checks.statement import PlaceTerms
from constraints.findings import Quote
from pages.page import Span

SEVERAL_SITES = 2  # sites that must agree for a page that departs from them to be reported to its own owner


@dataclass(frozen=True, slots=True)
class PlaceChange:
    """When a place last changed at the point at issue, and what it said before."""

    at: datetime
    was: Quote
    vouched: bool = False  # its owner was asked about it, and acknowledged it


class Witness(NamedTuple):
    url: str
    site: str | None = None
    authority: bool = False
    change: PlaceChange | None = None


class Ground(Enum):
    SOURCE = auto()
    AUTHORITY = auto()
    ALONE = auto()  # one page departed from several other sites
    HISTORY = auto()
    MAJORITY = auto()
    ORDER = auto()


class RightSide(NamedTuple):
    right: list[int]  # the positions of the places that are right
    ground: Ground


def decide(dispute: Dispute, witnesses: Mapping[int, Witness]) -> RightSide:
    """Decides which camp of a dispute is right. Each ground in turn keeps the best camps, until one is left."""

    def latest(camp: list[Witness]) -> float:
        return max((witness.change.at.timestamp() for witness in camp if witness.change), default=0)

    def pages(camp: list[Witness]) -> int:
        return len({witness.url for witness in camp})

    everyone = [witnesses[position] for position in dispute.statements]
    grounds: dict[Ground, Callable[[list[Witness]], float]] = {
        Ground.SOURCE: lambda camp: any(witness.url == dispute.constraint.source for witness in camp),
        Ground.AUTHORITY: lambda camp: any(witness.authority for witness in camp),
        Ground.ALONE: lambda camp: _outweighs_one_page(camp, everyone),
        Ground.HISTORY: latest,
        Ground.MAJORITY: pages,
    }
    camps = dispute.camps
    for ground, measure in grounds.items():
        scores = [measure([witnesses[position] for position in camp]) for camp in camps]
        camps = [camp for camp, score in zip(camps, scores, strict=True) if score == max(scores)]
        if len(camps) == 1:
            return RightSide(camps[0], ground)
    return RightSide(camps[0], Ground.ORDER)


def changed_at_issue(old: PlaceTerms, new: PlaceTerms, points: frozenset[str]) -> Span | None:
    """Returns the first span of the old text whose change touches the terms at issue, since only that is evidence."""
    if not old.terms:
        return old.spot.span
    for contrast in align(old.terms, new.terms):
        if points & (old.keys_in([contrast.ours]) | new.keys_in([contrast.theirs])):
            return contrast.ours
    return None


def _outweighs_one_page(camp: list[Witness], everyone: list[Witness]) -> bool:
    urls = {witness.url for witness in camp}
    rest = [witness for witness in everyone if witness.url not in urls]
    if len({witness.url for witness in rest}) != 1 or not any(w.change and not w.change.vouched for w in rest):
        return False
    return len({witness.site for witness in camp} - {rest[0].site}) >= SEVERAL_SITES
