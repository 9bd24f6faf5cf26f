"""Finds the translations of a page, and pairs its passages with theirs."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator

from constraints.matcher.pair import in_any_language
from pages.context import MOST_LINKS, Region, context_of, in_frame
from pages.force import is_hidden_for_good
from pages.page import Page, Passage, remembered
from pages.targets import words_of
from pages.urls import normalised, resolve
from pages.vocabulary import is_unspaced
from pages.words import fold

# These are the codes and names by which addresses and language switches refer to languages.
CODES = """en ja jp zh cn tw ko kr de fr es it pt nl sv da no fi pl cs hu ro el ru uk tr ar he th vi id ca eu gl cy
    en-us en-gb zh-cn zh-tw zh-hans zh-hant pt-br eng english japanese""".split()  # noqa: SIM905
_NAMES = (
    "english|japanese|日本語|chinese|中文|한국어|deutsch|german|français|french|español|spanish|italiano|português"
    "|nederlands|svenska|dansk|norsk|suomi|polski|čeština|magyar|русский|українська|türkçe|العربية|català|cymraeg"
)
_CODE = "|".join(sorted(CODES, key=len, reverse=True))
_MARKER = re.compile(
    rf"(?<=//)(?:{_CODE})\.(?=[^/]+\.)|/(?:{_CODE})(?=/|$)|[-_.](?:{_CODE}|[ej])(?=\.\w+$)|[?&]lang=(?:{_CODE})$", re.I
)
_INDEX_OR_WWW = re.compile(r"(?<=//)www\.|(?:/index\.html?|\.html|/)(?=\?|$)")  # spellings of one address
_SWITCH = re.compile(
    rf"\W*(?:in |en |auf |简体|繁體)?(?:{_NAMES}|{_CODE})(?: (?:version|page|site)|版|ページ|\.\w{{3}})?\W*"
)
_SCRIPTS = {
    "kana": re.compile("[\u3041-\u30fa]"),
    "hangul": re.compile("[\uac00-\ud7a3]"),
    "han": re.compile("[\u3400-\u9fff]"),
    "cyrillic": re.compile("[\u0400-\u04ff]"),
    "other": re.compile("[\u0370-\u03ff\u0590-\u06ff\u0900-\u0e7f]"),
}
SCRIPT_SHARE = 0.03  # the least share of a page's characters; fewer are a name or a language switch

LENGTH_SLACK = 2.0  # times as long or short as its original that a translated passage may be
SHORT = 20  # letters that are added to both lengths, since short passages vary the most
UNSPACED_LETTERS = 2.5  # letters that one character of Japanese or Chinese is worth
SHORTEST_TOKEN = 4  # letters; shorter words are shared by chance
MOST_DEPTH = 12  # levels of stretches within stretches; the limit keeps the work nearly linear
SAME_LANGUAGE = 0.5  # the share of words in common from which two texts are variants, not translations


def address_in_no_language(url: str) -> str:
    """Gives what an address has in common with those that differ only in the language they name, or in naming one."""
    return _INDEX_OR_WWW.sub("", _MARKER.sub("", url, count=1))


def language_in(url: str) -> str:
    """Gives the language that an address names, as it spells it. Empty if it names none."""
    marker = _MARKER.search(url)
    return marker[0].rpartition("=")[2].strip("/-_.").lower() if marker else ""


@remembered
def named_translations(page: Page) -> set[str]:
    """Gives the addresses that a page offers as itself in another language. Many switches only lead to a home page."""
    return set(filter(None, map(normalised, filter(None, _named(page))))) - {page.url}


def in_other_language(one: Page, other: Page) -> bool:
    """Says whether two pages differ in their script, in the language that they declare, or in that of their address."""
    declared = {page.language[:2].lower() for page in (one, other)}
    named = {language_in(page.url)[:2] for page in (one, other)}
    return _script(one) != _script(other) or any(len(each) > 1 and "" not in each for each in (declared, named))


def _named(page: Page) -> Iterator[str | None]:
    yield from (resolve(page.url, link.attr("href")) for link in page.select("link[hreflang]"))
    for link in page.links:
        if link.url and (link.element.attr("hreflang") or _SWITCH.fullmatch(fold(link.element.text or words_of(link)))):
            yield link.url


@remembered
def _script(page: Page) -> str:
    least = SCRIPT_SHARE * len(page.text)
    return next((name for name, letters in _SCRIPTS.items() if len(letters.findall(page.text)) > least), "")


@remembered
def own_passages(page: Page) -> list[Passage]:
    """Gives the passages of a page's own content, which a translation would have too."""
    return [
        passage
        for passage in page.passages
        if passage.element.tag != "title"
        and passage.words
        and not in_frame(passage)
        and not is_hidden_for_good(passage)
        and (len(passage.links) <= MOST_LINKS or context_of(passage).region is Region.CONTENT)  # else a menu
    ]


def are_in_one_language(one: Page, other: Page) -> bool:
    """Says whether the passages that differ between two pages still have most of their words in common."""
    if one.text == other.text:  # many sites serve the original until it has been translated
        return True
    mine, theirs = ({passage.live: passage.words for passage in own_passages(page)} for page in (one, other))
    ours, others = (
        {word for text in a.keys() - b.keys() for word in a[text] if word.isalpha()}
        for a, b in ((mine, theirs), (theirs, mine))
    )
    return len(ours & others) >= SAME_LANGUAGE * max(len(ours), len(others))


def counterparts(one: Page, other: Page) -> dict[int, int]:
    """Pairs positions in the `own_passages` of two pages, in order."""
    mine, theirs = own_passages(one), own_passages(other)
    found: dict[int, int] = {}
    stretches = [(range(len(mine)), range(len(theirs)), 0)]
    while stretches:
        left, right, depth = stretches.pop()
        if len(left) == len(right) and all(_fit(mine[i], theirs[j]) for i, j in zip(left, right, strict=True)):
            found.update(zip(left, right, strict=True))
        elif depth < MOST_DEPTH and (anchors := _in_order(_anchors(mine, theirs, left, right))):
            found.update(anchors)
            starts, ends = [(left.start - 1, right.start - 1), *anchors], [*anchors, (left.stop, right.stop)]
            between = ((range(a + 1, c), range(b + 1, d)) for (a, b), (c, d) in zip(starts, ends, strict=True))
            stretches += [(a, b, depth + 1) for a, b in between if a and b]
        else:
            found.update(_row_mates(mine, theirs, left, right))
    return dict(sorted(found.items()))


def length_of(text: str) -> float:
    """Gives a length that is about the same for a text and its translation."""
    return len(text) + (0 if text.isascii() else (UNSPACED_LETTERS - 1) * sum(map(is_unspaced, text)))


def _fit(one: Passage, other: Passage) -> bool:
    shorter, longer = sorted(length_of(passage.live) + SHORT for passage in (one, other))
    return one.element.tag == other.element.tag and longer <= LENGTH_SLACK * shorter


@remembered
def _tokens(passage: Passage) -> set[str]:
    element = passage.element
    found = {word for word in passage.words if len(word) >= SHORTEST_TOKEN and word.isalpha()}
    found.update(f"={value.key}" for value in passage.values)
    found.update(f"@{in_any_language(link.url)}{link.href.partition('#')[2]}" for link in passage.links if link.url)
    return found | {f"<{element.tag} {element.attr('class')}", f"#{element.attr('id')}"} - {"#"}


def _anchors(mine: list[Passage], theirs: list[Passage], left: range, right: range) -> list[tuple[int, int]]:
    """Pairs the passages that have a token which no other passage of either stretch has."""
    holders: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, (passages, stretch) in enumerate(((mine, left), (theirs, right))):
        for at in stretch:
            for token in _tokens(passages[at]):
                holders[token][side].append(at)
    votes = Counter((ours[0], others[0]) for ours, others in holders.values() if len(ours) == len(others) == 1)
    best: dict[int, int] = {}
    for i, j in sorted(votes, key=lambda pair: (-votes[pair], pair)):
        if _fit(mine[i], theirs[j]):
            best.setdefault(i, j)
    return sorted(best.items())


def _in_order(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Gives the longest run of the pairs in which both sides ascend."""
    ends: list[tuple[int, int]] = []  # the last pair of the best run of each length
    previous = {}
    for pair in pairs:
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        previous[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run, last = [], ends[-1] if ends else None
    while last:
        run.append(last)
        last = previous[last]
    return run[::-1]


def _row_mates(mine: list[Passage], theirs: list[Passage], left: range, right: range) -> Iterator[tuple[int, int]]:
    """Pairs the first cells of two stretches, as far as they go on in the table rows of the pair before them."""
    for i, j in zip(left, right, strict=False):
        sides = ((mine, i), (theirs, j))
        if not all(at and each[at].element.parent is each[at - 1].element.parent for each, at in sides):
            return
        if not mine[i].element.tag == theirs[j].element.tag == "td":
            return
        yield i, j
