"""Makes polite requests: at each host's pace, within robots.txt, and with each site's own credentials."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from threading import Event, Lock
from typing import TYPE_CHECKING, Self

from monitor.config import Site
from monitor.config.site import SiteSettings
from monitor.cycle.crawl.http import STOP_POLL, Cap, Chain, Client, Reply, with_credentials
from monitor.cycle.crawl.scope import Scope, is_same_host
from monitor.system.errors import FetchError, GoneError, NoAnswerError, PassingError, SamepageError, StoppedError
from monitor.system.hosts import LARGEST_ROBOTS, Hosts, Robots
from pages.document import Document, Format
from pages.message import say, verbatim
from pages.urls import origin_of

if TYPE_CHECKING:
    from monitor.cycle.crawl.render import Renderer

ATTEMPTS = 2  # a second try gets past a connection that the server had closed, and most passing faults
ATTEMPTS_WHEN_TOLD_TO_WAIT = 4
ROBOTS_LIFE = timedelta(hours=24)  # RFC 9309, 2.4; every crawl reads its own anew

_PASSING_STATUSES = (408, 500, 502, 503, 504)


class Fetcher:
    """Makes the requests of one crawl, for any number of threads. `defaults` apply to a host that has no site.

    Once `stopping` is set or its `with` block has ended, all its requests raise StoppedError.
    """

    def __init__(
        self, scope: Scope, hosts: Hosts, now: Callable[[], datetime], defaults: SiteSettings, stopping: Event
    ) -> None:
        self.scope = scope
        self.now = now
        self._hosts = hosts
        self._defaults = defaults
        self._stopping, self._closed = stopping, False
        self._clients: dict[int, Client] = {}
        self._robots_locks: dict[str, Lock] = defaultdict(Lock)
        self._robots_errors: dict[str, FetchError] = {}
        self._renderer: Renderer | None = None
        self._renderer_lock = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        for client in list(self._clients.values()):
            client.close()
        with self._renderer_lock:
            if self._renderer:
                self._renderer.close()

    def raise_if_stopped(self) -> None:
        if self._closed or self._stopping.is_set():
            raise StoppedError

    def settings(self, url: str) -> SiteSettings:
        """Gives the settings for an address: its site's, those of a site on its host, or the defaults."""
        return self.scope.owner(url) or self.scope.neighbour(url) or self._defaults

    def get(self, chain: Chain, headers: Mapping[str, str], cap: Cap, site: Site | None = None) -> Reply:
        """Requests the chain's present address, if robots.txt allows it. `site` lends its credentials."""
        site = site or self.scope.owner(chain.url)
        settings = site or self.settings(chain.url)
        if not settings.robots:
            return self._request(chain, headers, cap, site, 0)
        robots = self.robots(origin_of(chain.url), site)
        if not robots.allows(chain.link):
            raise GoneError(say("robots.txt forbids it"))
        return self._request(chain, headers, cap, site, robots.delay)

    def get_file(
        self, url: str, largest: int, site: Site | None, delay: float = 0, headers: Mapping[str, str] | None = None
    ) -> Reply | None:
        """Requests a robots.txt or sitemap, even outside the site's folder. Gives None if it leaves the host."""
        chain = Chain(url)
        while True:
            reply = self._request(chain, headers or {}, lambda reply: largest * (reply.status < 300), site, delay)
            try:
                if not chain.follow(reply):
                    return reply
            except FetchError:
                return None
            if not is_same_host(origin_of(url), origin_of(chain.url)):
                if not self.scope.neighbour(chain.url):
                    return None
                site = self.scope.owner(chain.url)

    def robots(self, origin: str, site: Site | None, anew: bool = False) -> Robots:
        """Gives a host's robots.txt. Raises FetchError if it cannot be read; this fetcher then does not ask again."""
        known = self._hosts.robots
        if not anew and (robots := known.get(origin)) and abs(self.now() - robots.read_at) < ROBOTS_LIFE:
            return robots
        before = known.get(origin)
        with self._robots_locks[origin]:
            if origin in self._robots_errors:
                raise self._robots_errors[origin]
            if (robots := known.get(origin)) and robots is not before:
                return robots
            try:
                reply = self.get_file(f"{origin}/robots.txt", LARGEST_ROBOTS, site)
                status, body = (reply.status, reply.body) if reply else (404, b"")
                known[origin] = robots = Robots(status, body, self.now())
            except FetchError as error:
                known.pop(origin, None)
                self._robots_errors[origin] = error
                raise
            return robots

    def site_robots(self, origin: str, site: Site, anew: bool = False) -> Robots | None:
        """Gives a site's robots.txt. A site that ignores it still needs its sitemaps, and gets None if it fails."""
        try:
            return self.robots(origin, site, anew)
        except FetchError as error:
            if site.robots or isinstance(error, NoAnswerError):
                raise
            return None

    def document(self, reply: Reply, url: str) -> Document:
        """Gives the page in a reply from this normalised address, drawn by Chromium where its site asks for that."""
        site = self.scope.owner(url)
        document = reply.document(site.ignore if site else ())
        if not site or not site.render or document.format is not Format.HTML:
            return document
        is_drawn = site.render is True or site.matches(site.render, url)
        return self._started_renderer().render(document, site) if is_drawn else document

    def _started_renderer(self) -> "Renderer":
        try:
            from monitor.cycle.crawl.render import Renderer
        except ModuleNotFoundError:
            raise FetchError(say("render = true needs Playwright: install samepage[render]")) from None
        with self._renderer_lock:
            self.raise_if_stopped()
            self._renderer = self._renderer or Renderer(self.get, self.raise_if_stopped)
            return self._renderer

    def _request(self, chain: Chain, headers: Mapping[str, str], cap: Cap, site: Site | None, delay: float) -> Reply:
        """Waits for the host's turn and makes a request, again if it fails in passing or is told to wait."""
        settings = site or self.settings(chain.url)
        try:
            if not (client := self._clients.get(id(settings))):
                client = self._clients.setdefault(id(settings), Client(settings, self.raise_if_stopped))
            headers = chain.with_cookies(with_credentials(headers, site) if site else headers)
        except SamepageError as error:  # a secret is not set, which should stop this site alone
            raise FetchError(verbatim(error)) from None
        host = self._hosts.at(origin_of(chain.url))
        attempt = 0
        while True:
            attempt += 1
            self.raise_if_stopped()
            self._hosts.wait_for_turn(host, settings.requests_per_second, delay, self._sleep)
            host.check_open(self.now())
            try:
                reply = client.get(chain.link, headers, cap)
            except PassingError:
                if attempt >= ATTEMPTS:
                    raise
                continue
            if (seconds := reply.seconds_to_wait(attempt)) is not None:
                host.pause(seconds, self.now())
                if attempt >= ATTEMPTS_WHEN_TOLD_TO_WAIT:
                    return reply
            elif reply.status not in _PASSING_STATUSES or attempt >= ATTEMPTS:
                host.refusing_since = None
                return reply

    def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            time.sleep(min(left, STOP_POLL))
            self.raise_if_stopped()
