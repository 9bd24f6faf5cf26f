"""Sorts the pages that make one claim into the usual and the odd, from the index alone."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from discovery.suspects import tuning


class Claimant(NamedTuple):
    variant: int
    url: str
    site: str


@dataclass(frozen=True, slots=True)
class Contest:
    shape: int
    site: str | None  # None if it is between sites
    usual: list[str]  # addresses
    odd: list[list[str]]  # for each other variant
    odds: float  # of the usual against the odd: pages or, between sites, sites
    authority: bool = False  # the usual ones are on an authority site


def contests(shape: int, claimants: Iterable[Claimant], authorities: Collection[str] = ()) -> Iterator[Contest]:
    """One within each site that disagrees with itself, and one between the others."""
    sites: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for variant, url, site in sorted(claimants):
        sites[site][variant].append(url)
    united: dict[int, list[str]] = defaultdict(list)  # the sites that state one variant throughout
    for site, variants in sites.items():
        if len(variants) == 1:
            united[next(iter(variants))].append(site)
        elif odds := _odds(camps := sorted(variants.values(), key=len, reverse=True)):
            yield Contest(shape, site, camps[0], camps[1:], odds)
    if odds := _odds(sorted(united.values(), key=len, reverse=True)):
        ranked = sorted(united, key=lambda v: (not any(site in authorities for site in united[v]), -len(united[v])))
        usual, *odd = ([url for site in united[variant] for url in sites[site][variant]] for variant in ranked)
        yield Contest(shape, None, usual, odd, odds, any(site in authorities for site in united[ranked[0]]))


def _odds(camps: list[list[str]]) -> float:
    """Zero unless one variant is clearly the usual one, or there are just two. Products on a template have many."""
    if not 1 < len(camps) <= tuning.MOST_VARIANTS:
        return 0
    odds = len(camps[0]) / sum(map(len, camps[1:]))
    return odds if len(camps) == 2 or odds >= tuning.CLEAR_ODDS else 0
