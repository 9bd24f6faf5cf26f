"""Finds a page's file under its site's root, and replaces a file in one step."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

from constraints.repair.correction import Unrepairable
from monitor.config import Site
from pages.limits import LARGEST_BODY
from pages.message import say


def digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def root_of(site: Site | None) -> Path:
    if not site or not site.root:
        raise Unrepairable(say("Its site has no root in the config, so no file can be written."))
    return site.root


def file_names(url: str, prefix: str) -> list[str]:
    """The paths that a web server may serve the address from, the likeliest first.

    A root is the folder of the site, or that of its whole host.
    """
    path = unquote(urlsplit(url).path)
    names = []
    for name in (path.removeprefix(unquote(urlsplit(prefix).path)).lstrip("/"), path.lstrip("/")):
        folder = f"{name.rstrip('/')}/".lstrip("/")
        names += [name, f"{name}.html"] * (name != folder) + [f"{folder}index.html", f"{folder}index.htm"]
    return list(dict.fromkeys(names))


def inside(root: Path, name: str) -> Path:
    """The file itself, past any symbolic links. Raises Unrepairable if that is not under the root."""
    path = None if "\0" in name else Path(os.path.realpath(root / name))
    if not path or not path.is_relative_to(os.path.realpath(root)):
        raise Unrepairable(say("{name} leads out of the site’s root.", name=name))
    return path


def read(path: Path) -> bytes | None:
    """None if it is no regular file. Of one too large to be a page, only enough to see that."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return file.read(LARGEST_BODY + 1)
    except OSError as error:
        raise Unrepairable(say("{name} cannot be read: {error}.", name=str(path), error=error.strerror or "")) from None


def write(path: Path, body: bytes) -> None:
    """A reader sees the old bytes or the new, also after a crash. An old file's owner, mode and ACL are kept."""
    handle, name = tempfile.mkstemp(prefix=".samepage-", dir=path.parent)
    partial = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            if path.exists():
                old = path.stat()
                os.fchown(handle, old.st_uid, old.st_gid)
                shutil.copystat(path, partial)
            # Written last, so that the time of change moves, and with it the web server's validators.
            file.write(body)
            file.flush()
            os.fsync(handle)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
