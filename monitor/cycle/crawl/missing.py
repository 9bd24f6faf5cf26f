"""Finds the links in a folder of built pages that a server of static files would answer with 404."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from monitor.config import Site
from monitor.cycle.crawl.scope import Scope, may_be_page
from monitor.store.entries import Entry
from monitor.store.packing import unpack
from pages.document import format_of
from pages.message import say
from pages.urls import normalised

NO_SUCH_FILE = say("there is no such file")

_INDEXES = ("index.html", "index.htm")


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
