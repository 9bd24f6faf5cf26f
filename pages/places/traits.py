"""Describes a spot by the traits that help to find it again, and scores how alike two spots are."""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nsmallest
from itertools import islice
from zlib import crc32

from rapidfuzz import fuzz

from pages.context import context_of
from pages.page import Element, Passage, upwards
from pages.places import Place, tuning
from pages.places.naming import css_names, tightest
from pages.places.spot import Spot, SpotLine
from pages.values import ValueKind, find_values
from pages.words import fold, words

_AROUND_LABELS = " :|-–—•·*,;"
_ITEMS = frozenset({"li", "tr"})


@dataclass(frozen=True, slots=True)
class Traits:
    """What a spot says and what surrounds it. The texts are folded and cut short."""

    text: str  # for a spot with several lines, a sample of them
    wording: str  # the text with each value replaced by a mark for its kind
    size: int  # characters
    lead: str = ""  # the wording before it in its line
    tail: str = ""  # the wording after it
    labels: tuple[str, ...] = ()  # the labels of its row and its column
    titles: tuple[str, ...] = ()  # the first lines of the cards around it
    heading: str = ""
    before: str = ""  # the line above
    after: str = ""  # the line below
    names: tuple[str, ...] = ()  # its tag, id and classes, and those of the elements around it
    selector: str = ""

    @property
    def introductions(self) -> tuple[str, ...]:
        """All the texts that may label the spot. A redesign may turn a row's label into a card's heading."""
        return (*self.labels, *self.titles, self.lead, self.heading, self.before)

    @property
    def digest(self) -> int:
        return crc32(self.text.encode(errors="replace"))

    @property
    def is_block(self) -> bool:
        return "\n" in self.text

    @property
    def is_bare(self) -> bool:
        """Whether the spot is values with no words of its own, so that only its surroundings say what it is."""
        return not any(map(str.isalpha, self.wording))


@dataclass(frozen=True, slots=True)
class Look:
    """What a place looked like when it was last seen, together with the spots that could be mistaken for it."""

    place: Place  # the selector and `near` words that found it then
    traits: Traits
    rivals: tuple[Traits, ...] = ()  # the other spots of the page that it could most easily be taken for
    others: tuple[int, ...] = ()  # hashes of what the spots around it, and those like it, said
    several: bool = False  # its selector matched several elements


def traits_of(spot: Spot) -> Traits:
    lines, passages, element = spot.lines, spot.page.passages, tightest(spot)
    first, last = lines[0], lines[-1]
    # Lines are sampled by their hash, so that the sample is the same in any order.
    sample = nsmallest(tuning.SAMPLED_LINES, lines, key=lambda line: crc32(line.live.encode(errors="replace")))
    longest = tuning.LONGEST_TEXT if len(lines) == 1 else tuning.LONGEST_CLUE
    heading = spot.page.headings[first.passage.index]
    above, below = first.passage.index - 1, last.passage.index + 1
    labels = tuple(trait_text(label) for label in _labels(first.passage) if label not in spot.live)
    return Traits(
        text="\n".join(trait_text(line.passage.text[line.start : line.end], longest) for line in sample),
        wording="\n".join(trait_text(_wording(line), longest) for line in sample),
        size=sum(end - start for start, end in spot.spans),
        lead=trait_text(_wording(SpotLine(first.passage, 0, first.start))[-tuning.LONGEST_LEAD :]),
        tail=trait_text(_wording(SpotLine(last.passage, last.end, len(last.passage.text)))[: tuning.LONGEST_LEAD]),
        labels=labels,
        titles=tuple(title for title in islice(dict.fromkeys(_titles(spot)), 2) if title not in labels),
        heading=trait_text(heading.text) if heading else "",
        before=trait_text(passages[above].text) if above >= 0 else "",
        after=trait_text(passages[below].text) if below < len(passages) else "",
        names=(element.tag, *(name for e in islice(upwards(element), 3) for name in css_names(e))),
        selector=element.selector,
    )


def _labels(passage: Passage) -> tuple[str, ...]:
    """Returns a passage's label, and its column's header if that is needed to tell the cells of its row apart."""
    context = context_of(passage)
    is_only_cell = context.row == context.label
    # In a table without headers, the first row holds values like the others.
    kinds = {value.kind for value in passage.values} - {ValueKind.NUMBER}
    is_data = any(value.kind in kinds for value in find_values(context.column, passage.page.language))
    return (context.label,) if is_only_cell or is_data else (context.label, context.column)


def trait_text(text: str, longest: int = tuning.LONGEST_CLUE) -> str:
    """Returns a text in the form that traits keep: folded, without surrounding punctuation, and cut short."""
    return (fold(text[: 2 * longest]).replace("\n", " ").strip(_AROUND_LABELS) or text.strip())[:longest]


def spot_likeness(known: Traits, seen: Traits) -> float:
    """Scores how alike two spots are, from 0 to 1."""
    clues = [
        (tuning.BLOCK_WEIGHT if known.is_block else tuning.TEXT_WEIGHT, _text_likeness(known, seen)),
        (tuning.KIND_WEIGHT, _wording_likeness(known, seen)),
        (tuning.HEADING_WEIGHT, _best_likeness(known.heading, (seen.heading, *seen.labels, *seen.titles))),
        (tuning.NEIGHBOUR_WEIGHT, _alike(known.before, seen.before)),
        (tuning.NEIGHBOUR_WEIGHT, _alike(known.after, seen.after)),
        (tuning.NAMES_WEIGHT, _shared_part(set(known.names), set(seen.names))),
        (tuning.POSITION_WEIGHT, float(known.selector == seen.selector)),
        *((tuning.LABEL_WEIGHT, _best_likeness(label, seen.introductions)) for label in known.labels),
        *((tuning.TITLE_WEIGHT, _best_likeness(title, (*seen.introductions, seen.after))) for title in known.titles),
    ]
    if known.lead:
        clues.append(
            (tuning.LEAD_WEIGHT, _best_likeness(known.lead, (seen.lead,) if seen.lead else seen.introductions))
        )
    if known.tail:
        clues.append((tuning.LEAD_WEIGHT, _best_likeness(known.tail, (seen.tail or seen.after,))))
    strays = bool(seen.tail and not known.tail) + bool(seen.lead and not known.lead and seen.lead not in known.labels)
    likeness = sum(weight * score for weight, score in clues) / sum(weight for weight, _ in clues)
    return likeness - strays * tuning.STRAY_WORDS


def is_labelled(known: Traits, seen: Traits) -> bool:
    """Says whether the seen spot has all the known spot's labels or, if that had none, a title of its card."""
    labels = [label for label in (known.lead, *known.labels) if label]
    if labels:
        return all(_best_likeness(label, seen.introductions) >= tuning.RECOGNISED for label in labels)
    return any(_best_likeness(title, seen.introductions) >= tuning.RECOGNISED for title in known.titles)


def identifies(known: Traits, seen: Traits) -> bool:
    """Says whether a spot's words, labels or neighbours show it to be the place. Its position alone does not."""
    own = _text_likeness(known, seen)
    same_markup = known.names == seen.names and known.selector == seen.selector
    same_wording = max(own, _wording_likeness(known, seen)) >= tuning.RECOGNISED
    neighbours = _recognised(known.before, seen.before) + _recognised(known.after, seen.after)
    if is_labelled(known, seen) and (same_wording or same_markup or seen.lead):
        return True
    if neighbours == 2 and (same_markup or own >= tuning.FAINTLY_RECOGNISED):
        return True
    return same_wording and (not known.is_bare or _identifies_value(known, seen, neighbours))


def _identifies_value(known: Traits, seen: Traits, neighbours: int) -> bool:
    """Says whether the words around a bare value show it to be the place, since all amounts are worded alike."""
    if known.tail and _recognised(known.tail, seen.tail):
        return True
    had_label = known.lead or known.labels or known.titles
    return neighbours == 2 if had_label else neighbours > 0 or known.text == seen.text


def _recognised(one: str, other: str) -> bool:
    return _alike(one, other) >= tuning.RECOGNISED


def _text_likeness(known: Traits, seen: Traits) -> float:
    if known.text == seen.text and known.size == seen.size:
        return 1
    smaller, larger = sorted((known.size, seen.size))
    sizes: float = (smaller / larger) ** (1 if known.is_block else tuning.SIZE_POWER)
    if not (known.is_block or seen.is_block):
        return (
            0 if known.is_bare else max(_alike(known.text, seen.text), _best_likeness(known.text, (seen.text,)) * sizes)
        )
    return tuning.INEXACT * _shared_part(set(words(known.text)), set(words(seen.text))) * sizes


def _wording_likeness(known: Traits, seen: Traits) -> float:
    if not (known.is_block or seen.is_block):
        return float(known.wording == seen.wording) if known.is_bare else _alike(known.wording, seen.wording)
    return _shared_part(set(known.wording.split("\n")), set(seen.wording.split("\n")))


def _best_likeness(text: str, choices: tuple[str, ...]) -> float:
    """Scores a label against the closest choice, allowing for words that it gained or lost."""
    contained = tuning.CONTAINED * max(fuzz.token_set_ratio(text, choice) for choice in choices)
    return max(_scaled(contained), *(_alike(text, choice) for choice in choices))


def _alike(one: str, other: str) -> float:
    return 1 if one == other else _scaled(fuzz.ratio(one, other))


def _scaled(score: float) -> float:
    """Turns a percentage of shared letters into a likeness. Unrelated texts share up to half, which counts as none."""
    return tuning.INEXACT * max(score / 50 - 1, 0)


def _shared_part(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 0


def _wording(line: SpotLine) -> str:
    """Returns a line's text with each value replaced by the mark for its kind."""
    text, parts, at = line.passage.text, [], line.start
    for value in line.passage.values:
        if line.start < value.end and value.start < line.end:
            parts += [text[at : value.start], tuning.KIND_MARKS.get(value.kind, "#")]
            at = value.end
    return "".join(parts) + text[at : line.end]


def _titles(spot: Spot) -> Iterator[str]:
    """Yields the titles of the cards around a spot, nearest first. A card is an element that holds a few lines."""
    for card in upwards(spot.element):
        if len(card.passages) > len(spot.lines) + tuning.CARD_LINES:
            return
        if title := _title(card, spot):
            yield trait_text(title.text)


def _title(card: Element, spot: Spot) -> Passage | None:
    """Returns a card's first line outside the spot, unless that is just another item of the same list."""
    first, last = spot.lines[0].passage, spot.lines[-1].passage
    other = next((passage for passage in card.passages if not first.index <= passage.index <= last.index), None)
    if not other:
        return None
    heading = spot.page.headings[first.index]
    if heading and heading.index > other.index and heading.element.tag == other.element.tag:
        return None  # it heads an earlier card
    ours, theirs = (
        next((child for child in card.children if child.start <= passage.start < child.end), None)
        for passage in (first, other)
    )
    if not (ours and theirs) or (ours.tag, ours.classes[:1]) != (theirs.tag, theirs.classes[:1]):
        return other
    return None if ours.tag in _ITEMS or len(card.children) > tuning.MOST_FIELDS else other
