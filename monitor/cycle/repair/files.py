"""Finds a page's file under its site's root, and reads and writes it safely."""

import errno
import hashlib
import os
import shutil
from io import FileIO
from pathlib import Path
from urllib.parse import unquote, urlsplit

from constraints.repair.correction import Unrepairable
from monitor.config import Site
from pages.document import LARGEST_BODY
from pages.message import say

_CANNOT_STAND_IN = (errno.EPERM, errno.EACCES, errno.EXDEV, errno.EBUSY)


def digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def root_of(site: Site | None) -> Path:
    if not site or not site.root:
        raise Unrepairable(say("Its site has no root in the config, so no file can be written."))
    return site.root


def file_names(url: str, prefix: str) -> list[str]:
    """Lists the paths from which a web server may serve the address, the likeliest first.

    A root is the folder of the site, or that of its whole host.
    """
    path = unquote(urlsplit(url).path)
    names = []
    for name in (path.removeprefix(unquote(urlsplit(prefix).path)).lstrip("/"), path.lstrip("/")):
        folder = f"{name.rstrip('/')}/".lstrip("/")
        names += [name, f"{name}.html"] * (name != folder) + [f"{folder}index.html", f"{folder}index.htm"]
    return list(dict.fromkeys(names))


def inside(root: Path, name: str) -> Path:
    """Follows any symbolic links to the file itself. Raises Unrepairable if that is not under the root."""
    path = None if "\0" in name else Path(os.path.realpath(root / name))
    if not path or not path.is_relative_to(os.path.realpath(root)):
        raise Unrepairable(say("{name} leads out of the site’s root.", name=name))
    return path


def read(path: Path) -> bytes | None:
    """Returns a file's bytes, up to one more than a page may have, or None if it is no regular file."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return file.read(LARGEST_BODY + 1)
    except OSError as error:
        raise Unrepairable(say("{name} cannot be read: {error}.", name=str(path), error=error.strerror or "")) from None


def write(path: Path, body: bytes, staging: Path) -> None:
    """Gives a file new bytes, and keeps its owner, mode, ACL and hard links.

    The new file is made in the private `staging` folder and then renamed, so that a reader sees the old bytes or the
    new, and a kill leaves nothing in the web root. Where a new file cannot stand in for the old, that is overwritten.
    """
    if not _replace(path, body, staging / "unfinished"):
        _overwrite(path, body)


def _replace(path: Path, body: bytes, unfinished: Path) -> bool:
    """Returns False if the file has other names or is on another mount, or if we may not give it away or rename it."""
    old = path.stat() if path.exists() else None
    if old and old.st_nlink > 1:
        return False
    unfinished.unlink(missing_ok=True)
    try:
        with unfinished.open("xb") as file:
            if old:
                os.fchown(file.fileno(), old.st_uid, old.st_gid)
                shutil.copystat(path, unfinished)
            # The bytes come last, so that the time of change moves, and with it the web server's validators.
            file.write(body)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        if old and error.errno in _CANNOT_STAND_IN:
            return False
        raise
    finally:
        unfinished.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
    return True


def _overwrite(path: Path, body: bytes) -> None:
    """Writes into the file itself. The part by which it grows goes first, so that a full disk changes nothing."""
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_NOFOLLOW), "wb", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        try:
            _write_all(file, body[size:])
        except OSError:
            file.truncate(size)
            raise
        file.seek(0)
        _write_all(file, body[:size])
        file.truncate(len(body))
        os.fsync(file.fileno())


def _write_all(file: FileIO, body: bytes) -> None:
    while body:
        body = body[file.write(body) :]
