"""Draws pages that need JavaScript in the installed Chromium. It has no network: we make its requests for it."""

import asyncio
import os
import shlex
import shutil
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from threading import Thread
from urllib.parse import urlsplit

from playwright.async_api import Browser, Error, Page, Playwright, Route, async_playwright

from monitor.app import READING_MEMORY
from monitor.config import Site
from monitor.cycle.crawl.http import STOP_POLL, Cap, Chain, Reply
from monitor.cycle.crawl.notices import note_refused_part
from monitor.system.errors import FetchError, StoppedError
from pages.actions import acts
from pages.document import LARGEST_BODY, Document
from pages.message import say
from pages.urls import origin_of

TABS = 2  # pages drawn at once; each keeps a core busy
REQUESTS_PER_TAB = 6  # open at once, as in a browser
SCRIPT_SECONDS = 4  # by which a page's timers are wound forward, for content that they put off
QUIET_SECONDS = 0.05  # with no new request, for a script to act on the last reply
MOST_SCRIPT_REQUESTS = 300  # requests of one page

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "chrome")
_OPTIONS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    f"--js-flags=--max-old-space-size={READING_MEMORY >> 20}",
)
_NOBODY = 65534  # the user and group that own nothing
_HTML, _XHTML = "text/html", "application/xhtml+xml"
# A script's request keeps its headers, but for these, which are the business of whoever makes the connection.
_OUR_HEADERS = ("host", "connection", "accept-encoding", "user-agent", "sec-", "proxy-")
Get = Callable[[Chain, Mapping[str, str], Cap, Site | None], Reply]  # makes one request, politely


class Renderer:
    """Draws pages for any number of threads. Playwright runs in a thread of its own."""

    def __init__(self, get: Get, raise_if_stopped: Callable[[], None]) -> None:
        self._get, self._raise_if_stopped = get, raise_if_stopped
        self._scripts: dict[str, Reply] = {}  # a site's pages share them
        self._playwright: Playwright | None = None
        self._folder = TemporaryDirectory(prefix="samepage-", ignore_cleanup_errors=True)
        self._browser: Browser | None = None
        self._launching = asyncio.Lock()
        self._tabs = asyncio.Semaphore(TABS)
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(ThreadPoolExecutor(TABS * REQUESTS_PER_TAB))
        self._thread = Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def render(self, document: Document, site: Site) -> Document:
        """Gives a page as its scripts leave it. Raises FetchError if it is not drawn whole and in time."""
        drawing = asyncio.run_coroutine_threadsafe(self._render(document, site), self._loop)
        try:
            while not wait([drawing], STOP_POLL).done:
                self._raise_if_stopped()
            html = drawing.result()
        except StoppedError:
            drawing.cancel()
            raise
        except TimeoutError:
            raise FetchError(
                say(
                    "its scripts did not finish within {seconds} seconds",
                    seconds=format(site.timeout.total_seconds(), "g"),
                )
            ) from None
        except Error as error:
            raise FetchError(say("Chromium cannot draw it ({detail})", detail=error.message.splitlines()[0])) from None
        return replace(document, body=html.encode(errors="replace"), content_type=f"{_HTML}; charset=utf-8")

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._folder.cleanup()

    async def _render(self, document: Document, site: Site) -> str:
        async with self._tabs:
            browser = await self._launched()
            context = await browser.new_context(service_workers="block", accept_downloads=False)
            try:
                async with asyncio.timeout(site.timeout.total_seconds()):
                    traffic = _Traffic(self._get, site, document, self._scripts)
                    await context.route("**/*", traffic.answer)
                    await context.clock.install()
                    page = await context.new_page()
                    await page.goto(document.url, timeout=0)
                    for _ in range(SCRIPT_SECONDS):
                        await traffic.settled()
                        with suppress(Error):  # it raises what the page's own timers throw
                            await context.clock.run_for(1000)
                    await traffic.settled()
                    return await _serialise(page) + "".join(sorted(traffic.refusals))
            finally:
                await context.close()

    async def _launched(self) -> Browser:
        async with self._launching:
            if not (self._browser and self._browser.is_connected()):
                self._playwright = self._playwright or await async_playwright().start()
                self._browser = await self._launch(self._playwright)
            return self._browser

    async def _launch(self, playwright: Playwright) -> Browser:
        """Starts Chromium with its sandbox, since pages' scripts are not ours."""
        program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
        if is_root := os.geteuid() == 0:
            program = _as_nobody(program or playwright.chromium.executable_path, Path(self._folder.name))
        try:
            return await playwright.chromium.launch(executable_path=program, args=_OPTIONS, chromium_sandbox=True)
        except Error as error:
            if "sandboxing failed" in error.message.lower():
                raise FetchError(
                    say("Chromium’s sandbox cannot start; allow user namespaces, or install its sandbox")
                ) from None
            if is_root:
                raise FetchError(
                    say("Chromium cannot be started as the user nobody; install it for all, or do not run as root")
                ) from None
            raise

    async def _shut_down(self) -> None:
        for _ in range(TABS):  # pages that are still being drawn are about to be cancelled
            await self._tabs.acquire()
        with suppress(Error):
            if self._browser:
                await self._browser.close()
            if self._playwright:
                await self._playwright.stop()


def _as_nobody(program: str, folder: Path) -> str:
    """Writes a script that starts Chromium with neither root's rights nor our secrets. Root would get no sandbox."""
    home, script = mkdtemp(dir=folder), folder / "chromium"
    os.chown(home, _NOBODY, _NOBODY)
    folder.chmod(0o711)
    start = ["setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"]
    start += ["env", "-i", f"HOME={home}", f"PATH={os.defpath}", program]
    script.write_text(f'#!/bin/sh\nexec {shlex.join(start)} "$@" --user-data-dir={shlex.quote(home)}\n')
    script.chmod(0o700)
    return str(script)


async def _serialise(page: Page) -> str:
    """Gives a page's HTML with each shadow tree, open or closed, as a `<template shadowrootmode>`."""
    if await page.evaluate("document.documentElement.outerHTML.length") > LARGEST_BODY:
        raise FetchError(say("it is larger than {size} MB", size=LARGEST_BODY >> 20))
    tools = await page.context.new_cdp_session(page)
    root = (await tools.send("DOM.getDocument", {"depth": 0}))["root"]
    answer = await tools.send("DOM.getOuterHTML", {"nodeId": root["nodeId"], "includeShadowDOM": True})
    return str(answer["outerHTML"])


class _Traffic:
    """Answers one page's requests. Scripts and data come from its own host and the allowed ones; all else is empty."""

    def __init__(self, get: Get, site: Site, document: Document, scripts: dict[str, Reply]) -> None:
        self._get, self._site, self._document, self._scripts = get, site, document, scripts
        self.refusals: set[str] = set()  # as comments for the page
        self._is_opened = False
        self._requests = self._open_requests = 0
        self._fault: FetchError | StoppedError | None = None

    async def settled(self) -> None:
        """Waits until no request has been open for a moment. Raises FetchError if one of them failed."""
        seen = -1
        while self._open_requests or seen != self._requests:
            seen = self._requests
            await asyncio.sleep(QUIET_SECONDS)
        if self._fault:
            raise self._fault

    async def answer(self, route: Route) -> None:
        request = route.request
        with suppress(Error):  # the page was closed meanwhile
            if not self._is_opened:
                self._is_opened = True
                kind = _XHTML if self._document.content_type.lower().startswith(_XHTML) else _HTML
                await route.fulfill(body=self._document.decode()[1], content_type=f"{kind}; charset=utf-8")
            elif request.resource_type not in ("script", "xhr", "fetch"):
                await route.fulfill(status=204, content_type="text/css")
            elif request.method == "GET" and self._allows(request.url) and self._requests < MOST_SCRIPT_REQUESTS:
                await self._pass_on(route)
            else:
                await route.abort()

    async def _pass_on(self, route: Route) -> None:
        url = route.request.url
        self._requests += 1
        self._open_requests += 1
        try:
            sent = await route.request.all_headers()
            headers = {name.title(): value for name, value in sent.items() if not name.startswith(_OUR_HEADERS)}
            reply = self._scripts.get(url) or await asyncio.to_thread(self._fetch, url, headers)
            if reply.status >= 400:
                self.refusals.add(note_refused_part(reply.status, url))
            elif route.request.resource_type == "script":
                self._scripts[url] = reply
            await route.fulfill(status=reply.status, body=reply.body, content_type=reply.content_type or None)
        except StoppedError as error:
            self._fault = error
            await route.abort()
        except FetchError as error:
            self._fault = FetchError(
                say("it needs {url}, and {reason}", url=url.partition("?")[0], reason=error.reason)
            )
            await route.abort()
        finally:
            self._open_requests -= 1

    def _allows(self, url: str) -> bool:
        parts = urlsplit(url)
        names = (parts.hostname or "", parts.netloc, origin_of(url))
        is_listed = any(
            fnmatchcase(name, host.lower().rstrip("/")) for host in self._site.script_hosts for name in names
        )
        return (is_listed or self._is_own(url)) and not acts(url)

    def _is_own(self, url: str) -> bool:
        return origin_of(url) == origin_of(self._document.url)

    def _fetch(self, url: str, headers: dict[str, str]) -> Reply:
        """Makes a script's request. Its headers may hold a key, so they do not follow a redirect to another host."""
        chain = Chain(url)
        origin = origin_of(chain.url)
        while True:
            site = self._site if self._is_own(chain.url) else None
            sent = headers if origin_of(chain.url) == origin else {"Accept": "*/*"}
            reply = self._get(chain, sent, lambda _: LARGEST_BODY, site)
            if not chain.follow(reply):
                break
            if not self._allows(chain.link):
                raise FetchError(say("that redirects to a host that script_hosts does not name"))
        if len(reply.body) > LARGEST_BODY:
            raise FetchError(say("that is larger than {size} MB", size=LARGEST_BODY >> 20))
        if reply.status >= 500 or reply.status == 429:
            raise FetchError(say("the server answers {status}", status=reply.status))
        return reply
