"""Gathers the edits of a cycle, and tells from earlier versions of the pages which of them no person made."""

from collections import defaultdict
from datetime import timedelta
from functools import cached_property
from itertools import pairwise

from rapidfuzz import fuzz

from constraints.drift.sorts import is_stated_fact
from constraints.findings import Quote, overlap
from monitor.findings.snapshot import Snapshot
from monitor.store.pages import page_versions
from pages.document import is_source
from pages.edits.edit import ALIKE_ANYWHERE, Change, Edit
from pages.edits.find import find_edits
from pages.keys import text_query
from pages.terms import terms_of

# A place that changed this often within so long changes by itself. Three values in a row can still be a person's.
VOLATILE_CHANGES = 4
VOLATILE_WITHIN = timedelta(days=7)
VOLATILE_VERSIONS = 10  # versions of a page that are looked back on
SHORTEST_ROTATING = 6  # terms; a shorter text, such as a name, is on other pages for many reasons
FEWEST_SHUFFLED = 3  # texts that pages pass round in one cycle; two that change places may be a real swap
ROTATING_PAGES = 10  # pages that are looked at for an edit's new text


class History:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._earlier: dict[str, list[list[Edit]]] = {}
        self._known: dict[str, bool] = {}
        self._former: dict[str, str] = {}  # the text of each edited page, as it was last checked
        self.edits: dict[str, list[Edit]] = defaultdict(list)  # since each page was last checked
        for state in (state for state in snapshot.changes if not is_source(state.url)):
            site = snapshot.site_of(state.url)
            # An archive sets no example for other pages.
            is_edited = state.version and state.checked_version and not (site and site.archives(state.url))
            if is_edited and (revision := snapshot.revision(state.url)) and revision.old and revision.edits:
                self.edits[state.url], self._former[state.url] = list(revision.edits), revision.old.text

    def is_volatile(self, edit: Edit) -> bool:
        """Says whether an edit's place keeps changing. Two texts in turn do not count: two servers disagree."""
        if is_stated_fact(edit):
            return False
        chain = [edit]
        for edits in self._earlier_edits(edit.url):
            chain += [each for each in edits if _leads_to(each, chain[-1])][:1]
        texts = {side.key for each in chain for side in (each.was, each.now)}
        return len(chain) >= VOLATILE_CHANGES and len(texts) > 2

    def is_rotating(self, edit: Edit) -> bool:
        """Says whether a passage or its neighbour gave way to a text that the site already had, as testimonials do."""
        was, now = edit.was, edit.now
        if not self._shuffled.isdisjoint((was.text, now.text)):
            return True
        shortest = 1 if "blockquote" in now.context.markup else SHORTEST_ROTATING
        texts = ((was.text, now.text), (was.context.before, now.context.before), (was.context.after, now.context.after))
        return any(
            len(terms_of(new, now.language)) >= shortest
            and fuzz.ratio(old, new) < ALIKE_ANYWHERE
            and new not in self._former.get(edit.url, "")
            and self._was_elsewhere(new, now.language)
            for old, new in texts
            if old
        )

    def just_gained(self, quote: Quote) -> bool:
        """Says whether a place took on the old text in this very cycle, in which case it was not left behind."""
        if quote.url not in self._former or quote.target:
            return False
        if any(edit.now.text == quote.text and edit.now.span in quote.marks for edit in self.edits[quote.url]):
            return True
        is_metadata = (quote.select or "").startswith("metadata")
        return not is_metadata and not any(text in self._former[quote.url] for text in quote.marked)

    @cached_property
    def _shuffled(self) -> set[str]:
        """The passages that pages passed round in this cycle, and those that were exchanged for one of them.

        Real changes lead one way, as when each price rises to the next. Texts that take turns lead in a circle.
        """
        changes = (edit for edits in self.edits.values() for edit in edits)
        circle = steps = {(edit.was.text, edit.now.text) for edit in changes if edit.was.text != edit.now.text}
        while True:
            texts = {old for old, _ in circle} & {new for _, new in circle}
            if (inner := {step for step in circle if texts.issuperset(step)}) == circle:
                break
            circle = inner
        is_shuffle = len(texts) >= FEWEST_SHUFFLED
        return {text for step in steps if is_shuffle and not texts.isdisjoint(step) for text in step}

    def _was_elsewhere(self, text: str, language: str) -> bool:
        if text not in self._known:
            urls = self._snapshot.search(text_query(text, language), ROTATING_PAGES + len(self._former))
            others = [url for url in urls if url not in self._snapshot.changed_urls][:ROTATING_PAGES]
            unchanged = (page.text for url in others if (page := self._snapshot.page(url)))
            self._known[text] = any(text in each for each in self._former.values()) or any(text in t for t in unchanged)
        return self._known[text]

    def _earlier_edits(self, url: str) -> list[list[Edit]]:
        """Returns the edits that led to each of a page's recent checked versions, newest first."""
        if url not in self._earlier and (state := self._snapshot.state(url)):
            versions = page_versions(self._snapshot.db, state.id, VOLATILE_VERSIONS)
            checked = [(version, at) for version, at in versions if version <= (state.checked_version or 0)]
            since = self._snapshot.now - VOLATILE_WITHIN
            steps = [(older, newer) for (newer, at), (older, _) in pairwise(checked) if at >= since]
            pages = ([self._snapshot.version(state, version) for version in step] for step in steps)
            enough = len(steps) >= VOLATILE_CHANGES - 1
            self._earlier[url] = [find_edits(old, new) for old, new in pages if old and new] if enough else []
        return self._earlier.get(url, [])


def _leads_to(earlier: Edit, later: Edit) -> bool:
    if earlier.listing or later.listing:
        places = [(each.change, each.now.context.markup, each.now.context.heading) for each in (earlier, later)]
        return places[0] == places[1]
    if earlier.now.text != later.was.text or earlier.now.target != later.was.target:
        return False
    return Change.WORDS in (earlier.change, later.change) or overlap(earlier.now.span, later.was.span)
