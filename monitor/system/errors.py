"""The one error that users see without a traceback."""


class SamepageError(Exception):
    """Says what happened, to which page or config key, and what to do next."""
