"""Takes the look of a place, and finds the place again by it on a later version of its page."""

import re
from dataclasses import replace
from typing import NamedTuple

from pages.elements import Span
from pages.page import Page
from pages.places import Place, tuning
from pages.places.candidates import candidates
from pages.places.look import Look, Traits
from pages.places.naming import place_at
from pages.places.spot import Spot, hits, locate
from pages.places.traits import identifies, is_labelled, likeness, traits_of
from pages.values import ValueKind

_BY_POSITION = re.compile(r"[:+~]|^[^#.\[]*>")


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
    place = replace(place, url=spot.page.url) if written and written.spans == spot.spans else place_at(spot)
    traits = traits_of(spot)
    others = [scored for scored in _ranked(traits, place, spot.page, kind) if not _overlap(scored.spot.span, spot.span)]
    twins = _apart([other for other in others if other.traits.text == traits.text], tuning.TWINS)
    rivals = tuple(dict.fromkeys(rival.traits for rival in (*_apart(others, tuning.RIVALS), *twins)))
    said = {other.traits.digest for other in others} - {traits.digest}
    return Look(place, traits, rivals, tuple(sorted(said)), len(spot.spans) > 1)


def find_again(look: Look, page: Page, kind: ValueKind | None = None) -> Sighting:
    place = look.place
    if (look.several or not (place.select or place.near)) and (spot := locate(place, page, kind)):
        return Sighting(spot)
    written = hits(place, page, kind)
    if len(written) == 1 and traits_of(written[0]) == look.traits:
        return Sighting(written[0])
    ranked = _ranked(look.traits, place, page, kind)
    unclaimed = _unclaimed(look, ranked)
    if len(written) == 1 and _is_named(look, written[0], unclaimed):
        return Sighting(written[0])
    free = _apart(unclaimed, tuning.LIKELIEST)
    if free and _is_sure(look, free):
        return Sighting(free[0].spot)
    return Sighting(None, tuple(scored.spot for scored in free or _apart(ranked, tuning.LIKELIEST)))


def _is_sure(look: Look, ranked: list[_Scored]) -> bool:
    known, best, *others = look.traits, *ranked
    if best.score < tuning.SURE or not identifies(known, best.traits):
        return False
    is_changed = known.text != best.traits.text and known.selector != best.traits.selector
    for other in others:
        is_peer = is_changed and _are_peers(known, best.traits, other.traits)
        if best.score - other.score < (tuning.PEER_MARGIN if is_peer else tuning.MARGIN):
            return False
    return True


def _are_peers(known: Traits, one: Traits, other: Traits) -> bool:
    """Whether only their neighbours tell them apart."""
    return one.wording == other.wording and is_labelled(known, one) == is_labelled(known, other)


def _ranked(known: Traits, place: Place, page: Page, kind: ValueKind | None) -> list[_Scored]:
    seen = ((spot, traits_of(spot)) for spot in candidates(known, place, page, kind))
    scored = (_Scored(likeness(known, traits), spot, traits) for spot, traits in seen)
    return sorted(scored, key=lambda candidate: -candidate.score)


def _unclaimed(look: Look, ranked: list[_Scored]) -> list[_Scored]:
    """Without those that are something else which was on the page, as the next row is when a row is deleted."""
    claimed = {candidate.spot.span for candidate in ranked if _was_another(look, candidate.traits)}
    for rival in look.rivals:
        scores = [likeness(rival, candidate.traits) for candidate in ranked]
        best = max(scores, default=0)
        claimed.update(
            candidate.spot.span
            for candidate, score in zip(ranked, scores, strict=True)
            if score + tuning.RIVAL_MARGIN > candidate.score and score + tuning.RIVAL_DOUBT >= best
        )
    return [candidate for candidate in ranked if candidate.spot.span not in claimed]


def _was_another(look: Look, seen: Traits) -> bool:
    """A labelled value may take over the text of another, as when every deadline slips to the date of the next."""
    if seen.digest not in look.others:
        return False
    owners = (rival for rival in look.rivals if rival.text == seen.text)
    is_ours = look.traits.wording == seen.wording and is_labelled(look.traits, seen)
    return not is_ours or any(is_labelled(rival, seen) for rival in owners)


def _is_named(look: Look, spot: Spot, unclaimed: list[_Scored]) -> bool:
    """An element that a selector names is the place whatever it now says, unless the name has passed to another."""
    named = next((candidate for candidate in unclaimed if candidate.spot.span == spot.span), None)
    if not named or look.place.near or _BY_POSITION.search(look.place.select or ""):
        return False
    elsewhere = (other.score for other in unclaimed if not _overlap(other.spot.span, spot.span))
    return max(elsewhere, default=0) < max(named.score + tuning.NAME_MARGIN, tuning.SURE)


def _apart(ranked: list[_Scored], count: int) -> list[_Scored]:
    """The best that do not overlap a better one."""
    kept: list[_Scored] = []
    for candidate in ranked:
        if len(kept) < count and not any(_overlap(candidate.spot.span, other.spot.span) for other in kept):
            kept.append(candidate)
    return kept


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
