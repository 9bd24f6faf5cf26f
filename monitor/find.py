"""Finds every place that states a text, through the index."""

from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from constraints.findings import Quote, quote
from monitor.app import Monitor
from monitor.errors import SamepageError
from monitor.snapshot import Snapshot, snapshot_of
from pages.markup.skim import skim_text
from pages.page import Page
from pages.phrases import Phrase
from pages.places import Place
from pages.places.naming import place_of

LONGEST_TEXT = 600  # characters
# The index knows which pages have the words, but not in what order. These bound the reading of those that turn out
# not to say the text, to about a fifth of a second.
MOST_MISSED_PAGES = 400
MOST_MISSED_BYTES = 8 << 20
PARSING_COST = 10  # of a page, against skimming it


class Position(NamedTuple):
    page: int  # among those that have the text's words
    passage: int = 0


BEGINNING = Position(0)


@dataclass(slots=True)
class Found:
    quotes: list[Quote] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)  # one for each quote
    next: Position | None = None  # where to go on, unless these are all
    gave_up: bool = False  # too many pages have its words without saying it, so not all were read


def find(monitor: Monitor, text: str, limit: int | None = 50, start: Position = BEGINNING) -> Found:
    """The passages that state the text, in any spelling of a value. With no limit, however long that takes."""
    if len(text) > LONGEST_TEXT:
        raise SamepageError(f"That is too long to look for; give at most {LONGEST_TEXT} characters.")
    if not (phrase := Phrase(text)).query:
        raise SamepageError("Give at least one word or number to look for.")
    with snapshot_of(monitor) as snapshot:
        return _read_pages(snapshot, phrase, limit, start)


def _read_pages(snapshot: Snapshot, phrase: Phrase, limit: int | None, start: Position) -> Found:
    # Each page gives a place or is a miss, so no more than these are ever read.
    urls = snapshot.search(phrase.query, None if limit is None else start.page + limit + MOST_MISSED_PAGES + 2)
    found, missed_pages, missed_bytes = Found(), 0, 0
    for number, url in enumerate(urls[start.page :], start.page):
        if limit is not None and (missed_pages > MOST_MISSED_PAGES or missed_bytes > MOST_MISSED_BYTES):
            return replace(found, next=Position(number), gave_up=True)
        if not (state := snapshot.state(url)) or state.version is None:
            continue
        document = snapshot.document(state, state.version)
        is_likely = phrase.is_target or phrase.may_be_in(skim_text(document))
        matches = phrase.find(Page(document)) if is_likely else []
        if not matches:
            missed_pages += 1
            missed_bytes += len(document.body) * (PARSING_COST if is_likely else 1)
        for passage, group in groupby(matches, lambda match: match[0]):
            if (at := Position(number, passage.index)) < start:
                continue
            if len(found.quotes) == limit:
                return replace(found, next=at)
            spans = [span for _, span in group]
            found.quotes.append(quote(passage, spans))
            found.places.append(place_of(passage, spans[0]))
    return found
