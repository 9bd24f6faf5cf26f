"""Defines the config as a whole, and its small tables."""

from collections import Counter
from datetime import timedelta, tzinfo
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, JsonValue, field_validator, model_validator

from constraints.constraint import Constraint
from monitor.config.fields import (
    AnyCase,
    ConfigTable,
    Duration,
    FilePath,
    ListenAddress,
    MailAddress,
    Several,
    TimeZone,
    Url,
    require_together,
)
from monitor.config.rules import Catalog, ConstraintTable
from monitor.config.schedule import machine_zone
from monitor.config.site import Site, SiteSettings
from monitor.config.source import SourceTable, with_source_addresses
from monitor.system.errors import SamepageError

_OUR_PARAMETERS = ("model", "messages", "stream")


class MicrosoftApp(ConfigTable):
    """An application in Microsoft Entra ID that may send mail through Microsoft 365."""

    tenant: str = Field(min_length=1, description="The directory (tenant) ID.")
    client_id: str = Field(min_length=1, description="The application (client) ID.")
    secret_env: str = Field(description="The environment variable that holds the client secret.")
    authority: Url = Field("https://login.microsoftonline.com/", description="A national cloud has its own.")
    scope: str = Field("https://outlook.office365.com/.default", description="A national cloud has its own.")


class GoogleAccount(ConfigTable):
    """A service account that may send mail through Google Workspace."""

    key_file: FilePath = Field(description="The service account's key, in JSON.")


class Email(ConfigTable):
    host: str = Field(min_length=1)
    port: int | None = Field(
        None, ge=1, le=65535, description="The default is 587 for starttls, 465 for tls and 25 for none."
    )
    security: Annotated[Literal["starttls", "tls", "none"], AnyCase] = "starttls"
    ca_file: FilePath | None = Field(None, description="The certificate of a private authority.")
    username: str | None = Field(None, description="With a token, this is the mailbox, and the default is `from`.")
    password_env: str | None = Field(None, description="The environment variable that holds the password.")
    microsoft: MicrosoftApp | None = Field(None, description="Signs in to Microsoft 365 with a token.")
    google: GoogleAccount | None = Field(None, description="Signs in to Google Workspace with a token.")
    sender: MailAddress = Field(alias="from")
    to: Several[MailAddress] = Field((), description="Get every report, and alone get a first crawl's summary.")
    grace: Duration = Field(
        timedelta(minutes=30), description="The daemon holds a new finding this long, and looks again before it mails."
    )

    @property
    def token_account(self) -> MicrosoftApp | GoogleAccount | None:
        return self.microsoft or self.google

    @model_validator(mode="after")
    def _has_one_way_to_sign_in(self) -> Self:
        if sum(map(bool, (self.password_env, self.microsoft, self.google))) > 1:
            raise ValueError("give only one of password_env, [email.microsoft] and [email.google]")
        if not self.token_account:
            require_together(self.username, self.password_env)
        elif self.security == "none":
            raise ValueError('a token must not be sent in the clear; set security to "starttls" or "tls"')
        return self


class SecondOpinion(ConfigTable):
    url: Url = Field(description="An OpenAI-compatible chat API, such as http://127.0.0.1:8080/v1.")
    model: str = Field(min_length=1, description="The model's name on that server.")
    key_env: str | None = Field(None, description="The environment variable that holds the API key.")
    max_questions: int = Field(200, ge=1, description="For each cycle. The most doubtful places are asked first.")
    deadline: Duration = Field(
        timedelta(minutes=2), gt=timedelta(), description="How long a cycle waits for answers, in all."
    )
    concurrency: int = Field(4, ge=1, le=64, description="Questions at once.")
    share_sites: Several[str] = Field((), description="The sites behind a sign-in whose passages may be sent.")
    share_sources: Several[str] = Field((), description="The sources whose rows may be sent.")
    parameters: dict[str, JsonValue] = Field(
        {"temperature": 0, "max_tokens": 16}, description="Added to each request. A model that reasons needs others."
    )
    proxy_env: str | None = Field(None, description="The environment variable that holds a proxy's URL.")
    ca_file: FilePath | None = Field(None, description="The certificate of a private authority.")

    @field_validator("parameters")
    @classmethod
    def _leaves_the_question_alone(cls, parameters: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in (name for name in _OUR_PARAMETERS if name in parameters):
            raise ValueError(f"cannot have “{name}”, which Samepage sets")
        return parameters

    def shares(self, site: Site) -> bool:
        """Says whether the passages of a site may be sent to the model."""
        return site.name in self.share_sites or not (site.username or site.cookie_env)


class Storage(ConfigTable):
    path: FilePath = Field(
        Path("samepage.db"),
        validate_default=True,
        description="The database. Locks, secrets and report files go beside it.",
    )
    keep: Duration = Field(timedelta(days=180), description="How long history is kept.")


class Chat(ConfigTable):
    url_env: str = Field(description="The environment variable that holds an Apprise URL.")
    sites: Several[str] = Field((), description="The names of the sites that it hears about. The default is all.")


class Web(ConfigTable):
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


class Discovery(ConfigTable):
    enabled: bool = Field(True, description="Proposals and suspects. Drift is found either way.")
    min_ratio: float = Field(
        0.7, gt=0, le=1, description="The share of an element's words that another must have to include it."
    )
    source_hops: int = Field(1, ge=0, description="Links followed from the source of a link between sites.")
    target_hops: int = Field(2, ge=0, description="Links followed from its target, or from any page within a site.")
    exhaustive: bool = Field(False, description="Compare every pair of pages, linked or not.")


class Audit(ConfigTable):
    broken: bool = Field(True, description="Links within the sites that lead to no page, or to no such anchor.")
    expired: bool = Field(True, description="Pages that present as open or coming what is long past.")
    lagging: bool = Field(True, description="Translations that did not follow a change within a week.")
    weekdays: bool = Field(True, description="Suspects: a weekday that does not fit its date.")
    translations: bool = Field(True, description="Suspects: a value that differs between a page and its translation.")
    details: bool = Field(True, description="Suspects: one name with two postal addresses, or with two job titles.")


class Config(ConfigTable):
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
