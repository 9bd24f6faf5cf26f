"""The links that kept their words and got a new target."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from pages.edits.align import Pair
from pages.edits.edit import Change, Edit
from pages.page import Link, Mention, Page
from pages.statements import link_statement
from pages.targets import target_of, words_of
from pages.volatile import is_volatile


def link_edits(pairs: Sequence[Pair], old: Page, new: Page) -> list[Edit]:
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
    """Words that are an address change along with the target."""
    words = words_of(link)
    return "" if words.startswith(("http://", "https://", "www.")) else words


def _is_news(old: Link, new: Link) -> bool:
    return target_of(old) != target_of(new) and not any(is_volatile(*Mention.of_link(link)) for link in (old, new))
