"""Tracks what each host allows, by its robots.txt and its pace of requests, for all threads and cycles."""

import math
import re
import socket
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from threading import Lock
from urllib.parse import urlsplit

from protego import Protego

from monitor.system.errors import FetchError, ToldToWaitError
from pages.message import say

HOSTS_PER_ADDRESS = 5  # one server address takes this many times a host's rate
LONGEST_WAIT = 90  # seconds of Retry-After that are sat out with no answer between; past it, the crawl gives up
LONGEST_RETRY_AFTER = timedelta(hours=6)  # so that one mistaken header does not end the monitoring
LONGEST_CRAWL_DELAY = 60  # seconds
LARGEST_ROBOTS = 512 << 10  # bytes of a robots.txt that are read; RFC 9309, 2.5
PRODUCT = "Samepage"  # the name that robots.txt addresses us by
_USER_AGENT = re.compile(r"(?<![^\r\n])([ \t]*user[- ]?agent[ \t:]*)([\w-]*)([^\r\n#]*)", re.I)


class Robots:
    """What a robots.txt allows us, by RFC 9309. A missing file allows all, and a server error raises FetchError."""

    def __init__(self, status: int, body: bytes, read_at: datetime) -> None:
        if status >= 500 or status == 429:
            raise FetchError(
                say("its robots.txt answers with status {status}, which forbids crawling for now", status=status)
            )
        body = body if 200 <= status < 300 else b""
        if len(body) > LARGEST_ROBOTS:
            body = body[:LARGEST_ROBOTS].rpartition(b"\n")[0]  # half a rule would cover more than the whole
        self._rules = Protego.parse(_USER_AGENT.sub(_name_exactly, body.decode("utf-8-sig", "replace")))
        self._is_empty = not body
        self.read_at = read_at
        self.delay = min(max(0, self._rules.crawl_delay(PRODUCT) or 0), LONGEST_CRAWL_DELAY)
        self.sitemaps = list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return self._is_empty or self._rules.can_fetch(url, PRODUCT)


def _name_exactly(line: re.Match[str]) -> str:
    """Reduces a User-agent line to us, everyone or another. Protego would take `Same` for us, and not `Samepage/1`."""
    field, product, rest = line.groups()
    if product.lower() == PRODUCT.lower():
        return field + PRODUCT
    return field + ("*" if not product and rest.split()[:1] == ["*"] else "another")


@dataclass
class Host:
    """When one host was last asked, and how long it wants to be left alone."""

    name: str
    address: str | None = None  # looked up when a rate first needs it
    turn: Lock = field(default_factory=Lock)  # held by the one thread that is next to send
    last_request: float = -math.inf  # times are `time.monotonic()`
    paused_until: float = -math.inf
    refusing_since: float | None = None  # it has answered nothing but "wait" from then on
    closed_until: datetime | None = None

    def pause(self, seconds: float, now: datetime) -> None:
        """Holds back all requests for that long. Raises ToldToWaitError if that is too long to sit out."""
        clock = time.monotonic()
        self.refusing_since = self.refusing_since or clock
        if clock + seconds - self.refusing_since <= LONGEST_WAIT:
            self.paused_until = max(self.paused_until, clock + seconds)
            return
        self.refusing_since = None
        self.closed_until = now + timedelta(seconds=min(seconds, LONGEST_RETRY_AFTER.total_seconds()))
        self.check_open(now)

    def check_open(self, now: datetime) -> None:
        """Raises ToldToWaitError while the host is closed. A time too far ahead means that the clock was set back."""
        if self.closed_until and now < self.closed_until <= now + LONGEST_RETRY_AFTER:
            raise ToldToWaitError(
                say("the server asks for no requests until {time}", time=format(self.closed_until, "%Y-%m-%d %H:%M %Z"))
            )


class Hosts:
    """All hosts that the program has asked. Threads may share it."""

    def __init__(self) -> None:
        self.robots: dict[str, Robots] = {}  # by origin
        self._hosts: dict[str, Host] = {}
        self._address_free_at: dict[str, float] = defaultdict(float)
        self._lock = Lock()

    def at(self, origin: str) -> Host:
        key = origin.partition("://")[2]
        return self._hosts.get(key) or self._hosts.setdefault(key, Host(urlsplit(origin).hostname or ""))

    def wait_for_turn(self, host: Host, rate: float, delay: float, sleep: Callable[[float], None]) -> None:
        """Returns when a request may go out. `delay` is the least time between two, whatever the rate."""
        interval = max(1 / rate, delay)
        if not interval and host.paused_until < (now := time.monotonic()):
            host.last_request = now
            return
        with host.turn:
            while True:
                sleep(max(host.last_request + interval, host.paused_until) - time.monotonic())
                if rate < math.inf:
                    sleep(self._book_address(host, 1 / (rate * HOSTS_PER_ADDRESS)))
                if host.paused_until <= time.monotonic():
                    host.last_request = time.monotonic()
                    return

    def _book_address(self, host: Host, interval: float) -> float:
        """Takes the next free moment of the host's server, and gives the seconds until then."""
        host.address = host.address or address_of(host.name)
        with self._lock:
            now = time.monotonic()
            moment = max(self._address_free_at[host.address], now)
            self._address_free_at[host.address] = moment + interval
        return moment - now


def address_of(name: str) -> str:
    """Gives a host's IP address, or its name if that cannot be looked up from here."""
    try:
        return min(str(info[4][0]) for info in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError):
        return name
