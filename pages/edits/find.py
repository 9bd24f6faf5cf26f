"""Finds the edits between two versions of a page: of text, of list items and of link targets."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rapidfuzz import distance

from pages.context import extent, in_frame, is_bare, position_of
from pages.edits.align import Hunk, PassagePair, align, hunks, span_of
from pages.edits.edit import LIST_REACH, LONGEST_ENTRY, LONGEST_ITEM, LONGEST_PHRASE, REACH, Change, Edit, Listing
from pages.force import is_volatile
from pages.former import former_among, is_outdated
from pages.page import Element, Link, Mention, Page, Passage, Span, upwards
from pages.statement_table import NEARBY
from pages.statements import Force, Statement, link_statement, statement_at
from pages.targets import target_of, words_of
from pages.terms import Term, meanings_in, terms_in
from pages.values import Value, ValueKind
from pages.vocabulary import POSTPONED, is_name, is_unspaced, tax_basis, telling, topic_words
from pages.words import fold

LEAST_KEPT = 0.4  # share of a passage's terms; with fewer left, it was rewritten rather than edited
SHORTEST_WORD = 2  # characters, in a script without spaces
_ONE_NAME = re.compile(r"[A-Z]\w+(?: [A-Z]\w+){1,2}")
_PERSON = re.compile(r"[A-Z][^\W\d]+ [A-Z][^\W\d]+(?:, | \()\w")


_ITEM_TAGS = frozenset({"li", "tr", "dt", "dd"})

FEWEST_PASSAGES = 20  # passages that a page counts as having at least, since one edit of a tiny page is no upheaval
# Bytes that could not be decoded, UTF-8 read as a Western encoding, and letters that a conversion made question marks.
GARBLED = re.compile(
    "\ufffd|[ÂÃÄÅÐÑ][\x80-\xbf‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ€]|[â-é][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]{2}|\\?{4}"
)


class _Swap(NamedTuple):
    change: Change
    old: Mention
    new: Mention


class _Loose(NamedTuple):
    """A value that was removed or added, and has no counterpart in its own passage."""

    rank: int  # the position of its passage among those that changed
    mention: Mention
    value: Value


def replacements(pairs: Sequence[PassagePair]) -> list[Edit]:
    """Finds the edits of values and words in the passages that differ, leaving out text that changes by itself."""
    swaps: list[_Swap] = []
    lost: list[_Loose] = []
    gained: list[_Loose] = []
    for rank, (old, new) in enumerate(pairs):
        before, after = terms_in(old) if old else (), terms_in(new) if new else ()
        parts = hunks(before, after)
        answers = _answering_values(before, after, parts)
        if old and new and _changes_tax_basis(old, new):
            continue
        if old and new:
            swaps += (
                _postponement(old, new, parts) or _successions(old, new, parts) or _within(old, new, parts, answers)
            )
        if old:
            lost += _loose(rank, old, [i for part in parts for i in part.old if i not in answers])
        if new:
            taken = set(answers.values())
            gained += _loose(rank, new, [j for part in parts for j in part.new if j not in taken])
    swaps += _values_across(lost, gained)
    sides = ((change, _lasting_statement(old), _lasting_statement(new)) for change, old, new in swaps)
    return [Edit(change, was, now) for change, was, now in sides if was and now]


def _lasting_statement(mention: Mention) -> Statement | None:
    """Returns the statement that a mention makes, or None if its text changes by itself."""
    said = statement_at(mention)
    return None if said.force is Force.VOLATILE or (said.force is Force.HIDDEN and is_volatile(*mention)) else said


def _changes_tax_basis(old: Passage, new: Passage) -> bool:
    """Says whether a price that was shown with tax is now shown without, or the reverse."""
    was, now = ({tax_basis(side.live, (v.start, v.end)) for v in side.values} - {None} for side in (old, new))
    return bool(was and now) and was.isdisjoint(now)


def _answering_values(old: Sequence[Term], new: Sequence[Term], parts: list[Hunk]) -> dict[int, int]:
    """Maps the position of each removed value to that of the value of its kind that took its place."""
    answers: dict[int, int] = {}
    for part in parts:
        worded = all(any(not terms[at].value for at in side) for terms, side in ((old, part.old), (new, part.new)))
        waiting: dict[ValueKind, list[int]] = {}
        nouns = {_noun_after(old, i) for i in part.old} - {frozenset()}
        for j in reversed(part.new):
            # Among new words, a bare number is part of a new name or address.
            is_count = _noun_after(new, j) in nouns
            if (value := new[j].value) and (value.unit or is_count or not (worded and value.kind is ValueKind.NUMBER)):
                waiting.setdefault(value.kind, []).append(j)
        for i in part.old:
            if (value := old[i].value) and waiting.get(value.kind):
                answers[i] = waiting[value.kind].pop()
    return answers


def _noun_after(terms: Sequence[Term], at: int) -> frozenset[str]:
    return meanings_in(terms[at + 1 : at + 2]) if terms[at].value else frozenset()


def _within(old: Passage, new: Passage, parts: list[Hunk], answers: dict[int, int]) -> list[_Swap]:
    before, after = terms_in(old), terms_in(new)
    if Counter(term.key for term in before) == Counter(term.key for term in after) and len(answers) != 1:
        return []  # only the order changed
    swaps = [_value_swap(old, i, new, j) for i, j in answers.items() if not before[i].same(after[j])]
    kept = len(before) - sum(len(part.old) for part in parts) + len(answers)
    if len(before) > LONGEST_PHRASE and kept < LEAST_KEPT * len(before):
        phrases, swaps = [Hunk(range(len(before)), range(len(after)))], list(filter(_is_same_topic, swaps))
    else:
        phrases = _join_names(old, new, [rest for part in parts for rest in _between_values(part, answers)])
    for phrase in (each for whole in _bridged(before, phrases) for each in _parted(old, new, whole)):
        was, now = _narrowed(*_widened(old, new, phrase))
        if now.text or was.text not in new.text:  # striking words out, with nothing in their place, is no edit
            swaps.append(_Swap(Change.WORDS, was, now))
    return swaps


def _is_same_topic(swap: _Swap) -> bool:
    """Says whether two values of a rewritten passage are about one thing. Numbers need one unit, or else one word."""
    was, now = statement_at(swap.old), statement_at(swap.new)
    if not (was.value and now.value and was.value.kind is ValueKind.NUMBER):
        return True
    return was.value.unit == now.value.unit and bool(was.value.unit or was.clause_words & now.clause_words)


def _value_swap(old: Passage, i: int, new: Passage, j: int) -> _Swap:
    return _Swap(Change.VALUE, _mention(old, range(i, i + 1)), _mention(new, range(j, j + 1)))


def _between_values(part: Hunk, answers: dict[int, int]) -> Iterator[Hunk]:
    i, j = part.old.start, part.new.start
    for next_i, next_j in (*((at, answers[at]) for at in part.old if at in answers), (part.old.stop, part.new.stop)):
        if next_j >= j:
            if i < next_i or j < next_j:
                yield Hunk(range(i, next_i), range(j, next_j))
            i, j = next_i + 1, next_j + 1


def _join_names(old: Passage, new: Passage, parts: list[Hunk]) -> list[Hunk]:
    """Joins a removed and an added name into one hunk, as when "A and B" becomes "B and C". Moved words are dropped."""
    if len(parts) != 2:
        return parts
    gone, came = sorted(parts, key=lambda part: len(part.new) - len(part.old))
    if gone.new or came.old:
        return parts
    first, last = parts
    kept = _mention(old, range(first.old.stop, last.old.start))
    whole = Hunk(range(first.old.start, last.old.stop), range(first.new.start, last.new.stop))
    names = [_mention(old, whole.old).text, _mention(new, whole.new).text]
    # One name may lose a word at one end and gain one at the other, as when "Media Studies" becomes "Digital Media".
    if kept.text and all(_ONE_NAME.fullmatch(name) for name in names) and len({*map(_sorted_words, names)}) > 1:
        return [whole]
    joined = Hunk(_without_fillers(terms_in(old), gone.old), _without_fillers(terms_in(new), came.new))
    was, now = _mention(old, joined.old).text, _mention(new, joined.new).text
    if was == now:
        return []
    return [joined] if is_name(was) and is_name(now) else parts


def _sorted_words(text: str) -> str:
    return " ".join(sorted(text.split()))


def _bridged(terms: Sequence[Term], parts: list[Hunk]) -> list[Hunk]:
    """Joins an added or removed word to a change that is one filler away, as in "Creating a New" to "Making a"."""
    found = parts[:1]
    for part in parts[1:]:
        last = found[-1]
        between = terms[last.old.stop : part.old.start]
        only_filler = (
            len(between) == 1 and not (between[0].value or meanings_in(between)) and part.new.start - last.new.stop == 1
        )
        if only_filler and all(last) != all(part):
            found[-1] = Hunk(range(last.old.start, part.old.stop), range(last.new.start, part.new.stop))
        else:
            found.append(part)
    return found


def _parted(old: Passage, new: Passage, part: Hunk) -> list[Hunk]:
    """Splits a hunk into a person's name and the affiliation after it, since other pages may give the name alone."""
    if not all(_PERSON.match(_mention(*side).text) for side in ((old, part.old), (new, part.new))):
        return [part]
    return [Hunk(part.old[:2], part.new[:2]), Hunk(part.old[2:], part.new[2:])]


def _without_fillers(terms: Sequence[Term], part: range) -> range:
    telling = [at for at in part if terms[at].value or topic_words(terms[at].key)]
    return range(telling[0], telling[-1] + 1) if telling else part


def _widened(old: Passage, new: Passage, part: Hunk) -> tuple[Mention, Mention]:
    """Widens a hunk of one word within a name to the words beside it, since one word of a name says little."""
    terms, (was, now) = terms_in(old), (_mention(old, part.old), _mention(new, part.new))
    left = right = False
    if len(part.old) <= 1 and _is_name_part(was.text if part.old else now.text) and part.new:
        first, last = part.old.start, part.old.stop
        left = first > 0 and part.new.start > 0 and _extends_name(old, terms[first - 1], first)
        right = last < len(terms) and part.new.stop < len(terms_in(new)) and _extends_name(old, terms[last], last)
        if not part.old:
            left = right = left and right
        elif right and old.live[terms[last].start - 1].isspace():
            left = False
    wider = (range(side.start - left, side.stop + right) for side in part)
    return _mention(old, next(wider)), _mention(new, next(wider))


def _is_name_part(word: str) -> bool:
    return bool(topic_words(fold(word))) if is_unspaced(word) else is_name(word)


def _extends_name(passage: Passage, term: Term, joint: int) -> bool:
    """Says whether a neighbouring term belongs to the same name. `joint` is the position of the later of the two."""
    terms = terms_in(passage)
    between = passage.live[terms[joint - 1].end : terms[joint].start] if 0 < joint < len(terms) else "."
    text = passage.live[term.start : term.end]
    joins = between == "" if is_unspaced(text) else between in ("", " ", "-") and is_name(text)
    at = passage.start + terms[joint].start if joins else 0
    if any(at in (link.element.start, link.element.end + len(between)) for link in passage.links):
        return False  # the next entry of a menu
    return joins and not term.value and bool(topic_words(term.key))


def _narrowed(old: Mention, new: Mention) -> tuple[Mention, Mention]:
    """Trims the unchanged ends off two mentions in a script without spaces, where a term can be several words."""
    was, now = old.text, new.text
    if not (was and now and all(map(is_unspaced, was))):
        return old, new
    head = distance.Prefix.similarity(was, now)
    tail = distance.Postfix.similarity(was[head:], now[head:])
    for left, right in ((head, tail), (head, 0), (0, tail)):
        left, right = (size if size >= SHORTEST_WORD else 0 for size in (left, right))
        if min(len(was), len(now)) - left - right > SHORTEST_WORD:
            first, second = (Mention(side.passage, (side.span[0] + left, side.span[1] - right)) for side in (old, new))
            return first, second
    return old, new


def _postponement(old: Passage, new: Passage, parts: list[Hunk]) -> list[_Swap]:
    """Finds a date that was replaced but stays beside its successor, as in "1 May, extended to 15 May"."""
    before, after = terms_in(old), terms_in(new)
    added = [j for part in parts for j in part.new if _is_date(after[j])]
    changed = {i for part in parts for i in part.old}
    dates = [i for i, term in enumerate(before) if _is_date(term)]
    if len(added) != 1 or not dates or changed.intersection(dates):
        return []
    if POSTPONED not in meanings_in(after) and not any(arrow in new.live for arrow in ("→", "⇒", "->", "=>")):
        return []
    i = min(reversed(dates), key=lambda i: abs(i - added[0]))
    return [_value_swap(old, i, new, added[0])]


def _successions(old: Passage, new: Passage, parts: list[Hunk]) -> list[_Swap]:
    """Finds the values that were replaced but are still named as the former ones, as in "£75 (was £60)"."""
    before, after = terms_in(old), terms_in(new)
    added = {j: value for part in parts for j in part.new if (value := after[j].value)}
    if not added or any(before[i].value for part in parts for i in part.old):
        return []
    former = former_among(new.live, {(value.start, value.end): value for value in new.values})
    was = [i for i, term in enumerate(before) if term.value]
    kept = [(j, term.value) for j, term in enumerate(after) if term.value and j not in added]
    swaps = []
    for i, (at, value) in zip(was, kept, strict=False):
        span = (value.start, value.end)
        if (
            span in former
            and is_outdated(new.live, span)
            and not is_outdated(old.live, (before[i].start, before[i].end))
        ):
            successors = [j for j, other in added.items() if other.differs(value) and other.kind is value.kind]
            swaps += [_value_swap(old, i, new, j) for j in sorted(successors, key=lambda j: abs(j - at))[:1]]
    return swaps


def _is_date(term: Term) -> bool:
    return bool(term.value and term.value.kind is ValueKind.DATE)


def _loose(rank: int, passage: Passage, positions: list[int]) -> list[_Loose]:
    """Returns the values at some positions of a passage. A bare number is left out, unless it says what it counts."""
    terms = terms_in(passage)
    found = ((value, _noun_after(terms, at)) for at in positions if (value := terms[at].value))
    values = (value for value, noun in found if value.kind is not ValueKind.NUMBER or (noun and not value.is_year))
    return [_Loose(rank, Mention(passage, (value.start, value.end)), value) for value in values]


def _values_across(lost: list[_Loose], gained: list[_Loose]) -> Iterator[_Swap]:
    """Pairs, by the words beside them, the values that changed while their passage was rewritten, split or joined."""
    moved = {each.value.key for each in lost} & {each.value.key for each in gained}
    lost, gained = ([each for each in side if each.value.key not in moved] for side in (lost, gained))
    if not (lost and gained):
        return
    free = {at: _topics(new.mention) for at, new in enumerate(gained)}
    for position, old in enumerate(lost):
        middle, mine = position * len(gained) // len(lost), _topics(old.mention)
        nearby = (at for at in range(middle - REACH, middle + REACH) if at in free)
        scores = {at: score for at in nearby if (score := _fit(old, gained[at], mine, free[at]))}
        if scores:
            best = max(scores, key=scores.__getitem__)
            del free[best]
            yield _Swap(Change.VALUE, old.mention, gained[best].mention)


def _fit(old: _Loose, new: _Loose, mine: frozenset[str], theirs: frozenset[str]) -> int:
    """Scores two values by the topics that they share. Words such as "fee" only tie passages that stand together."""
    shared, apart = mine & theirs, abs(old.rank - new.rank)
    if old.value.kind is new.value.kind is ValueKind.NUMBER:
        was, now = (meanings_in(statement_at(each.mention).beside(1)[1]) for each in (old, new))
        return len(shared) if was == now and apart <= 1 and len(shared) > apart else 0
    if old.value.kind is not new.value.kind or 2 * len(shared) <= min(len(mine), len(theirs)):
        return 0
    return 0 if apart > 1 and not telling(shared) else len(shared) + (apart == 0)


def _topics(mention: Mention) -> frozenset[str]:
    return statement_at(mention).label_words


def _mention(passage: Passage, part: range) -> Mention:
    return Mention(passage, span_of(terms_in(passage), part))


def link_edits(pairs: Sequence[PassagePair], old: Page, new: Page) -> list[Edit]:
    if not (old.passages and new.passages) or [link.href for link in old.links] == [link.href for link in new.links]:
        return []
    earlier = {pair.new.index: pair.old for pair in pairs if pair.new}
    before, after = ([(_known_by(link), target_of(link)) for link in page.links] for page in (old, new))
    gone, came = Counter(before) - Counter(after), Counter(after) - Counter(before)
    waiting: dict[tuple[str, str], list[Link]] = defaultdict(list)
    for link, (words, target) in reversed(list(zip(old.links, before, strict=True))):
        if target and (words, target) in gone:
            waiting[words, Mention.of_link(link).passage.text].append(link)
    relinked = []
    for link, (words, target) in zip(new.links, after, strict=True):
        if target and (words, target) in came:
            passage = Mention.of_link(link).passage
            was_in = earlier.get(passage.index, passage)
            if was_in and (former := waiting.get((words, was_in.text))):
                relinked.append((former.pop(), link))
    return [Edit(Change.LINK, link_statement(was), link_statement(now)) for was, now in relinked if _is_news(was, now)]


def _known_by(link: Link) -> str:
    """Returns the words that identify a link. Words that are an address do not, since they change with the target."""
    words = words_of(link)
    return "" if words.startswith(("http://", "https://", "www.")) else words


def _is_news(old: Link, new: Link) -> bool:
    """Says whether a link was edited. One that leads elsewhere only because its page has moved was not."""
    is_edited = old.href != new.href and target_of(old) != target_of(new)
    return is_edited and not any(is_volatile(*Mention.of_link(link)) for link in (old, new))


def item_edits(pairs: Sequence[PassagePair], new: Page) -> list[Edit]:
    added = [pair.new for pair in pairs if pair.new and not pair.old]
    struck = {passage.text for passage in new.passages if passage.live.isspace()} if new.struck else set()
    removed = [pair.old for pair in pairs if pair.old and not pair.new and pair.old.text not in struck]
    return [*_edits_of_items(Change.ADDED, added, new.url), *_edits_of_items(Change.REMOVED, removed, new.url)]


def item_key(passage: Passage) -> str:
    return fold(" ".join(passage.live.split()))[: 2 * LONGEST_ITEM]


def is_marked_up(item: Element | Passage, name: Passage) -> bool:
    """Says whether an item belongs to a list, table or menu, and is not merely one of several lines."""
    is_link = len(name.links) == 1 and name.links[0].element.text == name.text
    return _is_item(item) or is_link or in_frame(name)


def _edits_of_items(change: Change, passages: list[Passage], url: str) -> Iterator[Edit]:
    changed = {passage.index for passage in passages}
    done = -1
    for passage in passages:
        if passage.index <= done or not (item := _item(passage, changed)):
            continue
        done = item.passages[-1].index if isinstance(item, Element) else passage.index
        name, listing = _name(item), _listing(item, changed)
        is_label = name.text.endswith((":", "："))  # a field, which one record may have and another not
        is_listed = (listing.before or listing.after) and (listing.marked_up or len(name.text) <= LONGEST_ITEM)
        if is_listed and not is_label and not is_volatile(name):
            present = replace(statement_at(Mention.whole(name)), url=url)
            absent = replace(present, text="", unstruck=None, span=(0, 0))
            sides = (absent, present) if change is Change.ADDED else (present, absent)
            yield Edit(change, *sides, listing)


def _item(passage: Passage, changed: set[int]) -> Element | Passage | None:
    """Returns the largest wholly changed element around a passage, or else the passage. A whole section gives None."""
    item: Element | Passage = passage
    for holder in upwards(passage.element):
        positions = extent(holder)
        is_long, is_new = len(positions) > LONGEST_ENTRY, changed.issuperset(positions[: LONGEST_ENTRY + 1])
        if is_long and is_new and item is not passage:
            return item if _is_item(item) else None
        if is_long or not is_new:
            return None if holder.tag in ("html", "head", "body", "tr") else item
        item = holder
    return None


def _is_item(item: Element | Passage) -> bool:
    return isinstance(item, Element) and item.tag in _ITEM_TAGS


def _name(item: Element | Passage) -> Passage:
    lines = [item.page.passages[at] for at in extent(item)[:LONGEST_ENTRY]] if isinstance(item, Element) else [item]
    return next((line for line in lines if not is_bare(line)), lines[0])


def _listing(item: Element | Passage, changed: set[int]) -> Listing:
    entries: Sequence[Element | Passage]
    if isinstance(item, Element):
        entries, position = item.parent.children if item.parent else [item], position_of(item)
    else:
        entries = item.element.passages
        position = item.index - entries[0].index
    sides = entries[max(position - REACH, 0) : position][::-1], entries[position + 1 : position + REACH + 1]
    names = [[_name(entry) for entry in side if entry.start < entry.end] for side in sides]
    before, after = (tuple(item_key(name) for name in side if name.index not in changed) for side in names)
    size = len(entries) - 1 - sum(name.index in changed for side in names for name in side)
    return Listing(before[:LIST_REACH], after[:LIST_REACH], size, is_marked_up(item, _name(item)))


def find_edits(old: Page, new: Page) -> list[Edit]:
    """Finds the edits of a page's text and metadata. Moves, markup, respellings, volatile and garbled text are none."""
    return [edit for before, after in zip(old.parts, new.parts, strict=True) for edit in _edits(before, after)]


def _edits(old: Page, new: Page) -> list[Edit]:
    pairs = align(old, new)
    if succeeded := _succeeded(old, pairs):
        old = old.without_striking(succeeded)
        pairs = align(old, new)
    pairs = [pair for pair in pairs if not any(side and GARBLED.search(side.text) for side in pair)]
    edits = _with_nearby(replacements(pairs))
    if not new.is_metadata:
        edits += [*item_edits(pairs, new), *link_edits(pairs, old, new)]
    upheaval = len(pairs) / max(len(old.passages), len(new.passages), FEWEST_PASSAGES)
    return [replace(edit, was=replace(edit.was, url=new.url), upheaval=upheaval) for edit in edits]


def _with_nearby(edits: list[Edit]) -> list[Edit]:
    """Notes in each edit of a value what its neighbours were, so that a copy of the old table is still known."""
    keys = [(e.now.value.key, e.was.value.key) if e.now.value and e.was.value else None for e in edits]
    return [
        replace(edit, nearby=tuple(filter(None, keys[max(at - NEARBY, 0) : at] + keys[at + 1 : at + NEARBY + 1])))
        if keys[at]
        else edit
        for at, edit in enumerate(edits)
    ]


def _succeeded(old: Page, pairs: list[PassagePair]) -> set[Span]:
    """Returns the spans that stood struck out alone, which was no edit, and now have a value beside them."""
    changed = [pair.new for pair in pairs if pair.new and pair.new.live != pair.new.text and pair.new.values]
    struck = {_struck_text(passage) for passage in changed}
    if not struck:
        return set()
    alone = ((span, old.passage_at(span[0])) for span in old.struck)
    return {span for span, passage in alone if _struck_text(passage) in struck and not passage.values}


def _struck_text(passage: Passage) -> str:
    return "".join(char for char, live in zip(passage.text, passage.live, strict=True) if char != live)
