"""Turns written numbers into amounts: separators, decimal marks, 万 and the years of eras."""

import re
from decimal import Decimal

from pages.values.units import MYRIADS

LONGEST_NUMERAL = 28  # characters; Decimal is exact up to here, and a longer one is a code, not an amount
_MYRIAD = f"[{''.join(MYRIADS)}]"
_PLAIN = r"\d++(?:[.,]\d++|'\d{3}(?!\d))*+"
SPACED = r"[1-9]\d{0,2}(?: \d{3}(?!\d)){1,4}(?:[.,]\d\d?(?!\d))?(?![.,]\d)"
NUMERAL = rf"{_PLAIN}(?: ?{_MYRIAD}{{1,2}}(?:{_PLAIN}{_MYRIAD}{{1,2}}){{0,4}}(?:\d[\d,]{{0,4}}(?<!,)(?!\d))?)?"

ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "r": 2018, "h": 1988}  # the year before the first of each
ERA_YEAR = re.compile(r"(令和|平成|昭和) ?(\d\d?|元)(?= ?年)")

# By decimal mark. Groups of two are Indian.
_FORMS = {
    ".": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"),
    ",": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?"),
}
_PIECE = re.compile(rf"([\d.,']{{0,{LONGEST_NUMERAL}}}+) ?({_MYRIAD}|\Z)")
_SHOWS_MARK = re.compile(r"(?<![\d.,])\d+(?:[.,]\d{3})*([.,])\d\d(?![.,]?\d)")


def readings(numeral: str) -> dict[str, Decimal]:
    """Maps each decimal mark by which the numeral is well formed to the amount that it then means."""
    if len(numeral) > LONGEST_NUMERAL:
        return {}
    if numeral.isdigit():
        return dict.fromkeys(_FORMS, Decimal(numeral))
    if not numeral.isascii():
        return dict.fromkeys(_FORMS, amount) if (amount := _in_myriads(numeral)) is not None else {}
    return {
        mark: Decimal(re.sub(rf"[^\d{mark}]", "", numeral).replace(",", "."))
        for mark, form in _FORMS.items()
        if form.fullmatch(numeral)
    }


def year_in_era(era: str, year: str) -> int:
    return ERAS[era] + int(year.replace("元", "1"))


def amount_key(amount: Decimal) -> str:
    return f"{amount.normalize():f}"


def decimal_mark(text: str) -> str:
    """Returns the decimal mark that all the text's amounts with two decimals use. It is empty if they do not tell."""
    marks = set(_SHOWS_MARK.findall(text))
    return marks.pop() if len(marks) == 1 else ""


def _in_myriads(numeral: str) -> Decimal | None:
    total = below_myriad = Decimal(0)
    for digits, sign in _PIECE.findall(numeral):
        amount = readings(digits).get(".") if digits else Decimal(0)
        if amount is None:
            return None
        power = MYRIADS.get(sign, 0)
        if power < MYRIADS["万"]:
            below_myriad += amount.scaleb(power)
        else:
            total, below_myriad = total + (below_myriad + amount).scaleb(power), Decimal(0)
    return total + below_myriad
