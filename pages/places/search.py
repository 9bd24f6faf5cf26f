"""Records what a place looks like, and uses that record to find the place on a later version of its page."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse, islice
from typing import NamedTuple

from rapidfuzz import fuzz, process

from pages.former import SUCCESSOR_REACH, former_among, is_called_former
from pages.page import Page, Passage, Span, element_at, upwards, values_within
from pages.places import Place, tuning
from pages.places.naming import place_at
from pages.places.spot import STAR, Spot, find_near, locate, matching_spots
from pages.places.traits import Look, Traits, identifies, is_labelled, spot_likeness, trait_text, traits_of
from pages.values import ValueKind, find_values
from pages.words import words

_BY_POSITION = re.compile(r"[:+~]|^[^#.\[]*>")


class Sighting(NamedTuple):
    """The result of looking for a place again."""

    spot: Spot | None  # None if no candidate is surely the place
    likeliest: tuple[Spot, ...] = ()  # in that case, the best candidates in order


class _Scored(NamedTuple):
    score: float
    spot: Spot
    traits: Traits


def look_at(spot: Spot, place: Place, kind: ValueKind | None = None) -> Look:
    """Records the traits of a spot, and those of the other spots on its page that could be mistaken for it.

    The place keeps its selector if that still leads to the spot, and gets a new one otherwise.
    """
    written = locate(place, spot.page, kind)
    place = replace(place, url=spot.page.url) if written and written.spans == spot.spans else place_at(spot)
    traits = traits_of(spot)
    others = [scored for scored in _ranked(traits, place, spot.page, kind) if not _overlap(scored.spot.span, spot.span)]
    twins = _best_disjoint([other for other in others if other.traits.text == traits.text], tuning.TWINS)
    rivals = tuple(dict.fromkeys(rival.traits for rival in (*_best_disjoint(others, tuning.RIVALS), *twins)))
    said = {other.traits.digest for other in others} - {traits.digest}
    return Look(place, traits, rivals, tuple(sorted(said)), len(spot.spans) > 1)


def find_again(look: Look, page: Page, kind: ValueKind | None = None) -> Sighting:
    """Finds a place on a new version of its page, by the traits that `look` recorded when it was last seen."""
    place = look.place
    if (look.several or not (place.select or place.near)) and (spot := locate(place, page, kind)):
        return Sighting(spot)
    written = matching_spots(place, page, kind)
    if len(written) == 1 and traits_of(written[0]) == look.traits:
        return Sighting(written[0])
    ranked = _ranked(look.traits, place, page, kind)
    unclaimed = _unclaimed(look, ranked)
    if len(written) == 1 and _is_named(look, written[0], unclaimed):
        return Sighting(written[0])
    free = _best_disjoint(unclaimed, tuning.LIKELIEST)
    if free and _is_sure(look, free):
        return Sighting(free[0].spot)
    return Sighting(None, tuple(scored.spot for scored in free or _best_disjoint(ranked, tuning.LIKELIEST)))


def _is_sure(look: Look, ranked: list[_Scored]) -> bool:
    """Says whether the best candidate is enough like the place, and far enough ahead of the others, to be it."""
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
    """Says whether two candidates are worded and labelled alike, so that only their neighbours tell them apart."""
    return one.wording == other.wording and is_labelled(known, one) == is_labelled(known, other)


def _ranked(known: Traits, place: Place, page: Page, kind: ValueKind | None) -> list[_Scored]:
    seen = ((spot, traits_of(spot)) for spot in _candidates(known, place, page, kind))
    scored = (_Scored(spot_likeness(known, traits), spot, traits) for spot, traits in seen)
    return sorted(scored, key=lambda candidate: -candidate.score)


def _unclaimed(look: Look, ranked: list[_Scored]) -> list[_Scored]:
    """Drops the candidates that are more like another spot of the old page, such as the row after a deleted one."""
    claimed = {candidate.spot.span for candidate in ranked if _has_text_of_another(look, candidate.traits)}
    for rival in look.rivals:
        scores = [spot_likeness(rival, candidate.traits) for candidate in ranked]
        best = max(scores, default=0)
        claimed.update(
            candidate.spot.span
            for candidate, score in zip(ranked, scores, strict=True)
            if score + tuning.RIVAL_MARGIN > candidate.score and score + tuning.RIVAL_DOUBT >= best
        )
    return [candidate for candidate in ranked if candidate.spot.span not in claimed]


def _has_text_of_another(look: Look, seen: Traits) -> bool:
    """Says whether a candidate has the old text of another spot, and so is likely to be that spot.

    A value under the place's own label does not count, since one deadline may move to the date that another had.
    """
    if seen.digest not in look.others:
        return False
    owners = (rival for rival in look.rivals if rival.text == seen.text)
    is_ours = look.traits.wording == seen.wording and is_labelled(look.traits, seen)
    return not is_ours or any(is_labelled(rival, seen) for rival in owners)


def _is_named(look: Look, spot: Spot, unclaimed: list[_Scored]) -> bool:
    """Says whether the selector's id or class still names the place, whatever the place now says."""
    named = next((candidate for candidate in unclaimed if candidate.spot.span == spot.span), None)
    if not named or look.place.near or _BY_POSITION.search(look.place.select or ""):
        return False
    elsewhere = (other.score for other in unclaimed if not _overlap(other.spot.span, spot.span))
    return max(elsewhere, default=0) < max(named.score + tuning.NAME_MARGIN, tuning.SURE)


def _best_disjoint(ranked: list[_Scored], count: int) -> list[_Scored]:
    """Returns up to `count` of the best candidates, without any that overlaps a better one."""
    kept: list[_Scored] = []
    for candidate in ranked:
        if len(kept) < count and not any(_overlap(candidate.spot.span, other.spot.span) for other in kept):
            kept.append(candidate)
    return kept


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _candidates(known: Traits, place: Place, page: Page, kind: ValueKind | None) -> list[Spot]:
    """Collects the spots worth scoring: those that the place selects, and those near its old text and labels."""
    spots = matching_spots(place, page, kind)[: tuning.MOST_HITS]
    for index in sorted(set(_line_numbers(known, page))):
        passage = page.passages[index]
        if known.is_block:
            spots += _blocks(known, passage)
        else:
            spots += (Spot(passage.element, (span,)) for span in _stretches(known, place, passage, kind))
    distinct = list({spot.spans: spot for spot in reversed(spots)}.values())[::-1]
    return list(filterfalse(_is_outdated, distinct)) if _stated_current_value(known) else distinct


def _stated_current_value(known: Traits) -> bool:
    """Says whether the place was a line with a value that was neither struck out nor labelled as a former one."""
    if known.is_block or known.wording == known.text:
        return False
    texts = (f"{label} {known.text}" for label in (known.lead or known.before, *known.labels))
    return not any(is_called_former(text, value.start) for text in texts for value in find_values(text))


def _is_outdated(spot: Spot) -> bool:
    """Says whether a spot is a former value that is shown beside the new one, and so only looks like the place."""
    page, (start, end) = spot.page, spot.span
    if not spot.live.strip():  # struck out
        return bool(values_within(page, page.passage_at(start).start, page.passage_at(end - 1).end))
    own = values_within(page, start, end) if len(spot.lines) == 1 else {}
    if not own or not all(is_called_former(page.live, at) for at, _ in own):
        return False
    around = values_within(page, max(start - SUCCESSOR_REACH, 0), end + SUCCESSOR_REACH)
    return own.keys() <= former_among(page.live, around)


def _line_numbers(known: Traits, page: Page) -> Iterator[int]:
    """Yields the numbers of the lines that resemble the place's old text, or stand near its old labels."""
    lines = [trait_text(passage.text, tuning.LONGEST_STRETCH) for passage in page.passages]
    openings = [line[: tuning.LONGEST_CLUE] for line in lines]

    def like(text: str, choices: list[str], count: int) -> list[int]:
        found = process.extract(text, choices, scorer=fuzz.ratio, limit=count, score_cutoff=30) if text else []
        return [index for _, _, index in found]

    if known.is_block:
        for line in known.text.split("\n")[: tuning.SIMILAR_LINES]:
            yield from like(line, openings, 2)
    else:
        stretch = f"{known.lead} {known.text} {known.tail}".strip()
        yield from like(stretch, [line[: tuning.LONGEST_TEXT] for line in lines], tuning.SIMILAR_LINES)
        if known.lead or known.tail:
            longer = {at: line for at, line in enumerate(lines) if len(line) > len(stretch)}
            found = process.extract(stretch, longer, scorer=fuzz.partial_ratio, limit=tuning.SIMILAR_LABELS)
            yield from (index for _, _, index in found)
        yield from islice((at for at, line in enumerate(lines) if known.text in line), tuning.SIMILAR_LINES)
    below = [(label, tuning.CARD_LINES) for label in (*known.labels, *known.titles, known.heading)]
    for text, reach in (*below, (known.lead, 1), (known.before, 1)):
        for index in like(text, openings, tuning.SIMILAR_LABELS):
            yield from range(index, min(index + reach + 1, len(lines)))
    yield from (max(index - 1, 0) for index in like(known.after, openings, tuning.SIMILAR_LABELS))


def _blocks(known: Traits, passage: Passage) -> Iterator[Spot]:
    for element in upwards(element_at(passage.page, passage.start)):
        size = element.end - element.start
        if size > known.size * tuning.MOST_GROWTH:
            return
        if size * tuning.MOST_GROWTH >= known.size:
            yield Spot.of(element)


def _stretches(known: Traits, place: Place, passage: Passage, kind: ValueKind | None) -> Iterator[Span]:
    """Yields a line and those of its parts that could be the place, since a redesign may join a cell to its label."""
    line = passage.start, passage.end
    yield line
    parts: list[Span] = []
    if known.is_bare:
        parts += ((passage.start + value.start, passage.start + value.end) for value in passage.values)
    if place.near:
        parts += find_near(place.near, passage.page, line, kind)
    if not known.is_bare and (head := words(known.lead)) and (tail := words(known.tail)):
        parts += find_near(f"{head[-1]} {STAR} {tail[0]}", passage.page, line)
    if known.lead or known.tail or any(trait_text(passage.text).startswith(label) for label in known.labels):
        inner = (e for e in passage.element.descendants() if passage.start <= e.start < e.end <= passage.end)
        parts += ((element.start, element.end) for element in inner)
        if colon := passage.text.replace("：", ":").partition(":")[2].strip():
            parts.append((passage.end - len(colon), passage.end))
        if known.size <= tuning.LONGEST_TEXT and (at := passage.text.lower().find(known.text)) >= 0:
            parts.append((passage.start + at, min(passage.start + at + len(known.text), passage.end)))
    yield from (span for span in parts[: tuning.MOST_HITS] if span[0] < span[1])
