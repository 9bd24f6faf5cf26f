"""Values in text: dates, times, money, phone numbers, e-mail addresses, versions and numbers."""

from pages.values.find import find_values
from pages.values.value import Value, ValueKind

__all__ = ["Value", "ValueKind", "find_values"]
