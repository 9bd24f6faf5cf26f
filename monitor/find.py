"""Finds every place that states a text, through the index."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from constraints.findings import Quote, quote
from monitor.errors import SamepageError
from monitor.snapshot import Snapshot
from pages.document import Document
from pages.elements import Passage, Span
from pages.markup.skim import skim
from pages.page import Page
from pages.phrases import Phrase
from pages.places import Place
from pages.places.naming import place_of

LONGEST_TEXT = 600  # characters
# The index knows which pages have the words, but not in what order. These bound the reading of those that turn out
# not to say the text, to about a third of a second.
MOST_MISSED_PAGES = 400
MOST_MISSED_BYTES = 8 << 20
PARSING_COST = 10  # of a page, against skimming it


@dataclass(slots=True)
class Found:
    quotes: list[Quote] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)  # one for each quote
    more: bool = False  # there are places after these
    gave_up: bool = False  # too many pages have its words without saying it, so not all were read


def find_text(snapshot: Snapshot, text: str, limit: int | None = 50, offset: int = 0) -> Found:
    """One place for each passage. Without a limit it reads every page that may say it, however long that takes."""
    if len(text) > LONGEST_TEXT:
        raise SamepageError(f"That is too long to look for; give at most {LONGEST_TEXT} characters.")
    phrase, found = Phrase(text), Found()
    if not phrase.query:
        raise SamepageError("Give at least one word or number to look for.")
    # Each page gives a place or is a miss, so no more than these are ever read.
    urls = snapshot.search(phrase.query, None if limit is None else offset + limit + MOST_MISSED_PAGES + 2)
    for number, (passage, spans) in enumerate(_passages(snapshot, urls, phrase, found, bounded=limit is not None)):
        if limit is not None and number == offset + limit:
            found.more = True
            break
        if number >= offset:
            found.quotes.append(quote(passage, spans))
            found.places.append(place_of(passage, spans[0]))
    return found


def _passages(
    snapshot: Snapshot, urls: list[str], phrase: Phrase, found: Found, bounded: bool
) -> Iterator[tuple[Passage, list[Span]]]:
    missed_pages = missed_bytes = 0
    for url in urls:
        if bounded and (missed_pages > MOST_MISSED_PAGES or missed_bytes > MOST_MISSED_BYTES):
            found.gave_up = True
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
            yield passage, [span for _, span in group]


def _may_say(phrase: Phrase, document: Document) -> bool:
    return phrase.is_target or phrase.may_be_in(skim(document).text)
