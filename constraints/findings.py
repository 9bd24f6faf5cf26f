"""Defines a finding, which is something for a person to look at, and the quotes by which it shows its places."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from constraints.kinds import Kind, PlaceState
from pages.context import LONGEST_LABEL
from pages.document import is_source
from pages.message import Message
from pages.page import Element, Mention, Page, Passage, Span
from pages.places.text_fragment import TextFragment, fragments_for
from pages.sheets.workbook import cell_title, reference
from pages.statements import Statement, mention_of, statement_at

LONGEST_QUOTE = 600  # characters


@dataclass(frozen=True, slots=True)
class Quote:
    """What one place on a page says, with the point at issue marked."""

    url: str
    text: str
    marks: tuple[Span, ...] = ()  # the words or values at issue, in `text`; an empty span is where something is missing
    title: str = ""  # the title of the page
    select: str | None = None  # the element, as the page was when quoted
    was: str | None = None  # what it said before, if it changed
    was_marks: tuple[Span, ...] = ()
    target: str | None = None  # a link's target, where that is at issue; `text` then ends with it
    page_number: int | None = None  # in a PDF
    instead: tuple[str, ...] = ()  # if stale, and where known: for each mark, what a current place writes there
    label: str = ""  # the words that say what the marked value is
    probability: float | None = None  # the probability that it states the fact at issue, where that was weighed
    remark: Message | None = None  # what else a reader should know of this place
    fragments: tuple[TextFragment, ...] = ()  # the words by which a link finds the first mark on the page

    @property
    def marked(self) -> list[str]:
        return [self.text[start:end] for start, end in self.marks]


@dataclass(frozen=True, slots=True)
class Finding:
    """One problem for a person to look at, with its places sorted by their state."""

    kind: Kind
    key: str  # the same for as long as it is the same problem, and unique among all kinds
    summary: Message  # what is wrong, fit for a subject line
    reason: Message  # why these places were taken to be one fact
    stale: tuple[Quote, ...]  # the places to correct
    current: tuple[Quote, ...] = ()  # the places that they disagree with
    weight: float = 0.5  # from 0 to 1; among findings of a kind, the heaviest is shown first
    cause: Message | None = None  # findings with one cause are one entry in a mail
    memo: dict[str, Any] = field(default_factory=dict)  # JSON that its check needs in order to look again
    possible: tuple[Quote, ...] = ()  # places that may be stale; they cause no mail and no repair
    past: tuple[Quote, ...] = ()  # places with the old fact that were passed over as records of the past
    right: tuple[Quote, ...] = ()  # places that a person has said are right as they are
    unlisted: dict[PlaceState, int] = field(default_factory=dict)  # further places that were counted but not quoted

    def count(self, state: PlaceState) -> int:
        """Counts the places in a state, including those that are not listed."""
        return len(getattr(self, state)) + self.unlisted.get(state, 0)

    @property
    def places(self) -> list[tuple[PlaceState, Quote]]:
        return [(state, quote) for state in PlaceState for quote in getattr(self, state)]

    @property
    def flagged_state(self) -> PlaceState:
        """The state of the places that the finding is about."""
        return PlaceState.STALE if self.stale else PlaceState.POSSIBLE

    @property
    def flagged(self) -> tuple[Quote, ...]:
        """The places that the finding is about: the stale ones or, in a suspect that has none, the possible ones."""
        return self.stale or self.possible

    @property
    def urls(self) -> set[str]:
        return {quote.url for _, quote in self.places}

    @property
    def stale_urls(self) -> set[str]:
        return {quote.url for quote in self.flagged}


def quote(part: Passage | Element, marks: Iterable[Span] = (), target: str | None = None) -> Quote:
    """Quotes a part of a page, cut around the first mark. Marks count from the start of the part."""
    element = part.element if isinstance(part, Passage) else part
    suffix = f" {target[-LONGEST_QUOTE // 2 :]}" if target else ""
    marks = sorted(marks)
    text, spans = cut(part.text.replace("\n", " "), marks, LONGEST_QUOTE - len(suffix))
    if suffix:
        spans += ((len(text) + 1, len(text) + len(suffix)),)
    numbers = (e.attr("data-pdf-page") for e in (element, *element.ancestors()) if e.tag == "section")
    number = next((int(number) for number in numbers if number.isdecimal()), None)
    page, select = part.page, element.selector
    fragments = () if number else fragments_for(part, marks[0] if marks else None)
    found = Quote(page.url, text + suffix, spans, title_at(element), select, target=target, page_number=number)
    return replace(found, fragments=fragments, label="" if target else _label_of(part, marks))


def _label_of(part: Passage | Element, marks: list[Span]) -> str:
    """Returns the label of the first mark in a short part, such as a cell, which does not say what it is itself."""
    if not (marks and 0 < len(part.text) <= LONGEST_LABEL):
        return ""
    start, end = (part.start + at for at in marks[0])
    passage = part.page.passage_at(start)
    if not passage.start <= start < end <= passage.end:
        return ""
    statement = statement_at(Mention(passage, (start - passage.start, end - passage.start)))
    return statement.label[:LONGEST_LABEL] if statement.value or statement.context.label else ""


def quote_statement(statement: Statement, page: Page) -> Quote:
    """Quotes a statement from the version of its page that it was read from."""
    passage, span = mention = mention_of(statement, page)
    if statement.href:
        link = next(each for each in page.links if each.href == statement.href and Mention.of_link(each) == mention)
        found = quote(passage if link.element.text else link.element, target=link.href)
    else:
        found = quote(passage, [span])
    return replace(found, label=statement.label[:LONGEST_LABEL])


def joined(quotes: Iterable[Quote]) -> tuple[Quote, ...]:
    """Merges the quotes of each passage into one with all their marks. Where marks overlap, the first stands."""
    found: dict[tuple[str, str | None, str], Quote] = {}
    for each in quotes:
        first = found.setdefault(key := (each.url, each.select, each.text), each)
        if first is not each and not any(spans_meet(mine, theirs) for mine in each.marks for theirs in first.marks):
            marks, instead = (*first.marks, *each.marks), (*first.instead, *each.instead)
            order = sorted(range(len(marks)), key=marks.__getitem__)
            was_marks = {*first.was_marks, *(each.was_marks if each.was == first.was else ())}
            found[key] = replace(
                first,
                marks=tuple(marks[at] for at in order),
                instead=tuple(instead[at] for at in order) if len(instead) == len(marks) else (),
                was_marks=tuple(sorted(was_marks)),
                remark=first.remark or each.remark,
            )
    return tuple(found.values())


def spans_meet(first: Span, second: Span) -> bool:
    return first == second or (first[0] < second[1] and second[0] < first[1])


def cut(text: str, marks: Iterable[Span], longest: int = LONGEST_QUOTE) -> tuple[str, tuple[Span, ...]]:
    """Cuts a text to at most `longest` characters around the first mark, and returns it with the marks that remain."""
    spans = sorted(marks)
    if len(text) <= longest:
        return text, tuple(spans)
    room = longest - 2  # for an ellipsis at each end
    first, last = spans[0] if spans else (0, 0)
    start = max(0, min(first - max(room - (last - first), 0) // 2, len(text) - room))
    end = start + room
    prefix, suffix = "…" * (start > 0), "…" * (end < len(text))
    shift = len(prefix) - start
    kept = tuple((left + shift, min(right, end) + shift) for left, right in spans if start <= left <= end)
    return prefix + text[start:end] + suffix, kept


def find_quote(quote: Quote, page: Page) -> list[tuple[Passage | Element, int]]:
    """Finds the parts of a page that a quote may be of, each with the offset from a mark to the page's text."""
    page = page.part_for(quote.select)
    text = quote.text[: quote.marks[-1][0] - 1] if quote.target else quote.text
    selected = page.select(quote.select) if quote.select else []
    # The page may have changed elsewhere since it was quoted, and a selector counts positions.
    for parts in ([p for element in selected for p in element.passages], selected, page.passages):
        found = [(part, part.start + shift) for part in parts if (shift := _shift(text, part.text)) is not None]
        if found and (len(found) == 1 or parts is not page.passages):
            return found
    return []


def quoted_links(quote: Quote, part: Passage | Element) -> list[Element]:
    """Returns the links in a part of a page that have the quote's target."""
    links = (link.element for link in part.page.links if link.href == quote.target)
    return [link for link in links if part.start <= link.start <= part.end]


def _shift(quoted: str, text: str) -> int | None:
    text = text.replace("\n", " ")
    if quoted == text:
        return 0
    core = quoted.removeprefix("…").removesuffix("…")
    if core == quoted or text.count(core) != 1:
        return None
    return text.find(core) - quoted.startswith("…")


def title_at(element: Element) -> str:
    """Gives the title of the cell that an element of a source's page is, or else the title of its page."""
    if not (is_source(element.page.url) and element.tag == "td" and (row := element.parent) and row.parent):
        return element.page.title
    cell = reference(row.parent.attr("data-sheet"), int(row.attr("data-number")), row.children.index(element))
    return cell_title(element.page.title, cell, row.attr("data-row"), element.attr("data-column"))
