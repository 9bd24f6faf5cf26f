"""Kills the daemon at seeded moments: `python -m benchmarks.crashes [KILLS] [FOLDER]`.

Given an empty folder on a file system of a few megabytes, it also fills that before each start.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.crashes import crash

LONGEST_LIFE = 0.8  # seconds; enough for a whole cycle with its mail

if __name__ == "__main__":
    kills, small_disk = int(sys.argv[1]) if sys.argv[1:] else 1000, sys.argv[2] if sys.argv[2:] else None
    with TemporaryDirectory() as logs, TemporaryDirectory(dir=small_disk) as folder:
        log = Path(logs, "daemon.log")
        faults, counts = crash(Path(folder), log, kills, seed=7, longest_life=LONGEST_LIFE, fill_disk=bool(small_disk))
        text = log.read_text()
    counts |= {"complaints of a full disk": text.count("disk"), "tracebacks": text.count("Traceback")}
    print(f"{kills} kills:", ", ".join(f"{count} {what}" for what, count in counts.items()))
    print("\n".join(faults) or "Every edit is one finding, mailed under one Message-ID, and the database is whole.")
    print(text[text.find("Traceback") :][:3000] if "Traceback" in text else "", end="")
    sys.exit(bool(faults))
