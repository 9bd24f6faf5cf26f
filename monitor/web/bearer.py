"""Checks the bearer token with which another program asks."""

from hmac import compare_digest

from flask import request

from monitor.config.fields import secret


def has_token(variable: str) -> bool:
    """Says whether the request bears the token in that environment variable. Raises SamepageError if that is unset."""
    expected = secret(variable).strip().encode()
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return bool(expected) and scheme.lower() == "bearer" and compare_digest(token.strip().encode("latin-1"), expected)
