"""Decides which part of each record is its title."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from pages.context import context_of
from pages.page import HEADINGS, Element, Page, Span
from pages.values import ValueKind, find_values
from segmentation import tuning
from segmentation.lists import DetailPages
from segmentation.markup import BOLD, CONTROLS, holders_within, spans_lines
from segmentation.pieces import Extent
from segmentation.prices import has_amount
from segmentation.reading import is_cut, letters_and_digits
from segmentation.vocabulary import BUTTON_NAME, TITLE_LABEL, TITLE_NAME

_TITLE_SEPARATORS = str.maketrans(dict.fromkeys("–—｜·»", "|"))
_FIELD_KINDS = (ValueKind.DATE, ValueKind.TIME, ValueKind.MONEY)


class TitleOption(NamedTuple):
    """A part of a record that could be its title."""

    span: Span
    text: str
    slot: object  # a key for its markup, which the like part of every record shares
    place: object  # its slot, and the number of earlier parts of its record in the same slot
    element: Element
    priced: bool


def find_titles(extents: Sequence[Extent], details: DetailPages) -> list[Span]:
    """Finds each record's title: what its detail page calls it, or else the part that looks most like a title."""
    options = [list(_options(extent)) for extent in extents]
    repeats = Counter(pair for choices in options for pair in {(option.slot, option.text) for option in choices})
    often = max(tuning.LABEL_REPEATS, tuning.ROLE_SHARE * len(extents)) if len(extents) > 2 else 2
    confirmed = _confirmed_places(extents, options, details)
    slot_scores = _slot_scores(extents, options)
    priced = _priced_slots(options)
    titles = []
    for extent, choices in zip(extents, options, strict=True):
        scores = [
            slot_scores[option.slot]
            + _own_score(option, extent)
            - 2 * tuning.TITLE_REPEATED * (_is_only_values(option) and option.place not in confirmed)
            + tuning.TITLE_CONFIRMED * confirmed.get(option.place, 0)
            - tuning.TITLE_REPEATED * (repeats[option.slot, option.text] >= often and option.place not in confirmed)
            - tuning.TITLE_UNFIT * (option.priced and option.slot in priced)
            - tuning.TITLE_LATER * position
            for position, option in enumerate(choices)
        ]
        titles.append(choices[scores.index(max(scores))].span if choices else (extent.start, extent.start))
    return titles


def _options(extent: Extent) -> Iterator[TitleOption]:
    """Yields a record's possible titles: each run, and each element around it that is one line or a heading."""
    text = extent.page.text
    seen: set[Span] = set()
    earlier: Counter[object] = Counter()
    reach = tuning.TITLE_REACH
    if extent.anchor and extent.anchor.titled:  # a title does not come long after a link with a text of its own
        reach = min(reach, bisect_left(extent.runs, extent.anchor.element.end, key=attrgetter("start")) + 1)
    for start, end, element in extent.runs[:reach]:
        holders = [((start, end), element)]
        for holder in holders_within(element, (extent.start, extent.end)):
            if (span := (holder.start, holder.end)) != holders[-1][0]:
                if span in seen or (spans_lines(holder) and holder.tag not in HEADINGS):
                    break
                holders.append((span, holder))
        for span, holder in reversed(holders):
            seen.add(span)
            slot = extent.slot_of(holder), span == (holder.start, holder.end), _names_title(holder.attr("class"))
            priced = has_amount(extent.page, *span)
            yield TitleOption(span, text[span[0] : span[1]], slot, (slot, earlier[slot]), holder, priced)
            earlier[slot] += 1


def _slot_scores(extents: Sequence[Extent], options: list[list[TitleOption]]) -> dict[object, float]:
    """Scores each slot by how much its markup is that of a title, and by how many records have it."""
    usual = Counter(slot for choices in options for slot in {option.slot for option in choices})
    scores: dict[object, float] = {}
    for extent, choices in zip(extents, options, strict=True):
        for option in choices:
            if (slot := option.slot) not in scores:
                scores[slot] = _markup_score(option, extent) + tuning.TITLE_USUAL * usual[slot] / len(extents)
    return scores


def _priced_slots(options: list[list[TitleOption]]) -> set[object]:
    """Returns the slots that often hold a price. Elsewhere an amount is part of a title, such as "Gift card $50"."""
    every = Counter(option.slot for choices in options for option in choices)
    priced = Counter(option.slot for choices in options for option in choices if option.priced)
    return {slot for slot, count in priced.items() if count >= tuning.ROLE_SHARE * every[slot]}


def _markup_score(option: TitleOption, extent: Extent) -> float:
    around = list(holders_within(option.element, (extent.start, extent.end)))
    exact = [holder for holder in around if (holder.start, holder.end) == option.span]
    return (
        tuning.TITLE_IN_HEADING * any(holder.tag in HEADINGS or holder.tag == "dt" for holder in around)
        + tuning.TITLE_IN_BOLD * any(holder.tag in BOLD for holder in exact)
        + tuning.TITLE_NAMED * any(map(_is_named_title, exact))
        - tuning.TITLE_UNFIT * any(e.tag in CONTROLS or BUTTON_NAME.search(e.attr("class")) for e in exact)
    )


def _is_only_values(option: TitleOption) -> bool:
    """Says whether a text is a date, a time or a price and almost nothing else. A plain number may be a title."""
    values = [value for value in find_values(option.text, option.element.page.language) if value.kind in _FIELD_KINDS]
    rest = sum(map(str.isalnum, option.text)) - sum(sum(map(str.isalnum, value.text)) for value in values)
    return rest <= tuning.BULLET * bool(values)


def _own_score(option: TitleOption, extent: Extent) -> float:
    """Scores a possible title by its own text, and by whether it links to the detail page."""
    start, end = option.span
    score = 0.0
    for link in extent.detail_links:
        if link.start <= start and end <= link.end:
            score = max(score, tuning.TITLE_LINKED / (1 if (link.start, link.end) == option.span else 2))
    score -= tuning.TITLE_WORDLESS * (not any(map(str.isalpha, option.text)))
    return score - tuning.TITLE_UNFIT * (end - start > tuning.LONGEST_TITLE)


@lru_cache(maxsize=1024)
def _names_title(classes: str) -> bool:
    return bool(TITLE_NAME.search(classes))


def _is_named_title(element: Element) -> bool:
    if element.attr("itemprop") in ("name", "headline") or _names_title(element.attr("class")):
        return True
    return element.tag == "td" and bool(TITLE_LABEL.search(context_of(element.page.passage_at(element.start)).column))


def _confirmed_places(
    extents: Sequence[Extent], options: list[list[TitleOption]], details: DetailPages
) -> dict[object, float]:
    """Maps each place in the records to the share of the detail pages whose own name is the text at that place."""
    pages = (details.get(extent.detail_page) for extent in extents)
    read = [(choices, page) for choices, page in zip(options, pages, strict=True) if page]
    names = {page: _own_names(page) for _, page in read}
    # What several pages call themselves is the name of the site or of a category.
    pages_by_name = Counter(name for ranks in names.values() for name in set().union(*ranks))
    matches: Counter[object] = Counter()
    for choices, page in read:
        own = [{name for name in rank if pages_by_name[name] == 1} for rank in names[page]]
        found = ({option.place for option in choices if _is_among(option.text, rank)} for rank in own)
        matches.update(next(filter(None, found), ()))
    return {place: count / len(read) for place, count in matches.items()}


def _own_names(page: Page) -> list[set[str]]:
    """Lists what a detail page calls itself, surest first: in its main heading, its title, and a second heading."""
    main, second = ([heading.text for heading in page.select(tag)] for tag in ("h1", "h2"))
    parts = page.title.translate(_TITLE_SEPARATORS).replace(" - ", "|").split("|")
    return [set(map(letters_and_digits, texts)) - {""} for texts in (main, [page.title], parts, second[:1])]


def _is_among(text: str, names: set[str]) -> bool:
    return (
        any(name.startswith(letters_and_digits(text)) for name in names)
        if is_cut(text)
        else letters_and_digits(text) in names
    )
