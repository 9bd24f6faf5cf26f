"""Defines the one error that users see without a traceback."""

from collections.abc import Callable, Iterable


class SamepageError(Exception):
    """Says what happened, to which page or config key, and what to do next."""


def for_each(ids: Iterable[int], act: Callable[[int], object]) -> None:
    """Acts on each id once. One that fails does not hold up the others, and the error at the end names each failure."""
    problems = []
    for each in dict.fromkeys(ids):
        try:
            act(each)
        except SamepageError as error:
            problems.append(str(error))
    if problems:
        raise SamepageError("\n".join(dict.fromkeys(problems)))
