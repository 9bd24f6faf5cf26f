"""Corrects a description, an `alt` text or a property of JSON-LD, which a page's source writes outside its text."""

import json
import re
from collections.abc import Iterator

from constraints.repair.correction import Correction, Splice, Unrepairable, spliced
from constraints.repair.text import change_attribute
from pages.markup.source import Source
from pages.message import say
from pages.page import Passage

_ATTRIBUTES = {"meta": "content", "img": "alt"}


def change_metadata(source: Source, passage: Passage, splices: list[Splice]) -> Iterator[Correction]:
    """The splices count from the start of a passage of the page's metadata."""
    new = spliced(passage.text, splices)
    if name := _ATTRIBUTES.get(passage.element.tag):
        elements = (
            each for each in source.page.select(passage.element.tag) if each.attr(name).split() == passage.text.split()
        )
        changes = [change_attribute(source, element, name, new) for element in elements]
    else:
        changes = _change_property(source, passage, new)
    if not changes:
        raise Unrepairable(say("The change would also alter the markup or text around it."))
    yield from changes


def _change_property(source: Source, passage: Passage, new: str) -> list[Correction]:
    """Nothing unless the property stands in the source just once with this value, and the new one needs no escape."""
    name, old = re.escape(json.dumps(passage.element.attr("itemprop"))), re.escape(passage.text)
    found = list(re.finditer(rf'{name}\s*:\s*("?)({old})\1\s*[,}}]', source.text))
    if len(found) != 1 or re.search(r'["\\<]', new) or not (found[0][1] or re.fullmatch(r"\d+(?:\.\d+)?", new)):
        return []
    return [Correction(markup=[Splice(found[0].span(2), new)])]
