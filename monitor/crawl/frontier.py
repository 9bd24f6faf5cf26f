"""The order of a crawl, chosen so that endless calendars and facets get only the room that real pages leave."""

import heapq
import re
from collections import Counter
from enum import IntEnum
from itertools import count
from typing import NamedTuple

from monitor.crawl.tuning import LONGEST_PLAIN_CHAIN

_WITH_DIGITS = re.compile(r"[^/]*\d[^/]*")


class Rank(IntEnum):
    """No address is handed out while one of an earlier rank waits or is being visited."""

    KNOWN = 0
    NEW = 1
    KNOWN_GENERATED = 2  # and known pages that nothing links to any more
    SECOND_ADDRESS = 3  # after the pages that they are compared with
    NEW_GENERATED = 4


class Lead(NamedTuple):
    url: str
    link: str
    rank: Rank
    chain: int  # links in a row between look-alike addresses that led here


class Frontier:
    """Hands out addresses until `room` of them have turned out to be pages."""

    def __init__(self, room: int) -> None:
        self.room = room
        self.waiting: list[tuple[Rank, int, int, Lead]] = []
        self._out: Counter[Rank] = Counter()
        self._families: Counter[str] = Counter()
        self._order = count()

    @property
    def ahead(self) -> int:
        """The visits still to come, as far as is known."""
        return self._out.total() + min(len(self.waiting), self.room)

    def add(self, lead: Lead) -> None:
        turn = 0
        if lead.rank is Rank.NEW_GENERATED:  # families take turns, so that a calendar does not starve a list's pages
            family = _shape(lead.url)
            turn = self._families[family] = self._families[family] + 1
        heapq.heappush(self.waiting, (lead.rank, turn, next(self._order), lead))

    def take(self) -> Lead | None:
        if not self.waiting or self.room <= 0 or (self._out and min(self._out) < self.waiting[0][0]):
            return None
        lead = heapq.heappop(self.waiting)[-1]
        self._out[lead.rank] += 1
        self.room -= 1
        return lead

    def done(self, lead: Lead, was_page: bool) -> None:
        self.room += not was_page
        self._out[lead.rank] -= 1
        if not self._out[lead.rank]:
            del self._out[lead.rank]

    def has_reached(self, rank: Rank) -> bool:
        """Whether all that comes before the rank has been visited."""
        return not self._out and (not self.waiting or self.waiting[0][0] >= rank)


def chain_to(url: str, source: Lead | None) -> int:
    """A query counts as a whole chain, and what is found beyond a chain's end stays beyond it."""
    if not source:
        return 0
    if "?" in url or source.chain >= LONGEST_PLAIN_CHAIN:
        return LONGEST_PLAIN_CHAIN
    is_alike = url.startswith(source.url) or _shape(url) == _shape(source.url)
    return source.chain + 1 if is_alike else 0


def _shape(url: str) -> str:
    return _WITH_DIGITS.sub("#", url.partition("?")[0].split("/", 3)[-1])
