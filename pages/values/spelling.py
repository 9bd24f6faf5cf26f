"""Writes a value in the spelling of another."""

from pages.values.value import Value


def write_out(value: Value) -> str:
    return value.text
