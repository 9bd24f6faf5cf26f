"""Reads values in text: dates, times, money, phone numbers, e-mail addresses, versions, numbers and link targets."""

from pages.values.find import find_values, link_value
from pages.values.units import decimal_mark
from pages.values.value import Value, ValueKind

__all__ = ["Value", "ValueKind", "decimal_mark", "find_values", "link_value"]
