"""Stores a folder of built pages as a site, and answers for its links as a server of static files would."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from urllib.parse import quote, unquote

from monitor.app import Monitor
from monitor.config import Site
from monitor.cycle.crawl.digest import digest_of, hash_of
from monitor.cycle.crawl.http import Validators
from monitor.cycle.crawl.recorder import Recorder
from monitor.cycle.crawl.scope import Scope, may_be_page
from monitor.cycle.crawl.sites import Crawl
from monitor.cycle.crawl.visit import VISITS_AHEAD, Read, Unchanged, Visit, VisitResult, parse_in
from monitor.store.entries import Entry, entries_under
from monitor.store.packing import unpack
from monitor.store.pages import page_counts
from monitor.store.sites import site_state, update_site
from monitor.system.errors import FetchError, GoneError, SamepageError
from monitor.system.workers import Workers, map_in_threads
from pages.document import LARGEST_BODY, Document, format_of
from pages.message import say, verbatim
from pages.urls import normalise, normalised

BYTES_PER_THREAD = 4 << 20  # a second thread starts a second worker process, which a small folder does not repay
_SOURCES = (".php", ".asp", ".aspx", ".jsp")  # on disk these are programs, not what they would send


NO_SUCH_FILE = say("there is no such file")

_INDEXES = ("index.html", "index.htm")


def store_folder(monitor: Monitor, site: Site, path: Path) -> Crawl:
    """Stores each file as the page at its path under the site's folder. A page with no file is gone at once."""
    if not path.is_dir():
        raise SamepageError(f"{path} is not a folder.")
    started, scope = monitor.now(), Scope([site])
    with monitor.store.read() as db:
        recorder = Recorder(monitor, scope, entries_under(db, site.name, [site.prefix]), (site.prefix,))
    files = {url: file for url, file in _files(path, site.prefix) if scope.crawler_of(url)}
    for url, entry in recorder.entries.items():
        if url not in files and entry.site == site.name:
            recorder.retire(entry)

    threads = min(
        1 + sum(file.stat().st_size for file in files.values()) // BYTES_PER_THREAD, 2 * monitor.workers.count
    )

    def visit_file(visit: Visit) -> tuple[Visit, VisitResult]:
        return visit, _read(monitor.workers, visit, files[visit.entry.url], site)

    for second_addresses in (False, True):
        entries = [entry for entry in map(recorder.entry, files) if bool(entry.same_as) == second_addresses]
        visits = (recorder.plan(entry, entry.url) for entry in entries)
        for visit, result in map_in_threads(visit_file, visits, threads, VISITS_AHEAD):
            recorder.record(visit.entry, visit.link, result)
            recorder.save_if_due()
    for url in missing_files(recorder.entries, files, path, scope, site):
        recorder.record(recorder.entry(url), url, GoneError(NO_SUCH_FILE))
    recorder.save()
    error = None if files else say("{folder} holds no HTML, XML, PDF or DOCX file", folder=str(path))
    with monitor.store.write() as db:
        first_read = site_state(db, site.name).first_read_at or started
        update_site(db, site.name, started_at=started, finished_at=monitor.now(), first_read_at=first_read, error=error)
        return Crawl(site.name, page_counts(db).get(site.name, 0), len(recorder.changed), len(recorder.failed), error)


def _files(folder: Path, prefix: str) -> Iterator[tuple[str, Path]]:
    """Yields each page's address and file. Hidden files and folders, such as `.git`, are left out."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        inside = Path(parent).relative_to(folder)
        for name in sorted(names):
            url = normalise(prefix + quote(os.fsencode((inside / name).as_posix())))
            file = Path(parent, name)
            if not name.startswith(".") and not name.endswith(_SOURCES) and format_of(url, "") and file.is_file():
                yield url, file


def _read(workers: Workers, visit: Visit, file: Path, site: Site) -> VisitResult:
    """Reads a file, and believes it at once: no server can have put a notice in its place."""
    entry = visit.entry
    try:
        with file.open("rb") as stream:
            body = stream.read(min(file.stat().st_size, LARGEST_BODY) + 1)
        if not file.suffix and not body.lstrip()[:9].lower().startswith((b"<!doctype", b"<html")):
            return GoneError(say("it is not HTML"))
        if (body_hash := hash_of(body)) == entry.body_hash and visit.comparable:
            return Unchanged(Validators())
        digest = parse_in(workers, digest_of, Document(entry.url, body, "", site.ignore), entry.version is not None)
    except OSError as error:
        return FetchError(verbatim(error))
    except FetchError as error:
        return error
    return Read(digest, body_hash, Validators())


def file_addresses(url: str) -> list[str]:
    """Gives the addresses of the files that a server of static files may send for an address, likeliest first."""
    address = url.partition("?")[0]
    stem = address.rstrip("/")
    return [address, *(f"{stem}/{name}" for name in _INDEXES), f"{stem}.html"]


def missing_files(
    entries: Mapping[str, Entry], files: Collection[str], folder: Path, scope: Scope, site: Site
) -> list[str]:
    """Gives the addresses of pages within the site that its files link to, and that no file stands for."""
    links = {link for url in files if (packed := entries[url].links) for link in unpack(packed)}
    by_top: dict[str, dict[str, str]] = defaultdict(dict)  # the paths under each top folder, by their addresses
    for url in filter(None, (normalised(scope.respell(site, link)) for link in links)):
        if url.startswith(site.prefix) and scope.crawler_of(url) and may_be_page(url) and format_of(url, ""):
            path = unquote(url.removeprefix(site.prefix).partition("?")[0], errors="surrogateescape")
            if url not in files and not _is_served(folder, path):
                by_top[path.partition("/")[0]][url] = path
    were_pages = {url for url, entry in entries.items() if entry.text_hash is not None}
    return sorted(
        url
        for paths in by_top.values()
        if not _is_own_base(folder, paths.values()) or any(were_pages.intersection(file_addresses(u)) for u in paths)
        for url in paths
    )


def _is_served(folder: Path, path: str) -> bool:
    """Says whether anything on disk may answer for a path. A program such as `index.php` may answer for its folder."""
    stem = path.rstrip("/")
    names = (f"{stem}.html", f"{stem}.php", *(f"{stem}/{name}" for name in (*_INDEXES, "index.php", "index.xml")))
    # Unlike Path.is_file, this raises nothing for a name that is too long.
    return not stem or any(os.path.isfile(f"{folder}/{name}") for name in (stem, *names))  # noqa: PTH113


def _is_own_base(folder: Path, paths: Collection[str]) -> bool:
    """Says whether these paths only start with the folder under which the site is published, as `/project/` may be."""
    found = [path for path in paths if any(_is_served(folder, tail) for tail in _tails(path))]
    return len(found) > max(len(paths) / 2, 1)


def _tails(path: str) -> Iterator[str]:
    while "/" in path:
        path = path.partition("/")[2]
        if path not in ("", *_INDEXES):  # every folder has one
            yield path
