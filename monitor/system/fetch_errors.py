"""The errors with which a fetch ends without a page."""

from pages.message import Explained


class FetchError(Explained):
    """There is no page to read this time."""


class PassingError(FetchError):
    """Another try may well succeed."""


class NoAnswerError(FetchError):
    """No server answered, so the fault may be in our own network."""


class ConnectError(NoAnswerError, PassingError):
    """The connection was refused or lost."""


class ToldToWaitError(FetchError):
    """The host asked for a longer pause than a crawl sits out."""


class GoneError(FetchError):
    """There is no page at the address, or none for us. If that lasts a day, a known page is gone."""


class AskAgainError(FetchError):
    """The reply is not believed, so the page is asked for once more, past all caches."""


class DoubtfulChangeError(FetchError):
    """The page changed as it would if its server were failing. If that lasts a day, the change is believed."""


class StoppedError(Exception):
    """The program is stopping."""
