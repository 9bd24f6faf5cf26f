"""Reads a repaired page again, to see that it changed as planned and in no other way."""

from collections import Counter
from collections.abc import Iterable

from constraints.repair.correction import Correction, spliced
from pages.page import Element, Page

_WATCHED = ("href", "src", "id", "datetime")


def went_as_planned(old: Page, new: Page, changes: list[Correction]) -> bool:
    expected = spliced(old.text, [splice for change in changes for splice in change.visible])
    removed = {element for change in changes for element in change.removed}
    kept = [element for element in old.elements if element not in removed]
    added = Counter(tag for change in changes for tag in change.added)
    attributes = {key: value for change in changes for key, value in change.attributes.items()}
    return (
        _lines(new.text) == _lines(expected)
        and Counter(element.tag for element in new.elements) == Counter(element.tag for element in kept) + added
        and _outline(kept, attributes) <= _outline(new.elements, {})
    )


def _lines(text: str) -> list[list[str]]:
    return [words for line in text.split("\n") if (words := line.split())]


def _outline(elements: Iterable[Element], changed: dict[tuple[Element, str], str]) -> Counter[tuple[object, ...]]:
    """Each element with its parent, what it points to and, for a link, whether it has words to click on."""
    return Counter(
        (
            e.tag,
            e.parent and e.parent.tag,
            e.tag == "a" and e.start < e.end,
            *(changed.get((e, n), e.attr(n)) for n in _WATCHED),
        )
        for e in elements
    )
