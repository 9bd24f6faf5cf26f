"""Compares the changed pages with their translations: for differing values, and for changes that were not followed."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import groupby

from constraints.findings import Finding
from discovery.audit import lag, translations
from discovery.audit.alignment import (
    address_in_no_language,
    are_in_one_language,
    in_other_language,
    language_in,
    named_translations,
)
from discovery.audit.keys import AuditKey, parallel_key
from discovery.audit.lag import Lag, lagging_finding, lags_after
from monitor.cycle.audit.pagewise import changed_with, former_versions, page_at, parsing, watched
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.audits import (
    Reminder,
    audited_versions,
    due_urls,
    live_keys,
    load_notes,
    notes_naming,
    search_without,
)
from monitor.store.codec import Codec
from monitor.store.pages import PageState
from pages.document import Format
from pages.page import Page

PATIENCE = timedelta(days=7)  # the time that a translator is given
MOST_LANGUAGES = 30  # translations of one page that are read

_LAGS = Codec(list[Lag])


def check_values(snapshot: Snapshot) -> Outcome:
    """Compares each changed page with its translations. Pages at parallel addresses are parsed together, and once."""
    outcome, seen = Outcome(cleared=live_keys(snapshot.db, translations.KEY_PREFIX, snapshot.changed_urls)), set()
    finder = _TranslationFinder(snapshot)
    for _, group in groupby(sorted(watched(snapshot, snapshot.changed_urls), key=side_by_side), side_by_side):
        with parsing(snapshot) as parse:
            for original, translation in (pair for state in group for pair in finder.pairs(state, parse)):
                if (pair := (original.url, translation.url)) not in seen:
                    seen.add(pair)
                    outcome.found += translations.translation_findings(original, translation)
    return outcome


def side_by_side(state: PageState) -> str:
    """Gives the key that sorts a page next to its translations, as far as their addresses show them."""
    return address_in_no_language(state.url)


def check_lag(snapshot: Snapshot, patience: timedelta = PATIENCE) -> Outcome:
    """Keeps each page's lags in its reminder, and makes findings of those that have waited for so long."""
    db, name = snapshot.db, lag.KEY_PREFIX
    notes = load_notes(db, name, snapshot.changed_urls.union(due_urls(db, name, snapshot.now)))
    notes |= notes_naming(db, name, "source", snapshot.changed_urls)
    waiting = defaultdict(list, {url: _LAGS.from_data(note) for url, note in notes.items()})
    former, finder = former_versions(snapshot), _TranslationFinder(snapshot)
    for state in watched(snapshot, former):
        with parsing(snapshot) as parse:
            for pair in finder.pairs(state, parse):
                new, other = pair if pair[0].url == state.url else pair[::-1]
                old = snapshot.version(state, former[state.url])
                assert old
                _note_edit(snapshot, old, new, other.url, waiting)
    outcome, reminders = Outcome(), dict[str, Reminder | None]()
    for url, noted in waiting.items():
        lags = [each for each in noted if _still_lags(snapshot, url, each)]
        outcome.cleared |= live_keys(db, f"{name}{url} ")
        outcome.found += _findings(snapshot, url, [each for each in lags if each.since + patience <= snapshot.now])
        due = min((at for each in lags if (at := each.since + patience) > snapshot.now), default=None)
        reminders[url] = Reminder(due, _LAGS.to_data(lags)) if lags else None
    if reminders:
        outcome.reminders[name] = reminders
    return outcome


def _note_edit(snapshot: Snapshot, old: Page, new: Page, other_url: str, waiting: dict[str, list[Lag]]) -> None:
    """Adds the lags that an edit of a page leaves in another of its languages."""
    other = snapshot.state(other_url)
    assert other
    own = (each for each in waiting[new.url] if each.source == other_url)
    is_catching_up = any(each.is_followed_by(new) and not each.is_followed_by(old) for each in own)
    before = snapshot.version(other, audited_versions(snapshot.db, [other.id]).get(other.id))
    if before and not is_catching_up:
        ours = [each for each in waiting[other_url] if each.source == new.url]
        rest = [each for each in waiting[other_url] if each.source != new.url]
        waiting[other_url] = rest + lags_after(old, new, before, ours, snapshot.now)


def _still_lags(snapshot: Snapshot, url: str, noted: Lag) -> bool:
    pages = {state.url: snapshot.page(state.url) for state in watched(snapshot, (url, noted.source))}
    translation, source = pages.get(url), pages.get(noted.source)
    return bool(translation and source and not noted.is_followed_by(translation) and not noted.is_undone_on(source))


def _findings(snapshot: Snapshot, url: str, due: list[Lag]) -> Iterator[Finding]:
    for address in sorted({each.source for each in due}):
        source, translation = snapshot.page(address), snapshot.page(url)
        assert source
        assert translation
        yield lagging_finding([each for each in due if each.source == address], source, translation)


class _TranslationFinder:
    """Finds the translations of changed pages. It parses none that has no language switch and no parallel address."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._with_switch = changed_with(snapshot, AuditKey.LANGUAGE_SWITCH)
        self._named: dict[str, set[str]] = {}  # by address, since every page may name the same home page

    def pairs(self, state: PageState, parse: Callable[[PageState], Page]) -> list[tuple[Page, Page]]:
        """Gives the pairs of an original and its translation that a page is in.

        Of a page in many languages one is taken as the original, so that a fault is not reported for each of the rest.
        """
        parallel = set(search_without(self._snapshot.db, parallel_key(state.url))) - {state.url}
        may_have_some = parallel or state.url in self._with_switch
        if not may_have_some or (page := parse(state)).document.format is not Format.HTML:
            return []
        named, group = self._named_by(state, parse), [page]
        for each in list(watched(self._snapshot, (parallel | named) - {page.url}))[:MOST_LANGUAGES]:
            is_mutual = each.url in named and page.url in self._named_by(each, parse)
            is_twin = is_mutual or (each.url in parallel and in_other_language(page, parse(each)))
            group += [parse(each)] if is_twin and parse(each).document.format is Format.HTML else []
        group.sort(key=lambda each: (bool(language_in(each.url)), each.language[:2] != "en", each.url))
        translated = (each for each in group if each is page or not are_in_one_language(page, each))
        original = next(translated)
        return [(page, each) for each in translated] if original is page else [(original, page)]

    def _named_by(self, state: PageState, parse: Callable[[PageState], Page]) -> set[str]:
        """Gives the stored addresses of the pages that a page offers as itself in another language."""
        if state.url not in self._named:
            states = (page_at(self._snapshot, url) for url in named_translations(parse(state)))
            self._named[state.url] = {each.url for each in states if each}
        return self._named[state.url]
