"""Tells what a page hides for good from the tabs, menus and answers that it shows on a click."""

import re

from pages.context import in_frame, position_of
from pages.page import HEADINGS, Element, Passage, remembered
from pages.spans import upwards

_WIDGET_NAME = re.compile(
    r"tab(?!le)|accordion|collaps|toggle|expand|panel?|modal|dialog|pop-?(?:up|over)|lightbox|overlay|drop-?down|menu"
    r"|slide|carousel|tooltip|answer|faq|more|detail|abstract|step|lang|js-",
    re.I,
)
_WIDGET_ATTRIBUTES = ("role", "aria-labelledby", "aria-hidden", "data-state", "x-show", "v-show", "ng-show", "lang")
_TITLES = (HEADINGS - {"h1"}) | {"dt"}


@remembered
def is_hidden_for_good(passage: Passage) -> bool:
    """Says whether `hidden` or an inline style hides a passage, with no sign of a way to show it."""
    if not passage.element.hidden or in_frame(passage):
        return False
    *_, block = (holder for holder in upwards(passage.element) if holder.hidden)
    if not block.parent or block.tag == "body":  # hidden until a script has loaded
        return False
    return not (_is_widget(block) or _is_widget(block.parent) or _is_named_elsewhere(block) or _has_opener(block))


def _is_widget(element: Element) -> bool:
    if element.tag in ("body", "main", "html"):
        return False
    is_named = _WIDGET_NAME.search(f"{element.attr('id')} {element.attr('class')}")
    return bool(is_named) or element.attr("hidden") == "until-found" or any(map(element.attr, _WIDGET_ATTRIBUTES))


def _is_named_elsewhere(block: Element) -> bool:
    """Says whether the page refers to a block's id, as a link, an `aria-controls` or a script may."""
    name = re.escape(block.attr("id").encode(errors="replace"))
    return bool(name) and len(re.findall(rb"""["'#]%b(?![\w-])""" % name, block.page.document.body)) > 1


def _has_opener(block: Element) -> bool:
    """Says whether a hidden block follows a control, or a title that has nothing else under it."""
    siblings, position = block.parent.children if block.parent else [], position_of(block)
    if not position:
        return False
    before, after = siblings[position - 1], siblings[position + 1 : position + 2]
    if before.tag in _TITLES and all(each.tag == before.tag for each in after):
        return True
    return any(map(_is_control, (before, *before.children)))


def _is_control(element: Element) -> bool:
    stays_on_page = element.attr("href").startswith(("#", "javascript:"))
    return element.tag == "button" or stays_on_page or bool(element.attr("onclick") or element.attr("aria-expanded"))
