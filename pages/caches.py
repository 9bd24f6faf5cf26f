"""Bounds the memory that reading pages takes: caches for functions of a text, and the garbage collector's pace."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# A cached result takes tens of bytes for each character of a passage, and a few for each of a word or an address.
PASSAGES = 1 << 18  # characters
WORDS = 1 << 20
PER_TEXT = 32  # characters that an entry counts for besides its own

_clearers: list[Callable[[], None]] = []


GC_THRESHOLD = 50_000  # new objects; at the default of 700, a large `diff` takes a tenth longer


def text_cache(characters: int) -> Callable[[Function], Function]:
    """Remembers a function's results until its first arguments add up to so many characters, and then starts over.

    Starting over leaves a hit as cheap as `functools.cache` makes it, and what templates repeat is soon back.
    """

    def decorate(function: Function) -> Function:
        held = 0

        def clear() -> None:
            nonlocal held
            held = 0
            cached.cache_clear()

        @cache
        @wraps(function)
        def cached(text: str, *arguments: object, **options: object) -> object:
            nonlocal held
            if held + len(text) > characters:
                clear()
            held += len(text) + PER_TEXT
            return function(text, *arguments, **options)

        _clearers.append(clear)
        return cast("Function", cached)

    return decorate


def clear_caches() -> None:
    """Empties every text cache. A daemon does so after each cycle, since the next will read other texts."""
    for clear in _clearers:
        clear()
