"""Follows pages that moved with no redirect, by their text."""

from collections.abc import Collection

from monitor.app import Monitor
from monitor.findings.snapshot import Snapshot, snapshot_of
from monitor.store.pages import PageState, missing_pages, record_move
from pages.context import in_frame
from pages.page import Page
from pages.words import words

SAME_PAGE = 0.6  # of the words of two pages' own content, that they must share to be one page
TELLING_WORDS = 8  # the longest of a page, by which the index finds it again
MOST_TRIED = 10  # pages that are read for each missing one


def follow_moves(monitor: Monitor, crawling: Collection[str]) -> bool:
    """Returns whether any page has moved. Sites that are being crawled wait, since a new address may be yet to come."""
    with snapshot_of(monitor) as snapshot:
        missing = (state for state in missing_pages(snapshot.db) if state.site not in crawling)
        moves = [(old, new) for old in missing if (new := _heir(snapshot, old))]
    if moves:
        with monitor.store.write() as db:
            for old, new in moves:
                record_move(db, old, new)
    return bool(moves)


def _heir(snapshot: Snapshot, old: PageState) -> PageState | None:
    """The new page that is most like the missing one. Half of its words are enough to look by, in case of an edit."""
    page = snapshot.version(old, old.checked_version)
    if not (page and (own := _content(page))):
        return None
    longest = [frozenset({word}) for word in sorted(own, key=lambda word: (-len(word), word))[:TELLING_WORDS]]
    states = (snapshot.state(url) for half in (longest[::2], longest[1::2]) for url in snapshot.search(tuple(half)))
    new = list({state.url: state for state in states if state and not state.checked_version}.values())
    name = old.url.rstrip("/").rpartition("/")[2]
    best, most = None, SAME_PAGE
    for state in sorted(new, key=lambda state: (name not in state.url, state.title != old.title))[:MOST_TRIED]:
        theirs = _content(other) if (other := snapshot.page(state.url)) else set()
        if (shared := len(own & theirs) / len(own | theirs)) > most:
            best, most = state, shared
    return best


def _content(page: Page) -> set[str]:
    return {word for passage in page.passages if not in_frame(passage) for word in words(passage.live)}
