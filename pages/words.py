"""Folds text, and gives the words under which it is indexed. A script without spaces gives pairs of characters."""

import re
import unicodedata
from functools import cache
from operator import add

UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
)
# Combining accents, the vowel signs of Hebrew, Arabic and Indic scripts, and soft hyphens do not end a word.
_JOINERS = "\u00ad\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0de3"
# Patterns with these classes take milliseconds to compile, and most commands need none of them.
LETTERS = rf"[^\W\d_{UNSPACED}]+(?:[{_JOINERS}]+[^\W\d_{UNSPACED}]*)*"
_WORD = rf"([{UNSPACED}]+)|\d+|{LETTERS}"
_compiled = cache(re.compile)
_ASCII_WORD = re.compile(r"[a-z]+|[0-9]+")
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_WIDE_DIGITS = str.maketrans("0123456789", "０１２３４５６７８９")
_PLAIN_FORMS = {**dict.fromkeys("‐‑‒–—―−", "-"), "〜": "~", "’": "'", "İ": "i"}


def fold(text: str) -> str:
    """Removes the differences of width and letter case from a text, and its soft hyphens."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text).casefold().replace("\u00ad", "")


def narrow(text: str) -> str:
    """Puts a text in lower case, with ASCII digits, dashes and spaces. Unlike `fold`, it keeps every position."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda match: "".join(map(_narrow_character, match.group())), text)
    return text.lower()


def in_case_of(model: str, word: str) -> str:
    """Writes a word in capitals, in lower case or capitalised, as the model is written."""
    return word.upper() if model.isupper() else word.lower() if model.islower() else word.capitalize()


def in_width_of(model: str, text: str) -> str:
    """Writes a text with full-width digits if the model has any."""
    return text.translate(_WIDE_DIGITS) if re.search("[０-９]", model) else text


def words(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    found: list[str] = []
    for match in _compiled(_WORD).finditer(fold(text)):
        word = match.group()
        found += map(add, word, word[1:]) if match.lastindex and len(word) > 2 else (word,)
    return found


@cache
def _narrow_character(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    if unicodedata.east_asian_width(character) == "F" or character.isspace():
        character = unicodedata.normalize("NFKC", character)[0]
    return _PLAIN_FORMS.get(character) or character.lower()[0]
