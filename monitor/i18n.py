"""Puts messages and times into the reader's language."""

from datetime import datetime, timedelta, tzinfo
from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from io import BytesIO

from constraints.message import Message, say

SOURCE_LANGUAGE = "en"
_LOCALES = {"en": "en_GB", "ja": "ja"}  # day before month and a 24-hour clock are understood everywhere


@cache
def translations(language: str) -> NullTranslations:
    """Compiled in memory from the .po file, so that nothing has to be built."""
    if language == SOURCE_LANGUAGE:
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = BytesIO()
    with (files("monitor") / "locale" / f"{language}.po").open("rb") as source:
        write_mo(compiled, read_po(source))
    compiled.seek(0)
    return GNUTranslations(compiled)


def translate(message: Message, language: str) -> str:
    return message.render(translations(language))


def day(at: datetime, language: str, zone: tzinfo) -> str:
    """5 Jan 2027"""
    from babel.dates import format_skeleton

    return format_skeleton("yMMMd", at.astimezone(zone), locale=_LOCALES[language])


def moment(at: datetime, language: str, zone: tzinfo) -> str:
    """5 Jan 2027, 09:14"""
    return translate(say("{day}, {time}", day=day(at, language, zone), time=_clock(at, zone)), language)


def when(at: datetime, now: datetime, language: str, zone: tzinfo) -> str:
    """Fit to end a sentence: today at 09:14, or on 5 Jan 2027 at 09:14."""
    time = _clock(at, zone)
    nearby = {
        -1: say("yesterday at {time}", time=time),
        0: say("today at {time}", time=time),
        1: say("tomorrow at {time}", time=time),
    }
    days = (at.astimezone(zone).date() - now.astimezone(zone).date()).days
    return translate(nearby.get(days) or say("on {day} at {time}", day=day(at, language, zone), time=time), language)


def relative(offset: timedelta, language: str) -> str:
    """3 days ago, or in 2 hours."""
    from babel.dates import format_timedelta

    return format_timedelta(offset, threshold=1.5, add_direction=True, locale=_LOCALES[language])


def _clock(at: datetime, zone: tzinfo) -> str:
    return f"{at.astimezone(zone):%H:%M}"
