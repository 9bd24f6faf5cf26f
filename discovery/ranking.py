"""Ranks facts by what a stale copy would cost and how likely one is, and says why."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log2

from discovery import tuning
from discovery.facts import Fact
from discovery.mentions import Form, Mention
from pages.message import Message, say
from pages.values import ValueKind


def weigh(fact: Fact) -> tuple[float, tuple[Message, ...]]:
    """Its score, and a sentence for each thing that counted."""
    score, reasons = fact.stake * fact.confidence * tuning.PER_DOUBLING ** log2(len(fact.pages) / 2), [_stake(fact)]
    if len(fact.sites) > 1:
        score *= tuning.ACROSS_SITES
        reasons.append(say("It is on {count} sites, which different people may look after.", count=len(fact.sites)))
    if len(fact.wordings) > 1:
        score *= tuning.REWORDED * min(tuning.FEW_WORDINGS / len(fact.wordings), 1) ** tuning.COMMON_DECAY
        reasons.append(say("Its copies are worded differently, so they are kept by hand."))
    if fact.confidence <= tuning.UNSURE:
        reasons.append(say("Only the value ties its places, so see that they mean the same thing."))
    times = {copy.mention.since for copy in fact.copies}
    if len(times) == len(fact.wordings) == 1 and any(times):
        score *= tuning.CHANGED_TOGETHER
        reasons.append(say("Its copies changed together, so they may come from one template."))
    elif any(times):
        score *= tuning.CHANGED_APART
        reasons.append(say("It has changed before."))
    return score, tuple(reasons)


class Ranking:
    """Gives facts best first. Each sinks for every one like it that is shown, so that the first fifty are varied."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self._weighed = [(weigh(fact)[0], fact) for fact in facts]
        self._mentions: dict[int, list[Mention]] = defaultdict(list)
        self._shown: Counter[object] = Counter()  # by sort, and by sort and pages

    def __iter__(self) -> Iterator[tuple[Fact, float]]:
        """Each time from the top, with nothing shown. All of a sort sink together, so each sort has its own queue."""
        self._mentions.clear()
        self._shown.clear()
        queues: dict[object, list[tuple[float, str, float, Fact]]] = defaultdict(list)
        for weight, fact in self._weighed:
            heapq.heappush(queues[_sort(fact)], (-weight, fact.key, weight, fact))

        def first_of(sort: object) -> tuple[float, str]:
            last_score, key, _, _ = queues[sort][0]
            return last_score * tuning.SAME_SORT ** self._shown[sort], key

        while sorts := [sort for sort, queue in queues.items() if queue]:
            sort = min(sorts, key=first_of)
            last_score, key, weight, fact = heapq.heappop(queues[sort])
            score = weight * self._novelty(fact)
            if score < -last_score:
                heapq.heappush(queues[sort], (-score, key, weight, fact))
            else:
                yield fact, score * tuning.SAME_SORT ** self._shown[sort]

    def show(self, fact: Fact) -> None:
        self._shown.update((_sort(fact), (_sort(fact), fact.pages)))
        for copy in fact.copies:
            self._mentions[copy.page].append(copy.mention)

    def _novelty(self, fact: Fact) -> float:
        seen = sum(_seen(copy.mention, self._mentions[copy.page]) for copy in fact.copies) / len(fact.copies)
        again = self._shown[_sort(fact), fact.pages]
        return float(tuning.OVERLAP ** (seen**tuning.OVERLAP_POWER) * tuning.SAME_AGAIN**again)


def _sort(fact: Fact) -> object:
    return Form.WHOLE if Form.WHOLE in fact.forms else fact.kind or max(fact.forms)


def _seen(mention: Mention, shown: Sequence[Mention]) -> float:
    """In full if a better proposal watches it, and in part if one only shows it or its passage."""
    around = [other for other in shown if other.start <= mention.start and mention.end <= other.end]
    if any(other.form != Form.WHOLE for other in around):
        return 1
    return tuning.SEEN_BESIDE * (bool(around) or any(other.wording == mention.wording for other in shown))


def _stake(fact: Fact) -> Message:
    count = len(fact.pages)
    match fact.kind:
        case ValueKind.DATE | ValueKind.TIME:
            return say("{count} pages state this date or time, which visitors plan by.", count=count)
        case ValueKind.MONEY:
            return say("{count} pages state this amount of money.", count=count)
        case ValueKind.PHONE | ValueKind.EMAIL:
            return say("{count} pages give this way to get in touch.", count=count)
        case ValueKind.LINK:
            return say("{count} pages link to this address.", count=count)
        case ValueKind.VERSION | ValueKind.NUMBER:
            return say("{count} pages state this number.", count=count)
    if Form.VALUE in fact.forms:
        return say("{count} pages leave this open, and each will need it filled in.", count=count)
    if Form.LIST in fact.forms:
        return say("{count} pages have this list, and a new item belongs in each.", count=count)
    return say("{count} pages say this.", count=count)
