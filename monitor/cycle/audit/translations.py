"""Compares the changed pages with their translations: for differing values, and for changes that were not followed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import timedelta

from pydantic import TypeAdapter

from constraints.findings import Finding
from discovery.audit import lag, translations
from discovery.audit.alignment import (
    are_in_one_language,
    in_other_language,
    language_in,
    named_translations,
    parallel_addresses,
)
from discovery.audit.lag import Lag, lagging_finding, lags_after
from monitor.cycle.audit.pagewise import former_versions, watched
from monitor.cycle.crawl.missing import file_addresses
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.audits import (
    Reminder,
    audited_versions,
    due_urls,
    live_keys,
    load_notes,
    notes_naming,
)
from monitor.store.links import known_addresses
from monitor.store.pages import PageState
from pages.document import Format
from pages.page import Page

PATIENCE = timedelta(days=7)  # that a translator is given
MOST_LANGUAGES = 30  # of one page that are read

_LAGS = TypeAdapter(list[Lag])


def check_values(snapshot: Snapshot) -> Outcome:
    outcome, seen = Outcome(cleared=live_keys(snapshot.db, translations.KEY_PREFIX, snapshot.changed_urls)), set()
    for state in watched(snapshot, snapshot.changed_urls):
        for original, translation in _pairs(snapshot, state):
            if (pair := (original.url, translation.url)) not in seen:
                seen.add(pair)
                outcome.found += translations.translation_findings(original, translation)
    return outcome


def check_lag(snapshot: Snapshot, patience: timedelta = PATIENCE) -> Outcome:
    """Keeps each page's lags in its reminder, and makes findings of those that have waited for so long."""
    db, name = snapshot.db, lag.KEY_PREFIX
    notes = load_notes(db, name, snapshot.changed_urls.union(due_urls(db, name, snapshot.now)))
    notes |= notes_naming(db, name, "source", snapshot.changed_urls)
    waiting = defaultdict(list, {url: _LAGS.validate_python(note) for url, note in notes.items()})
    former = former_versions(snapshot)
    for state in watched(snapshot, former):
        _note_edit(snapshot, state, former[state.url], waiting)
    outcome, reminders = Outcome(), dict[str, Reminder | None]()
    for url, noted in waiting.items():
        lags = [each for each in noted if _still_lags(snapshot, url, each)]
        outcome.cleared |= live_keys(db, f"{name}{url} ")
        outcome.found += _findings(snapshot, url, [each for each in lags if each.since + patience <= snapshot.now])
        due = min((at for each in lags if (at := each.since + patience) > snapshot.now), default=None)
        reminders[url] = Reminder(due, _LAGS.dump_python(lags, mode="json")) if lags else None
    if reminders:
        outcome.reminders[name] = reminders
    return outcome


def _note_edit(snapshot: Snapshot, state: PageState, former: int, waiting: dict[str, list[Lag]]) -> None:
    """Adds the lags that an edit of a page leaves in its other languages."""
    for pair in _pairs(snapshot, state):
        new, other = pair if pair[0].url == state.url else pair[::-1]
        old, other_state = snapshot.version(state, former), snapshot.state(other.url)
        assert old
        assert other_state
        own = (each for each in waiting[state.url] if each.source == other.url)
        is_catching_up = any(each.is_followed_by(new) and not each.is_followed_by(old) for each in own)
        before = snapshot.version(other_state, audited_versions(snapshot.db, [other_state.id]).get(other_state.id))
        if before and not is_catching_up:
            ours = [each for each in waiting[other.url] if each.source == state.url]
            rest = [each for each in waiting[other.url] if each.source != state.url]
            waiting[other.url] = rest + lags_after(old, new, before, ours, snapshot.now)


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


def _pairs(snapshot: Snapshot, state: PageState) -> list[tuple[Page, Page]]:
    """Gives the pairs of an original and its translation that a page is in.

    Of a page in many languages one is taken as the original, so that one fault is not reported for each of the others.
    """
    if not (page := snapshot.page(state.url)) or page.document.format is not Format.HTML:
        return []
    parallel = _stored(snapshot, known_addresses(snapshot.db, parallel_addresses(state.url)))
    named, group = _stored(snapshot, named_translations(page)), [page]
    for each in list(watched(snapshot, (parallel | named) - {page.url}))[:MOST_LANGUAGES]:
        if (other := snapshot.page(each.url)) and other.document.format is Format.HTML:
            is_mutual = each.url in named and page.url in _stored(snapshot, named_translations(other))
            is_twin = is_mutual or (each.url in parallel and in_other_language(page, other))
            group += [other] if is_twin and not are_in_one_language(page, other) else []
    original = min(group, key=lambda each: (bool(language_in(each.url)), each.language[:2] != "en", each.url))
    return [(original, each) for each in group if each is not original and page in (original, each)]


def _stored(snapshot: Snapshot, urls: Iterable[str]) -> set[str]:
    """Gives the addresses under which these pages are stored."""
    states = (next(filter(None, map(snapshot.state, (url, *file_addresses(url)))), None) for url in urls)
    return {state.url for state in states if state}
