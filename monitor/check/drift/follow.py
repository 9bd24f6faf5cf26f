"""Opens a finding for each edit that left other pages behind, and follows it until they have caught up."""

from collections import defaultdict
from dataclasses import replace

from pydantic import TypeAdapter

from constraints.drift.drift import Drift, locate
from constraints.drift.finding import Memo, Standing, as_drift, as_finding
from constraints.drift.ledger import Ledger, leads_of
from constraints.drift.quotes import current_quote
from constraints.findings import Finding, Quote, State
from monitor.check.drift.history import History
from monitor.check.drift.sampling import changed_pages_with
from monitor.check.drift.search import Search
from monitor.check.drift.tuning import RELAPSE_WITHIN
from monitor.check.outcome import Outcome
from monitor.snapshot import Snapshot
from monitor.store.drift import resolved_drift
from monitor.store.findings import StoredFinding
from pages.edits.edit import Edit
from pages.elements import Passage

_MEMO = TypeAdapter(Memo)


class Check:
    """`settings` stands for the config that findings are found under."""

    def __init__(self, snapshot: Snapshot, settings: str) -> None:
        self.snapshot = snapshot
        self.search = Search(snapshot)
        self.history = History(snapshot)
        self.settings = settings
        self.since = min((state.version for state in snapshot.changes if state.version), default=0)
        self.outcome = Outcome()
        self.edits: dict[str, list[Edit]] = defaultdict(list)  # of this cycle, by page
        for edit in self.history.fresh_edits():
            self.edits[edit.url].append(edit)

    def run(self, stored: list[StoredFinding]) -> Outcome:
        known = [(each, _drift_of(each)) for each in stored] + self._relapses()
        ledger = Ledger(drift for _, drift in known)
        ledger.claim_corrections(edit for edits in self.edits.values() for edit in edits)
        for each, drift in known:
            self._look_again(each, drift, ledger)
        self._look_up_edits(ledger)
        for drift in sorted(ledger.touched, key=lambda drift: drift.key):
            if not (drift.sure or self.snapshot.config.discovery.enabled):
                self.outcome.closed.add(drift.key)
            elif finding := self._finding(drift):
                self.outcome.found.append(finding)
            else:
                self.outcome.cleared.add(drift.key)
        return self.outcome

    def _relapses(self) -> list[tuple[StoredFinding, Drift]]:
        """A page that was corrected and goes back to the old text brings its finding back, and is no new edit."""
        since, found = self.snapshot.now - RELAPSE_WITHIN, []
        for stored in resolved_drift(self.snapshot.db, self.edits, since) if self.edits else ():
            drift = _drift_of(stored)
            relapses = [edit for url in drift.behind for edit in self.edits.get(url, ()) if drift.is_reverse(edit)]
            if relapses and drift.edits[0].url not in self.edits and self._located(drift.edits[:1]):
                self._drop(relapses)
                drift.behind.clear()
                found.append((stored, drift))
        return found

    def _look_again(self, stored: StoredFinding, drift: Drift, ledger: Ledger) -> None:
        """Follows its edits. All its stale pages are read again if the fact or the settings changed."""
        changed, facts = self.snapshot.changed_urls, {edit.fact for edit in drift.edits}
        if changed.intersection(edit.url for edit in drift.edits):
            self._follow_edits(drift, ledger)
        anew = stored.finding.memo["drift_settings"] != self.settings or facts != {edit.fact for edit in drift.edits}
        due = [url for url in drift.behind if anew or url in changed]
        found = self._read_again(drift, due)
        ledger.note_pages(drift, drift.behind)
        turns_round = drift.confirmed and stored.state is State.ACKNOWLEDGED
        if anew or due or found or turns_round or stored.finding.urls & changed:
            ledger.touched.add(drift)
        if due and not drift.behind and all(map(self.search.is_exempt, due)):
            self.outcome.closed.add(drift.key)

    def _read_again(self, drift: Drift, due: list[str]) -> bool:
        """Judges these stale pages, and any changed page that may have become so. Returns whether any is stale."""
        accused = {}
        for url in due:
            places = drift.behind.pop(url)
            if state := self.snapshot.state(url):  # where the page is now, if it has moved
                accused[state.url] = list(places.values())
        cases, pages = [], []
        for lead in leads_of(drift.edits):
            if urls := accused.keys() | changed_pages_with(self.snapshot, lead.case.edit, self.since):
                cases.append(replace(self.search.full_case(lead.case), accused=accused if drift.sure else {}))
                pages.append(urls)
        verdicts = [verdict for found in self.search.read(cases, pages) for verdict in found]
        drift.add_places(verdicts)
        return bool(verdicts)

    def _follow_edits(self, drift: Drift, ledger: Ledger) -> None:
        """The fact may have changed again, or back, or have left its page."""
        edits = [edit for url in {own.url for own in drift.edits} for edit in self.edits.get(url, ())]
        steps = [(earlier, later) for later in edits for earlier in drift.continued_by(later)]
        if any(self.history.is_volatile(later) for _, later in steps):
            self.outcome.closed.add(drift.key)
            drift.edits.clear()
            return
        onward, lapses = drift.advance(steps)
        self._drop(lapses)
        for edit in onward:
            ledger.claim(drift, edit)
        drift.edits = [edit for edit, _ in self._located(drift.edits)]

    def _look_up_edits(self, ledger: Ledger) -> None:
        leads = leads_of(edit for edits in self.edits.values() for edit in edits)
        found = []
        for lead, verdicts in zip(leads, self.search.stale_places(leads), strict=True):
            left = [verdict for verdict in verdicts if not self._just_gained(verdict.quote)]
            if left and not self.history.is_volatile(lead.case.edit):
                found.append((lead, left))
        ledger.enter_all(found)

    def _just_gained(self, quote: Quote) -> bool:
        return self.history.just_gained(quote, self.edits.get(quote.url, ()))

    def _finding(self, drift: Drift) -> Finding | None:
        if not (drift.behind and (located := self._located(drift.edits))):
            return None
        drift.edits = [edit for edit, _ in located]
        finding, memo = as_finding(drift, [current_quote(*each) for each in located], self._standing)
        return replace(finding, memo={"drift": _MEMO.dump_python(memo, mode="json"), "drift_settings": self.settings})

    def _located(self, edits: list[Edit]) -> list[tuple[Edit, Passage]]:
        sources = ((edit, self.search.candidate(edit.url)) for edit in edits if self.snapshot.site_of(edit.url))
        return [found for edit, source in sources if source and (found := locate(edit, source))]

    def _standing(self, url: str) -> Standing:
        site = self.snapshot.site_of(url)
        return Standing(site.name, site.authority) if site else Standing("", False)

    def _drop(self, edits: list[Edit]) -> None:
        for edit in edits:
            self.edits[edit.url] = [each for each in self.edits[edit.url] if each is not edit]


def _drift_of(stored: StoredFinding) -> Drift:
    memo = _MEMO.validate_python(stored.finding.memo["drift"])
    return as_drift(stored.finding, memo, stored.state is State.ACKNOWLEDGED)
