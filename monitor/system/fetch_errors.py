"""Defines the errors with which a fetch ends without a page."""

from pages.message import Explained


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
