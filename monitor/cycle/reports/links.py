"""Makes the links in reports: signed ones into the review pages, and those to the editor of a page."""

import os
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from hashlib import sha256
from ipaddress import ip_address
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import urlsplit

from itsdangerous import BadData, URLSafeSerializer

from monitor.app import Monitor
from monitor.config import Config
from monitor.config.site import fill_edit_url
from monitor.findings.snapshot import Snapshot
from monitor.store.database import Store
from monitor.system.errors import SamepageError
from pages.document import PageError
from pages.markup.editor import editor_of

SECRET_BYTES = 32

SIGN_IN_LINK_LASTS = timedelta(minutes=15)  # it opens everything, and may linger in a terminal or a proxy's log
FINDING_LINK_LASTS = timedelta(days=14)  # two weekly digests, each of which brings a new one


def signing_secret(store: Store) -> bytes:
    """Reads the secret, and makes it on first use. It is not cached, so a running daemon sees it replaced."""
    path = store.beside("secret")
    try:
        if not path.exists():
            with store.lock("secret"):
                if not path.exists():
                    _write_new(path)
        secret = path.read_bytes()
    except OSError as error:
        raise SamepageError(f"The secret {path} cannot be used: {error.strerror}.") from None
    if len(secret) < SECRET_BYTES:
        raise SamepageError(f"The secret {path} is damaged. Make a new one with: samepage login --revoke")
    return secret


def replace_secret(store: Store) -> None:
    """Signs everybody out, and voids every link given so far."""
    path = store.beside("secret")
    try:
        _write_new(path)
    except OSError as error:
        raise SamepageError(f"The secret {path} cannot be written: {error.strerror}.") from None


def _write_new(path: Path) -> None:
    with NamedTemporaryFile(dir=path.parent, prefix=path.name, delete=False) as file:  # which has mode 600
        file.write(secrets.token_bytes(SECRET_BYTES))
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)


@dataclass(frozen=True, slots=True)
class Grant:
    """What a signed link lets its holder see."""

    who: str
    finding: int | None  # None for all pages
    expired: bool


def sign_in_link(monitor: Monitor, who: str = "admin", lasts: timedelta = SIGN_IN_LINK_LASTS) -> str:
    """Makes a link that opens all the review pages. `who` is the name that the history of findings shows."""
    return f"{base_url(monitor.config)}sign-in?key={_sign(monitor, who, None, lasts)}"


def finding_link(monitor: Monitor, finding_id: int, recipient: str | None) -> str | None:
    """Makes a link that opens one finding for one recipient. Without a recipient, the link needs a sign-in."""
    if not (address := public_link(monitor, f"findings/{finding_id}")) or not recipient:
        return address
    return f"{address}?key={_sign(monitor, recipient, finding_id, FINDING_LINK_LASTS)}"


def public_link(monitor: Monitor, path: str = "") -> str | None:
    """Makes an unsigned link to a review page, such as `proposals`. Returns None without a `public_url`."""
    web = monitor.config.web
    return base_url(monitor.config) + path if web and web.public_url else None


def read_key(monitor: Monitor, key: str) -> Grant | None:
    """Returns what the key of a link grants, or None unless this installation signed it."""
    try:
        who, finding, until = _serializer(monitor).loads(key)
    except BadData:
        return None
    return Grant(who, finding, monitor.now().timestamp() >= until)


def base_url(config: Config) -> str:
    """Returns the address of the review pages, ending in a slash."""
    if not config.web:
        raise SamepageError("The review pages are off. Add a [web] table to the config, then start: samepage run")
    if config.web.public_url:
        return urlsplit(config.web.public_url)._replace(query="").geturl().rstrip("/") + "/"
    host, _, port = config.web.listen.rpartition(":")
    return f"http://{'localhost' if is_wildcard(host) else host}:{port}/"


def is_wildcard(host: str) -> bool:
    """Says whether a host to listen on stands for every address of the machine."""
    try:
        return host == "*" or ip_address(host.strip("[]")).is_unspecified
    except ValueError:
        return False


def _sign(monitor: Monitor, who: str, finding: int | None, lasts: timedelta) -> str:
    return _serializer(monitor).dumps([who, finding, int((monitor.now() + lasts).timestamp())])


def _serializer(monitor: Monitor) -> URLSafeSerializer:
    return URLSafeSerializer(signing_secret(monitor.store), salt="link", signer_kwargs={"digest_method": sha256})


class Editors:
    """Knows where the pages of a snapshot are edited. Each page is read once, however many reports name it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._links: dict[str, str | None] = {}

    def link(self, url: str) -> str | None:
        """Returns the address at which a page is edited, or None if that is not known."""
        if url not in self._links:
            self._links[url] = self._find(url)
        return self._links[url]

    def _find(self, url: str) -> str | None:
        if not (site := self._snapshot.site_of(url)) or not site.edit_url:
            return None
        if isinstance(site.edit_url, str):
            return fill_edit_url(site.edit_url, url, site.prefix)
        if (state := self._snapshot.state(url)) and state.version:
            with suppress(PageError):
                return editor_of(self._snapshot.document(state, state.version))
        return None
