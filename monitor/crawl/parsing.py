"""Decides where a document is read: here, until there is enough to repay worker processes."""

import time
from typing import Self

from monitor.crawl import tuning
from monitor.crawl.reading import Reading, read
from monitor.crawl.workers import WorkerError, Workers, cores
from pages.document import Document, Format, PageError


class Parser:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._workers = Workers(min(cores(), tuning.MOST_WORKERS), tuning.READING_SECONDS, tuning.READING_MEMORY)
        self._since = time.monotonic()
        self._cpu_spent = self._time_spent = 0.0  # seconds of parsing here
        self._is_busy = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.__exit__()

    def read(self, document: Document, with_markup: bool) -> Reading:
        """Raises PageError if it cannot be read. A PDF or a large page is read where it can be stopped."""
        if self._is_busy or len(document.body) > tuning.LARGEST_IN_PROCESS or document.format is Format.PDF:
            try:
                return self._workers.run(read, document, with_markup)
            except (WorkerError, MemoryError):
                seconds, memory = tuning.READING_SECONDS, tuning.READING_MEMORY >> 20
                raise PageError(f"it cannot be read within {seconds} seconds and {memory} MB") from None
        start, cpu = time.monotonic(), time.thread_time()
        reading = read(document, with_markup)
        now = time.monotonic()
        self._cpu_spent += time.thread_time() - cpu
        self._time_spent += now - start
        if self._cpu_spent > tuning.WORKER_START and self._time_spent > tuning.BUSY_SHARE * (now - self._since):
            self._is_busy = self._workers.count > 1
        return reading
