"""Defines the error that users see without a traceback, and those with which a fetch ends without a page."""

from collections.abc import Callable, Iterable

from pages.message import Explained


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


class FetchError(Explained):
    """A fetch gave no page this time."""


class PassingError(FetchError):
    """A fetch failed in a way that is likely to pass, so it is worth trying again."""


class NoAnswerError(FetchError):
    """No server answered, so the fault may be in our own network."""


class ConnectError(NoAnswerError, PassingError):
    """The connection was refused or lost."""


class ToldToWaitError(FetchError):
    """The host asked for a longer pause than a crawl is willing to wait."""


class GoneError(FetchError):
    """The address has no page, or access to it is refused. If that lasts a day, a known page counts as gone."""


class AskAgainError(FetchError):
    """The reply looks wrong, so the page is requested once more, bypassing all caches."""


class DoubtfulChangeError(FetchError):
    """The page changed as it would if its server were failing. If that lasts a day, the change is believed."""


class StoppedError(Exception):
    """The program is stopping."""
