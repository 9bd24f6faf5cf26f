"""The words that say what a fact is about, and those that say nothing."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from pages.words import UNSPACED, fold, words

STEM = 5  # letters; enough to join "submit" with "submission" in most European languages, with no stemmer for each
SHORTEST_UNSPACED_NAME = 4  # characters

HIRAGANA = "\u3041-\u309f"

# Negations are left out on purpose: adding one changes a fact.
_EMPTY = frozenset(
    """a about after all also am an and any are as at be been being but by can do does each either every for from
    has have he her here his how i if in into is it its just may more now of on only or other our out per please pm
    s she should so some such t than that the their them then there these they this those through to up us very via
    was we were what when where which who will with would you your st nd rd th click see new
    aber als auch auf aus bei bis bitte das dem den der des die ein eine einem einen einer es für hier ihr ihre im ist
    mit nach oder sich sie sind über uhr um und uns unser unsere vom von werden wir wird zu zum zur
    au aux avec ce ces d dans de du en est et ici l la le les nos notre nous ou par pour que qui sont sur un une vous
    al aquí con del el las lo los para por se su una y da dei della di e è gli il nel sono
    ao com dos em na o os uma bij een het met op te van voor zijn att av för och på som till är
    в и к на о от по с для""".split()  # noqa: SIM905
)
# Labels that many facts share, by what they mean.
_GENERIC = {
    "deadline": """deadline deadlines due close closes closing until cutoff frist einsendeschluss limite plazo scadenza
        prazo 締切 締め 〆切 期限 期日 必着 截止""",
    "price": """price prices pricing fee fees cost costs charge rate rates pay preis preise gebühr kosten prix tarif
        precio prezzo preço 料金 価格 費用 税込 税別 价格 费用""",
    "period": """year years yearly annual annually term semester month monthly week weekly hour jahr monat an año
        年額 月額""",
    "phone": "phone telephone tel call mobile ring telefon téléphone tél teléfono telefono telefone 電話 电话",
    "email": "email mail courriel correo メー ール 邮箱",
    "contact": "contact contacts questions enquiries inquiries reach kontakt contacto contatti 連絡 問合",
    "date": "date dates day datum termin fecha 日時 日程 催日 日付 日期",
    "time": """time times hours open opens opening zeit öffnungszeiten geöffnet horaires heure horario hora orario
        時間 営業 时间""",
    "venue": """venue location located held place address room ort adresse lieu lugar dirección indirizzo 場所 会場
        住所 所在 在地 地址 地点""",
    "version": "version release バー ージ ジョ ョン 版本",
    "detail": """detail details information info note overview summary description read learn view download link
        website pdf slides video mehr 詳細 概要""",
    "extended": """extended extension postponed rescheduled moved changed updated verlängert verschoben prolongée
        reportée ampliado 延長 延期 変更 延长""",
    "next": "next upcoming nächste nächster nächstes prochain prochaine próximo próxima prossimo volgende 次回 下次",
}
# Other words for which deadline or event it is, by the stem of the usual one.
_SYNONYMS = {
    "appli": "出願 願書 応募 申込",
    "regis": "signup enrol enroll enrolment enrollment rsvp 登録",
    "notif": "acceptance decision decisions informed 採否 通知",
    "camer": "final",
    "paper": "manuscript manuscripts",
    "membe": "join dues",
    "worsh": "service services",
    "lates": "current newest stable",
}
_MEANING_OF = {word: f"={name}" for name, listed in _GENERIC.items() for word in listed.split()}
_MEANING_OF |= {word: stem for stem, listed in _SYNONYMS.items() for word in listed.split()}
CONTACT, DEADLINE, NEXT, POSTPONED, PRICE = "=contact", "=deadline", "=next", "=extended", "=price"
INCIDENTAL = frozenset({"=period", "=detail", NEXT, POSTPONED})  # two facts that share these are no more alike for it
# These say which price is meant, and still that it is one.
_PRICES = frozenset(
    {"tuition", "dues", "rent", "fare", "beitrag", "cotisation", "会費", "加費", "学費", "業料", "講料", "月謝"}
)
_WEEKDAYS = {
    day[:size]: day
    for day in ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
    for size in (3, 4, 5)
}

_PLACEHOLDER = re.compile(
    r"\W*(?:tb[acd]|t\.b\.[acd]|to be \w+(?: soon| later)?|(?:coming|available) soon|vacant|n\.n|folgt|demnächst"
    r"|à venir|à confirmer|por confirmar|próximamente|.{0,4}(?:未定|調整中|準備中|後日.{0,6})|待定)\W*"
)
_NEGATIONS = frozenset(
    {"no", "not", "never", "cancelled", "canceled", "nicht", "kein", "keine", "pas", "non", "não", "niet"}
)
_STREET_ENDINGS = ("str", "weg", "platz", "gasse", "allee", "straat", "laan", "gatan", "vägen", "gade", "vej")
_ENDING = re.compile(r"(?<=....)ings?$|s$")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_HIRAGANA = re.compile(f"[{HIRAGANA}]")


@lru_cache(maxsize=1 << 16)
def topic_words(term: str) -> tuple[str, ...]:
    """The words of a term that can say what something is about."""
    if _UNSPACED.match(term):
        return () if _HIRAGANA.match(term) or len(term) == 1 else tuple(words(term))
    if term.endswith(("++", "#")):
        return (term,)
    return tuple(word for word in words(term) if word not in _EMPTY and len(word) > 1 and not word.isdigit())


@lru_cache(maxsize=1 << 16)
def meaning(word: str) -> str:
    """What its inflections and synonyms share."""
    if ":" in word:  # the key of a value
        return word
    return _MEANING_OF.get(word) or _ENDING.sub("", _WEEKDAYS.get(word, word)).replace("y", "i")[:STEM]


def meanings(words: Iterable[str]) -> set[str]:
    return {each for word in words for each in (meaning(word), *_implied(word))}


def forms_of(word: str) -> frozenset[str]:
    """The index keys of the words that share its meaning. One that ends in `*` stands for all that begin so."""
    stem = meaning(word)
    forms = {word, *(other for other, its in _MEANING_OF.items() if its == stem)}
    if stem == PRICE:
        forms |= _PRICES
    elif not is_generic(stem):
        starts = {stem, word[: len(stem)]}
        forms |= {start + ending for start in starts for ending in (["*"] if len(stem) == STEM else ["", "s", "ing"])}
    return frozenset(forms)


def _implied(word: str) -> tuple[str, ...]:
    """The kind of fact that a word names while saying which one, as a German compound does by its last part."""
    if word in _PRICES or word.endswith(("beitrag", "gebühr", "preis")):
        return (PRICE,)
    if meaning(word) == "paper":  # its date is that of submission, unless another is named
        return (meaning("submission"),)
    return (DEADLINE,) if word.endswith(("frist", "schluss")) else ()


def is_generic(meaning: str) -> bool:
    """Whether it names a kind of fact, such as a price, and not which one."""
    return meaning.startswith("=")


def size_of(words: Collection[str]) -> float:
    """In words. Pairs of characters overlap, so a word of a script without spaces has several."""
    pairs = sum(map(is_unspaced, words))
    return len(words) - pairs + (pairs and (pairs + 1) / 2)


def is_unspaced(text: str) -> bool:
    return bool(_UNSPACED.match(text))


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(fold(text)))


def is_negation(text: str) -> bool:
    return not _NEGATIONS.isdisjoint(words(text))


def is_noun(term: str) -> bool:
    """Whether it can say what a number counts or names. In Japanese that is often one character."""
    return not _HIRAGANA.match(term) if is_unspaced(term) else ":" not in term and bool(topic_words(term))


def is_street(term: str) -> bool:
    """Whether it is a street's whole name, in a language that writes that as one word."""
    return term.endswith(_STREET_ENDINGS) and term not in _STREET_ENDINGS


def is_weekday(text: str) -> bool:
    return fold(text).removesuffix("s") in {*_WEEKDAYS, *_WEEKDAYS.values()} or text.removesuffix("日").endswith("曜")


def is_name(text: str) -> bool:
    """Whether it is written like the name of a person, place or product."""
    parts = [part for part in re.findall(r"[^\W\d_]+", text) if fold(part) not in _EMPTY]
    if _UNSPACED.search(text):
        # Nothing marks a name here, but everyday words are short or have their endings in hiragana.
        unjoined = text[0] + text[1:-1].replace("の", "") + text[-1]
        return len(text) >= SHORTEST_UNSPACED_NAME and not _HIRAGANA.search(unjoined)
    return bool(parts) and not any(part.islower() for part in parts)
