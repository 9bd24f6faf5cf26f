"""Weighs whether two claims are one statement, of which one is wrong, and words the finding."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from posixpath import basename, dirname

from rapidfuzz import fuzz

from constraints.findings import Finding, Kind, Quote, cut, quote
from discovery.suspects import KEY_PREFIX, tuning
from discovery.suspects.contests import Contest
from discovery.suspects.keys import CONTACTS, Claim, is_bare
from pages.archive import latest_year
from pages.context import context_of, in_frame
from pages.elements import Passage
from pages.message import Message, say, say_count
from pages.spans import upwards
from pages.values import Value, ValueKind
from pages.words import words

_POINTING_WORDS = frozenset(
    {"this", "these", "it", "この", "本講", "本製", "本商", "dieser", "diese", "dieses", "cette"}
)


def judge(contest: Contest, claim_on: Callable[[str], Claim | None]) -> Finding | None:
    """`claim_on` gives the claim of the contest's shape on a page. Only the pages that get quoted are asked for."""
    if not (usual := claim_on(contest.usual[0])):
        return None
    rivals = [(urls, claim) for urls in contest.odd if (claim := claim_on(urls[0])) and _differing(claim, usual)]
    scored = [(urls, claim, evidence(contest, usual, claim, urls)) for urls, claim in rivals]
    if not (kept := [(urls, claim, points) for urls, claim, points in scored if points >= tuning.ENOUGH]):
        return None
    right, wrong, odd = contest.usual, [url for urls, _, _ in kept for url in urls], kept[0][1]
    if contest.odds == 1 and not contest.authority and _is_later(odd, usual):
        right, wrong, usual, odd = wrong, right, odd, usual
    stale = [_quote(claim, usual, True) for url in wrong[: tuning.STALE_PAGES] if (claim := claim_on(url))]
    current = [_quote(claim, odd, False) for url in right[: tuning.CURRENT_PAGES] if (claim := claim_on(url))]
    weight = min(max(points for _, _, points in kept) / tuning.CERTAIN, 1)
    summary = _summary(len(stale), *_differing(odd, usual)[0])
    key, memo = f"{KEY_PREFIX}{contest.shape}:{contest.site or ''}", {"shape": contest.shape}
    return Finding(Kind.SUSPECT, key, summary, _reason(len(right)), (*stale,), (*current,), weight, memo=memo)


def evidence(contest: Contest, usual: Claim, odd: Claim, odd_urls: list[str]) -> int:
    """Points for their being one statement, less those for their being about different things."""
    if fuzz.token_sort_ratio(" ".join(usual.words), " ".join(odd.words)) < tuning.ALIKE:
        return 0
    one, other = usual.passage, odd.passage
    values = [value for pair in _differing(odd, usual) for value in pair]
    is_contact = values[0].kind in CONTACTS
    # Each site has its own footer, so one that differs between sites says nothing.
    is_template = in_frame(one) and in_frame(other)
    points = bisect_right(tuning.ODDS_STEPS, contest.odds) + bisect_right(tuning.WORD_STEPS, len(usual.words))
    points += min(map(_worth, values)) - (len(usual.words) < 2 and not is_contact)
    if is_template:
        points += tuning.TEMPLATE if contest.site else -tuning.TEMPLATE
    elif _are_parallel(one, other) and not _stands_alone(usual, other):
        is_boilerplate = contest.odds >= (2 if _is_prose(usual) else tuning.CLEAR_ODDS if is_contact else math.inf)
        points -= 1 if is_boilerplate else tuning.PARALLEL
    else:
        points += _same_company(one, other)
    if _wording_likeness(one, other) < tuning.ALIKE and len(usual.words) < tuning.WORD_STEPS[-1]:
        points -= 1
    if _is_own_section(odd_urls, contest.usual) and contest.site:
        points -= tuning.OWN_SECTION
    return points


def _differing(claim: Claim, other: Claim) -> list[tuple[Value, Value]]:
    return [(ours, theirs) for ours, theirs in zip(claim.values, other.values, strict=True) if ours.differs(theirs)]


def _worth(value: Value) -> int:
    if not is_bare(value):
        return tuning.WORTH.get(value.kind, 0)
    if latest_year(value.text):
        return 0
    is_count = value.amount is not None and value.amount < tuning.SMALLEST_NUMBER
    return tuning.COUNT_WORTH if is_count else tuning.BARE_WORTH


def _are_parallel(one: Passage, other: Passage) -> bool:
    """Whether they fill one slot of a template, on pages that are each about their own course, product or event."""
    names = [basename(passage.page.url.rstrip("/")) for passage in (one, other)]
    return names[0] == names[1] or _slot(one) == _slot(other)


def _stands_alone(claim: Claim, other: Passage) -> bool:
    """Whether it is a sentence that names its own subject, on pages that share no heading or line around it."""
    points_at_page = not _POINTING_WORDS.isdisjoint(claim.words)
    return _is_prose(claim) and not points_at_page and not _same_company(claim.passage, other)


def _slot(passage: Passage) -> list[tuple[str, list[str]]]:
    holders = upwards(passage.element)
    return [(element.tag, element.classes[:1]) for element in holders if element.tag not in ("body", "html")]


def _is_prose(claim: Claim) -> bool:
    """A sentence, not a field such as `Price: $20`."""
    passage = claim.passage
    lead = passage.text[: claim.values[0].start].rstrip()
    is_field = lead.endswith((":", "：")) or not lead or passage.element.tag in ("td", "dd")
    return len(claim.words) >= (tuning.SENTENCE_WORDS if is_field else tuning.WORD_STEPS[0])


def _same_company(one: Passage, other: Passage) -> bool:
    """Whether they stand under like headings, or beside like lines."""
    headings = [" ".join(words(context_of(passage).heading)) for passage in (one, other)]
    if fuzz.token_sort_ratio(*headings) >= tuning.ALIKE:
        return True
    return any(_wording_likeness(a, b) >= tuning.ALIKE for a in _neighbours(one) for b in _neighbours(other))


def _neighbours(passage: Passage) -> Iterator[Passage]:
    around = passage.page.passages[max(passage.index - 1, 0) : passage.index + 2]
    return (line for line in around if line is not passage and _wording(line))


def _wording_likeness(one: Passage, other: Passage) -> float:
    return fuzz.token_sort_ratio(_wording(one), _wording(other)) if _wording(one) and _wording(other) else 100


def _wording(passage: Passage) -> str:
    stated = {word for value in passage.values for word in words(value.text)}
    return " ".join(sorted(passage.words - stated))


def _is_own_section(odd: list[str], usual: list[str]) -> bool:
    """Whether the odd pages are a folder of their own, such as a department with its own phone number."""
    folder = dirname(odd[0]) + "/"
    inside = all(url.startswith(folder) for url in odd)
    return len(odd) > 1 and inside and not any(url.startswith(folder) for url in usual)


def _is_later(claim: Claim, other: Claim) -> bool:
    """Where nothing else decides: deadlines slip and prices rise."""
    ours, theirs = _differing(claim, other)[0]
    if ours.kind is ValueKind.DATE:
        parts = zip((ours.year, ours.month, ours.day), (theirs.year, theirs.month, theirs.day), strict=True)
        return next((a > b for a, b in parts if a and b and a != b), False)
    return (ours.amount or 0) > (theirs.amount or 0)


def _quote(claim: Claim, other: Claim, is_stale: bool) -> Quote:
    pairs = _differing(claim, other)
    found = quote(claim.passage, [(ours.start, ours.end) for ours, _ in pairs])
    instead = tuple(theirs.written_out for _, theirs in pairs[: len(found.marks)])
    return replace(found, instead=instead) if is_stale else found


def _summary(count: int, odd: Value, usual: Value) -> Message:
    return say_count(
        "{count} page says {odd} instead of {usual}, which may be a mistake",
        "{count} pages say {odd} instead of {usual}, which may be a mistake",
        count,
        odd=cut(odd.written_out, (), tuning.LONGEST_LABEL)[0],
        usual=cut(usual.written_out, (), tuning.LONGEST_LABEL)[0],
    )


def _reason(pages: int) -> Message:
    if pages > 1:
        return say("{pages} other pages have nearly the same words, and agree on another value.", pages=pages)
    return say("Another page has nearly the same words, with another value.")
