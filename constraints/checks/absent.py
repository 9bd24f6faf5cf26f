"""Where a page says a text that must be absent."""

from collections import defaultdict
from itertools import groupby

from constraints.findings import Quote, quote
from pages.elements import Passage, Span
from pages.page import Page
from pages.phrases import Phrase


def mentions(phrase: Phrase, page: Page) -> list[Quote]:
    """It may also run over the line breaks of one element, as an address does."""
    marks: dict[Passage, set[Span]] = defaultdict(set)
    for passage, span in phrase.find(page):
        marks[passage].add(span)
    quotes = [quote(passage, spans) for passage, spans in marks.items()]
    for element, group in groupby(page.passages, lambda passage: passage.element):
        first, *rest = group
        text = page.live[first.start : rest[-1].end].replace("\n", " ") if rest else ""
        if text and phrase.may_be_in(text):
            spans = [(first.start + start, first.start + end) for start, end in phrase.spans(text, page.language)]
            if broken := [(a - element.start, b - element.start) for a, b in spans if "\n" in page.text[a:b]]:
                quotes.append(quote(element, broken))
    return quotes
