"""Writes a value in the spelling of another, as a repair must."""

import re
from datetime import date
from decimal import Decimal

from pages.values.dates import WEEKDAY_SIGNS
from pages.values.find import find_values, number_words
from pages.values.scan import Name, conventions_of
from pages.values.units import ERAS, MONEY_SCALES, MYRIADS, SCALES, UNITS, amount_key, readings, same_unit
from pages.values.value import EARLIEST_OPENING, Value, ValueKind
from pages.words import in_case_of, in_width_of, narrow

FARTHEST_SHIFT = 8  # months; a date that seems to move farther within its year has probably left it
LONGEST_ABBREVIATION = 5  # letters; a table with a longer name for September has full names
_HALVES = (("am", "pm"), ("a.m.", "p.m."), ("a.m", "p.m"), ("午前", "午後"), ("上午", "下午"), ("오전", "오후"))
_ORDINALS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
_LEAP_AND_COMMON_YEAR = (2000, 2001)

AREA_DIGITS = 3  # phone numbers that share this many first digits are grouped alike
_COUNTED_UNITS = frozenset(name for name in UNITS.values() if f"{name}s" in UNITS and len(name) > 2)


def respell_date(old: Value, new: Value, language: str) -> str | None:
    assert old.month and new.month
    year = new.year or old.year
    if (old.day and not new.day) or (old.year and not new.year and abs(new.month - old.month) > FARTHEST_SHIFT):
        return None
    ours = conventions_of(language)
    parts = _numbers(old, new) | (_years(old, year) if year else {})
    if not old.written("month").isdecimal():
        parts["month"] = _name(old.written("month"), new.written("month"), new.month, ours.months)
    if old.weekday is not None:
        if (weekday := _weekday(old, new)) is None:
            return None
        parts["weekday"] = _name(old.written("weekday"), new.written("weekday"), weekday, ours.weekdays)
        parts["sign"] = next(signs[weekday] for signs in WEEKDAY_SIGNS if old.written("sign") in signs)
    text, month = old.rewritten(parts), parts["month"]
    if (name := ours.months.get(narrow(month))) and len(name.names[9]) > LONGEST_ABBREVIATION:
        return text.replace(f"{month}.", month)  # `May` has no short form
    return text


def respell_weekday(old: Value, new: Value, language: str) -> str:
    assert old.weekday is not None and new.weekday is not None
    names = conventions_of(language).weekdays
    for signs in WEEKDAY_SIGNS:
        if signs[old.weekday] in old.text:
            return old.text.replace(signs[old.weekday], signs[new.weekday], 1)
    plural = "" if narrow(old.text) in names else old.text[-1]
    return _name(old.text.removesuffix(plural), new.text, new.weekday, names) + plural


def respell_time(old: Value, new: Value) -> str:
    assert old.hour is not None and new.hour is not None
    if old.unit and new.half_is_open:  # nothing says that it crossed noon
        return old.rewritten(_clock(old, new, new.hour))
    on_dial = old.unit or (new.unit and old.half_is_open and old.hour < EARLIEST_OPENING)
    parts = _clock(old, new, new.hour % 12 or 12 * (not old.written("halfBefore")) if on_dial else new.hour)
    after_noon = new.hour >= 12
    for name in ("half", "halfBefore"):
        halves = next((pair for pair in _HALVES if narrow(old.written(name)) in pair), _HALVES[0])
        parts[name] = in_case_of(old.written(name), halves[after_noon])
    if old.alone and old.unit and after_noon != (old.unit == "pm"):  # it can no longer share the other end's am or pm
        return old.rewritten(parts) + _HALVES[0][after_noon]
    return old.rewritten(parts)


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
    """Spells the new day, its ordinal ending and the month's digits in the style of the old date."""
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


def _name(old: str, new: str, number: int, known: dict[str, Name]) -> str:
    if not old or (own := known[narrow(old)]).number == number:
        return old
    # A word such as `April` is of several languages, and then the new value may tell which.
    both = {narrow(old), narrow(new)}
    tables = (name.names for name in (own, *known.values()) if both <= set(map(narrow, name.names.values())))
    return in_case_of(old, next(tables, own.names)[number])


def _weekday(old: Value, new: Value) -> int | None:
    """Returns the new date's weekday. Without a year it counts from the old date, unless a leap day could interfere."""
    if new.weekday is not None:
        return new.weekday
    try:
        if year := new.year or old.year:
            return _day_in(year, new).weekday()
        shifts = {(_day_in(year, new) - _day_in(year, old)).days for year in _LEAP_AND_COMMON_YEAR}
    except ValueError:  # 29 February
        return None
    return ((old.weekday or 0) + shifts.pop()) % 7 if len(shifts) == 1 else None


def _day_in(year: int, value: Value) -> date:
    return date(year, value.month or 0, value.day or 0)


def respell(old: Value, new: Value, language: str = "") -> str | None:
    """Spells `new` in the style of `old`: `May 1st` and `15 May` give `May 15th`. None means it would be a guess."""
    if old.ambiguous or new.ambiguous:
        return new.text if _shape(old.text) == _shape(new.text) else None
    if old.kind is new.kind is ValueKind.DATE:
        return respell_date(old, new, language)
    if old.kind is new.kind is ValueKind.WEEKDAY:
        return respell_weekday(old, new, language)
    if old.kind is new.kind is ValueKind.TIME:
        return respell_time(old, new)
    if old.kind is new.kind is ValueKind.PHONE:
        return in_width_of(old.text, _phone(old, new))
    if old.kind is new.kind is ValueKind.EMAIL:
        at = re.search(r"@|＠| ?[\[(]at[\])] ?", old.text, re.IGNORECASE)
        dot = re.search(r" ?[\[(]dot[\])] ?", old.text, re.IGNORECASE)
        plain = new.text if new.text.lower() == new.key else new.key
        return plain.replace("@", at.group() if at else "@").replace(".", dot.group() if dot else ".")
    if ValueKind.VERSION in (old.kind, new.kind):
        return old.text[: len(old.text) - len(old.text.lstrip("vV"))] + new.text.lstrip("vV")
    if old.amount is not None and new.amount is not None and same_unit(old.unit, new.unit):
        numbers, (spelt, space, unit) = number_words(language), old.text.partition(" ")
        if spelt.lower() in numbers:
            word = next((word for word, number in numbers.items() if number == new.amount), None)
            return in_case_of(spelt, word) + space + unit if word else new.text
        if new.kind is ValueKind.MONEY and not new.amount and not new.fields:  # "free" has no digits to lend
            return None
        return _amount(old, new, new.amount, conventions_of(language).decimal)
    return new.text


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", text)


def _phone(old: Value, new: Value) -> str:
    if not same_unit(old.unit, new.unit):
        return new.text
    (prefix, layout), (_, new_layout) = _split_phone(old), _split_phone(new)
    same_area = old.digits[:AREA_DIGITS] == new.digits[:AREA_DIGITS]
    north_american = re.fullmatch(r"\(?0{3}\D+0{3}\D0{4}", re.sub(r"\d", "0", layout))
    if len(old.digits) == len(new.digits) and (same_area or north_american or layout.isdigit() or new_layout.isdigit()):
        digits = iter(new.digits)
        return prefix + re.sub(r"\d", lambda _: next(digits), layout)
    if not prefix or abs(len(old.digits) - len(new.digits)) > 2:
        return new.text
    gap = re.search(r"[ .-](?=\d+\Z)", layout)
    area, *groups = re.findall(r"\d+", new_layout)
    return prefix + (gap.group() if gap else " ").join([area + ")" * (prefix.count("(") > prefix.count(")")), *groups])


def _split_phone(phone: Value) -> tuple[str, str]:
    """Splits a phone number's text into what stands before its significant digits, and the rest."""
    text = phone.text
    at = [digit.start() for digit in re.finditer(r"\d", text)][-len(phone.digits)]
    return text[:at], text[at:]


def _amount(old: Value, new: Value, amount: Decimal, mark: str) -> str:
    if not old.written("amount") or (amount < 0) != ((old.amount or 0) < 0):
        return new.text
    power = _power(old)
    number, before = abs(amount).scaleb(-power), abs(old.amount or Decimal()).scaleb(-power)
    model, parts = narrow(old.written("amount")), {}
    if (dash := narrow(old.written("dash"))) and number % 1:  # the cents take the place of the dash
        model, parts["dash"] = model + ("," if dash[0] in ",:" else ".") + "00", ""
    parts["amount"] = in_width_of(old.text, _numeral(model, before, number, new, mark))
    unit = old.written("unit")
    if old.unit in _COUNTED_UNITS and unit.lower().removesuffix("s") == old.unit and "-" not in old.text:
        # `an 11 week course` has no plural, whatever the number.
        plural = number != 1 and (before == 1 or unit.lower() != old.unit)
        parts["unit"] = in_case_of(unit, old.unit + "s" * plural)
    return old.rewritten(parts)


def _power(value: Value) -> int:
    """Returns the power of ten of a word such as `million` in the value, or in the range that it ends."""
    scale = find_values(value.alone)[0].written("scale") if value.alone else value.written("scale")
    return (SCALES | MONEY_SCALES).get(narrow(scale), 0)


def _numeral(model: str, model_amount: Decimal, amount: Decimal, new: Value, usual_mark: str) -> str:
    """Writes an amount with the separators and decimals of the model, or else with those of the page's language."""
    if not model.isascii():
        return _in_myriads(model, amount)
    # The digits of `700,000` do not show how to write the 700 of `700K`.
    theirs = narrow(new.written("amount")) if amount.scaleb(_power(new)) == abs(new.amount or 0) else ""
    their_mark = _mark_of(theirs, amount) or "."
    mark = _mark_of(model, model_amount) or (usual_mark if usual_mark in (".", ",") else their_mark)
    whole, _, decimals = model.partition(mark)
    shown = whole if model_amount >= 1000 else theirs.partition(their_mark)[0]
    group = next((sign for sign in shown if sign in ",.' "), "").replace(mark, their_mark)
    places = len(amount_key(amount).partition(".")[2])
    if decimals.endswith("0") or (new.kind is ValueKind.MONEY and len(decimals) == 2):
        places = max(places, len(decimals))
    elif _mark_of(theirs, amount) and (places or new.kind is ValueKind.NUMBER):
        places = len(theirs.partition(their_mark)[2])  # 3.10 and $3.50 keep their 0
    text = f"{amount:,.{places}f}".translate({ord(","): group, ord("."): mark})
    return text.zfill(len(model)) if model.isdigit() and model[0] == "0" else text


def _mark_of(numeral: str, amount: Decimal) -> str:
    """Returns the decimal mark by which a numeral reads as this amount. It is empty if the numeral shows none."""
    marks = [mark for mark, reading in readings(numeral).items() if reading == amount]
    return marks[0] if len(marks) == 1 else ""


def _in_myriads(model: str, amount: Decimal) -> str:
    sign = max((sign for sign in model if sign in MYRIADS), key=MYRIADS.__getitem__)
    many, rest = divmod(amount, 10 ** MYRIADS[sign])
    if not rest or "." in model:
        return amount_key(amount.scaleb(-MYRIADS[sign])) + sign
    return (f"{amount_key(many)}{sign}" if many else "") + f"{rest.normalize():,f}"
