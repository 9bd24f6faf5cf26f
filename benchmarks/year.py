"""A year of hourly cycles on a changing site, on a fake clock."""

import os
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.process import megabytes
from tests.support.installation import Installation, email_table, site_table
from tests.support.mailbox import Mailbox
from tests.support.site import Website
from tests.support.years import database_size, live_day

DAYS_PER_LINE = 28


def main(folder: Path) -> None:
    with closing(Website()) as site, closing(Mailbox()) as mailbox:
        samepage = Installation(folder, email_table(mailbox) + site_table(site))
        print("day   CPU ms per cycle   memory MB   database MB   mails")
        for first in range(0, 364, DAYS_PER_LINE):
            start = time.process_time()
            for day in range(first, first + DAYS_PER_LINE):
                live_day(samepage, site, day)
                site.requests.clear()
            each = (time.process_time() - start) / DAYS_PER_LINE / 24 * 1000
            memory, size = megabytes(os.getpid()), database_size(samepage) / 1e6
            print(f"{day + 1:3}{each:19.0f}{memory:12.0f}{size:14.2f}{len(mailbox.take()):8}", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
