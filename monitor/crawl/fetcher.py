"""Polite requests: at each host's pace, within robots.txt, with each site's own credentials."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import datetime
from threading import Event, Lock
from typing import Self

from monitor.config import Site
from monitor.config.site import SiteSettings
from monitor.crawl import tuning
from monitor.crawl.errors import FetchError, GoneError, PassingError, StoppedError
from monitor.crawl.hosts import Hosts
from monitor.crawl.http import Cap, Client, Reply, credentials
from monitor.crawl.redirects import Chain
from monitor.crawl.replies import time_to_wait
from monitor.crawl.robots import Robots
from monitor.crawl.scope import Scope, is_same_host
from monitor.errors import SamepageError
from pages.message import say, verbatim
from pages.urls import origin_of

_PASSING_STATUSES = (408, 500, 502, 503, 504)


class Fetcher:
    """Safe to share between threads. `defaults` are the settings for a host that has no site."""

    def __init__(self, scope: Scope, hosts: Hosts, now: Callable[[], datetime], defaults: SiteSettings) -> None:
        self.scope = scope
        self.now = now
        self.closed = Event()
        self._hosts = hosts
        self._defaults = defaults
        self._clients: dict[int, Client] = {}
        self._robots_locks: dict[str, Lock] = defaultdict(Lock)
        self._robots_errors: dict[str, FetchError] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.closed.set()
        for client in list(self._clients.values()):
            client.close()

    def settings(self, url: str) -> SiteSettings:
        return self.scope.owner(url) or self.scope.neighbour(url) or self._defaults

    def get(self, chain: Chain, headers: Mapping[str, str], cap: Cap, site: Site | None = None) -> Reply:
        """Requests the chain's present address, if robots.txt allows it, as that site or else as its owner."""
        site = site or self.scope.owner(chain.url)
        settings = site or self.settings(chain.url)
        if not settings.robots:
            return self._request(chain, headers, cap, site, 0)
        robots = self.robots(origin_of(chain.url), site)
        if not robots.allows(chain.link):
            raise GoneError(say("robots.txt forbids it"))
        return self._request(chain, headers, cap, site, robots.delay)

    def get_file(self, url: str, largest: int, site: Site | None, delay: float = 0) -> Reply | None:
        """A robots.txt or sitemap, which may lie outside the site's folder. None if it is not on the host."""
        chain = Chain(url)
        while True:
            reply = self._request(chain, {}, lambda reply: largest * (reply.status < 300), site, delay)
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
        """Raises FetchError if it cannot be read; this fetcher then does not ask again."""
        known = self._hosts.robots
        if not anew and (robots := known.get(origin)) and self.now() - robots.read_at < tuning.ROBOTS_LIFE:
            return robots
        before = known.get(origin)
        with self._robots_locks[origin]:
            if origin in self._robots_errors:
                raise self._robots_errors[origin]
            if (robots := known.get(origin)) and robots is not before:
                return robots
            try:
                reply = self.get_file(f"{origin}/robots.txt", tuning.LARGEST_ROBOTS, site)
                known[origin] = robots = Robots(reply, self.now())
            except FetchError as error:
                known.pop(origin, None)
                self._robots_errors[origin] = error
                raise
            return robots

    def _request(self, chain: Chain, headers: Mapping[str, str], cap: Cap, site: Site | None, delay: float) -> Reply:
        settings = site or self.settings(chain.url)
        try:
            client = self._clients.get(id(settings)) or self._clients.setdefault(id(settings), Client(settings))
            headers = chain.with_cookies({**headers, **credentials(site)} if site else headers)
        except SamepageError as error:  # a secret is not set, which should stop this site alone
            raise FetchError(verbatim(error)) from None
        host = self._hosts.at(origin_of(chain.url))
        attempt = 0
        while True:
            attempt += 1
            self._hosts.wait_for_turn(host, settings.requests_per_second, delay, self._sleep)
            if host.closed_until:
                host.check_open(self.now())
            try:
                reply = client.get(chain.link, headers, cap)
            except PassingError:
                if attempt >= tuning.ATTEMPTS:
                    raise
                continue
            if (seconds := time_to_wait(reply, attempt)) is not None:
                host.pause(seconds, self.now())
                if attempt >= tuning.ATTEMPTS_WHEN_TOLD_TO_WAIT:
                    return reply
            elif reply.status not in _PASSING_STATUSES or attempt >= tuning.ATTEMPTS:
                host.refusing_since = None
                return reply

    def _sleep(self, seconds: float) -> None:
        if self.closed.wait(max(seconds, 0)):
            raise StoppedError
