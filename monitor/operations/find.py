"""Finds every place that states a text, through the index."""

from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from constraints.findings import Quote, quote
from monitor.app import Monitor
from monitor.cycle.indexing import index_pages
from monitor.findings.snapshot import Snapshot, snapshot_of
from monitor.system.errors import SamepageError
from pages.message import Message, say
from pages.page import Page
from pages.phrases import Phrase
from pages.places import Place
from pages.places.naming import place_of

LONGEST_TEXT = 600  # characters
# The index knows which pages have the words, but not in what order. These bound the reading of those that turn out
# not to say the text, to a second or two.
MOST_MISSED_PAGES = 400
MOST_MISSED_BYTES = 8 << 20


class Position(NamedTuple):
    """The point in the results of a search from which the next part goes on."""

    page: int  # the index among the pages that have the text's words
    passage: int = 0


BEGINNING = Position(0)


@dataclass(slots=True)
class Found:
    """One part of the results of a search."""

    quotes: list[Quote] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)  # one for each quote
    next: Position | None = None  # where to go on, unless these are all
    gave_up: bool = False  # too many pages have its words without saying it, so not all were read
    pages: int = 0  # the pages that have the text's words and values, whether or not in its order
    remark: Message | None = None  # how the text was read, if that was not plain


def find(monitor: Monitor, text: str, limit: int | None = 50, start: Position = BEGINNING) -> Found:
    """Finds the passages that state a text, in any spelling of its values. With no `limit`, it reads every page."""
    if len(text) > LONGEST_TEXT:
        raise SamepageError(say("That is too long to look for; give at most {most} characters.", most=LONGEST_TEXT))
    if not (phrase := Phrase(text)).query:
        raise SamepageError(say("Give at least one word or number to look for."))
    index_pages(monitor)
    with snapshot_of(monitor) as snapshot:
        return _read_pages(snapshot, phrase, limit, start)


def _read_pages(snapshot: Snapshot, phrase: Phrase, limit: int | None, start: Position) -> Found:
    """Reads the pages that have the phrase's words, from `start` on, until `limit` places are found."""
    urls = snapshot.search(phrase.query)
    found, missed_pages, missed_bytes = Found(pages=len(urls)), 0, 0
    if dates := [f"{date.year or ''}-{date.month:02}-{date.day:02}".lstrip("-") for date in phrase.readings]:
        found.remark = say(
            "The date can be read either way round, so both {one} and {other} were looked for.",
            one=dates[0],
            other=dates[1],
        )
    for number, url in enumerate(urls[start.page :], start.page):
        if limit is not None and (missed_pages > MOST_MISSED_PAGES or missed_bytes > MOST_MISSED_BYTES):
            return replace(found, next=Position(number), gave_up=True)
        if not (state := snapshot.state(url)) or state.version is None:
            continue
        document = snapshot.document(state, state.version)
        if not (matches := phrase.find(page := Page(document))):
            missed_pages += 1
            missed_bytes += len(document.body)
        for passage, group in groupby(matches, lambda match: match[0]):
            if (at := Position(number, passage.index + len(page.passages) * passage.page.is_metadata)) < start:
                continue
            if len(found.quotes) == limit:
                return replace(found, next=at)
            spans = [span for _, span in group]
            found.quotes.append(quote(passage, spans))
            found.places.append(place_of(passage, spans[0]))
    return found
