"""Prints the first ten suspects of each site in a data folder, for reading.

    python -m benchmarks.suspects DATA

A site of `DATA/drift` is taken as it stood after the edit of each of its cases; a suspect is printed once.
"""

import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

from benchmarks.places import read_pages
from constraints.findings import Finding
from discovery.suspects.contests import Claimant, contests
from discovery.suspects.judge import judge
from discovery.suspects.keys import Claim, claims_of
from pages.page import Page

READ = 10


def suspects_of(pages: dict[str, Page]) -> list[Finding]:
    claims = {url: claims_of(page) for url, page in pages.items()}
    by_shape = defaultdict(list)
    for url, found in claims.items():
        for shape, claim in found.items():
            by_shape[shape].append(Claimant(claim.variant, url, "site"))

    def claim_on(shape: int, url: str) -> Claim:
        return claims[url][shape]

    judged = (judge(c, partial(claim_on, shape)) for shape, rows in by_shape.items() for c in contests(shape, rows))
    return sorted(filter(None, judged), key=lambda finding: -finding.weight)


def main(data: Path) -> None:
    sites: dict[str, dict[str, Finding]] = defaultdict(dict)
    for case in sorted([*data.glob("drift/*/"), *data.glob("quiet/*/")]):
        for finding in suspects_of(read_pages(case / "before") | read_pages(case / "after")):
            sites[case.name.rpartition("-")[0]].setdefault(finding.key, finding)
    for folder in sorted(data.glob("catalog/*/")):
        sites[folder.name] = {finding.key: finding for finding in suspects_of(read_pages(folder))}
    for site, found in sites.items():
        for finding in sorted(found.values(), key=lambda finding: -finding.weight)[:READ]:
            print(f"{site} {finding.weight:.2f} {finding.summary}. {finding.reason}")
            for place in (finding.stale[0], finding.current[0]):
                print(f"    {place.url}  {place.text[max(place.marks[0][0] - 80, 0) :][:160]}")
    print(f"{sum(min(len(found), READ) for found in sites.values())} suspects")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
