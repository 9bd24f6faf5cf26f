"""Recognises a value that is named only as the former one, as the second is in "£120 (was £100)"."""

import re
from collections.abc import Mapping

from pages.page import Span
from pages.values import Value, ValueKind

LABEL_REACH = 30  # characters before a value that can label it
SUCCESSOR_REACH = 70  # characters between a former value and the one that replaces it

NOTE = r"(?:\s?[(（][^()（）]{1,12}[)）])?"  # a note on a label or an amount, such as "(incl. tax)"
_BEFORE_VALUE = rf"{NOTE}\W{{0,4}}\Z"
_FORMERLY = "formerly|previously|originally|vorher|bisher|ehemals|früher|anciennement|auparavant|anteriormente"
# These say by themselves that the value does not hold. After a word, "was" may be no more than the past tense.
_OUTDATED = (
    rf"(?<![^\W\d] )\bwas|\b(?:{_FORMERLY}|instead of|(?:old|former|previous) (?:price|fee)|statt"
    r"|alter preis|au lieu de|старая цена)"
    r"|旧(?:価格|料金)?|以前は|従来は?|(?:改定|変更)前"
)
# These label the value that holds, unless its successor stands beside it.
_REGULAR = (
    r"\b(?:was|rrp|msrp|uvp|antes|avant|compare at|reg|regularly|normally"
    r"|(?:regular|list|original|retail|normal|usual|market) price|listenpreis|normaler preis"
    r"|prix (?:normal|habituel|de base)|precio (?:habitual|normal|base)|prezzo di listino|giá gốc)"
    r"|定価|通常(?:販売)?価格|小売価格|参考価格|原价|市场价|정가|소비자가"
)
# These put the rest of their clause in the past, up to a word that turns to the present.
_IN_THE_PAST = re.compile(
    rf"(?:\b(?:{_FORMERLY}|used to|last (?:year|season|term)|was|were|founded|established|until \d{{4}}"
    r"|since|seit|depuis|(?:new|added|introduced|fixed|removed|deprecated) in)\b"
    r"(?:(?!\b(?:now|but|extended|postponed|rescheduled)\b)[^.;!?])*"
    r"|(?:旧|以前は?|従来|昨年度?[はの]?)[^。]{0,8})\Z",
    re.IGNORECASE,
)
_MOVED_ON = re.compile(
    r"\W{0,3}(?:(?:now )?(?:extended|postponed|moved|rescheduled) (?:to|until)|verlängert bis|verschoben auf) ",
    re.IGNORECASE,
)
_OUTDATED_LABEL = re.compile(f"(?:{_OUTDATED}){_BEFORE_VALUE}", re.IGNORECASE)
FORMER_LABEL = re.compile(f"(?:{_OUTDATED}|{_REGULAR}){_BEFORE_VALUE}", re.IGNORECASE)
SUCCESSOR_LABEL = re.compile(
    r"\W{0,8}(?:\bnow(?: only)?|\b(?:on )?sale|\b(?:sales?|special|offer|our|your|new|discount(?:ed)?) price"
    r"|\bjetzt|\bnur|(?:セール|特別|特売|割引)価格|特価)\W{0,8}\Z",
    re.IGNORECASE,
)
_PLAIN_LABEL = re.compile(rf"{NOTE}[\s*:：→⇒(（]*(?:(?:price|(?:販売)?価格){NOTE}\W*)?", re.IGNORECASE)


def is_outdated(text: str, value: Span) -> bool:
    """Says whether the words around a value or name say that it is the former one, or that it has been moved."""
    start, end = value
    before = max(start - LABEL_REACH - 10, 0)
    return bool(
        _OUTDATED_LABEL.search(text, before, start)
        or _IN_THE_PAST.search(text, before, start)
        or _MOVED_ON.match(text, end)
    )


def is_called_former(text: str, start: int) -> bool:
    """Says whether the value at `start` has a label that a former value may have, such as "was" or "RRP"."""
    return bool(FORMER_LABEL.search(text, max(start - LABEL_REACH, 0), start))


def is_former(text: str, value: Span, other: Span, other_is_lower: bool) -> bool:
    """Says whether a value has been replaced by the `other` value, which stands next to it.

    A regular price still holds beside a lower one that is for some only, such as "Students £50".
    """
    if not is_called_former(text, value[0]):
        return False
    if _OUTDATED_LABEL.search(text, max(value[0] - LABEL_REACH, 0), value[0]):
        return True
    if max(value[0] - other[1], other[0] - value[1]) > SUCCESSOR_REACH:
        return False
    before = text[value[1] : other[0]] if value < other else text[text.rfind("\n", 0, other[0]) + 1 : other[0]]
    return bool(SUCCESSOR_LABEL.search(before[-LABEL_REACH:]) or (other_is_lower and _PLAIN_LABEL.fullmatch(before)))


def former_among(text: str, values: Mapping[Span, Value]) -> set[Span]:
    """Returns the spans of the values that a neighbouring value of their kind replaces. `values` is in text order."""
    former = set()
    latest: dict[ValueKind, Span] = {}
    for span, value in values.items():
        if (before := latest.get(value.kind)) and value.differs(values[before]):
            pairs = ((span, before), (before, span))
            former |= {
                one for one, other in pairs if is_former(text, one, other, _is_lower(values[other], values[one]))
            }
        latest[value.kind] = span
    return former


def _is_lower(one: Value, other: Value) -> bool:
    return one.amount is not None and other.amount is not None and one.amount < other.amount
