"""Proposes list pages as catalogs."""

import re
from collections.abc import Collection, Iterator, Sequence
from math import log10
from typing import NamedTuple

from constraints.findings import Quote
from discovery.facts import SAME_AGAIN
from discovery.proposal import Proposal
from pages.message import say

CATALOG_STAKE = 0.6  # for a list of ten records, and twice that from a hundred
MOST_CATALOGS = 10

# What tells the pages of one list apart: a page number, an order or a filter.
_VIEW = re.compile(r"\?.*|(?:/index\.\w+|[/_-](?:page|p)[/_-]?\d+(?:\.\w+)?)?/?$")


class ListPage(NamedTuple):
    url: str
    site: str
    title: str
    records: int


def propose_catalogs(lists: Sequence[ListPage], tracked: Collection[str]) -> Iterator[tuple[ListPage, float, Proposal]]:
    """The first page of each of the longest lists that no catalog tracks, with its score."""
    taken = {_VIEW.sub("", url) for url in tracked}
    firsts: dict[str, ListPage] = {}
    for page in sorted(lists, key=lambda page: (len(page.url), page.url)):
        if (address := _VIEW.sub("", page.url)) not in taken:
            firsts.setdefault(address, page)
    for better, page in enumerate(sorted(firsts.values(), key=lambda page: -page.records)[:MOST_CATALOGS]):
        title = page.title or page.url
        reason = say("It lists {count} records, each of which can be held against its own page.", count=page.records)
        proposal = Proposal(say("Catalog: {subject}", subject=title), (reason,), (Quote(page.url, title, title=title),))
        yield page, CATALOG_STAKE * min(log10(page.records), 2) * SAME_AGAIN**better, proposal
