"""Follows pages that moved with no redirect, by their text."""

from collections.abc import Collection

from monitor.app import Monitor
from monitor.findings.snapshot import Snapshot, snapshot_of
from monitor.store.pages import PageState, missing_pages, record_move
from pages.context import in_frame
from pages.page import Page
from pages.words import words

SAME_PAGE = 0.6  # the share of their own words that two pages must have in common to be one page
TELLING_WORDS = 8  # a page's longest words, by which the index finds it again
MOST_TRIED = 10  # pages that are read for each missing one


def follow_moves(monitor: Monitor, crawling: Collection[str]) -> bool:
    """Records the pages that have moved, and returns whether there are any.

    The sites that are being crawled are left for later, since a page's new address may be yet to come.
    """
    with snapshot_of(monitor) as snapshot:
        missing = (state for state in missing_pages(snapshot.db) if state.site not in crawling)
        moves = [(old, new) for old in missing if (new := _heir(snapshot, old))]
    if moves:
        with monitor.store.write() as db:
            for old, new in moves:
                record_move(db, old, new)
    return bool(moves)


def _heir(snapshot: Snapshot, old: PageState) -> PageState | None:
    """Finds the new page that is most like a missing one. It searches by half of the words, in case of an edit.

    A page may also be copied first and deleted later, so one that has gone for good passes to an exact copy.
    """
    page = snapshot.version(old, old.checked_version)
    if not (page and (own := _content(page))):
        return None
    longest = [frozenset({word}) for word in sorted(own, key=lambda word: (-len(word), word))[:TELLING_WORDS]]
    states = (snapshot.state(url) for half in (longest[::2], longest[1::2]) for url in snapshot.search(tuple(half)))
    found = {state.url: state for state in states if state and state.url != old.url}.values()
    new = [state for state in found if not state.checked_version or (not old.version and state.title == old.title)]
    name = old.url.rstrip("/").rpartition("/")[2]
    best, most = None, SAME_PAGE
    new.sort(key=lambda state: (bool(state.checked_version), name not in state.url, state.title != old.title))
    for state in new[:MOST_TRIED]:
        theirs = _content(other) if (other := snapshot.page(state.url)) else set()
        shared = len(own & theirs) / len(own | theirs)
        if shared > most and (own == theirs or not state.checked_version):
            best, most = state, shared
    return best


def _content(page: Page) -> set[str]:
    """Returns the words of a page outside its menus and footer."""
    return {word for passage in page.passages if not in_frame(passage) for word in words(passage.live)}
