"""Which part of a record is its title."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from pages.context import context_of
from pages.elements import HEADINGS, Element, Span
from pages.words import fold
from segmentation import tuning
from segmentation.extent import Extent
from segmentation.lists import Details
from segmentation.markup import BOLD, CONTROLS, lineage, spans_lines
from segmentation.vocabulary import BUTTON_NAME, PRICE_SIGN, TITLE_LABEL, TITLE_NAME


class Option(NamedTuple):
    span: Span
    text: str
    slot: object  # the same for the like part of every record
    place: object  # its slot, and how many parts of its record have had that before it
    element: Element
    priced: bool  # at or near its end


def find_titles(extents: Sequence[Extent], details: Details) -> list[Span]:
    """Each record's likeliest part, by its own text and links and by what the like parts of all records are."""
    options = [list(_options(extent)) for extent in extents]
    repeats = Counter(pair for choices in options for pair in {(option.slot, option.text) for option in choices})
    often = max(tuning.LABEL_REPEATS, tuning.LABEL_SHARE * len(extents)) if len(extents) > 2 else 2
    confirmed = _confirmed_places(extents, options, details)
    slot_scores = _slot_scores(extents, options)
    priced = _priced_slots(options)
    titles = []
    for extent, choices in zip(extents, options, strict=True):
        named = _picture_names(extent)
        scores = [
            slot_scores[option.slot]
            + _own_score(option, extent)
            + tuning.TITLE_CONFIRMED * confirmed.get(option.place, 0)
            + tuning.TITLE_OF_PICTURE * (option.text in named)
            - tuning.TITLE_REPEATED * (repeats[option.slot, option.text] >= often and option.place not in confirmed)
            - tuning.TITLE_UNFIT * (option.priced and option.slot in priced)
            - tuning.TITLE_LATER * position
            for position, option in enumerate(choices)
        ]
        titles.append(choices[scores.index(max(scores))].span if choices else (extent.start, extent.start))
    return titles


def _options(extent: Extent) -> Iterator[Option]:
    """Each run, and each element around it that is within one line or a heading, the outermost first."""
    text = extent.page.text
    seen: set[Span] = set()
    earlier: Counter[object] = Counter()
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
            slot = extent.slot_of(holder), span == (holder.start, holder.end), _names_title(holder.attr("class"))
            priced = PRICE_SIGN.search(text, max(span[1] - tuning.PRICE_ENDING, span[0]), span[1])
            yield Option(span, text[span[0] : span[1]], slot, (slot, earlier[slot]), holder, bool(priced))
            earlier[slot] += 1


def _slot_scores(extents: Sequence[Extent], options: list[list[Option]]) -> dict[object, float]:
    usual = Counter(slot for choices in options for slot in {option.slot for option in choices})
    scores: dict[object, float] = {}
    for extent, choices in zip(extents, options, strict=True):
        for option in choices:
            if (slot := option.slot) not in scores:
                scores[slot] = _markup_score(option, extent) + tuning.TITLE_USUAL * usual[slot] / len(extents)
    return scores


def _priced_slots(options: list[list[Option]]) -> set[object]:
    """Those that often end in a price. In the others it is part of a title, such as "Gift card $50"."""
    every = Counter(option.slot for choices in options for option in choices)
    priced = Counter(option.slot for choices in options for option in choices if option.priced)
    return {slot for slot, count in priced.items() if count >= tuning.ROLE_SHARE * every[slot]}


def _markup_score(option: Option, extent: Extent) -> float:
    around = list(lineage(option.element, (extent.start, extent.end)))
    exact = [holder for holder in around if (holder.start, holder.end) == option.span]
    return (
        tuning.TITLE_IN_HEADING * any(holder.tag in HEADINGS or holder.tag == "dt" for holder in around)
        + tuning.TITLE_IN_BOLD * any(holder.tag in BOLD for holder in exact)
        + tuning.TITLE_NAMED * any(map(_is_named_title, exact))
        - tuning.TITLE_UNFIT * any(e.tag in CONTROLS or BUTTON_NAME.search(e.attr("class")) for e in exact)
    )


def _own_score(option: Option, extent: Extent) -> float:
    is_bare_price = option.priced and sum(map(str.isalpha, option.text)) <= tuning.BULLET
    if is_bare_price or not any(map(str.isalnum, option.text)):
        return -2 * tuning.TITLE_REPEATED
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


def _picture_names(extent: Extent) -> set[str]:
    pictures = (inner for link in extent.detail_links for inner in link.descendants() if inner.tag == "img")
    return {picture.attr("alt").strip() for picture in pictures}


def _confirmed_places(extents: Sequence[Extent], options: list[list[Option]], details: Details) -> dict[object, float]:
    """For each place, the share of the detail pages read that have its text as their main heading."""
    matches: Counter[object] = Counter()
    read = 0
    for extent, choices in zip(extents, options, strict=True):
        if page := details.get(extent.detail_page):
            names = {fold(text) for text in (page.title, *(heading.text for heading in page.select("h1")))}
            matches.update({option.place for option in choices if fold(option.text) in names})
            read += 1
    return {place: count / read for place, count in matches.items()}
