"""Gets each source from its file or address, and stores a new version of it if it has changed."""

import logging
import stat
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import zstandard

from monitor.app import Monitor
from monitor.config.fields import is_local
from monitor.config.site import SiteSettings
from monitor.config.source import SourceTable
from monitor.cycle.crawl.digest import hash_of
from monitor.cycle.crawl.fetcher import Fetcher
from monitor.cycle.crawl.http import Chain
from monitor.cycle.crawl.scope import Scope, is_same_host
from monitor.cycle.crawl.visit import parse_in
from monitor.store.entries import Content, Entry, Update, entries_at, save_updates
from monitor.store.pages import load_document
from monitor.store.sources import forget_places, mark_unchecked, stored_sources
from monitor.system.errors import DoubtfulChangeError, FetchError, StoppedError
from pages.document import LARGEST_BODY
from pages.message import say
from pages.sheets.formats import SheetSettings
from pages.sheets.tables import read_workbook
from pages.sheets.workbook import Workbook
from pages.urls import origin_of

log = logging.getLogger(__name__)

BELIEVED_AFTER = timedelta(hours=1)  # a file that looks cut short and stays so for this long is no longer being written


def fetch_source(monitor: Monitor, source: SourceTable) -> bytes:
    """Gets a source's bytes. Raises FetchError if there is nothing to read, or too much."""
    body = _read_file(source.path) if source.path else _download(monitor, source.url or "")
    if len(body) > LARGEST_BODY:
        raise FetchError(say("it is larger than {size} MB", size=LARGEST_BODY >> 20))
    if not body.strip():
        raise FetchError(say("it is empty"))
    return body


def read_source(monitor: Monitor, source: SourceTable, body: bytes) -> tuple[Workbook, bool]:
    """Reads a source's tables, and says whether it may be cut short. Raises FetchError if it cannot be read."""
    settings = SheetSettings(source.language, source.encoding, source.sheets, source.header_row, source.columns)
    return parse_in(monitor.workers, read_workbook, source.name, body, settings)


def _read_file(path: Path) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # a pipe would be waited on for ever
            raise FetchError(say("{path} is not a file", path=str(path)))
        with path.open("rb") as file:
            return file.read(LARGEST_BODY + 1)
    except OSError as error:
        raise FetchError(say("{path}: {reason}", path=str(path), reason=error.strerror or "")) from None


def _download(monitor: Monitor, url: str) -> bytes:
    """Downloads a source. Outside the sites robots.txt is not asked, since the config names this one file."""
    with monitor.store.read() as db:
        scope = Scope.load(db, monitor.config.sites)
    defaults = (monitor.config.defaults or SiteSettings()).model_copy(update={"robots": False})
    with Fetcher(scope, monitor.hosts, monitor.now, defaults, monitor.stopping) as fetcher:
        chain = Chain(url)
        while chain.follow(reply := fetcher.get(chain, {}, lambda reply: LARGEST_BODY * (reply.status == 200))):
            if not may_follow(url, chain.url):
                raise FetchError(
                    say("it redirects to {url}, on another host and not by https", url=origin_of(chain.url))
                )
    if reply.status != 200:
        raise FetchError(say("the server answers {status}", status=reply.status))
    return reply.body


def may_follow(url: str, target: str) -> bool:
    """Says whether a source may redirect there. Online spreadsheets hand their files out from a second host."""
    if is_same_host(origin_of(url), origin_of(target)):
        return True
    return is_local(url) if is_local(target) else target.startswith("https://")


class SourceNews(NamedTuple):
    """What reading the sources came to."""

    changed: bool  # so that a check is due, even if no page has changed
    problems: list[str]  # a sentence for each source that could not be read


def refresh_sources(monitor: Monitor) -> SourceNews:
    """Reads every source and stores those that have changed. One that fails keeps its last good version."""
    sources = monitor.config.sources
    with monitor.store.read() as db:
        if not (addresses := {*stored_sources(db), *(source.address for source in sources)}):
            return SourceNews(False, [])
    changed, problems = False, list[str]()
    with monitor.store.lock("sources"):
        with monitor.store.read() as db:
            entries = entries_at(db, addresses)
        for source in sources:
            entry = entries.pop(source.address, None) or Entry(source.address)
            try:
                changed |= _refresh(monitor, source, entry)
            except StoppedError:
                return SourceNews(changed, problems)
            if entry.error:
                problems.append(f"The source {source.name} could not be read: {entry.error}.")
        for entry in entries.values():
            _retire(monitor, entry)
    return SourceNews(changed or bool(entries), problems)


def reread_sources(monitor: Monitor, urls: Collection[str]) -> set[str]:
    """Reads the sources among these addresses again, and gives those that could not be read.

    Like the second fetch of a page, this confirms, so it adds to no count of failures.
    """
    if not (sources := [source for source in monitor.config.sources if source.address in urls]):
        return set()
    unread = {source.address for source in sources}
    with monitor.store.lock("sources"), suppress(StoppedError):
        with monitor.store.read() as db:
            entries = entries_at(db, unread)
        for source in sources:
            entry = entries.get(source.address) or Entry(source.address)
            _refresh(monitor, source, entry, counts=False)
            if not entry.error:
                unread.remove(source.address)
    return unread


def _refresh(monitor: Monitor, source: SourceTable, entry: Entry, counts: bool = True) -> bool:
    """Reads one source, and says whether there is anything new to check, as there is when it fails or recovers."""
    update, had_failed = Update(entry, entry.version), bool(entry.error)
    sites = [(site.url, site.archive, site.current, site.exclude) for site in monitor.config.sites]
    settings = hash_of(repr((source, sites, monitor.config.discovery.enabled)))
    is_set_anew = settings != entry.settings_hash
    entry.title, entry.fetched_at = source.name, monitor.now()
    try:
        body = fetch_source(monitor, source)
        body_hash = hash_of(body)
        if is_set_anew or body_hash != entry.body_hash:
            update.content = _read(monitor, source, entry, body)
    except FetchError as error:
        if not had_failed:
            log.warning("The source %s cannot be read: %s", source.name, error.reason)
        entry.error, entry.failures = error.reason, entry.failures + counts
    else:
        entry.body_hash, entry.settings_hash, entry.read_at = body_hash, settings, monitor.now()
        entry.error, entry.failures, entry.doubted_since, entry.refused_hash = None, 0, None, None
    with monitor.store.write() as db:
        save_updates(db, [update])
        if is_set_anew and not entry.error:
            mark_unchecked(db, entry.url)
    return bool(update.content or entry.error or had_failed or is_set_anew)


def _read(monitor: Monitor, source: SourceTable, entry: Entry, body: bytes) -> Content | None:
    """Makes a source's new version, or None if its cells are as they were, as when it was only saved again."""
    workbook, may_be_cut = read_source(monitor, source, body)
    if len(packed := workbook.pack()) > LARGEST_BODY:
        raise FetchError(say("its cells hold more than {size} MB of text", size=LARGEST_BODY >> 20))
    if entry.version:
        if hash_of(packed) == entry.text_hash:
            return None
        with monitor.store.read() as db:
            former = Workbook.unpack(load_document(db, entry.version).body)
        if _looks_cut_short(workbook, former, may_be_cut):
            if hash_of(body) != entry.refused_hash or not entry.doubted_since:
                entry.refused_hash, entry.doubted_since = hash_of(body), monitor.now()
            if monitor.now() - entry.doubted_since < BELIEVED_AFTER:
                raise DoubtfulChangeError(say("it seems half written, and is believed only if it stays so for an hour"))
    entry.text_hash = hash_of(packed)
    return Content(monitor.now(), "application/json", zstandard.compress(packed), in_place=False)


def _looks_cut_short(new: Workbook, old: Workbook, may_be_cut: bool) -> bool:
    """Says whether a file has lost most of its rows, or stops without a line break before the old one's end."""
    now, before = ([row.cells for table in each.tables for row in table.rows] for each in (new, old))
    if 2 * len(now) < len(before):
        return True
    last, old_last = ("\t".join(rows[-1]).rstrip() for rows in (now, before))
    return may_be_cut and (len(now) < len(before) or (last != old_last and old_last.startswith(last)))


def _retire(monitor: Monitor, entry: Entry) -> None:
    """Stops watching a source that has left the config."""
    with monitor.store.write() as db:
        save_updates(db, [Update(Entry(entry.url), entry.version)])
        forget_places(db, entry.url)
