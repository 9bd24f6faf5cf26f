"""Places: how one is named, and how it is found again after its page has changed."""

from pages.places.place import Place

__all__ = ["Place"]
