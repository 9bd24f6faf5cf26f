"""How often a place is found again: after seeded redesigns, and between real versions of pages.

    python -m benchmarks.places DATA [--seed N] [--pages N] [--show]

Places are elements with text: paragraphs, cells, items, headings, inline elements, lists and sections. Half are chosen
among those with a digit, and each of these has its value changed in the same edit. On every page one more place is
deleted, and finding it anywhere is wrong. An element whose text stands twice on its page between the same lines is left
out, since after a reordering nothing says which is which.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from bs4 import BeautifulSoup

from benchmarks.redesign import MARK, change_value, redesign
from pages.document import Document, PageError
from pages.page import Element, Page
from pages.places.naming import place_at
from pages.places.search import find_again, look_at
from pages.places.spot import Spot

TAGS = ["p", "td", "li", "dd", "h2", "h3", "span", "strong", "b", "address", "ul", "table", "section"]
PLACES_PER_PAGE = 6
LARGEST_PAGE = 150_000  # bytes, to keep the run short
Trial = tuple[str, Spot, Page, Spot | None]  # its sort, the place, the later page, and where it is on that


def read_pages(folder: Path) -> dict[str, Page]:
    pages = {}
    for file in sorted(folder.rglob("*.htm*")):
        url = f"https://site.test/{file.relative_to(folder).as_posix()}"
        try:
            pages[url] = Page(Document(url, file.read_bytes()))
        except PageError:
            continue
    return pages


def redesign_trials(data: Path, seed: int, per_site: int) -> Iterator[Trial]:
    rng = random.Random(seed)
    sites = {case.name.rpartition("-")[0]: case / "before" for case in sorted(data.glob("drift/*/"))}
    for folder in (*sites.values(), *sorted(data.glob("catalog/*/"))):
        files = [file for file in sorted(folder.rglob("*.htm*")) if file.stat().st_size < LARGEST_PAGE]
        for file in rng.sample(files, min(per_site, len(files))):
            yield from _redesigned(Document("https://site.test/", file.read_bytes()).decode()[1], rng)


def real_trials(data: Path, seed: int) -> Iterator[Trial]:
    """The lines that the maintainers corrected, and a sample of the lines that a line-by-line diff finds unchanged."""
    rng = random.Random(seed)
    for case in sorted(data.glob("drift/*/")):
        labels = json.loads((case / "case.json").read_text())
        before = read_pages(case / "before")
        for url, new in (read_pages(case / "after") | read_pages(case / "fixed")).items():
            if old := before.get(url):
                yield from _between(old, new, labels["old"], labels["new"], rng)


def _between(old: Page, new: Page, said: str, says: str, rng: random.Random) -> Iterator[Trial]:
    matcher = SequenceMatcher(None, old.text.split("\n"), new.text.split("\n"), autojunk=False)
    pairs = [
        (what, old.passages[i], new.passages[j])
        for what, a, a_end, b, b_end in matcher.get_opcodes()
        if a_end - a == b_end - b and old.text and new.text
        for i, j in zip(range(a, a_end), range(b, b_end), strict=True)
    ]
    same = [(one, other) for what, one, other in pairs if what == "equal"]
    for one, other in rng.sample(same, min(PLACES_PER_PAGE, len(same))):
        yield "real, line unchanged", Spot.of(one), new, Spot.of(other)
    for what, one, other in pairs:
        if what == "replace" and said in one.text and says in other.text:
            yield "real, line corrected", Spot.of(one), new, Spot.of(other)


def _redesigned(markup: str, rng: random.Random) -> Iterator[Trial]:
    soup = BeautifulSoup(markup[max(markup.lower().find("<html"), 0) :], "lxml")
    elements = [element for element in soup.find_all(TAGS) if 1 < len(element.get_text(strip=True)) < 3000]
    with_digits = [element for element in elements if any(map(str.isdigit, element.get_text()))]
    chosen = [e for pool in (with_digits, elements) for e in rng.sample(pool, min(PLACES_PER_PAGE // 2, len(pool)))]
    doomed = rng.sample([e for e in elements if e.name in ("p", "li", "td")] or [None], 1)[0]
    for number, element in enumerate(filter(None, (*chosen, doomed))):
        element[MARK] = str(number)
    old = _page(soup)
    for element in chosen[: min(PLACES_PER_PAGE // 2, len(with_digits))]:
        change_value(element, soup.get_text(), rng)
    if doomed:
        (doomed.parent if doomed.name == "td" else doomed).decompose()
    if soup.body and soup.body.contents:
        redesign(soup, rng)
    new = _page(soup)
    after = {element.attr(MARK): element for element in new.select(f"[{MARK}]") if element.text}
    for element in old.select(f"[{MARK}]"):
        if element.text.strip() and not _has_twin(element):
            truth = after.get(element.attr(MARK))
            sort = "deleted" if not truth else "text kept" if truth.words == element.words else "value changed"
            yield f"redesign, {sort}", Spot.of(element), new, truth and Spot.of(truth)


def _has_twin(element: Element) -> bool:
    """Whether the page has the same text between the same lines again, so that nothing but order tells them apart."""
    text = "\n".join(_company(Spot.of(element))[1])
    return element.page.text.find(text, element.page.text.find(text) + 1) >= 0


def _page(soup: BeautifulSoup) -> Page:
    return Page(Document("https://site.test/", str(soup).encode(), "text/html; charset=utf-8"))


def result_of(place: Spot, page: Page, truth: Spot | None) -> tuple[str, Spot | None]:
    found = find_again(look_at(place, place_at(place)), page).spot
    if not found:
        return "unsure", None
    return "found" if truth and _covers(found, truth) else "wrong", found


def _covers(found: Spot, truth: Spot) -> bool:
    """It may take in or leave out a little, such as the colon after a label."""
    (start, end), (true_start, true_end) = found.span, truth.span
    shared = min(end, true_end) - max(start, true_start)
    return shared >= 0.8 * max(true_end - true_start, end - start - 2)


def _company(spot: Spot) -> tuple[str, list[str]]:
    first, last = spot.lines[0].passage.index, spot.lines[-1].passage.index
    return spot.live, [passage.text for passage in spot.page.passages[max(first - 1, 0) : last + 2]]


def _describe(spot: Spot | None) -> str:
    return repr(" / ".join(line[:50] for line in (_company(spot)[0], *_company(spot)[1][:3]))) if spot else "nothing"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--pages", type=int, default=16, help="redesigned for each site")
    parser.add_argument(
        "--show", action="store_true", help="print each miss: the place, where it is, and what was found"
    )
    options = parser.parse_args()
    tallies: dict[str, Counter[str]] = {}
    for trials in (redesign_trials(options.data, options.seed, options.pages), real_trials(options.data, options.seed)):
        for sort, place, page, truth in trials:
            result, found = result_of(place, page, truth)
            for name in (sort, *([f"{sort.partition(',')[0]}, all that remain"] if truth else [])):
                tallies.setdefault(name, Counter())[result] += 1
            if options.show and result != ("found" if truth else "unsure"):
                print(f"{sort}: {result}", *map(_describe, (place, truth, found)), sep="\n    ")
    for name, tally in sorted(tallies.items()):
        shares = ", ".join(f"{result} {tally[result] / tally.total():.1%}" for result in ("found", "unsure", "wrong"))
        print(f"{name:28} {tally.total():5} places: {shares}")


if __name__ == "__main__":
    main()
