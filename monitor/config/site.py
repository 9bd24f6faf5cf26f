"""Defines a `[[site]]` table, with its sections and the pattern of its "Edit this page" links."""

import re
from contextlib import suppress
from datetime import timedelta
from fnmatch import translate
from functools import cache, cached_property
from posixpath import splitext
from typing import Annotated, Any, Self
from urllib.parse import quote, unquote, urlsplit

from pydantic import AfterValidator, Field, PlainValidator, WithJsonSchema, model_validator

from monitor.config.fields import (
    ConfigTable,
    Duration,
    FilePath,
    MailAddress,
    Selector,
    Several,
    TimeZone,
    Url,
    require_together,
    web_address,
)
from monitor.config.schedule import QUICK_LOOK, check_schedule, parse_quick_look

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_NAMES = ("url", "path", "file", "stem")


def check_edit_url(pattern: bool | str) -> bool | str:
    """Raises ValueError unless a pattern is a web address with placeholders that `fill_edit_url` knows."""
    if isinstance(pattern, bool):
        return pattern
    parts, names = urlsplit(pattern), _PLACEHOLDER.findall(pattern)
    if parts.scheme not in ("http", "https") or not parts.netloc or "{" in parts.netloc or " " in pattern:
        raise ValueError("give an address that starts with https:// and a host, and has no spaces")
    if not names or set(names) - set(_NAMES):
        raise ValueError("the address needs one or more of {url}, {path}, {file} and {stem}, and no other placeholder")
    return pattern


def fill_edit_url(pattern: str, url: str, prefix: str) -> str:
    """Makes the "Edit this page" link for the page at `url`, on the site whose folder is `prefix`."""
    path = urlsplit(url).path.removeprefix(urlsplit(prefix).path).lstrip("/")
    path = quote(path, safe="/%")
    stem, suffix = splitext(path.rstrip("/") or "index")
    file = f"{path}index.html" if not path or path.endswith("/") else path if suffix else f"{path}.html"
    values = {"url": quote(url, safe=""), "path": path, "file": file, "stem": stem}
    return _PLACEHOLDER.sub(lambda match: values[match[1]], pattern)


class SiteSettings(ConfigTable):
    """The keys that `[defaults]` may set for all sites."""

    schedule: Annotated[str, AfterValidator(check_schedule)] = Field(
        "6h", description="An interval (15m, 6h, 1d) or a cron line."
    )
    quick_look: Annotated[
        timedelta | bool | None, PlainValidator(parse_quick_look), WithJsonSchema({"type": ["string", "boolean"]})
    ] = Field(None, description="The time between quick looks, or false. It is 10m unless `schedule` is set.")
    timezone: TimeZone | None = Field(None, description="Of a cron line. The default is the config's.")
    owners: Several[MailAddress] = Field((), description="Get the findings whose stale places are on this site.")
    authority: bool = Field(False, description="Where other sites depart from this one, they are wrong.")
    include: Several[str] = Field((), description="Path patterns. If there are any, only these are crawled.")
    exclude: Several[str] = Field((), description="Path patterns that are not crawled.")
    archive: Several[str] = Field((), description="Path patterns that are crawled, but never called stale.")
    current: Several[str] = Field((), description="Path patterns that are never taken for a record of the past.")
    ignore: Several[Selector] = Field((), description="Elements that are left out of every page.")
    root: FilePath | None = Field(None, description="The folder that holds the site's files, for repairs.")
    edit_url: Annotated[bool | str, AfterValidator(check_edit_url)] = Field(
        True, description="A pattern for “Edit this page” links. true finds them for WordPress and Drupal."
    )
    max_pages: int = Field(20000, ge=1, description="The crawl stops adding pages at this number.")
    requests_per_second: float = Field(
        2, gt=0, description="Per host, and five times that per server address. inf lifts both."
    )
    concurrency: int = Field(4, ge=1, le=64, description="Requests at once.")
    timeout: Duration = Field(
        timedelta(seconds=30), gt=timedelta(), description="For one page, from the request to the last byte."
    )
    robots: bool = Field(True, description="Whether to obey robots.txt. Turn it off only for a site that you own.")
    render: bool | Several[str] = Field(False, description="Fetch through Chromium: true, or path patterns.")
    script_hosts: Several[str] = Field((), description="Other hosts that rendered pages may load scripts from.")
    username: str | None = Field(None, description="For basic authentication.")
    password_env: str | None = Field(None, description="The environment variable that holds its password.")
    cookie_env: str | None = Field(None, description="The environment variable that holds a Cookie header.")
    proxy_env: str | None = Field(None, description="The environment variable that holds a proxy's URL.")
    ca_file: FilePath | None = Field(None, description="The certificate of a private authority.")


class Section(ConfigTable):
    """A part of a site that has owners of its own."""

    paths: Several[str] = Field(min_length=1, description="Path patterns.")
    owners: Several[MailAddress] = Field(min_length=1, description="Get these pages' findings, in place of the site's.")


class Site(SiteSettings):
    url: Url = Field(description="Where the crawl starts. The pages under its folder are the site.")
    name: str = Field("", min_length=1, description="The default is the address without its scheme.")
    sections: tuple[Section, ...] = Field((), alias="section", description="The first that matches a page counts.")

    @model_validator(mode="before")
    @classmethod
    def _name_after_address(cls, table: Any) -> Any:
        if isinstance(table, dict) and "name" not in table and isinstance(table.get("url"), str):
            with suppress(ValueError):  # the key's own check reports it
                return {"name": web_address(table["url"]).partition("://")[2].rstrip("/"), **table}
        return table

    @model_validator(mode="after")
    def _has_both_credentials(self) -> Self:
        require_together(self.username, self.password_env)
        return self

    @cached_property
    def prefix(self) -> str:
        """The address of the site's folder, with which the address of each of its pages begins."""
        return folder_of(self.url)

    @property
    def look_interval(self) -> timedelta | None:
        """The time between quick looks, or None. There are none by default if the site has its own schedule."""
        wanted = "schedule" not in self.model_fields_set if self.quick_look is None else self.quick_look
        return QUICK_LOOK if wanted is True else wanted or None

    def archives(self, url: str) -> bool:
        """Says whether the config declares the page a record of the past. `current` makes exceptions to `archive`."""
        return self.matches(self.archive, url) and not self.keeps_current(url)

    def keeps_current(self, url: str) -> bool:
        """Says whether the config declares that the page is kept up to date, however old it looks."""
        return self.matches(self.current, url)

    def matches(self, patterns: tuple[str, ...], url: str) -> bool:
        """Says whether a pattern covers the address, counted from the host or from the site's folder."""
        if not patterns:
            return False
        parts = urlsplit(url)
        path = unquote(parts.path + (f"?{parts.query}" if parts.query else ""))
        inner = path.removeprefix(unquote(urlsplit(self.prefix).path).rstrip("/"))
        spellings = (path, inner, inner.lstrip("/"), unquote(url))
        return any(map(_compile(patterns).match, spellings))


def folder_of(url: str) -> str:
    """Returns the address up to its last slash. A last part with no dot in it is taken as a folder."""
    address = url.partition("?")[0]
    folder, _, name = address.rpartition("/")
    return f"{folder}/" if not name or "." in name else f"{address}/"


@cache
def _compile(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """Compiles path patterns, in which only `*` is special and a folder covers all that is in it."""
    globs = [unquote(pattern).strip().replace("[", "[[]").replace("?", "[?]") for pattern in patterns]
    return re.compile("|".join(translate(form) for glob in globs for form in (glob, f"{glob.rstrip('/')}/*")))
