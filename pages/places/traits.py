"""What a spot looks like, and how alike two spots are."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nsmallest
from itertools import islice
from zlib import crc32

from rapidfuzz.fuzz import ratio, token_set_ratio

from pages.context import context_of
from pages.elements import Element, Passage
from pages.places import tuning
from pages.places.naming import names_of, tightest
from pages.places.spot import Line, Spot
from pages.words import fold, words

_AROUND_LABELS = " :|-–—•·*,;"


@dataclass(frozen=True, slots=True)
class Traits:
    """Texts are folded and cut short."""

    text: str  # of a spot with several lines, a sample of them
    wording: str  # the text with each value replaced by a mark for its kind
    size: int  # characters
    lead: str = ""  # the wording before it in its line
    tail: str = ""
    labels: tuple[str, ...] = ()  # its row or term, its column, and the first lines of the cards around it
    heading: str = ""
    before: str = ""  # the line above
    after: str = ""
    names: tuple[str, ...] = ()  # its tag, id and classes, and those of the elements around it
    selector: str = ""

    @property
    def is_block(self) -> bool:
        return "\n" in self.text

    @property
    def is_bare(self) -> bool:
        """Whether it is values with no words of its own, so that only its surroundings say what it is."""
        return not any(map(str.isalpha, self.wording))


def traits_of(spot: Spot) -> Traits:
    lines, passages, element = spot.lines, spot.page.passages, tightest(spot)
    first, last = lines[0], lines[-1]
    # Lines are sampled by their hash, so that the sample is the same in any order.
    sample = nsmallest(tuning.SAMPLED_LINES, lines, key=lambda line: crc32(line.live.encode(errors="replace")))
    longest = tuning.LONGEST_TEXT if len(lines) == 1 else tuning.LONGEST_CLUE
    heading = spot.page.headings[first.passage.index]
    above, below = first.passage.index - 1, last.passage.index + 1
    return Traits(
        text="\n".join(clue(line.passage.text[line.start : line.end], longest) for line in sample),
        wording="\n".join(clue(_wording(line), longest) for line in sample),
        size=sum(end - start for start, end in spot.spans),
        lead=clue(_wording(Line(first.passage, 0, first.start))[-tuning.LONGEST_LEAD :]),
        tail=clue(_wording(Line(last.passage, last.end, len(last.passage.text)))[: tuning.LONGEST_LEAD]),
        labels=tuple(dict.fromkeys(filter(None, map(clue, _labels(spot))))),
        heading=clue(heading.text) if heading else "",
        before=clue(passages[above].text) if above >= 0 else "",
        after=clue(passages[below].text) if below < len(passages) else "",
        names=(element.tag, *(name for e in (element, *islice(element.ancestors(), 2)) for name in names_of(e))),
        selector=element.selector,
    )


def clue(text: str, longest: int = tuning.LONGEST_CLUE) -> str:
    return (fold(text[: 2 * longest]).strip(_AROUND_LABELS) or text.strip())[:longest]


def likeness(known: Traits, seen: Traits) -> float:
    """From 0 to 1. A redesign turns a row's label into a card's heading, so a label counts in any of these roles."""
    introductions = (*seen.labels, seen.lead, seen.heading, seen.before)
    clues = [
        (tuning.TEXT_WEIGHT, _own_likeness(known, seen)),
        (tuning.KIND_WEIGHT, float(known.wording == seen.wording) if known.is_bare else _own_wording(known, seen)),
        (tuning.HEADING_WEIGHT, _best(known.heading, (seen.heading, *seen.labels))),
        (tuning.NEIGHBOUR_WEIGHT, _alike(known.before, seen.before)),
        (tuning.NEIGHBOUR_WEIGHT, _alike(known.after, seen.after)),
        (tuning.NAMES_WEIGHT, _overlap(set(known.names), set(seen.names))),
        (tuning.POSITION_WEIGHT, float(known.selector == seen.selector)),
        *((tuning.LABEL_WEIGHT, _best(label, introductions)) for label in known.labels),
    ]
    if known.lead:
        clues.append((tuning.LEAD_WEIGHT, _best(known.lead, (seen.lead,) if seen.lead else introductions)))
    if known.tail:
        clues.append((tuning.LEAD_WEIGHT, _alike(known.tail, seen.tail or seen.after)))
    return sum(weight * score for weight, score in clues) / sum(weight for weight, _ in clues)


def identifies(known: Traits, seen: Traits) -> bool:
    """Whether anything but its position says that it is the same thing, not another that took its place."""
    introductions = (*seen.labels, seen.lead, seen.heading, seen.before)
    naming = [label for label in (known.lead, *known.labels) if label]
    if naming and all(_best(label, introductions) >= tuning.RECOGNISED for label in naming):
        return True
    if not known.is_bare:
        own = max(_own_likeness(known, seen), _own_wording(known, seen))
    else:
        own = 0 if naming else max(known.text == seen.text, known.wording == seen.wording and _beside(known, seen))
    between = min(_alike(known.before, seen.before), _alike(known.after, seen.after))
    return max(own, between, _alike(known.tail, seen.tail) if known.tail else 0) >= tuning.RECOGNISED


def _beside(known: Traits, seen: Traits) -> float:
    return max(_alike(known.before, seen.before), _alike(known.after, seen.after))


def _own_likeness(known: Traits, seen: Traits) -> float:
    if not (known.is_block or seen.is_block):
        return _alike(known.text, seen.text) if not known.is_bare else float(known.text == seen.text)
    return _overlap(set(words(known.text)), set(words(seen.text))) * _size_likeness(known, seen)


def _own_wording(known: Traits, seen: Traits) -> float:
    if not (known.is_block or seen.is_block):
        return _alike(known.wording, seen.wording)
    return _overlap(set(known.wording.split("\n")), set(seen.wording.split("\n")))


def _size_likeness(known: Traits, seen: Traits) -> float:
    return float((min(known.size, seen.size) / max(known.size, seen.size)) ** 0.25)


def _best(text: str, choices: tuple[str, ...]) -> float:
    return max(_alike(text, choice) for choice in choices)


def _alike(one: str, other: str) -> float:
    """Unrelated texts share up to half of their letters, so the scale starts there."""
    if one == other or not one or not other:
        return float(one == other)
    score = max(ratio(one, other), tuning.CONTAINED * token_set_ratio(one, other))
    return tuning.INEXACT * max(score / 50 - 1, 0)


def _overlap(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 0


def _wording(line: Line) -> str:
    text, parts, at = line.passage.text, [], line.start
    for value in line.passage.values:
        if line.start < value.end and value.start < line.end:
            parts += [text[at : value.start], tuning.KIND_MARKS.get(value.kind, "#")]
            at = value.end
    return "".join(parts) + text[at : line.end]


def _labels(spot: Spot) -> Iterator[str]:
    passage = spot.lines[0].passage
    context = context_of(passage)
    yield from (label for label in (context.label, context.column) if label not in spot.live)
    openers = (opener.text for card in _cards(spot) if (opener := _opener(card, passage)))
    yield from islice(dict.fromkeys(openers), 2)


def _cards(spot: Spot) -> Iterator[Element]:
    """The elements around it that hold a few lines, nearest first."""
    for element in (spot.element, *spot.element.ancestors()):
        if len(element.passages) > len(spot.lines) + tuning.CARD_LINES:
            return
        yield element


def _opener(card: Element, passage: Passage) -> Passage | None:
    """Its first line, unless that is just another item of the same list."""
    first = card.page.passage_at(card.start)
    item = next((child for child in card.children if child.start <= passage.start < child.end), None)
    lead = next((child for child in card.children if child.start < child.end), None)
    is_list = item and lead and (item.tag, item.classes[:1]) == (lead.tag, lead.classes[:1]) and item.tag != "td"
    return None if first.index >= passage.index or is_list else first
