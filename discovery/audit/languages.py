"""Finds which pages may be translations of a page: by `hreflang`, by its language switch and by parallel addresses."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from pages.markup.tree import Marks, parse
from pages.page import Page, remembered
from pages.targets import words_of
from pages.urls import normalised, resolve
from pages.words import fold

# What addresses call languages, and what a language switch does.
CODES = """en ja jp zh cn tw ko kr de fr es it pt nl sv da no fi pl cs hu ro el ru uk tr ar he th vi id ca eu gl cy
    en-us en-gb zh-cn zh-tw zh-hans zh-hant pt-br eng english japanese""".split()  # noqa: SIM905
_NAMES = (
    "english|japanese|日本語|chinese|中文|한국어|deutsch|german|français|french|español|spanish|italiano|português"
    "|nederlands|svenska|dansk|norsk|suomi|polski|čeština|magyar|русский|українська|türkçe|العربية|català|cymraeg"
)
_CODE = "|".join(sorted(CODES, key=len, reverse=True))
_MARKER = re.compile(
    rf"(?<=//)(?:{_CODE})\.(?=[^/]+\.)|/(?:{_CODE})(?=/|$)|[-_.](?:{_CODE}|[ej])(?=\.\w+$)|[?&]lang=(?:{_CODE})$", re.I
)
_SWITCH = re.compile(
    rf"\W*(?:in |en |auf |简体|繁體)?(?:{_NAMES}|{_CODE})(?: (?:version|page|site)|版|ページ|\.\w{{3}})?\W*"
)
_SCRIPTS = {
    "kana": re.compile("[\u3041-\u30fa]"),
    "hangul": re.compile("[\uac00-\ud7a3]"),
    "han": re.compile("[\u3400-\u9fff]"),
    "cyrillic": re.compile("[\u0400-\u04ff]"),
    "other": re.compile("[\u0370-\u03ff\u0590-\u06ff\u0900-\u0e7f]"),
}
SCRIPT_SHARE = 0.03  # of a page's characters; fewer are a name or a language switch


def parallel_addresses(url: str) -> set[str]:
    """Gives the addresses that differ from this one only in the language that they name, or in naming one."""
    plain = _MARKER.sub("", url, count=1)
    scheme, host, path, query, _ = urlsplit(plain)
    origin, path, tail = f"{scheme}://{host}", path or "/", f"?{query}" if query else ""
    stem, dot, suffix = path.rpartition(".")
    cuts = [at for at, sign in enumerate(path) if sign == "/"]
    found = {plain}
    for code in CODES:
        found.update(f"{origin}{path[:at]}/{code}{path[at:]}{tail}" for at in {*cuts[:3], cuts[-1]})
        found.add(f"{scheme}://{code}.{host.removeprefix('www.')}{path}{tail}")
        found.add(f"{plain}{'&' if query else '?'}lang={code}")
    if dot and "/" not in suffix:
        found.update(f"{origin}{stem}{sign}{code}.{suffix}{tail}" for code in (*CODES, "e", "j") for sign in "-_.")
    return found - {url}


def language_in(url: str) -> str:
    """Gives the language that an address names, as it spells it. Empty if it names none."""
    marker = _MARKER.search(url)
    return marker[0].rpartition("=")[2].strip("/-_.").lower() if marker else ""


@remembered
def named_translations(page: Page) -> set[str]:
    """Gives the addresses that a page offers as itself in another language. Many switches only lead to a home page."""
    return set(filter(None, map(normalised, filter(None, _named(page))))) - {page.url}


def in_other_language(one: Page, other: Page) -> bool:
    """Says whether two pages differ in their script, in the language that they declare, or in that of their address."""
    declared = {page.language[:2].lower() for page in (one, other)}
    named = {language_in(page.url)[:2] for page in (one, other)}
    return _script(one) != _script(other) or any(len(each) > 1 and "" not in each for each in (declared, named))


def _named(page: Page) -> Iterator[str | None]:
    if b"hreflang" in page.document.body:
        marks = Marks(parse(page.document), page.url)
        yield from (resolve(marks.base, href) for href in marks.values("link", "href", "[hreflang]"))
    for link in page.links:
        if link.url and (link.element.attr("hreflang") or _SWITCH.fullmatch(fold(words_of(link)))):
            yield link.url


@remembered
def _script(page: Page) -> str:
    least = SCRIPT_SHARE * len(page.text)
    return next((name for name, letters in _SCRIPTS.items() if len(letters.findall(page.text)) > least), "")
