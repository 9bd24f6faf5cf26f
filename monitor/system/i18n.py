"""Puts messages and times into the reader's language."""

from datetime import datetime, timedelta, tzinfo
from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files

from babel.dates import format_timedelta

from pages.message import Message, say

SOURCE_LANGUAGE = "en"
# Day before month is understood everywhere. Loading Babel's data for this would take as long as the rest of a mail.
_DAYS = {"en": "{0.day} {0:%b} {0.year}", "ja": "{0.year}年{0.month}月{0.day}日"}


@cache
def translations(language: str) -> NullTranslations:
    if language == SOURCE_LANGUAGE:
        return NullTranslations()
    with (files("monitor") / "locale" / f"{language}.mo").open("rb") as compiled:
        return GNUTranslations(compiled)


def translate(message: Message, language: str) -> str:
    return message.render(translations(language))


def day(at: datetime, language: str, zone: tzinfo) -> str:
    """Writes a day, such as "5 Jan 2027", in the reader's language."""
    return _DAYS[language].format(at.astimezone(zone))


def moment(at: datetime, language: str, zone: tzinfo) -> str:
    """Writes a day and a time, such as "5 Jan 2027, 09:14", in the reader's language."""
    return translate(say("{day}, {time}", day=day(at, language, zone), time=_clock(at, zone)), language)


def when(at: datetime, now: datetime, language: str, zone: tzinfo) -> str:
    """Writes a time so that it can end a sentence: "today at 09:14", or "on 5 Jan 2027 at 09:14"."""
    time = _clock(at, zone)
    nearby = {
        -1: say("yesterday at {time}", time=time),
        0: say("today at {time}", time=time),
        1: say("tomorrow at {time}", time=time),
    }
    days = (at.astimezone(zone).date() - now.astimezone(zone).date()).days
    return translate(nearby.get(days) or say("on {day} at {time}", day=day(at, language, zone), time=time), language)


def relative(offset: timedelta, language: str) -> str:
    """Writes an offset from now, such as "3 days ago" or "in 2 hours"."""
    return format_timedelta(offset, threshold=1.5, add_direction=True, locale=language)


def _clock(at: datetime, zone: tzinfo) -> str:
    return f"{at.astimezone(zone):%H:%M}"
