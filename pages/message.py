"""Keeps a sentence in parts, so that it can be put into the reader's language later."""

from __future__ import annotations

from dataclasses import dataclass, field
from gettext import NullTranslations


@dataclass(frozen=True, slots=True)
class Message:
    """A translatable sentence. Make one with `say` or `say_count`, whose literal arguments are what is translated."""

    template: str
    values: dict[str, str | int | Message] = field(default_factory=dict, hash=False)
    plural: str | None = None  # used in place of the template, by `values["count"]`

    def __str__(self) -> str:
        return self.render(NullTranslations())

    def render(self, translations: NullTranslations) -> str:
        count = self.values.get("count")
        if self.plural and isinstance(count, int):
            template = translations.ngettext(self.template, self.plural, count)
        else:
            template = translations.gettext(self.template)
        parts = self.values.items()
        return template.format_map({k: v.render(translations) if isinstance(v, Message) else v for k, v in parts})


class Explained(Exception):
    """An error whose reason is in the user's words, and may be shown in their language."""

    def __init__(self, reason: Message) -> None:
        super().__init__(reason)
        self.reason = reason


def say(template: str, /, **values: str | int | Message) -> Message:
    """Makes a translatable message. Text from pages goes in `values`, never in the template."""
    return Message(template, values)


def verbatim(text: object) -> Message:
    """Makes a message of a library's or the system's own words, which have no translation."""
    return Message("{text}", {"text": str(text)})


def say_count(singular: str, plural: str, count: int, /, **values: str | int | Message) -> Message:
    return Message(singular, {"count": count, **values}, plural)
