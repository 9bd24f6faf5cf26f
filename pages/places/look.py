"""Keeps what a place looked like, and finds it again by that on a later version of its page."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from pages.elements import Span
from pages.page import Page
from pages.places import tuning
from pages.places.candidates import candidates
from pages.places.naming import place_at
from pages.places.place import Place
from pages.places.spot import Spot, hits, locate
from pages.places.traits import Traits, identifies, likeness, traits_of
from pages.values import ValueKind

_BY_POSITION = re.compile(r"[:+~]|^[^#.\[]*>")


@dataclass(frozen=True, slots=True)
class Look:
    place: Place  # as it could be written when last seen
    traits: Traits
    rivals: tuple[Traits, ...] = ()  # the other spots of the page that it could most easily be taken for
    several: bool = False  # its selector hit several elements


class Sighting(NamedTuple):
    spot: Spot | None  # None when unsure
    likeliest: tuple[Spot, ...] = ()  # then, the candidates, best first


class _Scored(NamedTuple):
    score: float
    spot: Spot
    traits: Traits


def look_at(spot: Spot, place: Place, kind: ValueKind | None = None) -> Look:
    """The place keeps its selector for as long as that leads to the spot."""
    written = locate(place, spot.page, kind)
    place = (
        Place(spot.page.url, place.select, place.near) if written and written.spans == spot.spans else place_at(spot)
    )
    traits = traits_of(spot)
    others = [scored for scored in _ranked(traits, place, spot.page, kind) if not _overlap(scored.spot.span, spot.span)]
    return Look(place, traits, tuple(rival.traits for rival in _apart(others, tuning.RIVALS)), len(spot.spans) > 1)


def find_again(look: Look, page: Page, kind: ValueKind | None = None) -> Sighting:
    place = look.place
    if (look.several or not (place.select or place.near)) and (spot := locate(place, page, kind)):
        return Sighting(spot)
    written = hits(place, page, kind)
    if len(written) == 1 and traits_of(written[0]) == look.traits:
        return Sighting(written[0])
    ranked = _ranked(look.traits, place, page, kind)
    if len(written) == 1 and _is_named(look, written[0], ranked):
        return Sighting(written[0])
    free = _apart([scored for scored in ranked[: tuning.WEIGHED] if not _is_rival(look, scored)], tuning.LIKELIEST)
    if free and _is_sure(look, free):
        return Sighting(free[0].spot)
    return Sighting(None, tuple(scored.spot for scored in free or _apart(ranked, tuning.LIKELIEST)))


def _is_sure(look: Look, ranked: list[_Scored]) -> bool:
    best, second = ranked[0], ranked[1].score if len(ranked) > 1 else 0
    return best.score >= max(tuning.SURE, second + tuning.MARGIN) and identifies(look.traits, best.traits)


def _ranked(known: Traits, place: Place, page: Page, kind: ValueKind | None) -> list[_Scored]:
    seen = ((spot, traits_of(spot)) for spot in candidates(known, place, page, kind))
    scored = (_Scored(likeness(known, traits), spot, traits) for spot, traits in seen)
    return sorted(scored, key=lambda candidate: -candidate.score)


def _is_rival(look: Look, candidate: _Scored) -> bool:
    """Whether it is more like something else that was on the page, as the next row is when a row is deleted."""
    return any(likeness(rival, candidate.traits) > candidate.score for rival in look.rivals)


def _is_named(look: Look, spot: Spot, ranked: list[_Scored]) -> bool:
    """An element that a selector names is the place whatever it now says, unless the name has passed to another."""
    if _BY_POSITION.search(look.place.select or ""):
        return False
    traits = traits_of(spot)
    named = _Scored(likeness(look.traits, traits), spot, traits)
    elsewhere = (other.score for other in ranked if not _overlap(other.spot.span, spot.span))
    return not _is_rival(look, named) and max(elsewhere, default=0) < max(named.score + tuning.MARGIN, tuning.SURE)


def _apart(ranked: list[_Scored], count: int) -> list[_Scored]:
    """The best that do not overlap a better one."""
    kept: list[_Scored] = []
    for candidate in ranked:
        if len(kept) < count and not any(_overlap(candidate.spot.span, other.spot.span) for other in kept):
            kept.append(candidate)
    return kept


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
