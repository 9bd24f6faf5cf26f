"""Defines the types of config values, which accept them as people write them."""

import os
import re
from datetime import timedelta
from email.errors import HeaderParseError
from email.headerregistry import Address
from email.utils import getaddresses
from pathlib import Path
from typing import Annotated, TypeVar
from urllib.parse import urlsplit
from zoneinfo import available_timezones

import idna
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo, WithJsonSchema

from monitor.config.schedule import parse_duration
from monitor.system.errors import SamepageError
from pages.markup.tree import check_selector
from pages.urls import normalise
from pages.words import fold

T = TypeVar("T")


class ConfigTable(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def web_address(text: str) -> str:
    """Makes an absolute address of what a person typed. Raises ValueError with the reason."""
    typed = text = text.strip()
    if "://" not in text:
        text = f"{'http' if is_local(text) else 'https'}://{text.removeprefix('//')}"
    try:
        parts = urlsplit(text)
        host, _ = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError as error:
        raise ValueError(f"“{text}” is not a web address ({error})") from None
    if parts.username is not None:
        raise ValueError("a web address cannot hold a user name or password; use the site’s username and password_env")
    if parts.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:-]+", host):
        raise ValueError(f"“{typed}” is not a web address; write one like https://www.example.edu/")
    # The query stays as written, since some servers route on its raw text.
    return urlsplit(normalise(text))._replace(query=parts.query).geturl()


def is_local(address: str) -> bool:
    """Says whether a web address is on this machine."""
    return bool(re.match(r"(\w+://)?(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(/|$)", address, re.I))


def secret(variable: str) -> str:
    """Reads the environment variable that a key ending in `_env` names."""
    if not (value := os.environ.get(variable)):
        raise SamepageError(f"The environment variable {variable}, which the config names, is not set.")
    return value


def require_together(username: str | None, password_env: str | None) -> None:
    """Raises ValueError if only one of a user name and a password is given."""
    if bool(username) != bool(password_env):
        raise ValueError("username and password_env go together")


def _mail_address(text: str) -> str:
    (name, address), *others = getaddresses([text.strip()]) or [("", "")]
    try:
        if others or "@" not in address or not text.strip().isprintable():
            raise ValueError
        local, _, domain = address.rpartition("@")
        # Python's own codec follows IDNA 2003, which turns `straße` into another domain, `strasse`.
        domain = domain.lower() if domain.isascii() else idna.encode(domain, uts46=True).decode()
        return str(Address(name, addr_spec=f"{local}@{domain}"))
    except (ValueError, IndexError, HeaderParseError):
        raise ValueError(f"“{text}” is not one e-mail address; write several as a list") from None


def _selector(text: str) -> str:
    try:
        check_selector(text)
    except ValueError as error:
        raise ValueError(f"“{text}” is not a CSS selector ({error})") from None
    return text


def _listen_address(value: object) -> object:
    host, _, port = str(value).strip().rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
        raise ValueError(f'“{value}” is not an address and a port; write one like "127.0.0.1:8350"')
    return f"{host}:{port}"


def _wording(text: str) -> str:
    if not re.search(r"\w", text):
        raise ValueError("needs at least one word or number")
    return text


def _time_zone(name: str) -> str:
    known = {zone.lower(): zone for zone in available_timezones()}
    if not known:
        raise ValueError("this machine has no database of time zones; install its tzdata package")
    if not (zone := known.get(name.strip().lower().replace(" ", "_"))):
        raise ValueError(f"“{name}” is not a time zone; write one like Europe/London")
    return zone


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", "")).absolute() / path.expanduser()


AnyCase = BeforeValidator(lambda value: fold(value).strip() if isinstance(value, str) else value)
Several = Annotated[tuple[T, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Duration = Annotated[timedelta, BeforeValidator(parse_duration), WithJsonSchema({"type": "string"})]
Url = Annotated[str, AfterValidator(web_address)]
MailAddress = Annotated[str, AfterValidator(_mail_address)]
Selector = Annotated[str, AfterValidator(_selector)]
ListenAddress = Annotated[str, BeforeValidator(_listen_address)]
Wording = Annotated[str, AfterValidator(_wording)]
TimeZone = Annotated[str, AfterValidator(_time_zone)]
FilePath = Annotated[Path, AfterValidator(_beside_config)]
