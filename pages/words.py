"""Splits text into words, and scripts without spaces into pairs of characters."""

import re
import unicodedata
from functools import cache
from operator import add
from typing import NamedTuple

UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
)
# Combining accents, the vowel signs of Hebrew, Arabic and Indic scripts, and soft hyphens do not end a word.
_JOINERS = "\u00ad\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0de3"
# Patterns with these classes take milliseconds to compile, and most commands need none of them.
LETTERS = rf"[^\W\d_{UNSPACED}]+(?:[{_JOINERS}]+[^\W\d_{UNSPACED}]*)*"
_WORD = rf"([{UNSPACED}]+)|\d+|{LETTERS}"
_WORD_OR_CHARACTER = rf"[{UNSPACED}][\uff9e\uff9f\u3099\u309a]?|\d+|{LETTERS}"
_compiled = cache(re.compile)
_ASCII_WORD = re.compile(r"[a-z]+|[0-9]+")
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_WIDE_DIGITS = str.maketrans("0123456789", "０１２３４５６７８９")
_PLAIN_FORMS = {**dict.fromkeys("‐‑‒–—―−", "-"), "〜": "~", "’": "'", "İ": "i"}


class Word(NamedTuple):
    text: str  # folded
    start: int
    end: int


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


def locate_words(text: str) -> list[Word]:
    """Lists a text's words with their positions. Digits and letters are separate words; character pairs overlap."""
    found = []
    for match in _compiled(_WORD).finditer(text):
        start, end = match.span()
        if match.lastindex and end - start > 2:
            found += [Word(fold(text[at : at + 2]), at, at + 2) for at in range(start, end - 1)]
        else:
            found.append(Word(fold(match.group()), start, end))
    return found


def locate_characters(text: str, start: int = 0, end: int | None = None) -> list[Word]:
    """Lists the words in a stretch of a text, with each character of a script without spaces as a word of its own."""
    matches = _compiled(_WORD_OR_CHARACTER).finditer(text, start, len(text) if end is None else end)
    return [Word(fold(match.group()), *match.span()) for match in matches]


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
