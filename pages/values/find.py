"""Finds the values in a text, with digits or without, and reads a link's target as a value."""

import re
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from urllib.parse import unquote

from pages.caches import PASSAGES, WORDS, text_cache
from pages.urls import normalise, resolve
from pages.values.amounts import read_amounts, read_era_years, read_versions
from pages.values.contacts import read_emails, read_phones
from pages.values.dates import WEEKDAY_SIGNS, read_dates
from pages.values.scan import Scan, conventions_of
from pages.values.times import read_times
from pages.values.value import Value, ValueKind
from pages.words import LETTERS, narrow

# Characters. No passage that people read is longer, and a dump of digits of this size already takes seconds.
LONGEST_READ = 200_000
_MAY_HOLD_ONE = re.compile(r"[\d@＠\])](?:(?<=[\d@＠])|(?<=[\[(]at.))")  # a digit, an @ or `[at]`
# The most particular reader comes first, since each sees only the text that those before it left.
_READERS = (read_emails, read_dates, read_phones, read_times, read_versions, read_era_years, read_amounts)

# These only make a browser fetch a file again. `v` and `t` also name videos and topics, so they count on files alone.
_CACHE_BUSTER = re.compile(r"(?:_|cb|cache|cachebust\w*|nocache|timestamp|ts|mtime|itok|sfvrsn|_ga|_gl)=|[\da-f.]+=?\Z")
_FILE_VERSION = re.compile(r"(?:v|ver|version|rev|t|time|hash|h|m|d)=")
_FILE = re.compile(r"/[^/]*\.(?!php|aspx?|jsp|cgi|cfm|pl|do)[a-z\d]{2,5}\Z", re.IGNORECASE)
_INDEX = re.compile(r"/(?:index\.(?:html?|php))?\Z")
_HIDDEN_ADDRESS = "/cdn-cgi/l/email-protection"


# From two to twenty, then the tens. "One" is left out: in every language it is mostly an article or a pronoun.
_COUNTS = (*range(2, 21), *range(30, 100, 10))
_NUMBER_WORDS = {
    "en": """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
        eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety""",
    "de": """zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn siebzehn
        achtzehn neunzehn zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig""",
    "fr": """deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize dix-sept dix-huit
        dix-neuf vingt trente quarante cinquante soixante""",
    "es": """dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciséis diecisiete
        dieciocho diecinueve veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa""",
}
_GRATIS = (
    "gratis",
    "grátis",
    "бесплатно",
    "kostenlos",
    "kostenfrei",
    *(f"gratuit{end}" for end in ("", "e", "s", "es", "o", "a", "os", "as")),
)
_FREE_WORDS = ("free", "charge", "frei", *_GRATIS)
_FREE = re.compile(
    r"(?<![\w-])(?<!feel )(?<!toll )(?:free(?: of charge)?(?![\w-]| (?:to|from|of|software|time)\b)|no charge\b"
    r"|eintritt frei\b"
    rf"|(?:{'|'.join(_GRATIS)})\b)|無料|免费|무료"
)
_SIGNED_WEEKDAY = re.compile(f"([{WEEKDAY_SIGNS[0]}])曜日?|([{WEEKDAY_SIGNS[1]}])요일|星期([{WEEKDAY_SIGNS[2]}])")
# Many words and names have a numeral in them, so one counts only before a word for what it counts.
_IN_KANJI = re.compile(
    r"(?<![\d第星期週周])(?!一[人日名点年回件個本])[一二三四五六七八九十百千][一二三四五六七八九十百千万]{0,8}(?=[円元名人室点回個本冊台件歳]|[日週年時]間|[かヶ]月)"
)
_WORD = re.compile(rf"{LETTERS}(?:-{LETTERS})?")
# A number of several words is left as words, since each of its parts would be a wrong value.
_HUNDREDS = re.compile(r"\b(?:[a-z-]{1,13} )?(?:hundred\b|thousand(?= and ))(?: and)?(?: [a-z-]{1,13})?")
_LETTERS_ALONE = {code: code if chr(code).isalpha() else ord(" ") for code in range(128)}  # quicker than a pattern
_LONGEST_UNIT = 14  # characters
_SHORTEST_WEEKDAY = 5  # letters; a shorter name, such as "sat" or "do", needs a capital to be told from other words


def find_values(text: str, language: str = "", decimal: str = "") -> tuple[Value, ...]:
    """Finds the values in a text, in order and not overlapping.

    `language` is a tag such as `en-GB`, and `decimal` the page's decimal mark. Either is empty if unknown.
    """
    if not _MAY_HOLD_ONE.search(text):
        return ()
    return _read(text, language, decimal)


@text_cache(PASSAGES)
def _read(text: str, language: str, decimal: str) -> tuple[Value, ...]:
    scan = Scan(text[:LONGEST_READ], conventions_of(language), decimal)
    for reader in _READERS:
        if values := reader(scan):
            scan.take(values)
    return tuple(sorted(scan.values, key=lambda value: value.start))


def link_value(href: str, base: str = "") -> Value | None:
    """Reads a link's target as a web address, an e-mail address or a phone number. `base` is the page's address."""
    scheme, _, rest = href.strip().partition(":")
    if kind := {"mailto": ValueKind.EMAIL, "tel": ValueKind.PHONE}.get(scheme.lower()):
        values = find_values(f"tel: {unquote(rest.partition('?')[0]).lstrip('/')}")
        found = next((value for value in values if value.kind is kind), None)
        return found and replace(found, text=href, start=0, end=len(href))
    url = resolve(base, href)
    key = url and plain_address(url)
    return Value(ValueKind.LINK, href, 0, len(href), key) if key else None


@text_cache(WORDS)
def plain_address(url: str) -> str | None:
    """Returns one spelling for all addresses of one thing, whatever their scheme, `www.` or cache-buster."""
    try:
        address, _, query = normalise(url).partition("://")[2].removeprefix("www.").partition("?")
    except ValueError:
        return None
    if _HIDDEN_ADDRESS in address:
        return None
    is_file = _FILE.search(address)
    kept = [
        pair
        for pair in query.split("&")
        if pair
        and not (_CACHE_BUSTER.match(pair) and (is_file or pair[0] == "_" or "=" in pair.rstrip("=")))
        and not (is_file and _FILE_VERSION.match(pair))
    ]
    return _INDEX.sub("", address) + ("?" + "&".join(kept) if kept else "")


def values_in_words(text: str, language: str = "") -> list[Value]:
    """Finds the values of a text that have no digits, in order. Some may lie in a date that `find_values` reads."""
    plain, numbers, weekdays = narrow(text), number_words(language), conventions_of(language).weekdays
    if plain.isascii() and _telltale_words(language).isdisjoint(plain.translate(_LETTERS_ALONE).split()):
        return []
    found = [_value(ValueKind.MONEY, text, match.span(), 0) for match in _FREE.finditer(plain)]
    for match in () if plain.isascii() else _SIGNED_WEEKDAY.finditer(plain):
        group = match.lastindex or 1
        found.append(_value(ValueKind.WEEKDAY, text, match.span(), WEEKDAY_SIGNS[group - 1].index(match[group])))
    for match in () if plain.isascii() else _IN_KANJI.finditer(plain):
        found.append(_with_unit(text, match.span(), _kanji_number(match.group()), language))
    for match in _WORD.finditer(plain):
        if number := numbers.get(match.group()):
            found.append(_with_unit(text, match.span(), number, language))
            continue
        start = match.start()
        for word in match.group().split("-"):
            day = weekdays.get(word) or (len(word) > _SHORTEST_WEEKDAY and weekdays.get(word.removesuffix("s")))
            if day and (len(word) >= _SHORTEST_WEEKDAY or text[start].isupper()):
                found.append(_value(ValueKind.WEEKDAY, text, (start, start + len(word)), day.number))
            elif number := numbers.get(word):
                found.append(_with_unit(text, (start, start + len(word)), number, language))
            start += len(word) + 1
    long = [match.span() for match in _HUNDREDS.finditer(plain)] if found else []
    found = [value for value in found if not any(start <= value.start < end for start, end in long)]
    found.sort(key=lambda value: value.start)
    return [value for at, value in enumerate(found) if not at or found[at - 1].end <= value.start]


@lru_cache(maxsize=256)
def number_words(language: str) -> dict[str, int]:
    """Maps a language's number words to their numbers. A language without a list gets the English ones."""
    english = dict(zip(_NUMBER_WORDS["en"].split(), _COUNTS, strict=True))
    if (own := _NUMBER_WORDS.get(language[:2].lower())) and own != _NUMBER_WORDS["en"]:
        return dict(zip(own.split(), _COUNTS, strict=False))
    units = {"one": 1} | {word: number for word, number in english.items() if number < 10}
    tens = {word: number for word, number in english.items() if number >= 20}
    return english | {f"{ten}-{unit}": tens[ten] + units[unit] for ten in tens for unit in units}


@lru_cache(maxsize=256)
def _telltale_words(language: str) -> frozenset[str]:
    """Returns the words without which plain ASCII text has no such value. Most passages have none of them."""
    weekdays = conventions_of(language).weekdays
    return frozenset({*number_words(language), *weekdays, *(f"{day}s" for day in weekdays), *_FREE_WORDS})


def _with_unit(text: str, span: tuple[int, int], number: int, language: str) -> Value:
    """Reads what follows the number as it would after digits, so that `three weeks` is `3 weeks`."""
    (start, end), digits = span, str(number)
    read = find_values(digits + text[end : end + _LONGEST_UNIT], language)[0]
    if read.kind is ValueKind.DATE or read.start:  # "two may be"
        return _value(ValueKind.NUMBER, text, span, number)
    end += read.end - len(digits)
    return replace(read, text=text[start:end], start=start, end=end, fields=(), others=(), ambiguous=False)


def _kanji_number(numeral: str) -> int:
    total = below_myriad = digit = 0
    for sign in numeral:
        if sign == "万":
            total, below_myriad, digit = (below_myriad + digit) * 10_000, 0, 0
        elif sign in "十百千":
            below_myriad, digit = below_myriad + (digit or 1) * 10 ** ("十百千".index(sign) + 1), 0
        else:
            digit = "〇一二三四五六七八九".index(sign)
    return total + below_myriad + digit


def _value(kind: ValueKind, text: str, span: tuple[int, int], number: int) -> Value:
    written = text[slice(*span)]
    if kind is ValueKind.WEEKDAY:
        return Value(kind, written, *span, f"day{number}", weekday=number)
    return Value(kind, written, *span, str(number), amount=Decimal(number))
