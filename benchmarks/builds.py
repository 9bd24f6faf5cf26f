"""Times `diff` and `scan` on two builds.

python -m benchmarks.builds manual [PAGES ...]     a real manual, with ten pages edited
python -m benchmarks.builds prices [PRICES ...]    one page on which every price changes
"""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.process import samepage

MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
FACT = "<p>The yearly fee for supporting members is {}.</p></body>"


def manual(folder: Path, pages: int) -> None:
    for build in ("old", "new"):
        (folder / build).mkdir()
        for number, file in enumerate(sorted(MANUAL.glob("*.html"))[:pages]):
            copy = Path(shutil.copy(file, folder / build))
            if number < 11:
                fee = "$1,350" if build == "new" and number else "$1,200"
                copy.write_text(copy.read_text().replace("</body>", FACT.format(fee)))
    diff = samepage(folder, "diff", "old", "new", "--json")
    assert len(json.loads(diff.output)["findings"]) == 1
    print(f"{pages:,} pages: diff {diff}; scan {samepage(folder, 'scan', 'new')}")


def prices(folder: Path, count: int) -> None:
    for build, cents in (("old", 50), ("new", 75)):
        (folder / build).mkdir()
        rows = "".join(f"<tr><td>Locker {number}<td>${100 + number}.{cents}" for number in range(count))
        (folder / build / "index.html").write_text(f"<h1>Lockers</h1><table><tr><th>Item<th>Price{rows}</table>")
        (folder / build / "about.html").write_text("<h1>About</h1><p>We rent lockers.")
    print(f"{count:,} prices: diff {samepage(folder, 'diff', 'old', 'new', '--json')}")


if __name__ == "__main__":
    parts = {"manual": (manual, (100, 1000)), "prices": (prices, (1000, 10_000))}
    for part, sizes in (parts[name] for name in sys.argv[1:2] or parts):
        for size in map(int, sys.argv[2:] or sizes):
            with TemporaryDirectory() as scratch:
                part(Path(scratch), size)
