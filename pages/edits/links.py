"""The links that kept their words and got a new target."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from pages.edits.align import Pair
from pages.edits.edit import Change, Edit, Excerpt, replacement
from pages.edits.setting import Mention
from pages.edits.targets import target_of, words_of
from pages.elements import Link
from pages.page import Page


def mention_of(link: Link) -> Mention:
    element = link.element
    passage = element.page.passage_at(element.start)
    return Mention(passage, (max(element.start - passage.start, 0), min(element.end, passage.end) - passage.start))


def link_edits(pairs: Sequence[Pair], old: Page, new: Page) -> list[Edit]:
    if not (old.passages and new.passages) or [link.href for link in old.links] == [link.href for link in new.links]:
        return []
    earlier = {pair.new.index: pair.old for pair in pairs if pair.new}
    before, after = ([(_known_by(link), target_of(link)) for link in page.links] for page in (old, new))
    gone, came = Counter(before) - Counter(after), Counter(after) - Counter(before)
    waiting: dict[tuple[str, str], list[Link]] = defaultdict(list)
    for link, (words, target) in reversed(list(zip(old.links, before, strict=True))):
        if target and (words, target) in gone:
            waiting[words, mention_of(link).passage.text].append(link)
    edits = []
    for link, (words, target) in zip(new.links, after, strict=True):
        if target and (words, target) in came:
            passage = mention_of(link).passage
            was_in = earlier.get(passage.index, passage)
            if was_in and (former := waiting.get((words, was_in.text))):
                edits.append(_retargeted(former.pop(), link))
    return [edit for edit in edits if not edit.was.same(edit.now)]


def _known_by(link: Link) -> str:
    """Words that are an address change along with the target."""
    words = words_of(link)
    return "" if words.startswith(("http://", "https://", "www.")) else words


def _retargeted(old: Link, new: Link) -> Edit:
    edit = replacement(Change.LINK, mention_of(old), mention_of(new))
    was, now = (Excerpt.of(mention_of(link), link.href, target_of(link)) for link in (old, new))
    return replace(edit, was=was, now=now, link_words=words_of(old))
