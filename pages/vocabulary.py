"""Knows which words say what a fact is about, and which say nothing."""

import re
from collections.abc import Collection, Iterable

from pages.caches import WORDS, text_cache
from pages.words import UNSPACED, fold, words

STEM = 5  # letters; enough to join "submit" with "submission" in most European languages, with no stemmer for each
SHORTEST_UNSPACED_NAME = 3  # characters

TAX_REACH = 24  # characters from an amount to the words that say whether it includes tax
HIRAGANA = "\u3041-\u309f"
LOAN_STEM = 4  # katakana, at each end of a run of them, which may be several words

# Negations are left out on purpose: adding one changes a fact.
_EMPTY = frozenset(
    """a about after all also am an and any are as at be been being but by can do does each either every for from
    has have he her here his how i if in into is it its just may more now of on only or other our out per please pm
    s she should so some such t than that the their them then there these they this those through to up us very via
    was we were what when where which who will with would you your st nd rd th click see new
    dr mr mrs ms prof utc gmt aoe cet cest bst edt cst cdt pst pdt jst aest aedt http https www html htm php index
    aber als auch auf aus bei beträgt bis bitte das dem den der des die ein eine einem einen einer es für hier ihr
    ihre im ist mit nach oder sich sie sind über uhr um und uns unser unsere vom von werden wir wird zu zum zur
    au aux avec ce ces d dans de du en est et ici l la le les nos notre nous ou par pour que qui sont sur un une vous
    al aquí con del el las lo los para por se su una y da dei della di e è gli il nel sono
    ao com dos em na o os uma bij een het met op te van voor zijn att av för och på som till är
    в и к на о от по с для ll ve 場合 必要 可能 予定 程度 以上 以下 上記 下記 皆様""".split()  # noqa: SIM905
)
# Labels that many facts share, by what they mean.
_GENERIC = {
    "deadline": """deadline deadlines due close closes closing until cutoff frist einsendeschluss limite plazo scadenza
        prazo 締切 〆切 期限 期日 必着 截止""",
    "price": """price prices pricing fee fees cost costs charge rate rates pay preis preise gebühr kosten kostet prix
        tarif coûte precio cuesta prezzo costa preço custa prijs kost 料金 価格 費用 税込 税別 价格 费用""",
    "period": """year years yearly annual annually term semester month monthly week weekly hour jahr monat an año
        年額 月額""",
    "phone": """phone telephone tel call mobile ring line hotline helpline telefon téléphone tél teléfono telefono
        telefone 電話 电话""",
    "email": "email mail courriel correo メール メールアドレス 邮箱",
    "contact": "contact contacts questions enquiries inquiries reach kontakt contacto contatti 連絡 問合",
    "date": "date dates day datum termin fecha 日時 日程 開催日 日付 日期",
    "time": """time times hours open opens opening zeit öffnungszeiten geöffnet horaires heure horario hora orario
        時間 営業 时间""",
    "start": "start starts starting begin begins beginning beginn beginnt début commence inicio empieza inizio 開始",
    "venue": """venue location located held place address room ort adresse lieu lugar dirección indirizzo 場所 会場
        住所 所在地 地址 地点""",
    "version": "version release バージョン 版本",
    "detail": """detail details information info note overview summary description read learn view download link
        website pdf slides video faq faqs home welcome important mehr fragen accueil 詳細 概要 質問 案内""",
    "extended": """extended extension postponed rescheduled moved changed updated verlängert verschoben prolongée
        reportée ampliado 延長 延期 変更 延长""",
    "next": "next upcoming nächste nächster nächstes prochain prochaine próximo próxima prossimo volgende 次回 下次",
}
_MEANING_OF = {word: f"={name}" for name, listed in _GENERIC.items() for word in listed.split()}
DEADLINE, NEXT, PERIOD, POSTPONED, PRICE = "=deadline", "=next", "=period", "=extended", "=price"
INCIDENTAL = frozenset({PERIOD, "=detail", NEXT, POSTPONED})  # two facts that share these are no more alike for it
# These say which price is meant, and still that it is one.
_PRICE_WORD = re.compile(
    r"(?:^(?:tuition|dues|rent|fare|cotisation)|beitrag|gebühr|preis|月謝|.費|.[^資材無]料|.[^基募]金)$"
)
# The words of addresses that are as often written short. `Dr`, `Ct` and `Pl` more often stand for something else.
_IN_FULL = {
    "st": "street",
    "rd": "road",
    "ave": "avenue",
    "blvd": "boulevard",
    "ln": "lane",
    "sq": "square",
    "hwy": "highway",
    "pkwy": "parkway",
    "bldg": "building",
    "rm": "room",
    "ste": "suite",
    "avda": "avenida",
}
_SHORT = {full: short for short, full in _IN_FULL.items()}
_PLACEHOLDER = re.compile(
    r"\W*(?:tb[acd]|t\.b\.[acd]|to be \w+(?: soon| later)?|(?:coming|available) soon|vacant|n\.n|folgt|demnächst"
    r"|à venir|à confirmer|por confirmar|próximamente|.{0,4}(?:未定|調整中|準備中|後日.{0,6})|待定)\W*"
)
_LANGUAGES = dict(
    entry.split(":")
    for entry in """english:en deutsch:de français:fr español:es italiano:it português:pt nederlands:nl svenska:sv
    dansk:da norsk:no suomi:fi polski:pl čeština:cs türkçe:tr cymraeg:cy русский:ru 日本語:ja 中文:zh 简体中文:zh
    繁體中文:zh 한국어:ko العربية:ar""".split()  # noqa: SIM905
)
_NEGATIONS = frozenset(
    {"no", "not", "never", "cancelled", "canceled", "nicht", "kein", "keine", "pas", "non", "não", "niet"}
)
_THIS = re.compile(
    r"\b(?:this|these|diese[mnrs]?|ce[st]?|cette|est[ae]s?|quest[aeio]|deze|dit)\b|この|[本当][\u4e00-\u9fff]"
)
_TAX_NAME = r"(?:vat|tax(?:es)?|gst|mwst|ust|tva|iva|btw|moms)\b"
_THEN_TAX = rf"[\W\d]{{0,8}}(?:sales )?{_TAX_NAME}"  # the rate may come first, as in "incl. 19% VAT"
WITH_TAX = re.compile(
    rf"\b(?:in[ck]l?|including|inklusive|with|con)\b{_THEN_TAX}|\b(?:ttc|brutto)\b|\b{_TAX_NAME} incl|税込|含税",
    re.IGNORECASE,
)
WITHOUT_TAX = re.compile(
    rf"(?:\b(?:ex|ex[ck]l?|excluding|without|plus|before|zzgl|hors|sin)\b|\+){_THEN_TAX}|\b(?:ht|netto)\b"
    rf"|\b{_TAX_NAME} excl|税[別抜]|本体|[+＋]\s?(?:消費)?税",
    re.IGNORECASE,
)
_TAX = re.compile(f"(?P<gross>{WITH_TAX.pattern})|{WITHOUT_TAX.pattern}")
_ENDING = re.compile(r"(?<=....)ings?$|s$")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_PARTICLE = re.compile(f"[^{HIRAGANA}][はがをにでとも]|[、。]")
_HIRAGANA = re.compile(f"[{HIRAGANA}]")
_KATAKANA = re.compile("[\u30a1-\u30ff]")
# A compound is cut at the words that are known, so that no pair of characters is made across their edges.
_KNOWN_IN_COMPOUND = re.compile(f"({'|'.join(sorted(filter(_UNSPACED.match, {*_MEANING_OF, *_EMPTY})))})")


@text_cache(WORDS)
def topic_words(term: str) -> tuple[str, ...]:
    """Returns the words of a term that can say what something is about."""
    if _UNSPACED.match(term):
        return () if _HIRAGANA.match(term) or len(term) == 1 else _unspaced_words(term)
    if term.endswith(("++", "#")):
        return (term,)
    return tuple(word for word in words(term) if word not in _EMPTY and len(word) > 1 and not word.isdigit())


def _unspaced_words(term: str) -> tuple[str, ...]:
    """Splits a run of one script. Loanwords give their two ends, and others the pairs of their characters."""
    if term in _MEANING_OF:
        return (term,)
    if _KATAKANA.match(term):
        sounds = term.replace("ー", "")  # long vowels are written or left out at will
        return (
            (sounds[:LOAN_STEM], sounds[-LOAN_STEM:]) if len(sounds) > LOAN_STEM + 1 else (sounds[:LOAN_STEM] or term,)
        )
    parts = _KNOWN_IN_COMPOUND.split(_HIRAGANA.sub("", term))  # 申し込み and 申込 are one word
    found = ([part] if part in _MEANING_OF else words(part) for part in parts if len(part) > 1 and part not in _EMPTY)
    return tuple(word for each in found for word in each)


def meaning(word: str) -> str:
    """Returns the stem that a word's inflections share, or one mark for all the words that name a kind of fact."""
    return _MEANING_OF.get(word) or _ENDING.sub("", word).replace("y", "i")[:STEM]


@text_cache(WORDS)
def meanings(term: str) -> frozenset[str]:
    """Returns the meanings of a term's words, and the kind of fact that a word implies, as a German compound may."""
    found = frozenset(map(meaning, topic_words(term)))
    if _PRICE_WORD.search(term):
        return found | {PRICE}
    return found | {DEADLINE} if term.endswith(("frist", "schluss")) else found


# These are the meanings of things that fall due on a date, or are answered on one.
DUE = frozenset().union(
    *map(
        meanings,
        """deadline submission submit notification notify application apply registration register acceptance proposal
        anmeldung bewerbung inscription candidature inscripción 提出 申込 応募 出願 通知""".split(),  # noqa: SIM905
    )
)


def telling(said: Iterable[str]) -> frozenset[str]:
    """Keeps the meanings that say which fact is meant, and drops those that only name its kind, such as a price."""
    return frozenset(each for each in said if each[0] != "=")


def usual_form(word: str) -> str:
    """Returns the one form of a folded word that may be abbreviated, such as `Street` or the end of `Hauptstraße`."""
    return word.removesuffix("asse") if word.endswith("strasse") else _IN_FULL.get(word, word)


def spellings(word: str) -> frozenset[str]:
    """Returns the full and the short spelling of a folded word."""
    usual = usual_form(word)
    return frozenset({usual, f"{usual}asse" if usual.endswith("str") else _SHORT.get(usual, usual)})


def size_of(words: Collection[str]) -> float:
    """Counts words, allowing for scripts without spaces, in which one word makes several overlapping pairs."""
    pairs = sum(word > "\u0e00" and is_unspaced(word) and not _KATAKANA.match(word) for word in words)
    return len(words) - pairs + (pairs and (pairs + 1) / 2)


def is_unspaced(text: str) -> bool:
    return bool(_UNSPACED.match(text))


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(fold(text)))


def names_a_language(text: str, own_language: str) -> bool:
    """Says whether a text is what speakers of a language other than the page's call that language."""
    return _LANGUAGES.get(fold(text), own_language[:2]) != own_language[:2]


def is_negation(text: str) -> bool:
    return not _NEGATIONS.isdisjoint(words(text))


def says_this(text: str) -> bool:
    """Says whether a text has a word such as "this", which points to what its page is about."""
    return bool(_THIS.search(fold(text)))


def is_name(text: str) -> bool:
    """Says whether a text is written like the name of a person, place or product."""
    parts = [part for part in re.findall(r"[^\W\d_]+", text) if fold(part) not in _EMPTY]
    if _UNSPACED.search(text):
        # Nothing marks a name here, but everyday words are short or have their endings in hiragana.
        is_sentence = _HIRAGANA.match(text[-1]) or _PARTICLE.search(text)
        return len(text) >= SHORTEST_UNSPACED_NAME and not is_sentence
    return bool(parts) and not any(part.islower() for part in parts)


def tax_basis(text: str, amount: tuple[int, int]) -> bool | None:
    """Says whether the words next to an amount say that it includes tax. None if they do not say."""
    start, end = amount
    around = (text[end : end + TAX_REACH], text[max(start - TAX_REACH, 0) : start])
    beside = (re.split(r"\d", around[0])[0], re.split(r"\d", around[1])[-1])
    return next((bool(found["gross"]) for side in beside if (found := _TAX.search(fold(side)))), None)
