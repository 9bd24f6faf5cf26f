"""Segmentation: its time as lists grow, and the paper's weights alone against the full weights.

`python -m benchmarks.segmentation [FOLDER]`. A folder of labelled sites has, for each, its pages and a `truth.json`.
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, pairwise
from math import inf
from pathlib import Path
from statistics import fmean, median
from time import process_time

from pages.document import Document
from pages.page import Page, Run, runs_within
from pages.words import fold
from segmentation.graph import DetailEvidence, Edge, features_of, shortest_path
from tests.support.layouts import HOST, SHOPS, items, pages_wanted, segmented

TIMED = ("cards with ratings and labelled prices", "table rows with a maker's link and a button", "lines between rules")
SIZES = (30, 500, 5000)
_AMOUNTS = count(10)
SKIP = 1.0  # as much as an interval that says nothing


@dataclass
class Labelled:
    page: Page
    details: dict[str, Page]
    records: list[tuple[str, str]]  # each one's detail page and its text without spaces


def time_sizes() -> None:
    times = [_time(name, 30) for name in SHOPS]
    print(f"ms of CPU for 30 records in {len(times)} layouts: median {median(times):.1f}, most {max(times):.1f}")
    print(f"{'ms of CPU by number of records':48}" + "".join(f"{size:>9}" for size in SIZES))
    for name in TIMED:
        print(f"{name:48}" + "".join(f"{_time(name, size):9.1f}" for size in SIZES))


def _time(name: str, size: int) -> float:
    shop, listed = SHOPS[name], items(size)
    wanted = pages_wanted(shop.list_page(listed))
    site = {HOST + item.path: shop.detail_page(item) for item in listed if HOST + item.path in wanted}
    times = []
    for _ in range(max(300 // size, 1)):
        # New prices each time, or they would come from the value parser's cache.
        page = shop.list_page([replace(item, amount=next(_AMOUNTS)) for item in listed])
        assert page.links  # resolving them is part of parsing
        start = process_time()
        found = segmented(page, site).segments
        times.append(process_time() - start)
        assert len(found) == size
    return 1000 * median(times)


def by_paper(runs: list[Run], case: Labelled) -> list[list[Run]]:
    """The paper's method, given the true region and every detail page, which the product has to find."""
    evidence = DetailEvidence(
        features_of(case.page, runs), {url: features_of(page, page.runs) for url, page in case.details.items()}
    )
    blocks = sorted((ones[0], ones[-1], url) for url, ones in evidence.unique.items() if ones)
    inside = {cut for first, last, _ in blocks for cut in range(first + 1, last + 1)}
    bounds = [(0, 0, ""), *blocks, (len(runs), len(runs), "")]
    longest = max(
        (after[0] - before[1] + 1 for before, after in zip(bounds, bounds[2:], strict=False)), default=len(runs)
    )
    longest = max(longest, *(b - a for a, b in pairwise(c for c in range(len(runs) + 1) if c not in inside)))

    def edges(start: int) -> Iterator[Edge]:
        for end in range(start + 1, min(start + longest, len(runs)) + 1):
            if end in inside:
                continue
            yield Edge(start, end, SKIP * (end - start), is_record=False)
            owners = [url for first, _, url in blocks if start <= first < end]
            if len(owners) > 1:
                return
            weights = (evidence.weight(start, end, url) for url in owners or case.details)
            yield Edge(start, end, min((weight for weight in weights if weight is not None), default=inf))

    path = shortest_path(len(runs), (edge for start in range(len(runs)) for edge in edges(start)))
    return [runs[edge.start : edge.end] for edge in path if edge.is_record]


def count_right(found: list[list[Run]], owners: dict[Run, str]) -> int:
    """Each true record is paired with one found record, the largest overlaps first."""
    overlaps = Counter((index, owners[run]) for index, runs in enumerate(found) for run in runs if run in owners)
    paired: set[int | str] = set()
    right = 0
    for pair, shared in overlaps.most_common():
        if paired.isdisjoint(pair):
            paired.update(pair)
            right += shared
    return right


def true_owners(case: Labelled) -> dict[Run, str]:
    """Finds the records' texts on the page, from the last backwards, since a page may list them twice."""
    runs = runs_within(case.page, 0, len(case.page.text))
    places = [run for run in runs for _ in _squeezed(case.page.text[run.start : run.end])]
    text, owners = "".join(_squeezed(case.page.text[run.start : run.end]) for run in runs), {}
    end = len(text)
    for url, record in reversed(case.records):
        if (start := text.rfind(record, 0, end)) >= 0:
            owners |= dict.fromkeys(places[start : start + len(record)], url)
            end = start
    return owners


def compare(title: str, sites: dict[str, list[Labelled]]) -> None:
    shares: dict[str, list[float]] = defaultdict(list)
    for cases in sites.values():
        right: Counter[str] = Counter()
        for case in cases:
            owners = true_owners(case)
            region = runs_within(case.page, min(run.start for run in owners), max(run.end for run in owners))
            right["all"] += len(owners)
            right["paper"] += count_right(by_paper(region, case), owners)
            segments = segmented(case.page, case.details).segments
            right["full"] += count_right([segment.extent.runs for segment in segments], owners)
        for weights in ("paper", "full"):
            shares[weights].append(right[weights] / right["all"])
    means = ", ".join(f"{weights} weights {fmean(values):.3f}" for weights, values in shares.items())
    print(f"features in the right record, mean of {len(sites)} {title}: {means}")


def generated() -> dict[str, list[Labelled]]:
    sites, listed = {}, items(12)
    for name, shop in SHOPS.items():
        site = shop.site(listed)
        records = [(HOST + item.path, _squeezed(shop.text(item))) for item in listed]
        sites[name] = [Labelled(site[f"{HOST}/list"], {url: site[url] for url, _ in records}, records)]
    return sites


def labelled(folder: Path) -> dict[str, list[Labelled]]:
    sites: dict[str, list[Labelled]] = defaultdict(list)
    for path in sorted(folder.glob("*/truth.json")):
        for truth in json.loads(path.read_text())["lists"]:
            page = _load(path.parent, truth["page"])
            records = [
                (_address(f"{HOST}/{record['detail']}"), _squeezed(record["text"])) for record in truth["records"]
            ]
            details = [_load(path.parent, record["detail"]) for record in truth["records"]]
            sites[path.parent.name].append(
                Labelled(page, {_address(detail.url): detail for detail in details}, records)
            )
    return sites


def _load(folder: Path, name: str) -> Page:
    return Page(Document(f"{HOST}/{name}", (folder / name).read_bytes()))


def _address(url: str) -> str:
    return url.partition("?")[0].removesuffix("index.html")


def _squeezed(text: str) -> str:
    return "".join(fold(text).split())


if __name__ == "__main__":
    time_sizes()
    compare("generated layouts", generated())
    for argument in sys.argv[1:]:
        compare("labelled sites", labelled(Path(argument)))
