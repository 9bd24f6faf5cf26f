"""Which part of a record is its title."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from pages.context import context_of
from pages.elements import HEADINGS, Element, Span
from pages.page import Page
from pages.words import fold
from segmentation import tuning
from segmentation.extent import Extent
from segmentation.lists import Details
from segmentation.markup import BOLD, lineage, spans_lines
from segmentation.vocabulary import BUTTON_NAME, PRICE_SIGN, TITLE_LABEL, TITLE_NAME


class Option(NamedTuple):
    span: Span
    text: str
    slot: object  # the same for the like part of every record
    element: Element


def find_titles(extents: Sequence[Extent], details: Details) -> list[Span]:
    """Each record's likeliest part, by its own text and links and by what the like parts of all records are."""
    options = [list(_options(extent)) for extent in extents]
    repeats = Counter(pair for choices in options for pair in {(option.slot, option.text) for option in choices})
    often = max(tuning.LABEL_REPEATS, tuning.LABEL_SHARE * len(extents)) if len(extents) > 2 else 2
    confirmed = _confirmed_slots(extents, options, details)
    slot_scores = _slot_scores(extents, options, confirmed)
    titles = []
    for extent, choices in zip(extents, options, strict=True):
        named = _picture_names(extent)
        scores = [
            slot_scores[option.slot]
            + _own_score(option, extent)
            + tuning.TITLE_OF_PICTURE * (option.text in named)
            - tuning.TITLE_REPEATED * (repeats[option.slot, option.text] >= often and option.slot not in confirmed)
            - tuning.TITLE_LATER * position
            for position, option in enumerate(choices)
        ]
        titles.append(choices[scores.index(max(scores))].span if choices else (extent.start, extent.start))
    return titles


def _options(extent: Extent) -> Iterator[Option]:
    """Each run, and each element around it that is within one line or a heading, the outermost first."""
    text = extent.page.text
    seen: set[Span] = set()
    reach = tuning.TITLE_REACH
    if extent.anchor and extent.anchor.titled:  # a title does not come long after a link with a text of its own
        reach = min(reach, bisect_left(extent.runs, extent.anchor.element.end, key=attrgetter("start")) + 1)
    for start, end, element in extent.runs[:reach]:
        holders = [((start, end), element)]
        for holder in lineage(element, (extent.start, extent.end)):
            if (span := (holder.start, holder.end)) != holders[-1][0]:
                if span in seen or (spans_lines(holder) and holder.tag not in HEADINGS):
                    break
                holders.append((span, holder))
        for span, holder in reversed(holders):
            seen.add(span)
            slot = extent.slot_of(holder), span == (holder.start, holder.end)
            yield Option(span, text[span[0] : span[1]], slot, holder)


def _slot_scores(
    extents: Sequence[Extent], options: list[list[Option]], confirmed: dict[object, float]
) -> dict[object, float]:
    usual = Counter(slot for choices in options for slot in {option.slot for option in choices})
    scores: dict[object, float] = {}
    for extent, choices in zip(extents, options, strict=True):
        for option in choices:
            if (slot := option.slot) not in scores:
                shares = tuning.TITLE_USUAL * usual[slot] / len(extents) + tuning.TITLE_CONFIRMED * confirmed.get(
                    slot, 0
                )
                scores[slot] = _markup_score(option, extent) + shares
    return scores


def _markup_score(option: Option, extent: Extent) -> float:
    around = list(lineage(option.element, (extent.start, extent.end)))
    exact = [holder for holder in around if (holder.start, holder.end) == option.span]
    return (
        tuning.TITLE_IN_HEADING * any(holder.tag in HEADINGS or holder.tag == "dt" for holder in around)
        + tuning.TITLE_IN_BOLD * any(holder.tag in BOLD for holder in exact)
        + tuning.TITLE_NAMED * any(map(_is_named_title, exact))
        - tuning.TITLE_UNFIT * any(e.tag == "button" or BUTTON_NAME.search(e.attr("class")) for e in exact)
    )


def _own_score(option: Option, extent: Extent) -> float:
    if not any(map(str.isalnum, option.text)):
        return -2 * tuning.TITLE_REPEATED
    start, end = option.span
    score = 0.0
    for link in extent.detail_links:
        if link.start <= start and end <= link.end:
            score = max(score, tuning.TITLE_LINKED / (1 if (link.start, link.end) == option.span else 2))
    priced = PRICE_SIGN.search(option.text, max(len(option.text) - tuning.PRICE_ENDING, 0))
    if priced and sum(map(str.isalpha, option.text)) <= tuning.BULLET:
        return -2 * tuning.TITLE_REPEATED
    return score - tuning.TITLE_UNFIT * bool(priced or end - start > tuning.LONGEST_TITLE)


def _is_named_title(element: Element) -> bool:
    if element.attr("itemprop") in ("name", "headline") or TITLE_NAME.search(element.attr("class")):
        return True
    return element.tag == "td" and bool(TITLE_LABEL.search(context_of(element.page.passage_at(element.start)).column))


def _picture_names(extent: Extent) -> set[str]:
    pictures = (inner for link in extent.detail_links for inner in link.descendants() if inner.tag == "img")
    return {picture.attr("alt").strip() for picture in pictures}


def _confirmed_slots(extents: Sequence[Extent], options: list[list[Option]], details: Details) -> dict[object, float]:
    """For each slot, the share of the detail pages read that have its text as their main heading."""
    matches: Counter[object] = Counter()
    read = [
        (page, choices) for e, choices in zip(extents, options, strict=True) if (page := details.get(e.detail_page))
    ]
    for page, choices in read:
        names = _names(page)
        matches.update({option.slot for option in choices if fold(option.text) in names})
    return {slot: count / len(read) for slot, count in matches.items()}


def _names(page: Page) -> set[str]:
    return {fold(text) for text in (page.title, *(heading.text for heading in page.select("h1")))}
