"""The fields of records beside title and price, aligned across a list and named."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from statistics import mode
from typing import NamedTuple

from pages.context import context_of
from pages.elements import Element, Run, Span
from pages.page import Page
from pages.spans import upwards
from segmentation import tuning
from segmentation.extent import Extent
from segmentation.markup import CONTROLS, main_class
from segmentation.vocabulary import BUTTON_NAME, FIELD_NAME, LABELLED

_CONTROLS = CONTROLS | {"label"}
_NAMES_OF_TAGS = {"time": "date", "del": "was", "s": "was", "dd": "description", "address": "address"}
_SEPARATORS = " -–—:：,|·/•"


class Cell(NamedTuple):
    text: str
    label: str  # as the record itself gives it
    element: Element


def find_fields(extents: Sequence[Extent], taken: Sequence[list[Span]]) -> list[dict[str, str]]:
    """`taken` holds the spans of each record's title and prices."""
    rows = [_by_slot(extent, spans) for extent, spans in zip(extents, taken, strict=True)]
    columns: dict[object, list[Cell]] = defaultdict(list)
    for row in rows:
        for slot, cell in row.items():
            columns[slot].append(cell)
    properties = _schema_properties(extents[0].page)
    names: dict[object, str] = {}
    used: Counter[str] = Counter()
    for slot, cells in columns.items():
        name = _name(cells, properties)
        used[name] += 1
        names[slot] = name if used[name] == 1 else f"{name} {used[name]}"
    return [{names[slot]: cell.text for slot, cell in row.items()} for row in rows]


def _by_slot(extent: Extent, taken: list[Span]) -> dict[object, Cell]:
    """A field's slot is its label or else its markup, so a missing field shifts no other."""
    slots: dict[object, Cell] = {}
    for cell in _cells(extent, taken):
        place = cell.label or extent.slot_of(cell.element)[:2]
        slots[next(slot for number in count() if (slot := (place, number)) not in slots)] = cell
        if len(slots) == tuning.MOST_FIELDS:
            break
    return slots


def _cells(extent: Extent, taken: list[Span]) -> Iterator[Cell]:
    label = ""
    for start, end, element in _stretches(extent, taken):
        text = extent.page.text[start:end]
        if (found := LABELLED.match(text)) and not label:
            label, text = found[1].strip(), text[found.end() :]
        elif element.tag in ("dt", "th") and not label:
            label, text = text, ""
        if any(map(str.isalnum, text)):
            is_negative = text[0] == "-" and text[1:2] != " "
            yield Cell(text if is_negative else text.strip(_SEPARATORS), label, element)
            label = ""


def _stretches(extent: Extent, taken: list[Span]) -> Iterator[Run]:
    """The runs that are free, joined where they are in one line and one field."""
    text, current = extent.page.text, None
    for start, end, element in _free_runs(extent, taken):
        holder = next(filter(_divides, upwards(element)))
        if current and holder is current.element and text[current.end : start] in ("", " "):
            current = Run(current.start, end, holder)
            continue
        if current:
            yield current
        current = Run(start, end, holder)
    if current:
        yield current


def _free_runs(extent: Extent, taken: list[Span]) -> Iterator[Run]:
    taken = sorted(taken)
    for start, end, element in extent.runs:
        if any(left <= start and end <= right for left, right in taken):
            continue
        if _is_control(element) or (element.parent and _is_control(element.parent)):
            continue
        for left, right in taken:
            if left < end and start < right:
                if start < left:
                    yield Run(start, left, element)
                start = right
        if start < end:
            yield Run(start, end, element)


def _is_control(element: Element) -> bool:
    return element.tag in _CONTROLS or (element.tag == "a" and bool(BUTTON_NAME.search(element.attr("class"))))


def _divides(element: Element) -> bool:
    """Whether it sets a field apart. Emphasis and links within a sentence do not."""
    if element.block or element.tag in ("time", "del", "s") or element.attr("itemprop"):
        return True
    parent = element.parent
    if not (parent and element.tag == "span" and element.attr("class")) or len(parent.children) > tuning.MOST_FIELDS:
        return False
    own_text = parent.end - parent.start - sum(child.end - child.start + 1 for child in parent.children)
    return own_text < len(parent.children)


def _name(cells: list[Cell], properties: dict[str, str]) -> str:
    text, label, element = cells[0]
    if named := label or element.attr("itemprop") or element.attr("data-label") or element.attr("data-title"):
        return named
    if header := context_of(element.page.passage_at(element.start)).column:
        return header.replace("\n", " ")
    if known := mode(properties.get(cell.text) for cell in cells):
        return known
    if element.tag in _NAMES_OF_TAGS:
        return _NAMES_OF_TAGS[element.tag]
    if word := FIELD_NAME.search(main_class(element.attr("class"))):
        return word[0].lower()
    return "description" if len(text) > tuning.LONGEST_FIELD_LINE / 2 else "field"


def _schema_properties(page: Page) -> dict[str, str]:
    """The schema.org property that holds each text in the page's JSON-LD."""
    properties: dict[str, str] = {}

    def note(thing: dict[str, object]) -> None:
        properties.update(
            {str(value): key for key, value in thing.items() if isinstance(value, str) and key[:1] != "@"}
        )

    for script in page.json_ld:
        try:
            json.loads(script, object_hook=note)
        except (ValueError, RecursionError):
            continue
    return properties
