"""A year of cycles on a changing site, on a fake clock. The argument is the hours between them, by default 1."""

import os
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.process import megabytes
from tests.support.installation import Installation, email_table, site_table
from tests.support.mailbox import Mailbox
from tests.support.site import Website
from tests.support.years import database_size, live_day

DAYS_PER_LINE = 28


def main(folder: Path, every_hours: int) -> None:
    with closing(Website()) as site, closing(Mailbox()) as mailbox:
        samepage = Installation(folder, email_table(mailbox) + site_table(site))
        print("day   CPU ms per cycle   memory MB   workers MB   database MB   mails")
        for first in range(0, 364, DAYS_PER_LINE):
            start = time.process_time()
            for day in range(first, first + DAYS_PER_LINE):
                live_day(samepage, site, day, every_hours)
                site.requests.clear()
            each = (time.process_time() - start) / DAYS_PER_LINE / 24 * every_hours * 1000
            own, size = psutil.Process().memory_info().rss / 1e6, database_size(samepage) / 1e6
            memory = f"{own:12.0f}{megabytes(os.getpid()) - own:13.0f}"
            print(f"{day + 1:3}{each:19.0f}{memory}{size:14.2f}{len(mailbox.take()):8}", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 1)
