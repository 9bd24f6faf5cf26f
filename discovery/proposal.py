"""A proposal: a constraint or a catalog that discovery suggests."""

from dataclasses import dataclass

from constraints.constraint import Constraint
from constraints.findings import Quote
from pages.message import Message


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
        """The same for the same rule, whatever its places say."""
        return self.constraint.signature if self.constraint else f"catalog {self.quotes[0].url}"

    @property
    def urls(self) -> set[str]:
        return {quote.url for quote in self.quotes}
