"""Decides which site owns an address, and which addresses a crawl may ask for."""

import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import urlsplit

from sqlalchemy import Connection

from monitor.config import Site
from monitor.store.sites import site_state
from pages.actions import acts
from pages.document import LONGEST_URL
from pages.urls import normalise, origin_of

MOST_REPEATS = 5  # repeated folder names in one path; a relative link on a catch-all page makes ever longer ones

_CDN_FOLDER = "/cdn-cgi/"  # Cloudflare keeps it on every host, for its e-mail decoder and its checks for robots
_NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|svgz?|ico|bmp|tiff?|eps|psd|css|m?js|map|json|woff2?|[ot]tf|eot|mp[34]|m4[av]|mov|avi"
    r"|wmv|webm|og[gv]|wav|flac|zip|t?gz|bz2|xz|zst|7z|rar|tar|exe|msi|dmg|deb|rpm|apk|iso|jar|whl|doc|xlsx?|pptx?"
    r"|od[tsp]|rtf|epub|csv|txt|ics|vcf)$",
    re.I,
)


class Scope:
    """The registered sites by address. A site whose start page redirects to https or `www.` is taken to be there."""

    def __init__(self, sites: Iterable[Site]) -> None:
        self._by_origin: dict[str, list[tuple[str, Site]]] = defaultdict(list)  # folders, the longest first
        self._moves: dict[str, str] = {}  # from the origin in the config to the one that it redirects to
        for site in sorted(sites, key=lambda site: -len(site.prefix)):
            origin = origin_of(site.prefix)
            self._by_origin[origin].append((site.prefix.removeprefix(origin), site))

    @classmethod
    def load(cls, db: Connection, sites: Iterable[Site]) -> "Scope":
        """Makes a scope with each site where its last crawl found it."""
        scope = cls(sites := list(sites))
        for site in sites:
            if prefix := site_state(db, site.name).prefix:
                scope.follow(site, prefix)
        return scope

    def follow(self, site: Site, url: str) -> None:
        """Takes the site to be at the origin of this address, if that is its own but for https or `www.`."""
        old, new = origin_of(site.prefix), origin_of(url)
        if new == old:
            self._moves.pop(old, None)
        elif is_same_host(old, new):
            self._moves[old] = new
            known = self._by_origin.get(new, [])
            added = [pair for pair in self._by_origin[old] if pair[0] not in dict(known)]
            self._by_origin[new] = sorted(known + added, key=lambda pair: -len(pair[0]))

    def prefix(self, site: Site) -> str:
        """Gives the address of a site's folder, where the site is now."""
        origin = origin_of(site.prefix)
        return self._moves.get(origin, origin) + site.prefix.removeprefix(origin)

    def owner(self, url: str) -> Site | None:
        """Gives the site whose folder holds a normalised address."""
        origin = origin_of(url)
        path = url[len(origin) :].partition("?")[0] + "/"
        for folder, site in self._by_origin.get(origin, ()):
            if path.startswith(folder):
                return site
        return None

    def crawler_of(self, url: str) -> Site | None:
        """Gives the owner of an address, unless its patterns leave the address out."""
        site = None if _CDN_FOLDER in url else self.owner(url)
        if site and (site.exclude or site.include):
            left_out = site.matches(site.exclude, url) or (site.include and not site.matches(site.include, url))
            return None if left_out and url != normalise(site.url) else site
        return site

    def site_for(self, link: str) -> Site | None:
        """Gives the site whose crawl would follow a link, if any would."""
        try:
            url = normalise(link)
        except ValueError:
            return None
        site = self.crawler_of(url)
        return site if site and may_be_page(url) and not is_action(site, link) else None

    def neighbour(self, url: str) -> Site | None:
        """Gives a site on the same host as an address."""
        return next((site for _, site in reversed(self._by_origin.get(origin_of(url), ()))), None)

    def respell(self, site: Site, link: str) -> str:
        """Gives a link to the site the scheme and host name that the site has now. Other links stay as they are."""
        origin, home = origin_of(link), origin_of(self.prefix(site))
        if origin == home or (origin in self._by_origin and self._moves.get(origin) != home):
            return link
        is_alias = origin == origin_of(site.prefix) or _name_in(origin) == _name_in(home)
        return home + link.removeprefix(origin) if is_alias else link


def _name_in(origin: str) -> str:
    return origin.partition("://")[2].removeprefix("www.")


def is_same_host(origin: str, other: str) -> bool:
    """Says whether the other origin differs by no more than `www.` and the step up to https."""
    try:
        old, new = urlsplit(origin), urlsplit(other)
        reaches = (old.scheme, new.scheme) == ("http", "https") or (old.scheme, old.port) == (new.scheme, new.port)
    except ValueError:
        return False
    return reaches and (old.hostname or "").removeprefix("www.") == (new.hostname or "").removeprefix("www.")


def is_action(site: Site, link: str) -> bool:
    """Says whether a link does something, unless the site's own address already looks like an action."""
    return acts(link) and not acts(site.prefix)


def may_be_page(url: str) -> bool:
    """Says whether an address is worth a request, as images, archives and paths that repeat without end are not."""
    path = url.partition("?")[0]
    if len(url) > LONGEST_URL or _NOT_A_PAGE.search(path, len(path) - 7):
        return False
    parts = path.split("/")
    return len(parts) - len(set(parts)) < MOST_REPEATS
