"""Gets the bytes of a source from its file or address, and has a worker read them."""

import stat
from pathlib import Path

from monitor.app import Monitor
from monitor.config.fields import is_local
from monitor.config.site import SiteSettings
from monitor.config.source import SourceTable
from monitor.crawl.errors import FetchError
from monitor.crawl.fetcher import Fetcher
from monitor.crawl.http import Chain
from monitor.crawl.scope import Scope, is_same_host
from monitor.crawl.visit import parse_in
from pages.limits import LARGEST_BODY
from pages.message import say
from pages.sheets.formats import SheetSettings
from pages.sheets.tables import read_workbook
from pages.sheets.workbook import Workbook
from pages.urls import origin_of


def fetch_source(monitor: Monitor, source: SourceTable) -> bytes:
    """Raises FetchError if there is nothing to read, or too much."""
    body = _read_file(source.path) if source.path else _download(monitor, source.url or "")
    if len(body) > LARGEST_BODY:
        raise FetchError(say("it is larger than {size} MB", size=LARGEST_BODY >> 20))
    if not body.strip():
        raise FetchError(say("it is empty"))
    return body


def read_source(monitor: Monitor, source: SourceTable, body: bytes) -> tuple[Workbook, bool]:
    """Also says whether the file may be cut short. Raises FetchError if it cannot be read within the limits."""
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
    """Outside the sites, robots.txt is not asked: the config names this one file, and nothing is crawled."""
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
