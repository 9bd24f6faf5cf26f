"""Runs the reduction phase, which decides from the links between pages which of them are compared."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice, zip_longest

Links = Mapping[int, Sequence[int]]


def pair_pages(
    links: Links, sites: Mapping[int, str], source_hops: int, target_hops: int, most: int
) -> dict[int, list[int]]:
    """Returns each page's partners, at most `most` and the nearest first. Each partnership holds both ways.

    A link between sites pairs the pages within `source_hops` of its source with those within `target_hops` of its
    target. Within a site, a page is paired with those within `target_hops` of it.
    """
    inner, outer = _split(links, sites)
    reach = {page: _reach(page, inner, target_hops, most + 1) for page in sites}
    targets = {page: dict.fromkeys(outer[page][:most]) for page in sites}
    for source in (page for page in sites if outer[page]):
        for page in _reach(source, inner, source_hops, most + 1):
            if len(targets[page]) < most:
                targets[page].update(dict.fromkeys(outer[source][:most]))
    wanted = {}
    for page in sites:
        across = _by_turns((reach[target] for target in targets[page]), most)
        wanted[page] = _by_turns((across, reach[page][1:]), most) if across else reach[page][1:]
    return _grant(wanted, most)


def _split(links: Links, sites: Mapping[int, str]) -> tuple[Links, Links]:
    """Splits links into those within and between sites. Links to a much-linked page come last, as a menu's do."""
    # By order of magnitude, so that one new link seldom changes another page's partners.
    popularity = {page: count.bit_length() for page, count in Counter(chain.from_iterable(links.values())).items()}
    inner, outer = {}, {}
    for page, site in sites.items():
        targets = sorted(filter(sites.__contains__, links.get(page, ())), key=popularity.__getitem__)
        inner[page] = [target for target in targets if sites[target] == site]
        outer[page] = [target for target in targets if sites[target] != site]
    return inner, outer


def _reach(start: int, links: Links, hops: int, most: int) -> list[int]:
    """Returns the page itself, then those that it leads to, the nearest first."""
    found, done = {start: None}, 0
    for _ in range(min(hops, most)):
        frontier, done = list(found)[done:], len(found)
        for page in frontier:
            found.update(dict.fromkeys(links[page][:most]))
            if len(found) >= most:
                return list(found)[:most]
    return list(found)


def _by_turns(lists: Iterable[Sequence[int]], most: int) -> list[int]:
    """Takes the first of each list, then the second of each, and so on, without repeats."""
    found: dict[int, None] = {}
    for turn in zip_longest(*lists):
        found.update((page, None) for page in turn if page is not None)
        if len(found) >= most:
            break
    return list(islice(found, most))


def _grant(wanted: Links, most: int) -> dict[int, list[int]]:
    """Pairs pages in turns, so that each gets its first wish before any gets its second, while both have room."""
    partners: dict[int, list[int]] = {page: [] for page in wanted}
    for turn in zip_longest(*wanted.values()):
        for (page, own), other in zip(partners.items(), turn, strict=True):
            if other is not None and len(own) < most and len(partners[other]) < most and other not in own:
                own.append(other)
                partners[other].append(page)
    return partners
