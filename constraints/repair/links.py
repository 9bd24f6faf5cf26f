"""Changes where links lead, and keeps what markup says of a value in step with its text."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from constraints.repair.correction import Correction, Unrepairable
from constraints.repair.text import change_attribute
from pages.markup.source import Source
from pages.message import say
from pages.page import Element, Passage
from pages.spans import upwards
from pages.urls import origin_of, resolve
from pages.values import Value, ValueKind, find_values, link_value
from pages.values.spelling import respell

_SAFE_TARGET = re.compile(r"(?:https?|mailto|tel):|[^:]*(?:[/?#]|\Z)", re.IGNORECASE)


def change_target(source: Source, element: Element, target: str) -> Correction:
    if not _SAFE_TARGET.match(target) or not target.isprintable():
        raise Unrepairable(say("“{target}” is not a web address, e-mail address or phone number.", target=target))
    return change_attribute(source, element, "href", in_style_of(element.attr("href"), target, source.page.url))


def changes_behind(source: Source, passage: Passage, old: Value, new: Value) -> Iterator[Correction]:
    """For a `mailto:` or `tel:` link or a `<time>` around a value, which would otherwise keep the old one."""
    start, end = passage.start + old.start, passage.start + old.end
    for element in (*upwards(passage.element), *passage.element.descendants()):
        name = {"a": "href", "time": "datetime"}.get(element.tag)
        if name and element.start < end and start < element.end and (text := _restated(element, name, old, new)):
            yield change_attribute(source, element, name, text)


def shown_like(words: str, old: str, new: str) -> str | None:
    """The new address as a link's words show the old one. None if they are not its address."""
    prefix, shown, suffix = old.partition(words)
    lacks_only_scheme = not prefix or prefix.endswith((":", "//", "//www."))
    if not (shown and lacks_only_scheme and suffix in ("", "/")):
        return None
    text = new.removeprefix(prefix) if new.startswith(prefix) else new.partition(":")[2].lstrip("/") or new
    return text.removesuffix(suffix)


def _restated(element: Element, name: str, old: Value, new: Value) -> str | None:
    written = element.attr(name)
    if name == "href" and (old.kind not in (ValueKind.EMAIL, ValueKind.PHONE) or not link_value(written)):
        return None
    stated = next((value for value in find_values(written) if value.same(old)), None)
    text = stated and respell(stated, new)
    return written[: stated.start] + text + written[stated.end :] if stated and text else None


def in_style_of(old: str, target: str, page_url: str) -> str:
    """Writes an address on the page's own host as a relative one, if the old link was."""
    origin = origin_of(page_url)
    if not target.startswith(f"{origin}/") or urlsplit(old).netloc:
        return target
    from_root = target.removeprefix(origin)
    if old.startswith("/"):
        return from_root
    path = urlsplit(target).path
    relative = posixpath.relpath(path, posixpath.dirname(urlsplit(page_url).path)) + "/" * path.endswith("/")
    relative = "./" * (old.startswith("./") and not relative.startswith(".")) + relative + from_root.removeprefix(path)
    return relative if resolve(page_url, relative) == resolve(page_url, target) else from_root
