"""Makes one HTTP request, under a total deadline and a cap on its size, and reads its reply."""

import http.client
import io
import math
import socket
import ssl
import time
from base64 import b64encode
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cache, partial
from http.cookiejar import CookieJar
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote
from urllib.request import Request

import requests
import urllib3
from requests.adapters import HTTPAdapter
from w3lib.url import safe_url_string

from monitor.config.fields import secret
from monitor.config.site import SiteSettings
from monitor.system.errors import ConnectError, FetchError, GoneError, NoAnswerError, PassingError, SamepageError
from monitor.system.hosts import PRODUCT
from monitor.system.trust import tls_context
from pages.document import LARGEST_BODY, Document, format_of
from pages.message import say, verbatim
from pages.urls import normalise, origin_of, resolve

MOST_REDIRECTS = 10  # RFC 9309 asks for at least five
WAIT_AFTER_429 = 2  # seconds, where the server names none; doubled at each further attempt
STOP_POLL = 0.1  # seconds between looks at whether to stop

HEADERS = {
    "User-Agent": f"{PRODUCT}/0.1 (website consistency monitor)",
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate, br, zstd",
}
_WHOLE_PAGE, _PERMANENT, _TEMPORARY = (200, 203), (301, 308), (302, 303, 307)
_ASCII = bytes(range(0x21, 0x7F))
_CHUNK = 256 << 10  # bytes
_LARGEST_DRAINED = 32 << 10  # bytes of an unwanted body; reading them is cheaper than a new connection


class Validators(NamedTuple):
    """The ETag and Last-Modified date by which a server knows one version of a page."""

    etag: str | None = None
    modified: str | None = None

    @property
    def conditions(self) -> dict[str, str]:
        # Given both, some servers go by the date, which is the weaker of the two.
        return {"If-None-Match": self.etag} if self.etag else {"If-Modified-Since": self.modified or ""}


@dataclass(slots=True)
class Reply:
    """A server's answer to one request, read by RFC 9110."""

    url: str
    status: int
    headers: urllib3.HTTPHeaderDict
    body: bytes  # if longer than the cap, it was cut off there

    @property
    def content_type(self) -> str:
        if ".pdf" in self.headers.get("Content-Disposition", "").lower():
            return "application/pdf"
        # Of several types, a browser takes the last, with a charset that an earlier one of that type has named.
        types = [each.strip() for each in self.headers.get("Content-Type", "").split(",") if "/" in each] or [""]
        last = types[-1].partition(";")[0].lower()
        return next((each for each in types[::-1] if each.lower().startswith(last) and "=" in each), types[-1])

    def header(self, name: str) -> str:
        """Gives the first value of a header, since a server and its proxy may each have added one."""
        return next(iter(self.headers.getlist(name)), "")

    def info(self) -> urllib3.HTTPHeaderDict:
        """Gives the headers, under the name by which a cookie jar asks for them."""
        return self.headers

    def document(self, ignore: tuple[str, ...]) -> Document:
        """Gives the page in a reply that is no redirect. Raises FetchError if it holds none."""
        if self.status not in _WHOLE_PAGE:
            error = GoneError if self.status in (404, 410) else FetchError
            status = f"{self.status} {http.client.responses.get(self.status, '')}".strip()
            raise error(say("the server answers {status}", status=status))
        if not self._is_decoded():
            coding = self.headers["Content-Encoding"][:80]
            raise FetchError(say("it is compressed with {coding}, which cannot be read", coding=coding))
        document = Document(self.url, self.body, self.content_type, ignore)
        if not document.format:
            raise GoneError(
                say("its type is {type}, not HTML, XML, PDF or DOCX", type=self.content_type[:80] or "unknown")
            )
        if len(self.body) > LARGEST_BODY:
            raise FetchError(say("it is larger than {size} MB", size=LARGEST_BODY >> 20))
        if not self.body:
            raise FetchError(say("it is empty"))
        return document

    def validators(self) -> Validators:
        """Gives the reply's validators. A page modified this very second has none, since it may change again."""
        etag, modified = self.header("ETag"), self.header("Last-Modified")
        if (changed := _date(modified)) and self._sent_at() - changed < timedelta(seconds=1):
            return Validators()
        return Validators(etag if etag and etag.isprintable() else None, modified if changed else None)

    def seconds_to_wait(self, attempt: int) -> float | None:
        """Gives the pause that the server asks for, if it asks for one."""
        if self.status not in (429, 503):
            return None
        value = self.header("Retry-After")
        with suppress(ValueError):
            if not math.isnan(seconds := float(value)):
                return max(seconds, 0)
        if until := _date(value):
            return max((until - self._sent_at()).total_seconds(), 0)
        return WAIT_AFTER_429 * 2.0 ** (attempt - 1) if self.status == 429 else None

    def _is_decoded(self) -> bool:
        """Says whether the body is plain now. Some servers name a coding such as `none` or `utf-8`, and use none."""
        codings = {coding.strip() for coding in self.headers.get("Content-Encoding", "").lower().split(",")}
        is_plain = self.body[:1024].removeprefix(BOM_UTF8).lstrip().startswith((b"<", b"%PDF"))
        return is_plain or codings <= {"", "identity", *urllib3.HTTPResponse.CONTENT_DECODERS}

    def _sent_at(self) -> datetime:
        """Gives the time of the reply by the server's own clock, from which its other dates count."""
        return _date(self.header("Date")) or datetime.now(UTC)


def _date(value: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


# A cap is given a reply before its body is read, and says how many bytes of the body are wanted at most.
Cap = Callable[[Reply], int]


def page_cap(reply: Reply) -> int:
    """Gives the cap on a reply's body: the largest allowed for a page, and 0 for anything else."""
    return LARGEST_BODY if reply.status in _WHOLE_PAGE and format_of(reply.url, reply.content_type) else 0


class Chain:
    """A chain of redirects, with the cookies that last as long as it does. A bad address raises FetchError."""

    def __init__(self, link: str) -> None:
        self.hops = 0
        self.is_permanent = True
        self.cookies: CookieJar | None = None
        self._arrive(link)

    def _arrive(self, link: str) -> None:
        try:
            self.url = normalise(link)
            # Some servers route on the raw query, so the request keeps the link's spelling.
            self.link = link if link == self.url else origin_of(self.url) + _path_and_query(safe_url_string(link))
        except ValueError:
            raise FetchError(say("“{link}” is not a valid address", link=link[:200])) from None

    def follow(self, reply: Reply) -> bool:
        """Moves on if the reply is a redirect, and says whether it was."""
        if reply.status not in _PERMANENT + _TEMPORARY:
            return False
        if "Set-Cookie" in reply.headers:
            self.cookies = self.cookies or CookieJar()
            response: Any = reply
            self.cookies.extract_cookies(response, Request(self.link))
        # Headers are read as Latin-1, so this gives back the bytes that the server sent.
        location = quote(reply.header("Location").strip(), _ASCII, "latin-1")
        self.move(resolve(self.link, location) if location else None, reply.status in _PERMANENT)
        return True

    def move(self, target: str | None, permanently: bool) -> None:
        if not target:
            raise FetchError(say("it redirects, but not to a web address"))
        if self.hops == MOST_REDIRECTS:
            raise FetchError(say("it redirects more than {most} times", most=MOST_REDIRECTS))
        self.hops += 1
        self.is_permanent &= permanently
        self._arrive(target)

    def with_cookies(self, headers: Mapping[str, str]) -> Mapping[str, str]:
        if not self.cookies:
            return headers
        self.cookies.add_cookie_header(request := Request(self.link))
        return _with_cookie(headers, request.get_header("Cookie"))


def _path_and_query(link: str) -> str:
    return "/" + link.removeprefix(origin_of(link)).removeprefix("/")


class Client:
    """The connections of one site. It follows no redirect, and reads neither ~/.netrc nor proxy variables."""

    def __init__(
        self, settings: SiteSettings, raise_if_stopped: Callable[[], None], more_ca_files: Sequence[Path | None] = ()
    ) -> None:
        self._seconds = settings.timeout.total_seconds()
        self._proxies = {"all": secret(settings.proxy_env)} if settings.proxy_env else None
        self._adapter = _Adapter(settings.concurrency, [settings.ca_file, *more_ca_files], raise_if_stopped)

    def get(self, url: str, headers: Mapping[str, str], cap: Cap, body: bytes | None = None) -> Reply:
        """Makes one request, a POST if it has a body. Raises FetchError unless the reply comes whole and in time."""
        timeout: Any = urllib3.Timeout(total=self._seconds)
        try:
            request = requests.PreparedRequest()
            request.prepare_method("POST" if body else "GET")
            request.prepare_headers({**HEADERS, **headers})
            request.prepare_body(body, None)
            request.url = _shielded(url)
            # A session would keep cookies, and read a redirect's body without limit.
            raw = self._adapter.send(request, stream=True, timeout=timeout, proxies=self._proxies).raw
        except (OSError, ValueError, SamepageError, urllib3.exceptions.HTTPError) as error:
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
        """Puts an error in our own words, as the library's may quote a password in a header or a proxy's address."""
        cause = _root_cause(error)
        if isinstance(error, SamepageError):
            return FetchError(verbatim(error))
        if isinstance(error, requests.Timeout):
            return NoAnswerError(
                say("the server did not answer within {seconds} seconds", seconds=format(self._seconds, "g"))
            )
        if isinstance(error, requests.exceptions.SSLError) or isinstance(cause, ssl.SSLCertVerificationError):
            detail = getattr(cause, "verify_message", None) or getattr(cause, "reason", None) or "no valid certificate"
            if isinstance(error, requests.exceptions.ProxyError):
                return FetchError(say("no secure connection can be made to the proxy ({detail})", detail=detail))
            return FetchError(say("no secure connection can be made ({detail})", detail=detail))
        if isinstance(error, requests.exceptions.ProxyError):
            return ConnectError(say("the proxy cannot be reached, or refuses the request"))
        if isinstance(cause, socket.gaierror):
            return ConnectError(say("its host name cannot be looked up"))
        if isinstance(error, requests.ConnectionError):
            detail = (getattr(cause, "strerror", None) or "no valid reply").lower()
            return ConnectError(say("the server cannot be reached ({detail})", detail=detail))
        if isinstance(error, ValueError):
            return FetchError(say("its address, proxy or cookie cannot be used in a request"))
        return FetchError(verbatim(error))


def _root_cause(error: BaseException) -> BaseException:
    """Finds the innermost cause of an error, also where urllib3 has wrapped it as another's argument."""
    inner = next((e for e in (error.__cause__, error.__context__, *error.args) if isinstance(e, BaseException)), None)
    return _root_cause(inner) if inner else error


def with_credentials(headers: Mapping[str, str], site: SiteSettings) -> Mapping[str, str]:
    """Adds the headers that sign in to a site. As in a browser, a script's own Authorization goes before ours."""
    if site.username:
        password = secret(site.password_env) if site.password_env else ""
        headers = {"Authorization": f"Basic {b64encode(f'{site.username}:{password}'.encode()).decode()}", **headers}
    return _with_cookie(headers, secret(site.cookie_env).strip()) if site.cookie_env else headers


def _with_cookie(headers: Mapping[str, str], cookie: str | None) -> Mapping[str, str]:
    cookies = "; ".join(filter(None, (headers.get("Cookie"), cookie)))
    return {**headers, "Cookie": cookies} if cookies else headers


def _read(raw: urllib3.HTTPResponse, largest: int) -> bytes:
    chunks, size = [], 0
    while size <= largest and (chunk := raw.read(_CHUNK, decode_content=True)):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


def _shielded(url: str) -> str:
    """Quotes the path and query once more, which `_Connection` undoes.

    urllib3 would re-spell it, as `%2C` for `%2c`, and some servers route on the raw query.
    """
    origin = origin_of(url)
    return f"{origin}/{quote(url.partition('#')[0][len(origin) + 1 :], safe='')}"


class _Connection(http.client.HTTPConnection):
    """A mixin for urllib3's connections, which undoes the quoting of `_shielded`."""

    def putrequest(self, method: str, url: str, *args: Any, **options: Any) -> None:
        super().putrequest(method, unquote(url), *args, **options)


class _Adapter(HTTPAdapter):
    """Makes connections that use our trust store, send an address as it is spelled, and read a `_Response`."""

    def __init__(self, connections: int, ca_files: list[Path | None], raise_if_stopped: Callable[[], None]) -> None:
        super().__init__(pool_maxsize=connections)
        self._context = cache(partial(tls_context, *ca_files))  # made when needed, as that reads many certificates
        self._members = {"response_class": staticmethod(partial(_Response, raise_if_stopped))}
        self._pools: dict[str, Any] = {}  # by origin; a client's proxy and authorities never change

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, _ = super().build_connection_pool_key_attributes(request, verify, cert)
        return host, {"ssl_context": self._context()} if host["scheme"] == "https" else {}

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        if proxy.lower().startswith("https:"):
            options["proxy_ssl_context"] = self._context()
        return super().proxy_manager_for(proxy, **options)

    def cert_verify(self, *_: Any) -> None:
        """Does nothing, as requests would add certifi's authorities and stop verifying a proxy for `http`."""

    def get_connection_with_tls_context(self, request: Any, *args: Any, **options: Any) -> Any:
        if (origin := origin_of(request.url)) not in self._pools:
            pool: Any = super().get_connection_with_tls_context(request, *args, **options)
            if not issubclass(usual := pool.ConnectionCls, _Connection):
                pool.ConnectionCls = type(usual.__name__, (usual, _Connection), self._members)
            self._pools[origin] = pool
        return self._pools[origin]

    def close(self) -> None:
        super().close()
        self._pools.clear()


class _Response(http.client.HTTPResponse):
    """A reply that is read under one deadline, and past any interim replies."""

    def __init__(self, raise_if_stopped: Callable[[], None], sock: socket.socket, *args: Any, **options: Any) -> None:
        super().__init__(sock, *args, **options)
        self.fp = io.BufferedReader(_UntilDeadline(sock, self.fp, raise_if_stopped), 64 << 10)

    def begin(self) -> None:
        """Reads past interim replies. http.client skips only a 100, and would take a 103 for the reply."""
        super().begin()
        while 101 < self.status < 200:
            self.headers = None  # type: ignore[assignment]
            super().begin()


class _UntilDeadline(io.RawIOBase):
    """Reads a socket until its timeout has passed in all. For each read alone, a server could drip for ever."""

    def __init__(self, sock: socket.socket, file: io.BufferedReader, raise_if_stopped: Callable[[], None]) -> None:
        self._sock, self._raise_if_stopped = sock, raise_if_stopped
        self._file = file  # keeps the socket open after its connection has let go of it
        self._seconds = sock.gettimeout() or 0
        self._deadline = time.monotonic() + self._seconds

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while (left := self._deadline - time.monotonic()) > 0:
            self._raise_if_stopped()
            self._sock.settimeout(min(left, STOP_POLL))
            with suppress(TimeoutError):
                return self._sock.recv_into(buffer)
        raise TimeoutError

    def close(self) -> None:
        with suppress(OSError):
            self._sock.settimeout(self._seconds)  # after a proxy's reply, the TLS handshake follows on this socket
        self._file.close()
        super().close()
