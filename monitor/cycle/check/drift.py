"""Opens a finding for each edit that left other pages behind, and follows each of its places until that agrees.

Start at `check`. What stands before it gathers a cycle's edits, and tells which of them no person made.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from itertools import pairwise

from rapidfuzz import fuzz

from constraints.dismissals import same_places
from constraints.doubts import REMARKS
from constraints.drift.drift import Drift, Drifts, cases_of, relocated
from constraints.drift.finding import Memo, PageSite, as_drift, as_finding
from constraints.drift.places import THIRD_VALUE, Leftover, quote_edit, quote_leftover
from constraints.drift.sorts import is_stated_fact
from constraints.findings import Finding, Quote, spans_meet
from constraints.kinds import PlaceState, State
from monitor.cycle.check.leftovers import Search
from monitor.findings.lifecycle import CERTAIN
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.codec import Codec
from monitor.store.findings import StoredFinding, live_drift, resolved_drift, unsettled_drift
from monitor.store.marks import settings_digest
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


RELAPSE_WITHIN = timedelta(days=7)  # a corrected page that goes back later than this is taken to be a new edit

_MEMO = Codec(Memo)
_FLAGGED = (PlaceState.STALE, PlaceState.POSSIBLE)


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
    return Change.WORDS in (earlier.change, later.change) or spans_meet(earlier.now.span, later.was.span)


def check(snapshot: Snapshot) -> Outcome:
    # When these change, every finding is looked at again, although no page changed.
    settings = settings_digest(snapshot.config)
    stored = live_drift(snapshot.db) if snapshot.changes else unsettled_drift(snapshot.db, settings)
    return _DriftCheck(snapshot, settings).run(stored)


def with_stale(snapshot: Snapshot, stored: StoredFinding, places: Collection[Quote]) -> Finding | None:
    """Words a drift anew after a person has called these of its places stale. Returns None for any other finding."""
    if "drift" not in (memo := stored.finding.memo):
        return None
    drift = _drift_of(stored)
    # Where the edited page is the stale side, the doubt was about the places that it departs from.
    for quote in stored.finding.current if memo["drift"]["behind"] else places:
        for own in list(drift.behind[quote.url]):
            if (own.quote.select, own.quote.text) == (quote.select, quote.text):
                drift.release(own)
                drift.hold(Leftover(replace(own.quote, probability=CERTAIN)))
    return _DriftCheck(snapshot, memo["drift_settings"])._finding(drift)


class _DriftCheck:
    def __init__(self, snapshot: Snapshot, settings: str) -> None:
        self.snapshot, self.settings = snapshot, settings
        self.search, self.history = Search(snapshot), History(snapshot)
        self.edits = self.history.edits
        self.outcome = Outcome()

    def run(self, stored: list[StoredFinding]) -> Outcome:
        known = [(each, _drift_of(each)) for each in stored]
        relapses, sure = self._relapses(), {each.finding.key for each in stored if each.finding.stale}
        drifts = Drifts(drift for _, drift in known + relapses)
        drifts.claim_corrections(edit for edits in self.edits.values() for edit in edits)
        for each, drift in known + relapses:
            self._look_again(each, drift, drifts)
        self._look_up_edits(drifts)
        for drift in sorted(drifts.touched, key=lambda drift: drift.key):
            finding = self._finding(drift)
            # Once its stale places agree it is over, whatever else was possible.
            if finding and (finding.stale or (self.snapshot.config.discovery.enabled and drift.key not in sure)):
                self.outcome.found.append(finding)
            else:
                self.outcome.cleared.add(drift.key)
        return self.outcome

    def _relapses(self) -> list[tuple[StoredFinding, Drift]]:
        """Takes up the ended drifts that hold again, as a page went back to the old text or is back from a failure."""
        since, changed, found = self.snapshot.now - RELAPSE_WITHIN, self.snapshot.changed_urls, []
        for stored in resolved_drift(self.snapshot.db, changed, since) if changed else ():
            drift = _drift_of(stored)
            if any(map(drift.has, self.edits.get(drift.edits[0].url, ()))) or not self._located(drift.edits[:1]):
                continue  # the edit was taken back, or has just been made again and is looked up like any other
            reversals = [edit for url in drift.behind for edit in self.edits.get(url, ()) if drift.is_reverse(edit)]
            self._drop(reversals)  # going back to the old text is no new fact
            earlier = [leftover.quote for leftover in drift.leftovers(PlaceState.STALE)]
            drift.behind.clear()
            for leftovers in self.search.leftovers(cases_of(drift.edits), {quote.url for quote in earlier}):
                for leftover in leftovers:
                    if leftover.state is PlaceState.STALE and same_places([leftover.quote], earlier):
                        drift.hold(leftover)
            if reversals or drift.behind:
                found.append((stored, drift))
        return found

    def _look_again(self, stored: StoredFinding, drift: Drift, drifts: Drifts) -> None:
        """Follows a drift's edits and places. All its places are read again if the fact or the settings changed."""
        changed, facts = self.snapshot.changed_urls, {edit.fact for edit in drift.edits}
        if changed.intersection(edit.url for edit in drift.edits):
            self._follow_edits(drift, drifts)
        anew = stored.finding.memo["drift_settings"] != self.settings or facts != {edit.fact for edit in drift.edits}
        due = [url for url in drift.behind if anew or url in changed]
        flagged = {leftover.quote.url for leftover in drift.leftovers(*_FLAGGED)}
        by_correction, stale = drift.edits_by_correction(), list(drift.leftovers(PlaceState.STALE))
        read = {url: self._follow_places(drift, url, by_correction) for url in due}
        has_grown = self._add_new_places(drift, changed.union(filter(None, read.values())))
        for earlier in stale:  # a place that was looked for afresh is no less stale for being weighed again
            if own := drift.held(earlier):
                drift.hold(replace(own, quote=replace(own.quote, probability=earlier.probability)))
        drifts.note_pages(drift)
        turns_round = drift.confirmed and stored.state is State.ACKNOWLEDGED
        is_edited = not changed.isdisjoint((*stored.finding.urls, *read.values()))
        if anew or due or has_grown or turns_round or is_edited:
            drifts.touched.add(drift)
        is_gone = flagged and not any(read.get(url, url) for url in flagged)
        is_excused = stale and not is_edited and not any(drift.leftovers(PlaceState.STALE))
        if is_gone or is_excused:
            self.outcome.closed.add(drift.key)  # its pages have gone or are exempt, and nobody corrected them

    def _follow_places(self, drift: Drift, url: str, edits: dict[str, Edit]) -> str | None:
        """Keeps the places of a page that do not agree yet. Returns the page's address now, if it is still watched."""
        leftovers, revision = drift.behind.pop(url), self.snapshot.revision(url)
        if not revision or self.snapshot.is_exempt(revision.new.url):
            return None
        for leftover in leftovers:
            edit = edits.get(leftover.quote.instead[0])
            # What is missing has no text to follow, so such a place is looked for afresh.
            if edit and _has_text(edit) and (statement := revision.follow(leftover.quote, edit)):
                note = leftover.quote.remark if leftover.quote.remark in REMARKS else None
                quote = quote_leftover(statement, revision.new, edit, leftover.probability, note)
                drift.hold(Leftover(quote, self.search.is_past(statement, edit) and leftover.probability < 1))
                # A slip in a correction is no new fact that other pages should follow.
                own = self.edits.get(statement.url, ())
                self._drop(
                    [e for e in own if e.now.start == statement.start and spans_meet(e.now.span, statement.span)]
                )
        is_gone = revision.is_replaced and not any(each.quote.instead[0] in revision.new.text for each in leftovers)
        return None if is_gone and not drift.behind.get(revision.new.url) else revision.new.url

    def _add_new_places(self, drift: Drift, urls: frozenset[str]) -> bool:
        """Takes in the passages that these pages have gained with the old text. Returns whether there are any."""
        cases, has_grown = cases_of(drift.edits), False
        for case, leftovers in zip(cases, self.search.leftovers(cases, urls), strict=True):
            for leftover in leftovers:
                revision = self.snapshot.revision(leftover.quote.url)
                if (
                    revision
                    and not drift.held(leftover)
                    and (not _has_text(case.edit) or revision.gained(leftover.quote))
                ):
                    drift.hold(leftover)
                    has_grown = True
        return has_grown

    def _follow_edits(self, drift: Drift, drifts: Drifts) -> None:
        """Brings a drift's edits up to date. Its fact may have changed again, or back, or have left its page."""
        moved = {own.url: state.url for own in drift.edits if (state := self.snapshot.state(own.url))}
        drift.edits = [replace(own, now=replace(own.now, url=moved.get(own.url, own.url))) for own in drift.edits]
        edits = [edit for url in {own.url for own in drift.edits} for edit in self.edits.get(url, ())]
        steps = [(earlier, later) for later in edits for earlier in drift.continued_by(later)]
        if any(self.history.is_volatile(later) for _, later in steps):
            drift.edits.clear()
            self.outcome.closed.add(drift.key)
            return
        onward, lapses = drift.advance(steps)
        self._drop(lapses)
        for edit in onward:
            drifts.claim(drift, edit)
        had_edits = bool(drift.edits)
        drift.keep_edits(self._located(drift.edits))
        has_slip = any(each.quote.remark == THIRD_VALUE for each in drift.leftovers(PlaceState.STALE))
        if not drift.edits and (had_edits or has_slip):
            self.outcome.closed.add(drift.key)  # the new text has gone, which does not show that the pages agree

    def _look_up_edits(self, drifts: Drifts) -> None:
        cases = cases_of(edit for edits in self.edits.values() for edit in edits)
        if self.snapshot.opinions.is_on:  # a text that changes by itself would be a new question in every cycle
            cases = [c for c in cases if not (self.history.is_volatile(c.edit) or self.history.is_rotating(c.edit))]
        found = []
        for case, leftovers in zip(cases, self.search.leftovers(cases), strict=True):
            left = [leftover for leftover in leftovers if not self.history.just_gained(leftover.quote)]
            if left and not (self.history.is_volatile(case.edit) or self.history.is_rotating(case.edit)):
                found.append((case, left))
        drifts.enter_all(found)

    def _finding(self, drift: Drift) -> Finding | None:
        drift.keep_edits(self._located(drift.edits))
        if not (drift.edits and any(drift.leftovers(*_FLAGGED))):
            return None
        quotes = [quote_edit(edit, page) for edit in drift.edits if (page := self.snapshot.page(edit.url))]
        finding, memo = as_finding(drift, quotes, self._site_of)
        kept = _MEMO.to_data(memo)
        return replace(finding, memo={"drift": kept, "drift_settings": self.settings})

    def _located(self, edits: list[Edit]) -> list[Edit]:
        sources = ((edit, self.snapshot.candidate(edit.url)) for edit in edits if self.snapshot.site_of(edit.url))
        return [found for edit, source in sources if source and (found := relocated(edit, source))]

    def _site_of(self, url: str) -> PageSite:
        site = self.snapshot.site_of(url)
        return PageSite(site.name, site.authority) if site else PageSite("", False)

    def _drop(self, edits: list[Edit]) -> None:
        for edit in edits:
            self.edits[edit.url] = [each for each in self.edits[edit.url] if each is not edit]


def _has_text(edit: Edit) -> bool:
    return not edit.listing and bool(edit.was.part or edit.was.href)


def _drift_of(stored: StoredFinding) -> Drift:
    memo = _MEMO.from_data(stored.finding.memo["drift"])
    return as_drift(stored.finding, memo, stored.state is State.ACKNOWLEDGED)
