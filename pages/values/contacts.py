"""Reads e-mail addresses and phone numbers."""

import re
from collections.abc import Iterator

import phonenumbers

from pages.values.scan import Scan
from pages.values.value import Value, ValueKind

KEY_DIGITS = 7  # the end of a phone number, which its local, national and international forms all have
NATIONAL_DIGITS = range(9, 13)  # digits of a national number, with the trunk prefix
USUAL_DIGITS = 10  # a group after this many digits and a space is something else
LABEL_REACH = 24  # characters before a number in which `Tel` or `Call us on` makes it a phone number
_MOST_DIGITS = 15  # ITU-T E.164

_AT = re.compile(r"@| ?[\[(]at[\])] ?")
_DOT = re.compile(r"\.| ?[\[(]dot[\])] ?")
_EMAIL = re.compile(
    rf"(?<![a-z0-9_.+'-])[a-z0-9_](?:[a-z0-9_+'-]|{_DOT.pattern}){{0,63}}(?:{_AT.pattern})"
    rf"(?:[a-z0-9-]{{1,63}}(?:{_DOT.pattern})){{1,8}}[a-z]{{2,24}}(?![a-z0-9])"
)
_IMAGE = (".png", ".jpg", ".gif", ".webp", ".svg")  # logo@2x.png
_GROUPS = re.compile(
    r"(?<![\da-z+])(?<!\d[.,-])(?<! \d{4} \d{4} (?=0\d{3} \d{4} \d{1,4}\b))"  # nor the end of an IBAN
    r"(?:\(?\+ ?|\()?\d{1,15}(?:(?:\) ?-?| ?\(| ?[-/] ?|[ .])\d{1,15}){0,7}(?!\d)"
)
_HAS_PHONE = re.compile(r"\d(?:[ ()./-]{0,3}\d){6}")
_NORTH_AMERICAN = re.compile(r"(?:1[ .-]?)?(?:\([2-9]\d\d\) ?-?|[2-9]\d\d[ .-])\d{3}[.-]\d{4}|\(\d{3}\) ?\d{3} \d{4}")
_LABEL = re.compile(
    r"(?:\b(?:t[eé]l|phone|fax|call|mobil|cell|hotline|whatsapp|тел)[^\W\d]*|電話|电话|전화|[☎℡📞])"
    r"(?: (?:us|on|at|number|no))*[^\w\0]{0,4}\Z"
)
_DIGITS = re.compile(r"\d+")


def read_emails(scan: Scan) -> list[Value]:
    if not ("@" in scan.rest or "at]" in scan.rest or "at)" in scan.rest):
        return []
    matches = (match for match in _EMAIL.finditer(scan.rest) if not match.group().endswith(_IMAGE))
    return [scan.value(ValueKind.EMAIL, match.span(), _DOT.sub(".", _AT.sub("@", match.group()))) for match in matches]


def read_phones(scan: Scan) -> list[Value]:
    return list(_phones(scan)) if _HAS_PHONE.search(scan.rest) else []


def _phones(scan: Scan) -> Iterator[Value]:
    at = 0
    while match := _GROUPS.search(scan.rest, at):
        start = match.start()
        ends = [group.end() for group in _DIGITS.finditer(scan.rest, start, match.end())]
        if phone := len(match.group()) >= KEY_DIGITS and _phone(scan, start, ends):
            yield phone
        at = phone.end if phone else ends[0]


def _phone(scan: Scan, start: int, ends: list[int]) -> Value | None:
    """Reads the phone number that begins at `start` and finishes at one of `ends`, if there is one."""
    if scan.rest[start] == "(" and ")" not in scan.rest[start : ends[-1]]:
        start += 1
    # It can end only where a space follows, or with the last group.
    stops = [end for end in ends[:-1] if scan.rest[end] in " /"] + ends[-1:]
    written = [text for end in stops if KEY_DIGITS <= len(_digits(text := scan.rest[start:end])) <= _MOST_DIGITS]
    if not written:
        return None
    if written[0].lstrip("(").startswith(("+", "00")):
        found = _international(written)
    else:
        found = _national(written, bool(_LABEL.search(scan.rest, max(0, start - LABEL_REACH), start)))
    if not found:
        return None
    text, country, digits = found
    return scan.value(ValueKind.PHONE, (start, start + len(text)), digits[-KEY_DIGITS:], unit=country, digits=digits)


def _international(written: list[str]) -> tuple[str, str, str] | None:
    best = None
    for text in written:
        try:
            number = phonenumbers.parse("+" + _digits(text.replace("(0)", "")).removeprefix("00"))
        except phonenumbers.NumberParseException:
            continue
        digits = str(number.national_number)
        possible = phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
        if len(digits) >= KEY_DIGITS and (possible or (best is None and "+" in text)):
            best = text, f"+{number.country_code}", digits
            if possible and len(digits) >= USUAL_DIGITS:
                break
    return best


def _national(written: list[str], labelled: bool) -> tuple[str, str, str] | None:
    for text in written:
        if _NORTH_AMERICAN.fullmatch(text):
            return text, "", _digits(text)[-10:]
    # Eleven digits, as in Britain, unless a space follows the tenth.
    text = next((text for text in written if len(_digits(text)) >= USUAL_DIGITS), written[-1])
    digits = _digits(text)
    has_trunk = digits[0] == "0" and len(digits) in NATIONAL_DIGITS and not re.match(r"0[ .]|\d+\.\d+\Z", text)
    grouped = not text.isdigit() or len(digits) in (USUAL_DIGITS, USUAL_DIGITS + 1)
    if (labelled or (has_trunk and grouped)) and len(digits.lstrip("0")) >= KEY_DIGITS:
        return text, "", digits.lstrip("0")
    return None


def _digits(text: str) -> str:
    return "".join(_DIGITS.findall(text))
