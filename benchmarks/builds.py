"""`diff` and `scan` on two builds of a real manual that differ in ten pages."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.process import samepage

MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
FACT = "<p>The yearly fee for supporting members is {}.</p></body>"


def main(folder: Path, pages: int) -> None:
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


if __name__ == "__main__":
    for count in (100, 1000):
        with TemporaryDirectory() as scratch:
            main(Path(scratch), count)
