"""Finds the changes of substance on a page that its translation has not followed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from rapidfuzz.distance import OSA

from constraints.findings import Finding, Quote, cut, joined, quote
from constraints.kinds import Kind
from discovery.audit.alignment import SAME_LANGUAGE, are_in_one_language, counterparts, length_of, own_passages
from discovery.audit.weekdays import named_day
from pages.edits.align import align, successors
from pages.edits.find import GARBLED
from pages.force import is_volatile, records_the_past
from pages.message import say
from pages.page import Page, Passage, nearest, remembered
from pages.terms import terms_of
from pages.vocabulary import is_negation, topic_words
from pages.words import words

KEY_PREFIX = "lagging:"
COMPLETE = 0.8  # the share of a page's text that a translation must have had, to be expected to keep up
SHORTEST_SENTENCE = 25  # letters; less is a label, a name or a caption
LONG_WORD = 6  # letters from which two slips still leave one word; a shorter word may have one slip
FEWEST_ADDED = 2  # telling words that change a sentence's meaning by being put in or taken out

_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|[。！？]")
# Small words that turn a sentence round.
_DECISIVE = re.compile(
    r"must|may|only|cannot|\w+n't|muss|müssen|darf|dürfen|nur|doit|doivent|(?=.*(?:ません|ない))\w+|不可"
)


@dataclass(frozen=True, slots=True)
class Lag:
    """One change on a page, which waits for its translation."""

    source: str  # the address of the page that changed
    was: str  # empty if the passage is new
    now: str  # empty if it was removed
    spot: tuple[str, ...]  # in the translation: the passage or, for a new one, those on each side; "" is the page's end
    since: datetime

    def is_followed_by(self, translation: Page) -> bool:
        return _position(self.spot, translation) is None

    def is_undone_on(self, source: Page) -> bool:
        """Says whether the page has gone back to what its translation says."""
        texts = _texts(source)
        return self.was in texts if self.was else self.now not in texts


def lags_after(old: Page, new: Page, translation: Page, waiting: Iterable[Lag], now: datetime) -> list[Lag]:
    """Returns a page's lags after an edit of it. The translation is as it was before the edit."""
    changes = [(was, is_now) for was, is_now in align(old, new) if _is_own(was) and _is_own(is_now)]
    rewritten = {was.live: is_now.live if is_now else "" for was, is_now in changes if was}
    lags = [replace(lag, now=rewritten.get(lag.now, lag.now)) for lag in waiting]
    known = {lag.now for lag in waiting}
    changes = [
        (was, is_now)
        for was, is_now in changes
        if not (was and was.live in known) and is_substantial(_text(was), _text(is_now), new.language)
    ]
    if changes:
        lags += (Lag(new.url, *each, now) for each in _spots(changes, old, new, translation, known))
    return [lag for lag in lags if is_substantial(lag.was, lag.now, new.language)]


def is_substantial(was: str, now: str, language: str = "") -> bool:
    """Says whether a sentence came, went or says something else. A new value alone is left to drift and suspects."""
    if max(length_of(was), length_of(now)) < SHORTEST_SENTENCE or GARBLED.search(f"{was} {now}"):
        return False
    before, after = (Counter(t.key for t in terms_of(text, language) if not t.value) for text in (was, now))
    lost, gained = list(before - after), list(after - before)
    if "".join(before.elements()) == "".join(after.elements()):
        return False
    if sum(map(_is_decisive, lost)) != sum(map(_is_decisive, gained)) or {"must", "may"} <= {*lost, *gained}:
        return True
    gone, come = (_telling_beyond(a, b) for a, b in ((lost, gained), (gained, lost)))
    return bool(gone and come) or gone + come >= FEWEST_ADDED


def lagging_finding(lags: Sequence[Lag], source: Page, translation: Page) -> Finding:
    """Makes one finding of the lags between two pages, none of which has been followed."""
    summary = say(
        "The translation “{title}” has not followed a change",
        title=cut(translation.title or translation.url, (), 60)[0],
    )
    reason = say(
        "The page in the other language changed on {day}, and this spot has stayed as it was.",
        day=named_day(min(lag.since for lag in lags).date()),
    )
    stale = joined(_spot_quote(lag, translation) for lag in lags)
    current = tuple(_change_quote(lag, source) for lag in lags)
    key = f"{KEY_PREFIX}{translation.url} {source.url}"
    return Finding(Kind.LAGGING, key, summary, reason, stale, current, min(0.5 + 0.1 * len(lags), 0.9))


def _spots(
    changes: list[tuple[Passage | None, Passage | None]], old: Page, new: Page, translation: Page, known: set[str]
) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Yields each change that has a sure spot in the translation, with that spot."""
    mine, theirs, pairs = own_passages(old), _texts(translation), counterparts(old, translation)
    had = sum(length_of(each.live) for at, each in enumerate(mine) if at in pairs or each.live in known)
    if had < COMPLETE * sum(length_of(each.live) for each in mine) or are_in_one_language(old, translation):
        return
    paired = {mine[i]: j for i, j in pairs.items()}
    gaps = _gaps(old, new, paired, known, ("", *theirs, ""))
    for was, now in changes:
        if was and was in paired and not _catches_up(was.live, _text(now), theirs[paired[was]]):
            yield was.live, _text(now), (theirs[paired[was]],)
        elif now in gaps and now and now.live not in theirs:
            yield "", now.live, gaps[now]


def _gaps(
    old: Page, new: Page, paired: dict[Passage, int], known: set[str], theirs: Sequence[str]
) -> dict[Passage, tuple[str, ...]]:
    """Gives the two passages of the translation between which each new passage belongs.

    If anything stands between them already, the new passage may be the translation of that.
    """
    origins = {now: was for was, now in successors(old, new).items()}
    found: dict[Passage, tuple[str, ...]] = {}
    added = list[Passage]()
    last: int | None = -1
    for passage in (*own_passages(new), None):
        if passage and passage not in origins:
            added.append(passage)
        elif not passage or origins[passage] in paired or origins[passage].live not in known:
            at = paired.get(origins[passage]) if passage else len(theirs) - 2
            if at is not None and last == at - 1:
                found |= dict.fromkeys(added, tuple(theirs[at : at + 2]))
            added, last = [], at
    return found


def _catches_up(was: str, now: str, other: str) -> bool:
    """Says whether an edit translated a passage, or gave it as many sentences as the other language already had."""
    if now and _shared(was, other) >= SAME_LANGUAGE > _shared(was, now):
        return True
    before, after, theirs = (len(_SENTENCE_END.findall(text)) for text in (was, now, other))
    nearer = abs(length_of(now) - length_of(other)) < abs(length_of(was) - length_of(other))
    return before != after == theirs and nearer and bool(now)


def _shared(one: str, other: str) -> float:
    mine, theirs = set(words(one)), set(words(other))
    return len(mine & theirs) / max(len(mine), len(theirs), 1)


def _is_own(passage: Passage | None) -> bool:
    """Says whether a passage, if there is one, is of the prose that a page keeps up to date."""
    if not passage:
        return True
    is_passing = records_the_past(passage) or is_volatile(passage, (0, len(passage.text)))
    return passage in _positions(passage.page) and not is_passing and not nearest(passage.element, "pre")


def _is_decisive(word: str) -> bool:
    return is_negation(word) or bool(_DECISIVE.fullmatch(word))


def _telling_beyond(some: list[str], others: list[str]) -> int:
    """Counts the telling words that are no respelling of any of the others."""
    return sum(bool(topic_words(word)) and not any(_is_respelt(word, other) for other in others) for word in some)


def _is_respelt(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    has_prefix = longer.endswith(shorter) and len(longer) > len(shorter) + 1  # as "impossible" has
    return not has_prefix and OSA.distance(one, other) <= 1 + (len(shorter) >= LONG_WORD)


def _text(passage: Passage | None) -> str:
    return passage.live if passage else ""


@remembered
def _texts(page: Page) -> list[str]:
    return [passage.live for passage in own_passages(page)]


@remembered
def _positions(page: Page) -> set[Passage]:
    return set(own_passages(page))


def _position(spot: tuple[str, ...], page: Page) -> int | None:
    """Gives the position among a page's own passages at which a spot starts, which is -1 for the top of the page."""
    texts = ("", *_texts(page), "")
    return next((at - 1 for at in range(len(texts)) if texts[at : at + len(spot)] == spot), None)


def _spot_quote(lag: Lag, translation: Page) -> Quote:
    at = _position(lag.spot, translation)
    assert at is not None
    passage = own_passages(translation)[max(at, 0)]
    edge = len(passage.text) if at >= 0 else 0
    return quote(passage, [(0, len(passage.text)) if lag.was else (edge, edge)])


def _change_quote(lag: Lag, source: Page) -> Quote:
    passage = next((each for each in own_passages(source) if each.live == lag.now), None)
    found = quote(passage, [(0, len(passage.text))]) if passage else Quote(source.url, "", title=source.title)
    was, marks = cut(lag.was, [(0, len(lag.was))])
    return replace(found, was=was, was_marks=marks) if lag.was else found
