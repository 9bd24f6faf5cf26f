"""Finds a quote again in its page."""

from constraints.findings import Quote
from pages.page import Element, Page, Passage


def find_quote(quote: Quote, page: Page) -> list[tuple[Passage | Element, int]]:
    """The parts of the page that it may be of, each with what to add to a mark to get a position in the page's text."""
    page = page.part_for(quote.select)
    text = quote.text[: quote.marks[-1][0] - 1] if quote.target else quote.text
    selected = page.select(quote.select) if quote.select else []
    # The page may have changed elsewhere since it was quoted, and a selector counts positions.
    for parts in ([p for element in selected for p in element.passages], selected, page.passages):
        found = [(part, part.start + shift) for part in parts if (shift := _shift(text, part.text)) is not None]
        if found and (len(found) == 1 or parts is not page.passages):
            return found
    return []


def quoted_links(quote: Quote, part: Passage | Element) -> list[Element]:
    """The links in that part which have the quote's target."""
    links = (link.element for link in part.page.links if link.href == quote.target)
    return [link for link in links if part.start <= link.start <= part.end]


def _shift(quoted: str, text: str) -> int | None:
    text = text.replace("\n", " ")
    if quoted == text:
        return 0
    core = quoted.removeprefix("…").removesuffix("…")
    if core == quoted or text.count(core) != 1:
        return None
    return text.find(core) - quoted.startswith("…")
