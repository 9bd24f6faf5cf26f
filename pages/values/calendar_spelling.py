"""Writes a date or a time in the spelling of another."""

from contextlib import suppress
from datetime import date

from pages.values.conventions import Name, conventions_of
from pages.values.dates import ERAS, WEEKDAY_SIGNS
from pages.values.value import Value
from pages.words import in_case_of, in_width_of, narrow

_HALVES = (("am", "pm"), ("a.m.", "p.m."), ("a.m", "p.m"), ("午前", "午後"), ("上午", "下午"), ("오전", "오후"))
_ORDINALS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
_LEAP_AND_COMMON_YEAR = (2000, 2001)
_FARTHEST_SHIFT = 8  # months; a date that seems to move farther within its year has probably left it


def respell_date(old: Value, new: Value, language: str, new_language: str) -> str | None:
    assert old.month and new.month
    year = new.year or old.year
    if (old.day and not new.day) or (old.year and not new.year and abs(new.month - old.month) > _FARTHEST_SHIFT):
        return None
    ours, theirs = conventions_of(language), conventions_of(new_language)
    parts = _numbers(old, new) | (_years(old, year) if year else {})
    if not old.written("month").isdecimal():
        parts["month"] = _name(old.written("month"), new.written("month"), new.month, ours.months, theirs.months)
    if old.weekday is not None:
        if (weekday := _weekday(old, new)) is None:
            return None
        parts["weekday"] = _name(
            old.written("weekday"), new.written("weekday"), weekday, ours.weekdays, theirs.weekdays
        )
        parts["sign"] = next(signs[weekday] for signs in WEEKDAY_SIGNS if old.written("sign") in signs)
    return old.rewritten(parts)


def respell_time(old: Value, new: Value) -> str:
    assert new.hour is not None and new.minute is not None
    if new.unit == "" and old.unit == "pm" and new.hour < 12 and narrow(new.text)[0] != "0":
        return new.text if old.written("half") == "" else old.rewritten(_clock(old, new, new.hour))
    on_dial = bool(old.unit or (new.unit and old.written("mark") and 0 < (old.hour or 0) < 7 and old.text[0] != "0"))
    parts = _clock(old, new, new.hour % 12 or 12 * (not old.written("halfBefore")) if on_dial else new.hour)
    after_noon = new.hour >= 12
    for name in ("half", "halfBefore"):
        halves = next((pair for pair in _HALVES if narrow(old.written(name)) in pair), _HALVES[0])
        parts[name] = in_case_of(old.written(name), halves[after_noon])
    text = old.rewritten(parts)
    borrows_half = old.unit and not old.written("half") and not old.written("halfBefore")
    if borrows_half and after_noon != (old.unit == "pm"):
        return new.text if new.written("half") else f"{text} {_HALVES[0][after_noon]}"
    return text


def _clock(old: Value, new: Value, hour: int) -> dict[str, str]:
    minute, written = new.minute or 0, narrow(old.written("hour"))
    padded = written[0] == "0" or (len(written) == 2 and not old.unit and narrow(new.written("hour"))[0] == "0")
    parts = {"hour": f"{hour:0{1 + padded}}", "minute": f"{minute:02}", "signedMinute": str(minute)}
    parts["second"] = narrow(new.written("second")) or "00"
    if old.written("halfHour"):
        parts["halfHour"] = {0: "", 30: "半"}.get(minute, f"{minute}分")
    elif minute and not old.written("minute") and not old.written("signedMinute"):
        if sign := old.written("sign"):
            parts["sign"] = f"{sign}{minute}分"
        elif old.written("word") == "h":
            parts["word"] = f"h{minute:02}"
        else:
            parts["hour"] += f"{'.' if new.written('mark') == '.' else ':'}{minute:02}"
    return {name: in_width_of(old.text, text) for name, text in parts.items()}


def _numbers(old: Value, new: Value) -> dict[str, str]:
    """The day, its ordinal ending and the month in digits."""
    written = [narrow(old.written(name)) for name in ("day", "month")]
    in_digits = all(map(str.isdigit, written)) and not any(sign in old.text for sign in "月월")
    fixed_width = in_digits and len("".join(written)) == 4 and bool(old.written("year") or old.written("shortYear"))
    width = 2 if fixed_width or any(text.startswith("0") for text in written) else 1
    parts = {"day": f"{new.day or 0:0{width}}", "month": f"{new.month:0{width}}"}
    ending = old.written("ordinal")
    if ending.strip().lower() in ("st", "nd", "rd", "th"):
        parts["ordinal"] = ending[:-2] + in_case_of(ending[-2:], _ORDINALS.get(new.day or 0, "th"))
    elif new.day != 1:
        parts["ordinal"] = ""  # French and Spanish have one for the first alone
    return {name: in_width_of(old.text, text) for name, text in parts.items()}


def _years(old: Value, year: int) -> dict[str, str]:
    parts = {"year": str(year), "shortYear": f"{year % 100:02}"}
    if era := narrow(old.written("era")):
        era = next((name for name, before in ERAS.items() if len(name) == len(era) and before < year), era)
        parts |= {"era": era.upper(), "eraYear": str(year - ERAS[era])}
    return {name: in_width_of(old.text, text) for name, text in parts.items()}


def _name(old: str, new: str, number: int, ours: dict[str, Name], theirs: dict[str, Name]) -> str:
    """A word such as `April` is of several languages, and then the new value tells which."""
    if not old:
        return ""
    names, new_name = ours[narrow(old)].names, theirs.get(narrow(new))
    if new_name and narrow(old) in map(narrow, new_name.names.values()) and narrow(old) != "may":
        names = new_name.names
    return old if ours[narrow(old)].number == number else in_case_of(old, names[number])


def _weekday(old: Value, new: Value) -> int | None:
    """Without a year, it is counted from the old date, unless a leap day would change the count."""
    if new.weekday is not None:
        return new.weekday
    weekdays = set()
    for year in [new.year or old.year] if new.year or old.year else _LEAP_AND_COMMON_YEAR:
        with suppress(ValueError):  # 29 February
            day = date(year or 0, new.month or 0, new.day or 0)
            since = day - date(day.year, old.month or 0, old.day or 0) if not (new.year or old.year) else None
            weekdays.add(day.weekday() if since is None else ((old.weekday or 0) + since.days) % 7)
    return weekdays.pop() if len(weekdays) == 1 else None
