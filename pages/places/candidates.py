"""The few spots of a page that are worth weighing against what a place looked like."""

from collections.abc import Iterator
from itertools import filterfalse, islice

from rapidfuzz import fuzz, process

from pages.elements import Passage, Span
from pages.former import SUCCESSOR_REACH, former_among, is_called_former
from pages.page import Page
from pages.places import Place, tuning
from pages.places.look import Traits
from pages.places.near import STAR, find_near
from pages.places.spot import Spot, hits
from pages.places.traits import clue
from pages.spans import element_at, upwards, values_within
from pages.values import ValueKind, find_values
from pages.words import words


def candidates(known: Traits, place: Place, page: Page, kind: ValueKind | None) -> list[Spot]:
    """What the place leads to as written, and what stands at or below lines like its text and its labels."""
    spots = hits(place, page, kind)[: tuning.MOST_HITS]
    for index in sorted(set(_line_numbers(known, page))):
        passage = page.passages[index]
        if known.is_block:
            spots += _blocks(known, passage)
        else:
            spots += (Spot(passage.element, (span,)) for span in _stretches(known, place, passage, kind))
    distinct = list({spot.spans: spot for spot in reversed(spots)}.values())[::-1]
    return list(filterfalse(_is_outdated, distinct)) if _stated_current_value(known) else distinct


def _stated_current_value(known: Traits) -> bool:
    """Whether the place was a line with a value that was neither struck out nor labelled as a former one."""
    if known.is_block or known.wording == known.text:
        return False
    texts = (f"{label} {known.text}" for label in (known.lead or known.before, *known.labels))
    return not any(is_called_former(text, value.start) for text in texts for value in find_values(text))


def _is_outdated(spot: Spot) -> bool:
    """The old value that a page keeps beside the new one looks most like the place, and is no longer it."""
    page, (start, end) = spot.page, spot.span
    if not spot.live.strip():  # struck out
        return bool(values_within(page, page.passage_at(start).start, page.passage_at(end - 1).end))
    own = values_within(page, start, end) if len(spot.lines) == 1 else {}
    if not own or not all(is_called_former(page.live, at) for at, _ in own):
        return False
    around = values_within(page, max(start - SUCCESSOR_REACH, 0), end + SUCCESSOR_REACH)
    return own.keys() <= former_among(page.live, around)


def _line_numbers(known: Traits, page: Page) -> Iterator[int]:
    lines = [clue(passage.text, tuning.LONGEST_STRETCH) for passage in page.passages]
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
    """The line, and the parts of it that could be the place: a redesign may join a cell to its label, or part them."""
    line = passage.start, passage.end
    yield line
    parts: list[Span] = []
    if known.is_bare:
        parts += ((passage.start + value.start, passage.start + value.end) for value in passage.values)
    if place.near:
        parts += find_near(place.near, passage.page, line, kind)
    if not known.is_bare and (lead := words(known.lead)) and (tail := words(known.tail)):
        parts += find_near(f"{lead[-1]} {STAR} {tail[0]}", passage.page, line)
    if known.lead or known.tail or any(clue(passage.text).startswith(label) for label in known.labels):
        inner = (e for e in passage.element.descendants() if passage.start <= e.start < e.end <= passage.end)
        parts += ((element.start, element.end) for element in inner)
        if colon := passage.text.replace("：", ":").partition(":")[2].strip():
            parts.append((passage.end - len(colon), passage.end))
        if known.size <= tuning.LONGEST_TEXT and (at := passage.text.lower().find(known.text)) >= 0:
            parts.append((passage.start + at, min(passage.start + at + len(known.text), passage.end)))
    yield from (span for span in parts[: tuning.MOST_HITS] if span[0] < span[1])
