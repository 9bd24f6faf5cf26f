"""The pace of requests to each host and server address, for all threads and cycles of one program."""

from __future__ import annotations

import math
import socket
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from threading import Lock
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from monitor.crawl.errors import ToldToWaitError
from monitor.crawl.tuning import HOSTS_PER_ADDRESS, LONGEST_RETRY_AFTER, LONGEST_WAIT
from pages.message import say

if TYPE_CHECKING:
    from monitor.crawl.robots import Robots


@dataclass
class Host:
    name: str
    address: str | None = None  # looked up when a rate first needs it
    turn: Lock = field(default_factory=Lock)  # held by the one thread that is next to send
    last_request: float = -math.inf  # times are `time.monotonic()`
    paused_until: float = -math.inf
    refusing_since: float | None = None  # it has answered nothing but "wait" from then on
    closed_until: datetime | None = None

    def pause(self, seconds: float, now: datetime) -> None:
        """No request goes out for that long. Raises ToldToWaitError if that is too long to sit out."""
        clock = time.monotonic()
        self.refusing_since = self.refusing_since or clock
        if clock + seconds - self.refusing_since <= LONGEST_WAIT:
            self.paused_until = max(self.paused_until, clock + seconds)
            return
        self.refusing_since = None
        self.closed_until = now + timedelta(seconds=min(seconds, LONGEST_RETRY_AFTER.total_seconds()))
        self.check_open(now)

    def check_open(self, now: datetime) -> None:
        if self.closed_until and now < self.closed_until:
            raise ToldToWaitError(
                say("the server asks for no requests until {time}", time=format(self.closed_until, "%Y-%m-%d %H:%M %Z"))
            )


class Hosts:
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
    """The name itself, if it cannot be looked up from here."""
    try:
        return min(str(info[4][0]) for info in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError):
        return name
