"""The one road to the network: a single GET, under a total deadline and a cap on its size."""

import http.client
import io
import socket
import time
from base64 import b64encode
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace
from typing import Any, cast

import requests
import urllib3
from requests.adapters import HTTPAdapter

from monitor.config.fields import secret
from monitor.config.site import SiteSettings
from monitor.crawl.errors import ConnectError, FetchError, NoAnswerError, PassingError
from pages.message import say, verbatim
from pages.urls import origin_of

PRODUCT = "Samepage"  # the name that robots.txt addresses us by
HEADERS = {
    "User-Agent": f"{PRODUCT}/0.1 (website consistency monitor)",
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate",
}
_CHUNK = 256 << 10  # bytes
_LARGEST_DRAINED = 32 << 10  # bytes of an unwanted body; reading them is cheaper than a new connection
_target: ContextVar[str] = ContextVar("target")  # of the request that this thread is sending


@dataclass(slots=True)
class Reply:
    url: str
    status: int
    headers: urllib3.HTTPHeaderDict
    body: bytes  # if longer than the cap, it was cut off there

    @property
    def content_type(self) -> str:
        if ".pdf" in self.headers.get("Content-Disposition", "").lower():
            return "application/pdf"
        return self.headers.get("Content-Type", "")


# From a reply whose body has not been read, the most bytes of it that are wanted.
Cap = Callable[[Reply], int]


class Client:
    """The connections of one site. It follows no redirect, and reads neither ~/.netrc nor proxy variables."""

    def __init__(self, settings: SiteSettings) -> None:
        self._seconds = settings.timeout.total_seconds()
        self._timeout = urllib3.Timeout(total=self._seconds)
        self._verify = str(settings.ca_file) if settings.ca_file else True
        self._proxies = {"all": secret(settings.proxy_env)} if settings.proxy_env else None
        self._adapter = _Adapter(pool_maxsize=settings.concurrency)

    def get(self, url: str, headers: Mapping[str, str], cap: Cap) -> Reply:
        """Raises FetchError unless a whole reply comes in time, or as much of one as the cap allows."""
        # A session would cost more than the request, and would re-spell the address.
        request = requests.PreparedRequest()
        request.method, request.url, request.headers = "GET", url, {**HEADERS, **headers}  # type: ignore[assignment]
        timeout: Any = self._timeout
        try:
            raw = self._adapter.send(request, True, timeout, self._verify, None, self._proxies).raw
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            raise self._explain(error) from None
        reply = Reply(url, raw.status, raw.headers, b"")
        try:
            if largest := cap(reply):
                reply.body = _read(raw, largest)
            elif raw.length_remaining is not None and raw.length_remaining <= _LARGEST_DRAINED:
                raw.drain_conn()
        except urllib3.exceptions.ReadTimeoutError:
            raise FetchError(
                say("it did not arrive whole within {seconds} seconds", seconds=format(self._seconds, "g"))
            ) from None
        except urllib3.exceptions.DecodeError:
            raise PassingError(say("its compression is damaged")) from None
        except (OSError, urllib3.exceptions.HTTPError):
            raise PassingError(say("it broke off part-way")) from None
        finally:
            raw.close()
            raw.release_conn()
        return reply

    def close(self) -> None:
        self._adapter.close()

    def _explain(self, error: BaseException) -> FetchError:
        """In our own words: the library's may quote a header or a proxy's address, and with it a password."""
        cause = error
        while inner := cause.__cause__ or cause.__context__:
            cause = inner
        if isinstance(error, requests.Timeout):
            return NoAnswerError(
                say("the server did not answer within {seconds} seconds", seconds=format(self._seconds, "g"))
            )
        if isinstance(error, requests.exceptions.ProxyError):
            return ConnectError(say("the proxy cannot be reached, or refuses the request"))
        if isinstance(error, requests.exceptions.SSLError):
            detail = getattr(cause, "verify_message", None) or getattr(cause, "reason", None) or "no valid certificate"
            return FetchError(say("no secure connection can be made ({detail})", detail=detail))
        if isinstance(cause, socket.gaierror):
            return ConnectError(say("its host name cannot be looked up"))
        if isinstance(error, requests.ConnectionError):
            detail = (getattr(cause, "strerror", None) or "no valid reply").lower()
            return ConnectError(say("the server cannot be reached ({detail})", detail=detail))
        if isinstance(error, ValueError):
            return FetchError(say("its address, proxy or cookie cannot be used in a request"))
        return FetchError(verbatim(error))


def credentials(settings: SiteSettings) -> dict[str, str]:
    """The headers that sign in to a site."""
    headers = {}
    if settings.username:
        password = secret(settings.password_env) if settings.password_env else ""
        headers["Authorization"] = f"Basic {b64encode(f'{settings.username}:{password}'.encode()).decode()}"
    if settings.cookie_env:
        headers["Cookie"] = secret(settings.cookie_env).strip()
    return headers


def _read(raw: urllib3.HTTPResponse, largest: int) -> bytes:
    chunks, size = [], 0
    while size <= largest and (chunk := raw.read(_CHUNK, decode_content=True)):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


class _Adapter(HTTPAdapter):
    """Leaves out what requests would work out anew for every request."""

    def __init__(self, pool_maxsize: int) -> None:
        super().__init__(pool_maxsize=pool_maxsize)
        self._pools: dict[str, Any] = {}

    def get_connection_with_tls_context(self, request: Any, verify: Any, proxies: Any = None, cert: Any = None) -> Any:
        origin = origin_of(request.url)
        if not (pool := self._pools.get(origin)):
            pool = cast(Any, super().get_connection_with_tls_context(request, verify, proxies, cert))
            pool.ConnectionCls = _adapted(pool.ConnectionCls)
            self._pools[origin] = pool
        return pool

    def request_url(self, request: Any, proxies: Any) -> Any:
        url = request.url.partition("#")[0]
        _target.set(target := super().request_url(request, proxies) if proxies else url.removeprefix(origin_of(url)))
        return target

    def build_response(self, req: Any, resp: Any) -> Any:
        return SimpleNamespace(raw=resp)

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()
        super().close()


class _UntilDeadline(io.RawIOBase):
    """A socket's timeout is for each read, so a server that drips could hold us for ever. Here it is for all."""

    def __init__(self, sock: socket.socket, stream: io.RawIOBase) -> None:
        self._sock = sock
        self._stream = stream
        self._deadline = time.monotonic() + (sock.gettimeout() or 0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._sock.settimeout(left)
        return self._stream.readinto(buffer)

    def close(self) -> None:
        self._stream.close()
        super().close()


class _Response(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **options: Any) -> None:
        super().__init__(sock, *args, **options)
        self.fp = io.BufferedReader(_UntilDeadline(sock, self.fp.detach()), 64 << 10)

    def _read_status(self) -> tuple[str, int, str]:
        """http.client skips only a 100, and would take 103 Early Hints for the reply."""
        version, status, reason = super()._read_status()  # type: ignore[misc]
        return version, 100 if 101 < status < 200 else status, reason


class _Connection(http.client.HTTPConnection):
    response_class = _Response

    def putrequest(self, method: str, url: str, *args: Any, **options: Any) -> None:
        """urllib3 has re-spelled `url`, as `%2C` for `%2c`, but some servers route on the raw query."""
        super().putrequest(method, _target.get(), *args, **options)


@cache
def _adapted(connection: type) -> type:
    return type(connection.__name__, (connection, _Connection), {})
