"""The pattern from which a site's "Edit this page" links are made."""

import re
from posixpath import splitext
from urllib.parse import quote, urlsplit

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
    """Makes the link for the page at `url`, on the site whose folder is `prefix`."""
    path = urlsplit(url).path.removeprefix(urlsplit(prefix).path).lstrip("/")
    path = quote(path, safe="/%")
    stem, suffix = splitext(path.rstrip("/") or "index")
    file = f"{path}index.html" if not path or path.endswith("/") else path if suffix else f"{path}.html"
    values = {"url": quote(url, safe=""), "path": path, "file": file, "stem": stem}
    return _PLACEHOLDER.sub(lambda match: values[match[1]], pattern)
