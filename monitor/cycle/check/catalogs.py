"""Brings the records of catalogs up to date, and checks them against their detail pages."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial

from xxhash import xxh3_64_hexdigest

from constraints.findings import Finding, Quote
from constraints.kinds import Kind
from monitor.config.rules import Catalog
from monitor.cycle.catalogs import FollowedPage, all_catalogs, follow, read_list_page, settings_of, stored_readings
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store import catalogs as store
from monitor.store.catalogs import (
    CatalogState,
    CatalogUpdate,
    ListsUpdate,
    RecordComparison,
    catalog_states,
    watched_pages,
)
from monitor.store.pages import CYCLES_UNREAD, PageState
from monitor.store.records import StoredRecord, load_records
from monitor.store.sites import site_state
from pages.message import say
from segmentation.claims import check_claims, gone_verdict, with_history
from segmentation.markup import same_host
from segmentation.mismatches import Disagreement, find_mismatches, record_mismatch_key
from segmentation.reading import RecordClaims
from segmentation.record import Record, detail_address, differences, identify, identity_of


def check(snapshot: Snapshot) -> Outcome:
    """Checks the catalogs that are new or edited, or that have a changed page, and forgets those that were removed."""
    outcome, states = Outcome(), catalog_states(snapshot.db)
    for catalog in all_catalogs(snapshot.db, snapshot.config):
        state, settings = states.pop(catalog.name, None), settings_of(snapshot, catalog)
        changed = watched_pages(snapshot.db, catalog.name, changed_only=True)
        if state and state.settings == settings and not changed:
            continue

        review = CatalogReview(snapshot, catalog, outcome)
        if not state or state.settings != settings:
            review.read_lists(CatalogState(settings, complete=False), None)
        elif any(changed.values()):
            review.read_lists(state, changed)
        else:
            review.read_details(changed)
    for name in states:
        outcome.add(_removal(snapshot, name))
    return outcome


def _removal(snapshot: Snapshot, name: str) -> Outcome:
    findings = (stored.finding for stored in snapshot.findings(Kind.MISMATCH, Kind.UNCHECKED))
    closed = {finding.key for finding in findings if finding.memo.get("catalog") == name}
    return Outcome(closed=closed, removed_catalogs={name})


@dataclass
class RecordUpdate:
    """What a new reading changes in a catalog's stored records. Each part is by record key."""

    listed: dict[str, tuple[Record, RecordClaims]] = field(default_factory=dict)
    unseen: set[str] = field(default_factory=set)  # not found, but a page that may have them could not be read
    rows: list[tuple[str, int, str, Record]] = field(default_factory=list)
    changes: dict[str, tuple[Record | None, Record | None]] = field(default_factory=dict)


def update_of(records: list[StoredRecord], list_pages: list[FollowedPage]) -> RecordUpdate:
    """Compares a catalog's list pages with its stored records, which include removed ones in case they return."""
    stored = {each.key: each for each in sorted(records, key=lambda each: each.removed_at is not None)}
    entries = _distinct(list_pages)
    keys = identify({key: each.record for key, each in stored.items()}, [record for _, record, _ in entries])
    update = RecordUpdate()
    for position, (page, record, claims) in enumerate(entries):
        key = keys.get(position) or _new_key(record, stored)
        update.listed[key] = record, claims
        before = stored.get(key)
        old = before.record if before and not before.removed_at else None
        if not old or differences(old, record):
            update.changes[key] = old, record
        if not before or (old, before.position, before.page) != (record, position, page):
            update.rows.append((key, position, page, record))
    missing = {key: each.record for key, each in stored.items() if key not in update.listed and not each.removed_at}
    if all(each.is_known for each in list_pages):
        update.changes |= {key: (record, None) for key, record in missing.items()}
    else:
        update.unseen = set(missing)
    return update


def _distinct(list_pages: list[FollowedPage]) -> list[tuple[str, Record, RecordClaims]]:
    """Lists each item once, with its page. If it is on two pages, one that was just read wins over one that failed."""
    entries: dict[object, tuple[str, Record, RecordClaims]] = {}
    fresh = {identity_of(record) for each in list_pages if each.is_known for record in each.reading.records}
    for each in list_pages:
        for record, claims in each.reading.entries:
            if each.is_known or identity_of(record) not in fresh:
                entries.setdefault(identity_of(record), (each.url, record, claims))
    return list(entries.values())


def _new_key(record: Record, taken: dict[str, StoredRecord]) -> str:
    """Makes a new record's key. It is the same on every run, so that its finding's key survives confirmation."""
    key = xxh3_64_hexdigest(repr(identity_of(record)).encode())
    while key in taken:
        key = xxh3_64_hexdigest(key.encode())
    return key


class CatalogReview:
    """One check of one catalog, which adds its findings and what it learns to the outcome."""

    def __init__(self, snapshot: Snapshot, catalog: Catalog, outcome: Outcome) -> None:
        self.snapshot = snapshot
        self.catalog = catalog
        self.name = catalog.name
        self.outcome = outcome

    def read_details(self, changed: Collection[str]) -> None:
        """Compares records with the detail pages that changed. It is for a check in which no list page changed."""
        db = self.snapshot.db
        # A page that moved is watched at both addresses, and records know it by the old one.
        stored = store.load_comparisons(db, self.name, store.with_aliases(db, changed))
        self._compare(stored, stored, changed)

    def read_lists(self, state: CatalogState, changed: Collection[str] | None) -> None:
        """Reads the list pages and compares their records. `changed` is None if no earlier reading can be trusted."""
        snapshot, name = self.snapshot, self.name
        readings = stored_readings(snapshot, self.catalog)
        list_pages = list(follow(self.catalog, partial(read_list_page, snapshot, self.catalog, readings)))
        if not any(each.state for each in list_pages) or any(snapshot.is_held_back(each.url) for each in list_pages):
            return
        update = update_of(load_records(snapshot.db, name, removed=None), list_pages)
        stored = store.load_comparisons(snapshot.db, name)
        present = _comparisons_of(update, stored)
        lists = self._addresses([each.url for each in list_pages])
        urls = lists | self._addresses([comparison.detail for comparison in present.values()])
        read = {
            each.url: each.listed for each in list_pages if each.listed and each.listed is not readings.get(each.url)
        }
        news = state.complete and self.catalog.changes != "never"
        complete = state.complete or all(each.is_known for each in list_pages)
        learned = ListsUpdate(replace(state, complete=complete), urls, present, read, update.rows, update.changes, news)
        self._compare(stored, present, urls if changed is None else changed, lists, learned)
        self._report_unreadable(list_pages)

    def _compare(
        self,
        stored: dict[str, RecordComparison],
        present: dict[str, RecordComparison],
        changed: Collection[str],
        lists: Collection[str] = (),
        learned: ListsUpdate | None = None,
    ) -> None:
        """Compares the records whose claims or detail pages changed, and reports the catalog's mismatches."""
        fresh, compared = dict(present), []
        for key, comparison in present.items():
            state = self.snapshot.state(comparison.detail)
            moved = comparison.detail in changed or (state is not None and state.url in changed)
            if moved or _must_compare_again(stored.get(key), comparison):
                compared.append(comparison.detail)
                if not self.snapshot.is_held_back(comparison.detail):
                    fresh[key] = self._compared(comparison, state)
        marks = store.page_marks(self.snapshot.db, {*lists, *self._addresses(compared)})
        marks |= {url: store.UNSEEN for url in marks if self.snapshot.is_held_back(url)}
        updated = {key: comparison for key, comparison in fresh.items() if comparison != stored.get(key)}
        self.outcome.catalogs.append(CatalogUpdate(self.name, marks, lists, updated, learned))
        self._report_mismatches(stored, fresh)

    def _compared(self, comparison: RecordComparison, state: PageState | None) -> RecordComparison:
        if state and state.gone_since:
            return replace(comparison, verdicts=(gone_verdict(comparison.claims, comparison.detail),))
        if not (page := self.snapshot.page(comparison.detail)):
            return replace(comparison, verdicts=())
        verdicts = (with_history(verdict, comparison.verdicts) for verdict in check_claims(comparison.claims, page))
        return replace(comparison, verdicts=tuple(verdicts))

    def _report_mismatches(self, stored: dict[str, RecordComparison], fresh: dict[str, RecordComparison]) -> None:
        agreed = Counter(agreement for comparison in fresh.values() for agreement in comparison.agreements)
        for agreements, count in store.count_agreed(self.snapshot.db, self.name, but=stored):
            agreed.update(dict.fromkeys(agreements, count))
        self.outcome.found += find_mismatches(self.name, _disagreements(fresh), agreed)
        self.outcome.cleared |= {
            record_mismatch_key(self.name, d.record, d.verdict.aspect) for d in _disagreements(stored)
        }

    def _report_unreadable(self, list_pages: list[FollowedPage]) -> None:
        key = f"catalog:{self.name}"
        for each in list_pages:
            if each.state and each.state.failures >= CYCLES_UNREAD and not each.is_known:
                if each.state.site and site_state(self.snapshot.db, each.state.site).failures:
                    return  # the whole site is down, which has a finding of its own
                reason = say("Its page could not be read: {error}", error=each.state.error or "")
            elif each.number == 1 and each.listed and not each.reading.layout:
                reason = say("No list was found on its page. Name the region that holds it with the key select.")
            else:
                continue
            summary = say("The catalog {catalog} cannot be checked", catalog=self.name)
            place = Quote(each.url, "", title=each.state.title if each.state else "")
            self.outcome.found.append(
                Finding(Kind.UNCHECKED, key, summary, reason, (place,), memo={"catalog": self.name})
            )
            return
        self.outcome.cleared.add(key)

    def _addresses(self, urls: list[str]) -> set[str]:
        """Returns the addresses together with those that they redirect to."""
        return {*urls, *(state.url for url in urls if (state := self.snapshot.state(url)))}


def _comparisons_of(update: RecordUpdate, stored: dict[str, RecordComparison]) -> dict[str, RecordComparison]:
    """Returns the present claims and earlier verdicts of each record whose detail page is on its list's host."""
    present = {key: stored[key] for key in update.unseen if key in stored}
    for key, (record, claims) in update.listed.items():
        if (detail := detail_address(record)) and same_host(detail, claims.title.url):
            present[key] = RecordComparison(detail, claims, stored[key].verdicts if key in stored else ())
    return present


def _must_compare_again(stored: RecordComparison | None, present: RecordComparison) -> bool:
    if not stored or (stored.detail, stored.claims.stated) != (present.detail, present.claims.stated):
        return True
    return stored.claims != present.claims and not all(verdict.agrees for verdict in stored.verdicts)


def _disagreements(comparisons: dict[str, RecordComparison]) -> list[Disagreement]:
    return [
        Disagreement(key, "".join(comparison.claims.title.marked), verdict)
        for key, comparison in comparisons.items()
        for verdict in comparison.verdicts
        if not verdict.agrees
    ]
