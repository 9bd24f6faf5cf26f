"""Chooses the pages of a quick look, by how far the dates in the site's sitemaps have proved right.

A page is announced when its date in a sitemap moves, and awaited until it is fetched. Any other page is a guess.
"""

import heapq
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from math import floor, sqrt
from typing import NamedTuple

from monitor.store.pages import PageActivity
from monitor.store.sitemaps import Announcement

# Six hours hold 35 looks, so these shares come to 70% and 3.5% of a crawl.
GUESSES = 0.02  # the share of a site's pages that each look asks for with no sign that they changed
GUESSES_WITH_LASTMOD = 0.001
FEWEST_GUESSES = 0.5  # one page in every other look, on a site that sets `quick_look` itself
SMALLEST_WITH_HOME = 150  # pages, from which the home page in every look still leaves the looks within one crawl
MOST_PER_LOOK = 200  # guesses, and as many announced pages; each takes 100 seconds at the default rate
WEIGHT_OF_SIGN = 4  # how much more often the home page is asked for, and one whose doubtful date has moved
WEIGHT_OF_FINDING = 2  # how much more often a page is asked for that a finding ties to others
SHORTEST_QUIET = timedelta(days=1)  # added to the time since a page's last edit, so that no page takes all guesses
UNKNOWN_QUIET = timedelta(days=90)  # assumed for a page that was stored before edits were timed
LASTMOD_MEMORY = timedelta(days=3)
LASTMOD_LAG = timedelta(days=1)  # between an edit and the move of its date; sitemaps are often made nightly
LASTMOD_SLIPS = 3  # mistakes of each sort that prove nothing
FALSE_PER_TRUE = 3  # a needless request costs little
MISSED_PER_TRUE = 0.25  # a missed edit costs hours
FEWEST_IN_FLOOD = 10  # dates that move at once; one person may well edit most of a smaller site


class LastmodTrust(NamedTuple):
    """How far the dates in a site's sitemaps can be trusted, going by the last few days."""

    is_telling: bool  # a date that moves means an edit, so all such pages are worth a request
    is_complete: bool  # an edit moves a date, so few other pages are worth one


def came_true(announcement: Announcement, first_read_at: datetime | None) -> bool | None:
    """Says whether an edit came with an announcement or, while that is awaited, with the one before it."""
    if announcement.is_awaited:
        return announcement.last_was_true
    edited_at = announcement.edited_at
    is_edited = edited_at and first_read_at and edited_at > first_read_at
    return bool(edited_at and is_edited and edited_at >= announcement.at - LASTMOD_LAG)


def judge_lastmod(
    pages: Collection[PageActivity],
    announcements: Mapping[str, Announcement],
    dated: int,
    first_read_at: datetime,
    now: datetime,
) -> LastmodTrust:
    """Compares the dates that moved lately with the pages that were edited. `dated` pages have a date at all."""
    since = max(now - LASTMOD_MEMORY, first_read_at)
    outcomes = [came_true(each, first_read_at) for each in announcements.values() if each.at >= since]
    true, false = outcomes.count(True), outcomes.count(False)
    # Dates that all move at once are those of the build or of the request.
    awaited = sum(page.url in announcements and announcements[page.url].is_awaited for page in pages)
    is_flooded = awaited > max(FEWEST_IN_FLOOD, len(pages) / 2)
    is_telling = not is_flooded and false <= LASTMOD_SLIPS + FALSE_PER_TRUE * true
    missed = sum(_is_unannounced(page, announcements.get(page.url), since) for page in pages)
    is_complete = 2 * dated >= len(pages) and missed <= LASTMOD_SLIPS + MISSED_PER_TRUE * true
    return LastmodTrust(is_telling, is_telling and is_complete)


def _is_unannounced(page: PageActivity, announcement: Announcement | None, since: datetime) -> bool:
    if not page.edited_at or page.edited_at <= since:
        return False
    return not announcement or announcement.at < page.edited_at - LASTMOD_LAG


def choose_pages(
    pages: Collection[PageActivity],
    awaited: Collection[str],
    home: str,
    trust: LastmodTrust,
    looks: int,
    is_asked_for: bool,
    now: datetime,
) -> list[str]:
    """Gives the home page and the likeliest others, within the budget of a site that has had so many `looks`.

    `awaited` are announced pages that the look does not fetch anyway. `is_asked_for` means that the config sets
    `quick_look`. If it does not, the guesses between two crawls come to less than one crawl.
    """
    share = GUESSES_WITH_LASTMOD if trust.is_complete else GUESSES
    fewest = FEWEST_GUESSES if is_asked_for else min(FEWEST_GUESSES, GUESSES * len(pages))
    rate = min(max(share * len(pages), fewest), MOST_PER_LOOK)
    budget = floor((looks + 1) * rate + 0.5) - floor(looks * rate + 0.5)  # fractions add up over the looks

    def urgency(page: PageActivity) -> float:
        # Edits come in bursts, so a page's rate is taken from the time since its last. Asking for each page as often
        # as the root of its rate gives the shortest mean wait.
        quiet = abs(now - page.edited_at) if page.edited_at else UNKNOWN_QUIET
        weight: int = WEIGHT_OF_SIGN ** ((page.url == home) + (page.url in awaited))
        weight *= WEIGHT_OF_FINDING if page.is_in_finding else 1
        unseen = abs(now - page.fetched_at) if page.fetched_at else timedelta.max
        return weight * unseen.total_seconds() / sqrt((quiet + SHORTEST_QUIET).total_seconds())

    sure = [home] if trust.is_complete or len(pages) >= SMALLEST_WITH_HOME else []
    others = (page for page in pages if page.url not in sure)
    return sure + [page.url for page in heapq.nlargest(budget, others, key=urgency)]
