"""The edits of a cycle, and what a page's earlier edits teach about them."""

from collections.abc import Iterable
from itertools import pairwise

from constraints.drift.nature import is_stated_fact
from constraints.drift.quotes import overlap
from constraints.findings import Quote
from monitor.check.drift.tuning import VOLATILE_CHANGES, VOLATILE_VERSIONS, VOLATILE_WITHIN
from monitor.snapshot import Snapshot
from monitor.store.pages import PageState, page_versions
from pages.edits.edit import Change, Edit
from pages.edits.find import find_edits


class History:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._earlier: dict[str, list[list[Edit]]] = {}

    def fresh_edits(self) -> list[Edit]:
        """Those made since each page was last checked. An archive sets no example for other pages."""
        edited = (state for state in self._snapshot.changes if state.version and state.checked_version)
        return [
            edit
            for state in edited
            if not ((site := self._snapshot.site_of(state.url)) and site.archives(state.url))
            for edit in self._between(state, state.checked_version, state.version)
        ]

    def is_volatile(self, edit: Edit) -> bool:
        """Whether its place keeps changing. Two texts in turn are two servers that disagree, which is news."""
        if is_stated_fact(edit):
            return False
        chain = [edit]
        for edits in self._earlier_edits(edit.url):
            chain += [each for each in edits if _leads_to(each, chain[-1])][:1]
        texts = {side.key for each in chain for side in (each.was, each.now)}
        return len(chain) >= VOLATILE_CHANGES and len(texts) > 2

    def just_gained(self, quote: Quote, edits: Iterable[Edit]) -> bool:
        """Whether the page, with these edits, took the old text on in this very cycle: then it was not left there."""
        state = self._snapshot.state(quote.url)
        if not state or state.url not in self._snapshot.changed_urls or quote.target:
            return False
        if any(edit.now.text == quote.text and edit.now.span in quote.marks for edit in edits):
            return True
        earlier = self._snapshot.version(state, state.checked_version)
        return bool(earlier and not any(text in earlier.text for text in quote.marked))

    def _earlier_edits(self, url: str) -> list[list[Edit]]:
        """For each of the page's recent versions before the checked one, newest first."""
        if url not in self._earlier and (state := self._snapshot.state(url)):
            versions = page_versions(self._snapshot.db, state.id, VOLATILE_VERSIONS)
            checked = [(version, at) for version, at in versions if version <= (state.checked_version or 0)]
            since = self._snapshot.now - VOLATILE_WITHIN
            steps = [(older, newer) for (newer, at), (older, _) in pairwise(checked) if at >= since]
            enough = len(steps) >= VOLATILE_CHANGES - 1
            self._earlier[url] = [self._between(state, *step) for step in steps] if enough else []
        return self._earlier.get(url, [])

    def _between(self, state: PageState, older: int | None, newer: int | None) -> list[Edit]:
        old, new = (self._snapshot.version(state, version) for version in (older, newer))
        return find_edits(old, new) if old and new else []


def _leads_to(earlier: Edit, later: Edit) -> bool:
    if earlier.listing or later.listing:
        places = [(each.change, each.setting.markup, each.setting.heading) for each in (earlier, later)]
        return places[0] == places[1]
    if earlier.now.text != later.was.text or earlier.now.target != later.was.target:
        return False
    return Change.WORDS in (earlier.change, later.change) or overlap(earlier.now.span, later.was.span)
