"""Stores a folder of built pages as a site, with no server."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

from monitor.app import Monitor
from monitor.config import Site
from monitor.crawl import tuning
from monitor.crawl.crew import Crew
from monitor.crawl.errors import FetchError, GoneError
from monitor.crawl.ledger import Ledger
from monitor.crawl.parsing import Reads
from monitor.crawl.reading import Unread, hash_of
from monitor.crawl.replies import Validators
from monitor.crawl.results import Read, Result, Unchanged, Visit
from monitor.crawl.scope import Scope
from monitor.crawl.sites import Crawl
from monitor.errors import SamepageError
from monitor.store.entries import Entry, entries_under
from monitor.store.pages import page_counts
from monitor.store.sites import site_state, update_site
from pages.document import Document, PageError, format_of
from pages.limits import LARGEST_BODY
from pages.message import say, verbatim
from pages.urls import normalise

_SOURCES = (".php", ".asp", ".aspx", ".jsp")  # on disk these are programs, not what they would send


def store_folder(monitor: Monitor, site: Site, path: Path) -> Crawl:
    """Each file is the page at its path under the site's folder. A page whose file is missing is gone at once."""
    if not path.is_dir():
        raise SamepageError(f"{path} is not a folder.")
    started, scope = monitor.now(), Scope([site])
    with monitor.store.read() as db:
        ledger = Ledger(monitor, scope, entries_under(db, site.name, [site.prefix]), (site.prefix,))
    files = {url: file for url, file in _files(path, site.prefix) if scope.crawler_of(url)}
    for url, entry in ledger.entries.items():
        if url not in files and entry.site == site.name:
            ledger.retire(entry)

    def read_all(visits: Iterable[Visit]) -> list[Result]:
        return monitor.parser.drive(
            _read(visit.entry, files[visit.entry.url], site, visit.comparable) for visit in visits
        )

    with monitor.parser, Crew(read_all, tuning.MOST_WORKERS) as crew:
        if len(files) - len(ledger.entries) > tuning.PAGES_WORTH_WORKERS:
            monitor.parser.start_workers()
        for second_addresses in (False, True):
            entries = [entry for entry in map(ledger.entry, files) if bool(entry.same_as) == second_addresses]
            for visit, result in crew.results(ledger.plan(entry, entry.url) for entry in entries):
                ledger.settle(visit.entry, visit.link, result)
                ledger.save_if_due()
    ledger.save()
    error = None if files else say("{folder} holds no HTML, XML or PDF file", folder=str(path))
    with monitor.store.write() as db:
        first_read = site_state(db, site.name).first_read_at or started
        update_site(db, site.name, started_at=started, finished_at=monitor.now(), first_read_at=first_read, error=error)
        return Crawl(site.name, page_counts(db).get(site.name, 0), len(ledger.changed), len(ledger.failed), error)


def _files(folder: Path, prefix: str) -> Iterator[tuple[str, Path]]:
    """Hidden files and folders, such as `.git`, are left out."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        inside = Path(parent).relative_to(folder)
        for name in sorted(names):
            url = normalise(prefix + quote(os.fsencode((inside / name).as_posix())))
            file = Path(parent, name)
            if not name.startswith(".") and not name.endswith(_SOURCES) and format_of(url, "") and file.is_file():
                yield url, file


def _read(entry: Entry, file: Path, site: Site, comparable: bool) -> Reads[Result]:
    try:
        with file.open("rb") as stream:
            body = stream.read(min(file.stat().st_size, LARGEST_BODY) + 1)
        if not file.suffix and not body.lstrip()[:9].lower().startswith((b"<!doctype", b"<html")):
            return GoneError(say("it is not HTML"))
        if (body_hash := hash_of(body)) == entry.body_hash and comparable:
            return Unchanged(Validators())
        reading = yield Unread(Document(entry.url, body, "", site.ignore), entry.version is not None)
    except (OSError, PageError) as error:
        return FetchError(error.reason if isinstance(error, PageError) else verbatim(error))
    return Read(reading, body_hash, Validators())
