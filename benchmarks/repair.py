"""Repairs real sites' drift, and compares the result with the maintainers' own later correction.

Each case is a folder with `before/`, `after/`, `fixed/` and a `case.json` that names the old text and the stale pages.

caught    a finding quotes the old text on a stale page
agrees    there, the repaired words and the word on each side of them read as on the maintainers' page
damaged   of all files written for any finding: by another parser, text outside the quotes or markup outside a list
          item changed, or undoing did not give the old bytes back
"""

import argparse
import json
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain
from pathlib import Path
from urllib.parse import unquote

from bs4 import BeautifulSoup

from constraints.findings import Quote
from constraints.kinds import Kind
from monitor.app import Monitor
from monitor.cycle.check.settle import settle
from monitor.cycle.crawl.folder import store_folder
from monitor.cycle.repair.apply import apply_repair, undo_repair
from monitor.cycle.repair.plan import Patch
from monitor.store.findings import load_findings, matching
from pages.document import Document
from pages.page import Page
from pages.terms import terms_of
from pages.words import fold

SITE = "https://site.example/"


def check(monitor: Monitor, root: Path) -> None:
    store_folder(monitor, monitor.config.sites[0], root)
    settle(monitor, confirm=False)


def squeezed(text: str) -> str:
    return "".join(fold(text).split())


def lines_of(page: Page) -> list[tuple[str, ...]]:
    """The words of each passage."""
    return [tuple(term.key for term in terms_of(passage.text, finely=True)) for passage in page.passages]


def changes(old: Sequence, new: Sequence) -> list[tuple[range, range]]:
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if old != new else []
    return [(range(i, next_i), range(j, next_j)) for tag, i, next_i, j, next_j in steps if tag != "equal"]


def agrees(patch: Patch, fixed_body: bytes, old_text: str) -> bool:
    old, new, fixed = (Page(Document(patch.url, body)) for body in (patch.old.body, patch.new, fixed_body))
    if old.text == new.text:
        before, after, theirs = ({link.url or link.href for link in page.links} for page in (old, new, fixed))
        return after - before <= theirs - before
    was, theirs = (spaced(chain.from_iterable(lines_of(page))) for page in (old, fixed))
    verdicts = [
        ours in theirs and (theirs.count(ours) > was.count(ours) or theirs.count(stale) < was.count(stale))
        for stale, ours in changed_points(old, new, old_text)
    ]
    return bool(verdicts) and all(verdicts)


def changed_points(old: Page, new: Page, old_text: str) -> Iterator[tuple[str, str]]:
    """The words before and after each change to a labelled passage or a list, with a word of context."""
    before, after = lines_of(old), lines_of(new)
    for gone, come in changes(before, after):
        if len(gone) != len(come):
            yield with_word_before(before, gone), with_word_before(after, come)
            continue
        for i, j in zip(gone, come, strict=True):
            if squeezed(old_text) in squeezed(old.passages[i].text):
                for was, now in changes(before[i], after[j]):
                    yield with_neighbours(before[i], was), with_neighbours(after[j], now)


def with_neighbours(words: Sequence[str], part: range) -> str:
    return spaced(words[max(part.start - 1, 0) : part.stop + 1])


def with_word_before(lines: list[tuple[str, ...]], part: range) -> str:
    lead = lines[part.start - 1][-1:] if part.start else ()
    return spaced(chain(lead, *lines[part.start : max(part.stop, part.start + 1)]))


def spaced(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "


def damages(patch: Patch, quotes: list[Quote]) -> bool:
    old, new = (BeautifulSoup(body, "lxml") for body in (patch.old.body, patch.new))
    items = sum(mark[0] == mark[1] or not text for q in quotes for mark, text in zip(q.marks, q.instead, strict=False))
    markup = changes(*([tag.name for tag in soup.find_all()] for soup in (old, new)))
    if len(markup) > items or any(gone and come for gone, come in markup):
        return True
    quoted = " ".join(squeezed(quote.text) for quote in quotes)
    lost = Counter(re.findall(r"\w+", old.get_text(" "))) - Counter(re.findall(r"\w+", new.get_text(" ")))
    return any(squeezed(word) not in quoted for word in lost)


def replay(folder: Path, scratch: Path) -> tuple[str, int, int]:
    """The verdict on the labelled finding, and how many files were written and damaged for all findings."""
    case, root = json.loads((folder / "case.json").read_text()), scratch / "root"
    shutil.copytree(folder / "before", root, copy_function=shutil.copyfile)
    (scratch / "samepage.toml").write_text(f'[[site]]\nurl = "{SITE}"\nroot = "root"\n')
    with Monitor.open(scratch / "samepage.toml") as monitor:
        check(monitor, root)
        shutil.copytree(folder / "after", root, copy_function=shutil.copyfile, dirs_exist_ok=True)
        for name in case["removed"]:
            (root / name).unlink()
        check(monitor, root)
        with monitor.store.read() as db:
            found = load_findings(db, *matching([Kind.DRIFT]))
        verdicts, written, damaged = [], 0, 0
        for stored in found:
            repair = apply_repair(monitor, stored.id, "benchmark")
            patches = {patch.url: patch for patch in repair.patches if not patch.refusal}
            if patches:
                undo_repair(monitor, stored.id)
            for url, patch in patches.items():
                quotes = [quote for quote in stored.finding.stale if quote.url == url]
                written, damaged = (
                    written + 1,
                    damaged + (damages(patch, quotes) or patch.path.read_bytes() != patch.old.body),
                )
            reasons = {each.url: each.reason for each in repair.declined} | {p.url: p.refusal for p in repair.patches}
            for url in {quote.url for quote in stored.finding.stale if is_labelled(quote, case)}:
                if url not in patches:
                    verdicts.append(f"declined: {reasons[url]}")
                else:
                    fixed = (folder / "fixed" / patches[url].name).read_bytes()
                    verdicts.append("agrees" if agrees(patches[url], fixed, case["old"]) else "differs")
    return "agrees" if "agrees" in verdicts else min(verdicts, default="missed"), written, damaged


def is_labelled(quote: Quote, case: dict) -> bool:
    name = unquote(quote.url.removeprefix(SITE))
    is_stale = name in case["stale"] or f"{name}index.html" in case["stale"]
    return is_stale and squeezed(case["old"]) in squeezed(quote.text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds the cases")
    parser.add_argument("names", nargs="*", help="only the cases whose names start so")
    args = parser.parse_args()
    results = []
    for path in sorted(args.data.rglob("case.json")):
        if path.parent.name.startswith(tuple(args.names) or "") and (path.parent / "fixed").is_dir():
            with tempfile.TemporaryDirectory() as scratch:
                results.append(result := replay(path.parent, Path(scratch)))
            if result[0] != "agrees" or result[2]:
                print(f"{path.parent.name}: {result[0]}{', DAMAGED' * bool(result[2])}", flush=True)
    verdicts = Counter(verdict.partition(":")[0] for verdict, _, _ in results)
    caught = len(results) - verdicts["missed"]
    print(
        f"caught {caught} of {len(results)}; agrees {verdicts['agrees']} ({verdicts['agrees'] / max(caught, 1):.0%}), "
        f"differs {verdicts['differs']}, declined {verdicts['declined']}; "
        f"damaged {sum(damaged for _, _, damaged in results)} of {sum(written for _, written, _ in results)} files"
    )


if __name__ == "__main__":
    main()
