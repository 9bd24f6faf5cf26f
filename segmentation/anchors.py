"""Finds the anchors of a page, and groups those in like markup into series, each of which may be a list."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from pages.context import position_of
from pages.page import HEADINGS, Element, Link, Page, Passage, element_at, nearest
from segmentation import tuning
from segmentation.markup import (
    BlockPaths,
    detail_target,
    folder_or_script,
    holders_within,
    markup_kind,
    page_of,
    same_host,
    spans_lines,
)
from segmentation.prices import has_amount
from segmentation.reading import ListLayout
from segmentation.vocabulary import BUTTON_NAME

_UNLINKED_TAGS = frozenset({"tr", "li", "dt", "article", "div", "section", *HEADINGS})


@dataclass(eq=False, slots=True)
class Anchor:
    """The one part by which a record is recognised. It is usually the link on the record's title."""

    element: Element
    holders: tuple[Element | Passage, ...]  # the blocks around it, outermost first, then its line
    target: str | None = None  # the address that it links to
    titled: bool = False  # it has a text of its own, unlike a picture or a button
    in_prose: bool = False

    @property
    def detail_page(self) -> str | None:
        """The page that the anchor leads to, if that is on the list's own host."""
        url = page_of(self.target)
        return url if same_host(url, self.element.page.url) else None


class Series(NamedTuple):
    """Anchors in like markup, in page order."""

    layout: ListLayout
    anchors: list[Anchor]

    def unit(self, anchor: Anchor) -> Element | Passage:
        """Returns the largest element or line that holds this anchor and no other. Its record may be larger."""
        return anchor.holders[self.layout.level]

    def container(self, anchor: Anchor) -> Element:
        """Returns the element whose children are the units of this anchor and of its neighbours."""
        holder = anchor.holders[self.layout.level - 1]
        assert isinstance(holder, Element)
        return holder


def linked_series(
    links: list[Link], paths: BlockPaths, known: ListLayout | None, fewest: int = tuning.FEWEST_RECORDS
) -> Iterator[Series]:
    """Groups links into series by the blocks around them. In the `known` layout, a single link is enough."""
    by_path: dict[str, list[Link]] = defaultdict(list)
    for link in links:
        by_path[paths.around(link.element)[1]].append(link)
    for path, group in by_path.items():
        level = known.level if known and known.path == path else None
        if level or len(group) >= fewest:
            anchors = [
                Anchor(link.element, (*paths.around(link.element)[0], paths.line_of(link.element)), target)
                for link in group
                if (target := detail_target(link))
            ]
            for alike in _by_text(anchors):
                yield from _series(path, alike, level)


def unlinked_series(page: Page, elements: list[Element], paths: BlockPaths) -> Iterator[Series]:
    """Finds series for lists whose records lead nowhere: repeated blocks, and cells and lines with a price."""
    alike: dict[tuple[Element | None, str], list[Element]] = defaultdict(list)
    for element in elements:
        if element.tag in _UNLINKED_TAGS and element.start < element.end and not element.hidden:
            alike[element.parent, markup_kind(element)].append(element)
    by_path: dict[tuple[str, str], list[Anchor]] = defaultdict(list)
    for (_, kind), siblings in alike.items():
        if len(siblings) > tuning.FEWEST_RECORDS:
            blocks, path = paths.around(siblings[0])
            by_path[path, kind] += [Anchor(element, (*blocks, element)) for element in siblings]
    for cell in (cell for row in elements if row.tag == "tr" for cell in _cards_in(row)):
        blocks, path = paths.around(cell)
        by_path[path, cell.tag].append(Anchor(cell, (*blocks, cell)))
    broken = {element.parent for element in elements if element.tag == "br" and not element.hidden}
    broken = {holder for holder in broken if holder and (holder.tag != "td" or _priced_lines(holder) > 1)}
    for line in page.passages:
        if line.element in broken and _is_priced(line):
            blocks, path = paths.around(line.element)
            by_path[path, f"{line.element.tag} line"].append(Anchor(line.element, (*blocks, line.element, line)))
    for (path, kind), anchors in by_path.items():
        if len(anchors) > tuning.FEWEST_RECORDS:
            anchors.sort(key=lambda anchor: anchor.holders[-1].start)
            yield Series(ListLayout(f"{path} {kind}", len(anchors[0].holders) - 1), anchors)


def _cards_in(row: Element) -> list[Element]:
    """Returns a row's cells if it belongs to a grid, in which each cell has a price and several lines."""
    cells = [cell for cell in row.children if cell.start < cell.end and not cell.hidden]
    return cells if all(spans_lines(cell) and _is_priced(cell) for cell in cells) else []


def _by_text(anchors: list[Anchor]) -> list[list[Anchor]]:
    """Groups links by their text: pictures, each button's label, and the first and second titled link of a line."""
    labels = _button_labels(anchors)
    groups: dict[str | int, list[Anchor]] = defaultdict(list)
    in_line: dict[Element | Passage, set[str | None]] = defaultdict(set)
    for anchor in anchors:
        text, line = anchor.element.text, anchor.holders[-1]
        if (label := _text_or_target(anchor)) in labels:
            groups[label].append(anchor)
        elif not text:
            groups[""].append(anchor)
        elif len(earlier := in_line[line]) < tuning.LINKS_PER_LINE and anchor.target not in earlier:
            anchor.titled = True
            anchor.in_prose = isinstance(line, Passage) and _is_prose(anchor.element, line)
            groups[len(earlier)].append(anchor)
            earlier.add(anchor.target)
    _adopt_untitled(anchors, groups)
    return [*map(_without_prose_links, filter(None, groups.values())), *_mixed_buttons(anchors, groups)]


def _adopt_untitled(anchors: list[Anchor], groups: dict[str | int, list[Anchor]]) -> None:
    """Moves a few links without text to the titled group if they lead to like pages, as they only lack a title."""
    titled, empty = groups.get(0, []), groups.get("", [])
    targets = {page_of(anchor.target) for anchor in titled}
    folders = set(map(folder_or_script, targets))
    adopted = {a for a in empty if page_of(a.target) not in targets and folder_or_script(a.target) in folders}
    if adopted and len(adopted) < len(titled):
        for anchor in adopted:
            anchor.titled = True
        members = adopted.union(titled)
        groups[0] = [anchor for anchor in anchors if anchor in members]
        groups[""] = [anchor for anchor in empty if anchor not in adopted]


def _button_labels(anchors: list[Anchor]) -> set[str]:
    """Returns the link texts that recur, as buttons do. A link in both a list and its sidebar is still a title."""
    links = [link for link, _ in groupby((_text_or_target(anchor), anchor.target) for anchor in anchors)]
    often = max(tuning.LABEL_REPEATS, tuning.ROLE_SHARE * len(anchors))
    often = min(often, max(len(anchors) / 3, 2))  # in a short list, twice is often
    repeats, targets = Counter(label for label, _ in links), Counter(label for label, _ in set(links))
    return {label for label, n in repeats.items() if n >= often and (n >= tuning.LABEL_REPEATS or targets[label] > 1)}


def _text_or_target(anchor: Anchor) -> str:
    """Returns an anchor's text or, if it is an icon, the address that it leads to."""
    return anchor.element.text or anchor.target or ""


def _mixed_buttons(anchors: list[Anchor], groups: dict[str | int, list[Anchor]]) -> Iterator[list[Anchor]]:
    """Yields all the anchors as one group where each record has one button, whose label varies."""
    buttons = len(groups) > 1 and all(BUTTON_NAME.search(anchor.element.attr("class")) for anchor in anchors)
    if buttons and _level(anchors) == _level(max(groups.values(), key=len)):
        yield anchors


def _is_prose(link: Element, line: Passage) -> bool:
    """Says whether words lead up to a link. A date or a label in an element of its own does not count."""
    prefix = line.page.text[max(line.start, link.start - tuning.SHORT_LINE) : link.start]
    if not prefix:
        return False
    letters = sum(map(str.isalpha, prefix))
    if element_at(line.page, link.start - 1).end < link.start + 1:
        return letters > 3 * tuning.LONGEST_PREFIX
    return letters > tuning.LONGEST_PREFIX or prefix[-2:-1].islower()


def _without_prose_links(anchors: list[Anchor]) -> list[Anchor]:
    leading = [anchor for anchor in anchors if not anchor.in_prose]
    return leading if len(leading) >= tuning.USUAL * len(anchors) else anchors


def _series(path: str, anchors: list[Anchor], known_level: int | None) -> Iterator[Series]:
    """Yields the series that a group of links makes, with one anchor for each record."""
    anchors = _without_second_links(anchors)
    # Links that recur, as to a category, may stand beside a title, but records are told apart by the others.
    visits = Counter(target for target, _ in groupby(anchor.target for anchor in anchors))
    single = [anchor for anchor in anchors if visits[anchor.target] == 1]
    distinctive = single if len(single) >= tuning.USUAL * len(anchors) else anchors
    if not (level := _level(distinctive) or known_level):
        return
    if _share_a_price(anchors, level):
        by_container = {anchor.holders[level - 1]: anchor for anchor in anchors}
        level = _level(list(by_container.values())) or level
    if len(roles := _roles(anchors, level)) > 1:
        for role in roles:
            yield from _series(path, role, known_level)
        return
    if known_level and len(anchors) <= tuning.LABEL_REPEATS:
        level = known_level
    units = [list(inside) for _, inside in groupby(anchors, lambda anchor: anchor.holders[level])]
    if len(units) < len(anchors):  # a unit keeps the link that recurs least, and then the one to the commonest folder
        folders = Counter(folder_or_script(anchor.target) for anchor in single)
        anchors = [min(unit, key=lambda a: (visits[a.target], -folders[folder_or_script(a.target)])) for unit in units]
    yield Series(ListLayout(path, level), anchors)


def _without_second_links(anchors: list[Anchor]) -> list[Anchor]:
    """Drops the second of two links to one page, if many records have two. If few do, each is a record."""
    firsts = anchors[:1] + [after for before, after in pairwise(anchors) if before.target != after.target]
    return firsts if len(firsts) <= (1 - tuning.ROLE_SHARE) * len(anchors) else anchors


def _level(anchors: list[Anchor]) -> int | None:
    """Returns the depth in the markup at which neighbouring anchors separate, ignoring a few that do so deeper."""
    partings = []
    for before, after in pairwise(anchors):
        depth = len(before.holders)
        while before.holders[depth - 1] is not after.holders[depth - 1]:
            depth -= 1
        if depth < len(before.holders):
            partings.append(depth)
    return sorted(partings, reverse=True)[int(tuning.STRAY * (len(partings) + 1))] if partings else None


def _roles(anchors: list[Anchor], level: int) -> list[list[Anchor]]:
    """Splits a group of links that alternate, such as titles and authors, or the columns of a table."""
    units = [anchor.holders[level] for anchor in anchors]
    if _are_columns(anchors, level):
        traits: Sequence[object] = [position_of(unit) for unit in units if isinstance(unit, Element)]
    elif all(isinstance(unit, Element) and unit.tag != "td" and spans_lines(unit) for unit in units):
        traits = []  # each is a whole card, so its classes tell a state, such as being on sale
    else:
        traits = [_markup_of(anchor, level) for anchor in anchors]
    if not (apart := _taking_turns(traits)):
        # Addresses differ among the records of one list too, so they count only where nearly all take turns.
        traits = [folder_or_script(anchor.target) for anchor in anchors]
        apart = _taking_turns(traits)
        nearly_all = max((1 - tuning.STRAY / 2) * len(traits), 2 * tuning.LABEL_REPEATS)
        if sum(trait in apart for trait in traits) < nearly_all:
            return [anchors]
    roles: dict[object, list[Anchor]] = defaultdict(list)
    for anchor, trait in zip(anchors, traits, strict=True):
        roles[trait if trait in apart else None].append(anchor)
    return list(roles.values())


def _taking_turns(traits: Sequence[object]) -> set[object]:
    """Returns the traits that are common in a sequence, yet hardly ever occur twice in a row."""
    counts = Counter(traits)
    following = Counter(after for before, after in pairwise(traits) if before == after)
    least = max(tuning.ROLE_SHARE * max(counts.values(), default=0), tuning.FEWEST_RECORDS)
    return {trait for trait, count in counts.items() if count >= least and following[trait] < tuning.STRAY * count}


def _are_columns(anchors: list[Anchor], level: int) -> bool:
    """Says whether the anchors' cells are the fields of a row, and not a grid in which each cell is a record."""
    cells = [cell for anchor in anchors if isinstance(cell := anchor.holders[level], Element) and cell.tag == "td"]
    if len(cells) < len(anchors):
        return False
    rows = dict.fromkeys(cell.parent for cell in cells if cell.parent)
    table = nearest(cells[0], "table")
    header = next((e for e in table.descendants() if e.tag == "tr"), None) if table else None
    if header and sum(cell.tag == "th" for cell in header.children) > 1:
        return True
    filled = sum(cell.end - cell.start > 1 for row in rows for cell in row.children)
    return len(cells) < (1 - tuning.STRAY) * filled and not all(map(spans_lines, cells))


def _share_a_price(anchors: list[Anchor], level: int) -> bool:
    """Says whether containers hold several links and a price apart from them, so that each is one record."""
    counts = Counter(anchor.holders[level - 1] for anchor in anchors)
    if len(counts) == 1 or any(_is_priced(anchor.holders[level]) for anchor in anchors[: tuning.SAMPLE]):
        return False
    several = [(holder, count) for holder, count in counts.items() if count > 1][: tuning.SAMPLE]
    shared = sum(0 < _priced_lines(holder) < count for holder, count in several if count <= tuning.LABEL_REPEATS)
    return shared > tuning.USUAL * len(several)


def _is_priced(part: Element | Passage) -> bool:
    return has_amount(part.page, part.start, part.end)


def _priced_lines(holder: Element | Passage) -> int:
    return sum(map(_is_priced, holder.passages if isinstance(holder, Element) else [holder]))


def _markup_of(anchor: Anchor, level: int) -> object:
    """Returns the kinds of the elements with a class that lie between an anchor and its container."""
    container, unit = anchor.holders[level - 1 : level + 1]
    kinds = map(
        markup_kind, takewhile(lambda e: e is not container, holders_within(anchor.element, (unit.start, unit.end)))
    )
    return tuple(kind for kind in kinds if "." in kind or "/" in kind)
