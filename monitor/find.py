"""Finds every place that states a text, through the index."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from constraints.findings import Quote, quote
from monitor.errors import SamepageError
from monitor.snapshot import Snapshot
from pages.document import Document
from pages.elements import Passage, Span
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
    more: bool = False  # there are places after these
    gave_up: bool = False  # too many pages have its words without saying it, so not all were read
    next: Position | None = None  # where to go on, in either case


def find_text(snapshot: Snapshot, text: str, limit: int | None = 50, start: Position = BEGINNING) -> Found:
    """One place for each passage. Without a limit it reads every page that may say it, however long that takes."""
    if len(text) > LONGEST_TEXT:
        raise SamepageError(f"That is too long to look for; give at most {LONGEST_TEXT} characters.")
    phrase, found = Phrase(text), Found()
    if not phrase.query:
        raise SamepageError("Give at least one word or number to look for.")
    # Each page gives a place or is a miss, so no more than these are ever read.
    urls = snapshot.search(phrase.query, None if limit is None else start.page + limit + MOST_MISSED_PAGES + 2)
    for at, passage, spans in _passages(snapshot, urls, phrase, found, start, bounded=limit is not None):
        if len(found.quotes) == limit:
            found.more, found.next = True, at
            break
        found.quotes.append(quote(passage, spans))
        found.places.append(place_of(passage, spans[0]))
    return found


def _passages(
    snapshot: Snapshot, urls: list[str], phrase: Phrase, found: Found, start: Position, bounded: bool
) -> Iterator[tuple[Position, Passage, list[Span]]]:
    missed_pages = missed_bytes = 0
    for number, url in enumerate(urls[start.page :], start.page):
        if bounded and (missed_pages > MOST_MISSED_PAGES or missed_bytes > MOST_MISSED_BYTES):
            found.gave_up, found.next = True, Position(number)
            return
        if not (state := snapshot.state(url)) or state.version is None:
            continue
        document = snapshot.document(state, state.version)
        is_likely = _may_say(phrase, document)
        matches = phrase.find(Page(document)) if is_likely else []
        if not matches:
            missed_pages += 1
            missed_bytes += len(document.body) * (PARSING_COST if is_likely else 1)
        for passage, group in groupby(matches, lambda match: match[0]):
            if (at := Position(number, passage.index)) >= start:
                yield at, passage, [span for _, span in group]


def _may_say(phrase: Phrase, document: Document) -> bool:
    return phrase.is_target or phrase.may_be_in(skim_text(document))
