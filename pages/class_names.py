"""Infers from class names how an element is shown, since style sheets are not read."""

import re
from collections.abc import Mapping
from itertools import islice, pairwise

from pages.former import SUCCESSOR_REACH
from pages.page import Element, Page, Span, element_at, remembered, upwards
from pages.values import Value, ValueKind

STRUCK_DEPTH = 3  # elements around a price whose class may strike it out


def name_pattern(words: str) -> re.Pattern[str]:
    """Builds a pattern for any of the words within a class name or id, joined by dashes, underscores or capitals."""
    return re.compile(rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:{words})(?![a-z:])")


_STRUCK_NAME = name_pattern(
    r"(?:old|was|regular|list|compare|original|normal)price|old|was|regular|compare|original|before|previous|rrp|msrp"
    r"|strike(?:d|through|out)?|struck|through|crossed"
)
# A price that holds for some people or some time only stands beside the regular one, and does not replace it.
_TIER_NAME = name_pattern(r"early|earlybird|late|advance|members?|students?|concessions?|child|children|seniors?")


def is_struck_by_class(element: Element) -> bool:
    """Says whether the element's own class is one by which style sheets strike out a former value, such as `old-price`.

    Some themes give such a class to the present price too, so believe it only where a successor stands nearby.
    """
    return bool(_STRUCK_NAME.search(element.attr("class")))


def struck_by_class(page: Page, values: Mapping[Span, Value]) -> set[Span]:
    """Returns the spans of the prices that a class strikes out and that have a successor. `values` is in text order."""
    prices = [span for span, value in values.items() if value.kind is ValueKind.MONEY]
    if len(prices) < 2 or not (marked := elements_struck_by_class(page)):
        return set()
    holders = {span: list(islice(upwards(element_at(page, span[0])), STRUCK_DEPTH)) for span in prices}
    struck = {span for span in prices if marked.intersection(holders[span])}
    found = set()
    for pair in pairwise(prices) if struck else ():
        former, successor = pair if pair[0] in struck else pair[::-1]
        if former in struck and successor not in struck and pair[1][0] - pair[0][1] <= SUCCESSOR_REACH:
            own = (each for each in holders[successor] if each not in holders[former])
            if not any(_TIER_NAME.search(each.attr("class")) for each in own):
                found.add(former)
    return found


@remembered
def elements_struck_by_class(page: Page) -> set[Element]:
    """Returns the elements of a page whose class may strike them out. Most pages have none."""
    return set(filter(is_struck_by_class, page.select("[class]")))
