"""Knows how amounts are written: currencies, units, large numbers, separators and the years of eras."""

import re
from decimal import Decimal
from typing import TypeVar

_Meaning = TypeVar("_Meaning")


LONGEST_NUMERAL = 28  # characters; Decimal is exact up to here, and a longer one is a code, not an amount
MYRIADS = {"百": 2, "千": 3, "万": 4, "萬": 4, "만": 4, "億": 8, "亿": 8, "억": 8, "兆": 12}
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


def _spellings(table: dict[_Meaning, str]) -> dict[str, _Meaning]:
    return {spelling: name for name, spellings in table.items() for spelling in spellings.split("|")}


# A sign or word that several currencies use stands for all of them.
_SHARED = {
    "$": {"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP"},
    "¥": {"JPY", "CNY"},
    "kr": {"SEK", "NOK", "DKK", "ISK"},
    "Rs": {"INR", "PKR", "LKR", "NPR"},
    "francs": {"CHF", "XAF", "XOF"},
}
# These are only the codes in wide use. The full list holds English words, such as ALL, TOP and CUP.
CURRENCY_CODES = frozenset(
    "AED ARS AUD BDT BGN BHD BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JOD JPY KES KRW "  # noqa: SIM905
    "KWD LKR MXN MYR NGN NOK NPR NZD OMR PKR PLN QAR RON RUB SAR SEK SGD THB TND TRY TWD UAH USD VND XAF "
    "XOF ZAR".split()
)
NO_DECIMALS = frozenset({"CLP", "IDR", "KRW", "VND"})  # so large that nobody writes a fraction of one
THREE_DECIMALS = frozenset({"BHD", "JOD", "KWD", "OMR", "TND"})
# These stand before or after the amount.
CURRENCY_SIGNS = {code.lower(): code for code in CURRENCY_CODES} | _spellings(
    {
        "$": "$",
        "¥": "¥",
        "kr": "kr|kr.",
        "Rs": "rs|rs.|₨",
        "USD": "us$|us $|usd$|usd $|$us|$ us",
        "CAD": "c$|ca$|can$|cad$|cad $",
        "AUD": "a$|au$|aud$|aud $",
        "NZD": "nz$",
        "SGD": "s$",
        "HKD": "hk$",
        "TWD": "nt$",
        "MXN": "mx$",
        "BRL": "r$",
        "EUR": "€",
        "GBP": "£",
        "CHF": "fr.|frs.|sfr|sfr.|chf.",
        "CNY": "rmb|cn¥",
        "JPY": "jp¥",
        "INR": "₹",
        "KRW": "₩",
        "RUB": "₽",
        "TRY": "₺",
        "UAH": "₴",
        "ILS": "₪",
        "VND": "₫|vnđ",
        "THB": "฿",
        "PHP": "₱",
        "NGN": "₦",
        "IDR": "rp|rp.",
        "BDT": "৳",
        "CRC": "₡",
        "GEL": "₾",
        "GHS": "₵|gh₵",
        "KES": "ksh|ksh.",
        "KZT": "₸",
        "MYR": "rm",
    }
)
# These stand only after the amount.
CURRENCY_WORDS = _spellings(
    {
        "$": "dollar|dollars|dólares|ドル",
        "kr": "kronor|kroner",
        "Rs": "rupees",
        "USD": "us dollars|u.s. dollars|米ドル|美元",
        "EUR": "euro|euros|ユーロ|欧元|евро",
        "GBP": "pounds|pounds sterling|ポンド",
        "CHF": "franken|franchi|swiss francs|francs suisses",
        "francs": "francs|fcfa",
        "JPY": "円|yen|日元",
        "CNY": "元|yuan",
        "KRW": "원",
        "PLN": "zł|złote|złotych",
        "CZK": "kč",
        "RUB": "р.|руб|руб.|рублей",
        "HUF": "forint",
        "UAH": "грн",
        "RON": "lei",
        "TRY": "tl",
        "VND": "đ|đồng",
        "THB": "baht|บาท",
        "IDR": "rupiah",
        "BGN": "лв|лв.",
    }
)
UNITS = _spellings(
    {
        "%": "%|percent|per cent|prozent|パーセント",
        "second": "sec|secs|second|seconds|秒",
        "minute": "min|mins|minute|minutes|minuten|minutos|分|分間",
        "hour": "h|hr|hrs|hour|hours|stunden|heures|horas|時間",
        "day": "day|days|tage|tagen|jours|días|日間",
        "week": "week|weeks|wochen|semaines|semanas|週間",
        "month": "month|months|monate|monaten|mois|meses|か月|ヶ月|カ月|ヵ月",
        "year": "yr|yrs|year|years|jahre|jahren|ans|años|年間",
        "mm": "mm|millimetres|millimeters",
        "cm": "cm|centimetres|centimeters",
        "m": "m|metre|metres|meter|meters|メートル",
        "km": "km|kilometre|kilometres|kilometer|kilometers",
        "inch": "inch|inches",
        "foot": "ft|foot|feet",
        "mile": "mile|miles",
        "m²": "m²|m2|sqm|㎡",
        "mg": "mg",
        "g": "g|gram|grams",
        "kg": "kg|kilogram|kilograms|kilos",
        "lb": "lb|lbs",
        "oz": "oz|ounce|ounces",
        "ml": "ml",
        "l": "l|litre|litres|liter|liters",
        "kB": "kb|kilobytes",
        "MB": "mb|megabytes",
        "GB": "gb|gigabytes",
        "TB": "tb|terabytes",
        "°C": "°c|℃",
        "°F": "°f",
    }
)
# Powers of ten. Words that mean another power in another language, such as `mil` and `Billionen`, are left out.
SCALES = _spellings(
    {
        3: "thousand|tausend|tsd|tsd.|тыс|тыс.|nghìn|ngàn|ribu",
        5: "lakh|lakhs",
        6: "million|millions|millionen|millón|millones|milhão|milhões|milione|milioni|miljoen|mio|mio.|mln|млн"
        "|triệu|juta",
        7: "crore|crores",
        9: "billion|bn|milliarde|milliarden|milliard|milliards|miliardi|miljard|mrd|mrd.|mld|млрд|tỷ|tỉ|miliar",
        12: "trillion",
    }
)
# These short forms need a currency or a telling spelling, since `5m` is also a length and `2B` a room.
MONEY_SCALES = _spellings({3: "k|rb", 6: "m|mn|tr|jt", 7: "cr", 9: "b", 12: "tn"})


def same_unit(a: str, b: str) -> bool:
    """Says whether two units can be the same. A unit that is not stated can be any."""
    return a == b or not a or not b or a in _SHARED.get(b, ()) or b in _SHARED.get(a, ())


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
