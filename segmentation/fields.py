"""Finds the fields of records other than title and price, aligns them across the list, and names them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from statistics import mode
from typing import NamedTuple

from pages.context import context_of
from pages.page import Element, Page, Run, Span, element_at, nearest, upwards
from pages.values import ValueKind, find_values
from segmentation import tuning
from segmentation.lists import DetailPages
from segmentation.markup import CONTROLS, main_class
from segmentation.pieces import Extent
from segmentation.record import DAYS_IN
from segmentation.vocabulary import BUTTON_NAME, FIELD_NAME, LABELLED

_CONTROLS = CONTROLS | {"label"}
_NAMES_OF_TAGS = {"time": "date", "del": "was", "s": "was", "dd": "description", "address": "address"}
_NAMES_OF_KINDS = {
    ValueKind.DATE: "date",
    ValueKind.TIME: "time",
    ValueKind.MONEY: "other price",
    ValueKind.PHONE: "phone",
    ValueKind.EMAIL: "email",
    ValueKind.VERSION: "version",
}
_SEPARATORS = " -–—:：,|·/•"


class FieldText(NamedTuple):
    """The text of one field of one record."""

    text: str
    label: str  # the label that the record itself gives it, if any
    element: Element
    is_link: bool


def find_fields(extents: Sequence[Extent], taken: Sequence[list[Span]], details: DetailPages) -> list[dict[str, str]]:
    """Returns each record's fields by name. `taken` holds the spans of each record's title and prices.

    Texts for which nothing gives a name are joined into one field.
    """
    rows = [_by_slot(extent, spans) for extent, spans in zip(extents, taken, strict=True)]
    columns: dict[object, list[FieldText]] = defaultdict(list)
    for row in rows:
        for slot, cell in row.items():
            columns[slot].append(cell)
    labels = _schema_properties(extents[0].page) | _labels_on(filter(None, details.values()))
    fixed = {slot for slot, cells in columns.items() if _is_fixed_wording(cells)}
    captions = {cell.element.parent: cell.text for slot in fixed for cell in columns[slot] if _is_caption(cell)}
    names = {slot: _name(cells, labels, captions) for slot, cells in columns.items() if slot not in fixed}
    records = []
    for row in rows:
        texts: dict[str, list[str]] = defaultdict(list)
        for slot, cell in row.items():
            if slot in names:
                texts[names[slot]].append(cell.text)
        records.append({name: " · ".join(dict.fromkeys(parts)) for name, parts in texts.items()})
    return records


def _is_fixed_wording(cells: list[FieldText]) -> bool:
    """Says whether a column is the template's own words: the same link or caption in every record that has it."""
    first = cells[0]
    is_same = len(cells) >= tuning.LABEL_REPEATS and len({cell.text for cell in cells}) == 1 and not first.label
    return is_same and (first.is_link or _is_caption(first))


def _is_caption(cell: FieldText) -> bool:
    """Says whether a text is the caption of a value: its parent holds just one other text, which has that value."""
    parent = cell.element.parent
    others = [child.text for child in parent.children if child is not cell.element and child.text] if parent else []
    return len(others) == 1 and "\n" not in others[0] and bool(find_values(others[0])) and not find_values(cell.text)


def _by_slot(extent: Extent, taken: list[Span]) -> dict[object, FieldText]:
    """Maps each field of a record to its slot: its label or else its markup, so a missing field shifts no other."""
    slots: dict[object, FieldText] = {}
    for cell in _field_texts(extent, taken):
        place = cell.label or extent.slot_of(cell.element)[:2]
        slots[next(slot for number in count() if (slot := (place, number)) not in slots)] = cell
        if len(slots) == tuning.MOST_FIELDS:
            break
    return slots


def _field_texts(extent: Extent, taken: list[Span]) -> Iterator[FieldText]:
    label = ""
    for start, end, element in _stretches(extent, taken):
        text = extent.page.text[start:end]
        if (found := LABELLED.match(text)) and not label:
            label, text = found[1].strip(), text[found.end() :]
        elif element.tag in ("dt", "th") and not label:
            label, text = text, ""
        if any(map(str.isalnum, text)):
            is_negative = text[0] == "-" and text[1:2] != " "
            is_link = nearest(element_at(extent.page, start), "a") not in (None, *extent.detail_links[:1])
            yield FieldText(text if is_negative else text.strip(_SEPARATORS), label, element, is_link)
            label = ""


def _stretches(extent: Extent, taken: list[Span]) -> Iterator[Run]:
    """Yields a record's text outside its title and prices, in stretches that are each one line of one field."""
    text, current = extent.page.text, None
    for start, end, element in _free_runs(extent, taken):
        holder = next(filter(_sets_field_apart, upwards(element)))
        if current and holder is current.element and text[current.end : start] in ("", " "):
            current = Run(current.start, end, holder)
            continue
        if current:
            yield current
        current = Run(start, end, holder)
    if current:
        yield current


def _free_runs(extent: Extent, taken: list[Span]) -> Iterator[Run]:
    """Yields the runs of a record's text, without its buttons and without the spans that are `taken`."""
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


def _sets_field_apart(element: Element) -> bool:
    """Says whether an element sets a field apart. Emphasis and links within a sentence do not."""
    if element.block or element.tag in ("time", "del", "s") or element.attr("itemprop"):
        return True
    parent = element.parent
    if not (parent and element.tag == "span" and element.attr("class")) or len(parent.children) > tuning.MOST_FIELDS:
        return False
    own_text = parent.end - parent.start - sum(child.end - child.start + 1 for child in parent.children)
    return own_text < len(parent.children)


def _name(cells: list[FieldText], labels: dict[str, str], captions: dict[Element | None, str]) -> str:
    """Names a column by the page's own words, else by its markup, else by its kind of value."""
    text, label, element, _ = cells[0]
    if named := label or element.attr("itemprop") or element.attr("data-label") or element.attr("data-title"):
        return named
    if header := context_of(element.page.passage_at(element.start)).column or captions.get(element.parent):
        return header.replace("\n", " ")
    if known := [labels[cell.text] for cell in cells if cell.text in labels]:
        return mode(known)
    if element.tag in _NAMES_OF_TAGS:
        return _NAMES_OF_TAGS[element.tag]
    if word := FIELD_NAME.search(main_class(element.attr("class"))):
        return word[0].lower()
    if kind := mode(_kind_of_value(cell) for cell in cells[: tuning.SAMPLE]):
        return kind
    return "description" if len(text) > tuning.SHORT_LINE / 2 else "details"


def _kind_of_value(cell: FieldText) -> str:
    """Returns the name for a field whose text is mostly values, such as "date". It is empty for any other field."""
    values = find_values(cell.text, cell.element.page.language)
    if not values or 2 * sum(len(value.text) for value in values) < len(cell.text):
        return ""
    return "duration" if values[0].unit in DAYS_IN else _NAMES_OF_KINDS.get(values[0].kind, "")


def _labels_on(pages: Iterable[Page]) -> dict[str, str]:
    """Maps each text of the detail pages to the label that they give it, as in "Tutor: Ann Lee"."""
    labels = {}
    for line in (line for page in pages for line in page.passages):
        if found := LABELLED.match(line.text):
            labels[line.text[found.end() :]] = found[1].strip()
        elif line.element.tag in ("dd", "td") and (found := LABELLED.match(f"{context_of(line).label}: ")):
            labels[line.text] = found[1].strip()
    return labels


def _schema_properties(page: Page) -> dict[str, str]:
    """Maps each text in the page's JSON-LD to the schema.org property that holds it."""
    properties: dict[str, str] = {}

    def note(thing: dict[str, object]) -> None:
        properties.update(
            {str(value): key for key, value in thing.items() if isinstance(value, str) and key[:1] != "@"}
        )

    for script in page.landmarks.json_ld:
        try:
            json.loads(script, object_hook=note)
        except (ValueError, RecursionError):
            continue
    return properties
