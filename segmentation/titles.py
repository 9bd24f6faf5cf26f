"""Which part of a record is its title."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pages.context import context_of
from pages.elements import HEADINGS, Element, Span
from pages.page import Page
from pages.words import fold
from segmentation import tuning
from segmentation.extent import Extent
from segmentation.lists import Details
from segmentation.markup import BOLD, kind_of, lineage
from segmentation.vocabulary import BUTTON_NAME, PRICE_SIGN, TITLE_LABEL, TITLE_NAME


class Option(NamedTuple):
    span: Span
    text: str
    slot: str  # the same for the like part of every record
    element: Element


def find_titles(extents: Sequence[Extent], details: Details) -> list[Span]:
    """Each record's likeliest part, by its own markup and by what the like parts of the others turn out to be."""
    options = [list(_options(extent)) for extent in extents]
    repeats = Counter(text for choices in options for text in {option.text for option in choices})
    often = max(tuning.LABEL_REPEATS, tuning.LABEL_SHARE * len(extents)) if len(extents) > 2 else 2
    confirmed = _confirmed_slots(extents, options, details)
    titles = []
    for extent, choices in zip(extents, options, strict=True):
        named = _picture_names(extent)
        scores = [
            _markup_score(option, extent)
            + tuning.TITLE_CONFIRMED * confirmed.get(option.slot, 0)
            + tuning.TITLE_OF_PICTURE * (option.text in named)
            - tuning.TITLE_REPEATED * (repeats[option.text] >= often)
            - tuning.TITLE_LATER * min(position, tuning.SAMPLE)
            for position, option in enumerate(choices)
        ]
        titles.append(choices[scores.index(max(scores))].span if choices else (extent.start, extent.start))
    return titles


def _options(extent: Extent) -> Iterator[Option]:
    """Each run, and each element around it that is within one line, the outermost first."""
    text = extent.page.text
    seen: set[Span] = set()
    for start, end, element in extent.runs[: tuning.TITLE_REACH]:
        holders = [((start, end), element)]
        for holder in lineage(element, (extent.start, extent.end)):
            if "\n" in text[holder.start : holder.end] and holder.tag not in HEADINGS:
                break
            if (holder.start, holder.end) != holders[-1][0]:
                holders.append(((holder.start, holder.end), holder))
        for span, holder in reversed(holders):
            if span not in seen:
                seen.add(span)
                yield Option(span, text[span[0] : span[1]], f"{kind_of(holder)} {span[0] - extent.start > 0}", holder)


def _markup_score(option: Option, extent: Extent) -> float:
    if not any(map(str.isalnum, option.text)):
        return -2 * tuning.TITLE_REPEATED
    start, end = option.span
    around = list(lineage(option.element, (extent.start, extent.end)))
    exact = [holder for holder in around if (holder.start, holder.end) == option.span]
    score = tuning.TITLE_IN_HEADING * any(holder.tag in HEADINGS for holder in around)
    score += tuning.TITLE_IN_BOLD * any(holder.tag in BOLD or holder.tag == "dt" for holder in exact)
    score += tuning.TITLE_NAMED * any(map(_is_named_title, exact))
    for link in extent.detail_links:
        if (link.start, link.end) == option.span:
            score += tuning.TITLE_LINKED
            break
    else:
        score += tuning.TITLE_LINKED / 2 * any(link.start <= start and end <= link.end for link in extent.detail_links)
    if (sign := PRICE_SIGN.search(option.text)) and (sign.end() > len(option.text) - 12):
        score -= tuning.TITLE_PRICED
    if any(holder.tag == "button" or BUTTON_NAME.search(holder.attr("class")) for holder in exact):
        score -= tuning.TITLE_PRICED
    return score - tuning.TITLE_PRICED * (end - start > tuning.LONGEST_TITLE)


def _is_named_title(element: Element) -> bool:
    if element.attr("itemprop") in ("name", "headline") or TITLE_NAME.search(element.attr("class")):
        return True
    return element.tag == "td" and bool(TITLE_LABEL.search(context_of(element.page.passage_at(element.start)).column))


def _picture_names(extent: Extent) -> set[str]:
    pictures = (inner for link in extent.detail_links for inner in link.descendants() if inner.tag == "img")
    return {picture.attr("alt").strip() for picture in pictures}


def _confirmed_slots(extents: Sequence[Extent], options: list[list[Option]], details: Details) -> dict[str, float]:
    """For each slot, the share of the detail pages read that have its text as their main heading."""
    matches: Counter[str] = Counter()
    read = [
        (page, choices) for e, choices in zip(extents, options, strict=True) if (page := details.get(e.detail_page))
    ]
    for page, choices in read:
        names = _names(page)
        matches.update({option.slot for option in choices if fold(option.text) in names})
    return {slot: count / len(read) for slot, count in matches.items()}


def _names(page: Page) -> set[str]:
    return {fold(text) for text in (page.title, *(heading.text for heading in page.select("h1")))}
