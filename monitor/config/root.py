"""Defines the config as a whole, and its small tables."""

from collections import Counter
from datetime import timedelta, tzinfo
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from constraints.constraint import Constraint
from monitor.config.email import Email
from monitor.config.fields import (
    AnyCase,
    Duration,
    FilePath,
    ListenAddress,
    Several,
    Table,
    TimeZone,
    Url,
)
from monitor.config.opinion import SecondOpinion
from monitor.config.rules import Catalog, ConstraintTable
from monitor.config.schedule import machine_zone
from monitor.config.site import Site, SiteSettings
from monitor.config.source import SourceTable, with_source_addresses
from monitor.system.errors import SamepageError


class Storage(Table):
    path: FilePath = Field(
        Path("samepage.db"),
        validate_default=True,
        description="The database. Locks, secrets and report files go beside it.",
    )
    keep: Duration = Field(timedelta(days=180), description="How long history is kept.")


class Chat(Table):
    url_env: str = Field(description="The environment variable that holds an Apprise URL.")
    sites: Several[str] = Field((), description="The names of the sites that it hears about. The default is all.")


class Web(Table):
    listen: ListenAddress = Field("127.0.0.1:8350", description="An address and a port.")
    public_url: Url | None = Field(
        None, description="Where users reach the review pages. Without it, mail has no links to them."
    )
    metrics_token_env: str | None = Field(
        None, description="The environment variable that holds the bearer token for /metrics."
    )
    api_token_env: str | None = Field(
        None, description="The environment variable that holds the bearer token for the JSON API and the publish hook."
    )


class Discovery(Table):
    enabled: bool = Field(True, description="Proposals and suspects. Drift is found either way.")
    min_ratio: float = Field(
        0.7, gt=0, le=1, description="The share of an element's words that another must have to include it."
    )
    source_hops: int = Field(1, ge=0, description="Links followed from the source of a link between sites.")
    target_hops: int = Field(2, ge=0, description="Links followed from its target, or from any page within a site.")
    exhaustive: bool = Field(False, description="Compare every pair of pages, linked or not.")


class Audit(Table):
    broken: bool = Field(True, description="Links within the sites that lead to no page, or to no such anchor.")
    expired: bool = Field(True, description="Pages that present as open or coming what is long past.")
    lagging: bool = Field(True, description="Translations that did not follow a change within a week.")
    weekdays: bool = Field(True, description="Suspects: a weekday that does not fit its date.")
    translations: bool = Field(True, description="Suspects: a value that differs between a page and its translation.")
    details: bool = Field(True, description="Suspects: one name with two postal addresses, or with two job titles.")


class Config(Table):
    language: Annotated[Literal["en", "ja"], AnyCase] = Field("en", description="Of mail and the review pages.")
    timezone: TimeZone | None = Field(
        None, description="Of schedules and of the times shown. The default is the machine's."
    )
    heartbeat_url: Url | None = Field(None, description="Requested after each good cycle.")
    log_format: Annotated[Literal["text", "json"], AnyCase] = "text"
    storage: Storage = Field(default_factory=dict, validate_default=True)
    email: Email | None = Field(None, description="Without it, reports are HTML files beside the database.")
    chats: tuple[Chat, ...] = Field((), alias="chat")
    web: Web | None = Field(None, description="With it, the daemon serves the review pages.")
    discovery: Discovery = Field(default_factory=Discovery)
    audit: Audit = Field(default_factory=Audit)
    second_opinion: SecondOpinion | None = Field(None, description="Without it, no language model is asked.")
    defaults: SiteSettings | None = None
    sites: tuple[Site, ...] = Field(alias="site", min_length=1)
    constraint_tables: tuple[ConstraintTable, ...] = Field((), alias="constraint")
    catalogs: tuple[Catalog, ...] = Field((), alias="catalog")
    sources: tuple[SourceTable, ...] = Field((), alias="source")

    @model_validator(mode="before")
    @classmethod
    def _name_sources(cls, data: Any) -> Any:
        return with_source_addresses(data)

    @model_validator(mode="before")
    @classmethod
    def _apply_defaults(cls, data: Any) -> Any:
        defaults, sites = data.get("defaults"), data.get("site")
        if not isinstance(defaults, dict) or not isinstance(sites, list):
            return data
        return {**data, "site": [{**defaults, **site} if isinstance(site, dict) else site for site in sites]}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for what, names in (
            ("[[site]] tables have the name", [site.name for site in self.sites]),
            ("[[site]] tables cover the folder", [site.prefix for site in self.sites]),
            ("[[constraint]] tables have the name", [table.name for table in self.constraint_tables]),
            ("[[catalog]] tables have the name", [catalog.name for catalog in self.catalogs]),
            ("[[source]] tables have the name", [source.name for source in self.sources]),
        ):
            for name, count in Counter(names).items():
                if count > 1:
                    raise ValueError(f"{count} {what} “{name}”; each needs its own")
        for name in (name for chat in self.chats for name in chat.sites if not self.site_named(name)):
            raise ValueError(f"[[chat]] names the site “{name}”, and no [[site]] has that name")
        for name in self.second_opinion.share_sites if self.second_opinion else ():
            if not self.site_named(name):
                raise ValueError(f"[second_opinion] shares the site “{name}”, and no [[site]] has that name")
        for name in self.second_opinion.share_sources if self.second_opinion else ():
            if name not in (source.name for source in self.sources):
                raise ValueError(f"[second_opinion] shares the source “{name}”, and no [[source]] has that name")
        if self.email and not self.email.to and not all(site.owners for site in self.sites):
            raise ValueError("[email] needs `to`, or some findings would reach nobody")
        return self

    @cached_property
    def constraints(self) -> tuple[Constraint, ...]:
        return tuple(table.constraint() for table in self.constraint_tables)

    @cached_property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.timezone) if self.timezone else machine_zone()

    def site_named(self, name: str | None) -> Site | None:
        return next((site for site in self.sites if site.name == name), None)

    def owners_of(self, site_name: str | None, url: str) -> tuple[str, ...]:
        """Returns who owns a page: the owners of the first section that matches it, or else those of its site.

        A page outside all sites has no owner. If `[email]` has no `to`, the owners of all sites stand in, so that its
        findings reach someone.
        """
        if site := self.site_named(site_name):
            return next((section for section in site.sections if site.matches(section.paths, url)), site).owners
        if self.email and not self.email.to:
            return tuple(dict.fromkeys(owner for site in self.sites for owner in site.owners))
        return ()

    def require_site(self, name: str) -> Site:
        if site := self.site_named(name):
            return site
        raise SamepageError(f"There is no site named “{name}”. The sites are: {', '.join(s.name for s in self.sites)}.")
