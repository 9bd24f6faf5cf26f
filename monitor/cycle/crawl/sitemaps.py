"""Reads a site's sitemaps and feeds, and notes the pages whose dates in them have moved."""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import timedelta
from io import BytesIO, StringIO
from itertools import chain, islice

from lxml import etree
from w3lib.encoding import html_to_unicode

from monitor.app import Monitor
from monitor.config import Site
from monitor.cycle.crawl.digest import hash_of
from monitor.cycle.crawl.fetcher import Fetcher
from monitor.cycle.crawl.http import Validators
from monitor.store.entries import entries_at
from monitor.store.packing import pack, unpack
from monitor.store.sitemaps import (
    Announcement,
    SitemapFile,
    load_announcements,
    load_sitemaps,
    save_announcements,
    save_sitemaps,
)
from monitor.store.sites import site_state
from monitor.system.errors import FetchError
from monitor.system.hosts import Robots
from pages.document import Document, Format
from pages.markup.landmarks import Landmarks
from pages.markup.tree import parse
from pages.urls import normalise, origin_of, resolve

LARGEST_SITEMAP = 50 << 20  # bytes; this and the next are the sitemap protocol's
MOST_SITEMAP_ENTRIES = 50_000
MOST_SITEMAPS = 500
ENTRIES_PER_PAGE = 5  # times `max_pages`: no more sitemaps are read once they have listed so many addresses
MOST_FEEDS = 3  # feeds that are read, of those that the home page names
LONGEST_SITEMAP_TRUST = timedelta(days=1)  # after which a look asks for a file whole, even one with no dates

_GZIP = b"\x1f\x8b"
# An `&` that starts none of XML's own entities. A CDATA section is matched too, in order to leave it alone.
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:]]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)", re.S)
_DATE_TAGS = ("{*}lastmod", "{*}updated", "{*}modified", "{*}pubDate", "{*}date")
_FEED_LINK = '[rel~="alternate" i]:is([type="application/rss+xml" i], [type="application/atom+xml" i])'


class Sitemaps:
    """One reading of a site's sitemaps. Files that are on other hosts or cannot be read are skipped."""

    def __init__(self, monitor: Monitor, fetcher: Fetcher, site: Site, robots: Robots | None) -> None:
        self._monitor, self._fetcher, self._site, self._robots = monitor, fetcher, site, robots
        self._prefix = fetcher.scope.prefix(site)
        self._origin = origin_of(self._prefix)
        with monitor.store.read() as db:
            self._stored = load_sitemaps(db, site.name)

    def read_all(self) -> list[str]:
        """Requests every sitemap whole, and gives the addresses in them."""
        return [link for file in self._read(self._roots(), is_quick=False) for link in _dates(file.pages)]

    def read_moved(self, feeds: Iterable[str]) -> int:
        """Requests, conditionally, the files that may have news. Gives the number of pages that have a date."""
        scope = self._fetcher.scope
        own = [link for link in self._on_host(self._prefix, dict.fromkeys(feeds, "")) if self._allows(link)]
        own = [link for link in own if scope.site_for(link) is self._site][:MOST_FEEDS]
        roots = list(dict.fromkeys(self._roots() + own))
        return sum(file.dated for file in self._read(roots, is_quick=True) if file.url not in own)

    def _roots(self) -> list[str]:
        """Lists the sitemaps to start from: those in robots.txt, and those at the usual addresses."""
        named = list(self._on_host(self._prefix, dict.fromkeys(self._robots.sitemaps if self._robots else (), "")))
        # robots.txt speaks for the host, and seldom names the sitemap of a site in a folder.
        of_host = f"{self._origin}/sitemap.xml"
        usual = [url for url in (of_host, f"{self._prefix}sitemap.xml") if not (named and url == of_host)]
        return list(dict.fromkeys(named + [url for url in usual if self._allows(url)]))

    def _allows(self, link: str) -> bool:
        return not self._robots or self._robots.allows(link)

    def _read(self, roots: list[str], is_quick: bool) -> list[SitemapFile]:
        """Reads and stores these files, and those that they list in turn."""
        waiting, lastmods = list(roots), dict.fromkeys(roots, "")
        files: list[SitemapFile] = []
        for url in islice(waiting, MOST_SITEMAPS):  # an index adds to the list as it is walked
            if file := self._file(url, lastmods[url], is_quick):
                files.append(file)
                further = {link: date for link, date in _dates(file.sitemaps).items() if link not in lastmods}
                waiting += further
                lastmods |= further
            if sum(file.listed for file in files) > ENTRIES_PER_PAGE * self._site.max_pages:
                break
        self._save(files, roots)
        return files

    def _file(self, url: str, lastmod: str, is_quick: bool) -> SitemapFile | None:
        """Gives a file as it is now, or as it is stored if it cannot be read or need not be."""
        old, now = self._stored.get(url), self._monitor.now()
        recent = old if is_quick and old and abs(now - old.read_at) < LONGEST_SITEMAP_TRUST else None
        if recent and not _may_have_news(recent, lastmod):
            return recent
        conditions = Validators(recent.etag, recent.modified).conditions if recent else {}
        conditions = {name: value for name, value in conditions.items() if value}
        delay = self._robots.delay if self._robots and self._site.robots else 0
        try:
            reply = self._fetcher.get_file(url, LARGEST_SITEMAP, self._site, delay, conditions)
        except FetchError:
            return old
        if reply and (reply.status in (304, 429) or reply.status >= 500):
            return old
        body, validators = (reply.body, reply.validators()) if reply and reply.status < 300 else (b"", Validators())
        body_hash = hash_of(body) ^ hash_of(self._prefix)
        if old and old.body_hash == body_hash:
            # A cache may still hold the file from before its date moved, so a quick look will ask again.
            seen = old.lastmod if is_quick else lastmod
            return SitemapFile(url, now, seen, *validators, body_hash, old.listed, old.dated, old.sitemaps, old.pages)
        listed, further = parse_sitemap(body)
        pages = {link: date for link, date in self._on_host(url, listed).items() if link.startswith(self._prefix)}
        sitemaps = self._on_host(url, dict(islice(further.items(), MOST_SITEMAPS)))
        dated = sum(map(bool, pages.values()))
        return SitemapFile(url, now, lastmod, *validators, body_hash, len(pages), dated, _pack(sitemaps), _pack(pages))

    def _on_host(self, base: str, dates: Mapping[str, str]) -> dict[str, str]:
        """Resolves the addresses in a file, and keeps those on the site's host with their dates."""
        resolved = ((link, date) for href, date in dates.items() if (link := resolve(base, href)))
        links = ((self._fetcher.scope.respell(self._site, link), date) for link, date in resolved)
        return {link: date for link, date in links if link.startswith(f"{self._origin}/")}

    def _save(self, files: list[SitemapFile], roots: list[str]) -> None:
        """Stores the files together with what they announce, so that a kill loses no sign of an edit."""
        if renewed := [file for file in files if file is not self._stored.get(file.url)]:
            made = self._announce(self._moved_links(files, roots))
            with self._monitor.store.write() as db:
                save_sitemaps(db, self._site.name, renewed)
                save_announcements(db, self._site.name, made)

    def _moved_links(self, files: list[SitemapFile], roots: list[str]) -> set[str]:
        """Finds the addresses that are new, are gone or have another date. One may pass from file to file."""
        stored = {url: file for url, file in self._stored.items() if file.listed}
        # A sitemap or feed that is read for the first time has nothing to be compared with.
        compared = [file for file in files if stored and (file.url in stored or file.url not in roots)]
        changed = [file for file in compared if file.url not in stored or stored[file.url].pages != file.pages]
        if not changed:
            return set()
        known = {pair for file in stored.values() for pair in _dates(file.pages).items()}
        moved = {link for file in changed for link, _ in _dates(file.pages).items() - known}
        former = {
            link for file in changed if file.url in stored and file.listed for link in _dates(stored[file.url].pages)
        }
        return moved | former.difference(*(_dates(file.pages) for file in files))

    def _announce(self, links: set[str]) -> list[Announcement]:
        """Makes an announcement for each of the site's pages among the links, unless one is waiting already."""
        name, now = self._site.name, self._monitor.now()
        own = {normalise(link): link for link in links if self._fetcher.scope.site_for(link) is self._site}
        if not own:
            return []
        with self._monitor.store.read() as db:
            earlier, first_read_at = load_announcements(db, name, now), site_state(db, name).first_read_at
            for entry in entries_at(db, own).values():
                if entry.same_as:  # the sitemap knows the page by another of its addresses
                    own.setdefault(entry.same_as, entry.same_as)
                    del own[entry.url]
        return [
            Announcement(url, link, now, earlier[url].came_true(first_read_at) if url in earlier else None)
            for url, link in own.items()
            if not (url in earlier and earlier[url].is_awaited)
        ]


def _may_have_news(file: SitemapFile, lastmod: str) -> bool:
    """Says whether a quick look should ask for a file that its index gives this date. A day alone proves nothing."""
    if ":" in lastmod:
        return lastmod != file.lastmod
    return bool(file.dated or unpack(file.sitemaps))


def _pack(dates: Mapping[str, str]) -> bytes:
    return pack([f"{link} {date}" for link, date in dates.items()])


def _dates(packed: bytes) -> dict[str, str]:
    return dict(line.partition(" ")[::2] for line in unpack(packed))


def feeds_of(document: Document) -> list[str]:
    """Gives the addresses of the feeds that a page names."""
    if document.format is not Format.HTML:
        return []
    marks = Landmarks(document, parse(document))
    return [link for href in marks.values("link", "href", _FEED_LINK) if (link := marks.address(href))]


def parse_sitemap(body: bytes) -> tuple[dict[str, str], dict[str, str]]:
    """Gives the pages and further sitemaps in an XML or text sitemap or a feed, gzipped or not, up to the limits.

    Each address comes with its date as it is written, or an empty one. Dates are only ever compared with each other.
    """
    if body.startswith(_GZIP):
        try:
            body = zlib.decompressobj(wbits=31).decompress(body, LARGEST_SITEMAP)
        except zlib.error:
            return {}, {}
    text = html_to_unicode(None, body)[1].lstrip()
    if not text.startswith("<"):
        lines = (line.strip() for line in islice(StringIO(text, newline=None), MOST_SITEMAP_ENTRIES))
        return {line: "" for line in lines if line.lower().startswith(("http://", "https://"))}, {}
    pages: dict[str, str] = {}
    sitemaps: dict[str, str] = {}
    for kind, address, date in islice(_entries(text), MOST_SITEMAP_ENTRIES):
        (sitemaps if kind == "sitemap" else pages).setdefault(address, date)
    return pages, sitemaps


def _entries(text: str) -> Iterator[tuple[str, str, str]]:
    """Yields the tag, address and date of each entry. lxml streams them; Beautiful Soup's tree would take seconds."""
    xml = BytesIO(_BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", text).encode())
    tags = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")
    with suppress(etree.XMLSyntaxError):
        for _, entry in etree.iterparse(xml, tag=tags, encoding="utf-8", resolve_entities=False, recover=True):
            # An Atom entry also links to its replies, enclosures and editor, each under another `rel`.
            links = (link for link in entry.iterchildren("{*}link") if link.get("rel", "alternate") == "alternate")
            place = next(chain(entry.iterchildren("{*}loc"), links), None)
            if place is not None and (address := place.text or place.get("href")):
                date = " ".join(word for each in entry.iterchildren(*_DATE_TAGS) for word in (each.text or "").split())
                yield entry.tag.rpartition("}")[2], address.strip(), date
            entry.clear()
