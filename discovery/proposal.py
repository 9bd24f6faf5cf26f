"""Defines a proposal, which is a constraint or a catalog that discovery suggests, and follows it between cycles."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from constraints.constraint import Constraint, Rule
from constraints.findings import Quote
from pages.message import Message

# The search for inclusions.
FEWEST_PART_WORDS = 6  # with fewer, function words alone reach the ratio
LARGEST_WHOLE = 4  # times its part's words; a larger element has any few words by chance
MOST_PARTNERS = 32  # pages that one page is compared with; menus would otherwise pair every page with every other

# The size of one proposal.
MOST_PAGES = 50  # pages; on more, a program writes the copies, and drift watches them all anyway
MOST_ELEMENTS = 60_000  # elements on its pages, which every check of its constraint would have to parse
PLACES_PER_PAGE = 3


class SketchedPage(NamedTuple):
    """What discovery keeps of a page version, beside its statements. It is here so that storing it needs no NumPy."""

    elements: int
    edition: str
    list_size: int  # the number of its records, if it could be a catalog
    sketch: bytes


@dataclass(frozen=True, slots=True)
class Proposal:
    summary: Message  # what it would watch, as a person would name it
    reasons: tuple[Message, ...]  # why it is worth watching, a sentence each
    quotes: tuple[Quote, ...]  # one for each place, in the constraint's order
    constraint: Constraint | None = None  # None for a catalog, whose list page is the one quote's

    @property
    def kind(self) -> str:
        return self.constraint.kind.value if self.constraint else "catalog"

    @property
    def signature(self) -> str:
        """A key that is equal for proposals of the same rule, whatever their places say."""
        return self.constraint.signature if self.constraint else f"catalog {self.quotes[0].url}"

    @property
    def urls(self) -> set[str]:
        return {quote.url for quote in self.quotes}


def predecessors(new: Mapping[str, Proposal], old: Mapping[str, Proposal]) -> dict[str, str]:
    """Finds the key of the old proposal that each new one continues. No old one is continued twice.

    That is the one with the same key or else, as when a fact changed in all copies, the same places on two pages.
    """
    found = {key: key for key in new if key in old}
    holders = defaultdict(list)
    for old_key, proposal in old.items():
        for _, trait in () if old_key in found else _traits(proposal):
            holders[trait].append(old_key)
    shared: dict[tuple[str, str], list[str]] = defaultdict(list)
    for key, proposal in new.items():
        for url, trait in () if key in found else _traits(proposal):
            for old_key in holders[trait]:
                shared[key, old_key].append(url)
    for (key, old_key), urls in sorted(shared.items(), key=lambda each: -len(each[1])):
        if len(set(urls)) > 1 and key not in found and old_key not in found.values():
            found[key] = old_key
    return found


def _traits(proposal: Proposal) -> Iterator[tuple[str, object]]:
    """Yields each place's page with where the place is, and again with what it says. An edit seldom changes both."""
    if rule := proposal.constraint:
        for position, (place, said) in enumerate(zip(rule.places, proposal.quotes, strict=True)):
            role = (place.url, rule.kind, rule.kind is Rule.INCLUSION and not position)
            for trait in ((rule.compare, place), said.text, (said.text, said.marks)):
                yield place.url, (role, trait)
