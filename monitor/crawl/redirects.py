"""A chain of redirects, with the cookies that last as long as it does."""

from collections.abc import Mapping
from http.cookiejar import CookieJar
from typing import Any
from urllib.parse import quote
from urllib.request import Request

from w3lib.url import safe_url_string

from monitor.crawl.errors import FetchError
from monitor.crawl.http import Reply
from monitor.crawl.tuning import MOST_REDIRECTS
from pages.message import say
from pages.urls import normalise, origin_of, resolve

_PERMANENT, _TEMPORARY = (301, 308), (302, 303, 307)
_ASCII = bytes(range(0x21, 0x7F))


class Chain:
    """Raises FetchError for an address that is not one."""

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
            response: Any = _Headers(reply)
            self.cookies.extract_cookies(response, Request(self.link))
        # Headers are read as Latin-1, so this gives back the bytes that the server sent.
        location = quote(reply.headers.get("Location", "").strip(), _ASCII, "latin-1")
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
        cookie = "; ".join(filter(None, (headers.get("Cookie"), request.get_header("Cookie"))))
        return {**headers, "Cookie": cookie} if cookie else headers


def _path_and_query(link: str) -> str:
    return "/" + link.removeprefix(origin_of(link)).removeprefix("/")


class _Headers:
    """A reply, in the shape that a cookie jar reads."""

    def __init__(self, reply: Reply) -> None:
        self._reply = reply

    def info(self) -> object:
        return self._reply.headers
