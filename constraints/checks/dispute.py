"""Whether a constraint holds between its places and, if not, which of them side with each other."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from constraints.checks.equal import unequal
from constraints.checks.inclusion import not_included
from constraints.checks.statement import Contrast, PlaceTerms
from constraints.constraint import Constraint, Rule
from pages.page import Page
from pages.places.spot import locate

PART = 0  # the position of an inclusion's part among its places


@dataclass(frozen=True)
class Dispute:
    """Places go by their position in the constraint."""

    constraint: Constraint
    statements: Mapping[int, PlaceTerms]
    camps: list[list[int]]  # of places that agree; the first is right where nothing else decides

    def contrasts(self, ours: int, theirs: int) -> list[Contrast]:
        one, other = self.statements[ours], self.statements[theirs]
        if self.constraint.kind is Rule.EQUAL:
            return unequal(one, other)
        if ours == PART:
            return not_included(one, other, self.constraint.min_ratio)
        return [contrast.swapped() for contrast in self.contrasts(theirs, ours)] if theirs == PART else []

    @cached_property
    def points(self) -> frozenset[str]:
        """The keys of the terms at issue."""
        if self.constraint.kind is Rule.INCLUSION:
            pairs = [(PART, whole) for whole in self.camps[0]]
        else:
            pairs = [(self.camps[0][0], camp[0]) for camp in self.camps[1:]]
        keys: set[str] = set()
        for ours, theirs in pairs:
            contrasts = self.contrasts(ours, theirs)
            keys |= self.statements[ours].keys_in(contrast.ours for contrast in contrasts)
            keys |= self.statements[theirs].keys_in(contrast.theirs for contrast in contrasts)
        return frozenset(keys)


def dispute_of(constraint: Constraint, statements: Mapping[int, PlaceTerms]) -> Dispute | None:
    """Among the places that could be read, each of which has terms."""
    camps = _inclusion_camps(constraint, statements) if constraint.kind is Rule.INCLUSION else _equal_camps(statements)
    return Dispute(constraint, statements, camps) if len(camps) > 1 else None


def failing(constraint: Constraint, pages: Mapping[str, Page]) -> set[int]:
    """The positions of the places that are not on these pages, say nothing, or disagree with the first that does."""
    statements = {}
    for position, place in enumerate(constraint.places):
        spot = locate(place, pages[place.url], constraint.value_kind) if place.url in pages else None
        if spot and (statement := PlaceTerms(spot, constraint.value_kind)).terms:
            statements[position] = statement
    dispute = dispute_of(constraint, statements)
    agreeing = next(camp for camp in dispute.camps if min(statements) in camp) if dispute else statements
    return set(range(len(constraint.places))).difference(agreeing)


def _inclusion_camps(constraint: Constraint, statements: Mapping[int, PlaceTerms]) -> list[list[int]]:
    if PART not in statements:
        return []
    wholes = [position for position in statements if position != PART]
    lacking = [whole for whole in wholes if not_included(statements[PART], statements[whole], constraint.min_ratio)]
    return [lacking, sorted(set(statements).difference(lacking))] if lacking else []


def _equal_camps(statements: Mapping[int, PlaceTerms]) -> list[list[int]]:
    """Agreement is not transitive (1 May agrees with 1 May of any year), so a place must agree with all of a camp."""
    alike: dict[str, list[int]] = {}
    for position, statement in statements.items():
        alike.setdefault(statement.wording, []).append(position)
    camps: list[list[list[int]]] = []
    for group in alike.values():
        says = statements[group[0]]
        camp = next((camp for camp in camps if not any(unequal(says, statements[other[0]]) for other in camp)), None)
        if camp is None:
            camps.append(camp := [])
        camp.append(group)
    return [sorted(position for group in camp for position in group) for camp in camps]
