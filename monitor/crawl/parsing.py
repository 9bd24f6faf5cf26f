"""Decides where a document is read: here, until there is enough to repay worker processes."""

import time
from contextlib import suppress
from threading import Lock, Thread
from typing import Self

from monitor.crawl import tuning
from monitor.crawl.reading import Reading
from monitor.crawl.workers import WorkerError, Workers, cores
from pages.document import Document, Format, PageError

_SAMPLE = Document("http://localhost/", b"<p>1 May")


class Parser:
    """All crawls of a program share one. Its workers end when the last of them leaves its `with`."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._users = 0
        self._workers = _new_workers()
        self._is_busy = False  # all reading is left to the workers
        self._since = self._cpu_spent = self._time_spent = 0.0  # when parsing began here, and the seconds it took

    def __enter__(self) -> Self:
        with self._lock:
            if not self._users:
                self._since, self._cpu_spent, self._time_spent = time.monotonic(), 0, 0
            self._users += 1
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._workers.__exit__()
                self._workers, self._is_busy = _new_workers(), False

    def start_workers(self) -> None:
        """Returns at once. They load the parser meanwhile, and read all that follows."""
        if self._workers.count > 1 and not self._is_busy:
            self._is_busy = True
            for _ in range(self._workers.count):
                Thread(target=_warm, args=(self._workers,), daemon=True).start()

    def read(self, document: Document, is_known: bool) -> Reading:
        """Raises PageError if it cannot be read. A PDF or a large page is read where it can be stopped."""
        if self._is_busy or len(document.body) > tuning.LARGEST_IN_PROCESS or document.format is Format.PDF:
            try:
                return self._workers.run(_read, document, is_known)
            except (WorkerError, MemoryError):
                seconds, memory = tuning.READING_SECONDS, tuning.READING_MEMORY >> 20
                raise PageError(f"it cannot be read within {seconds} seconds and {memory} MB") from None
        start, cpu = time.monotonic(), time.thread_time()
        reading = _read(document, is_known)
        now = time.monotonic()
        self._cpu_spent += time.thread_time() - cpu
        self._time_spent += now - start
        if self._cpu_spent > tuning.WORKER_START and self._time_spent > tuning.BUSY_SHARE * (now - self._since):
            self.start_workers()
        return reading


def _new_workers() -> Workers:
    return Workers(min(cores(), tuning.MOST_WORKERS), tuning.READING_SECONDS, tuning.READING_MEMORY)


def _warm(workers: Workers) -> None:
    with suppress(WorkerError):  # the crawl has ended already
        workers.run(_read, _SAMPLE, False)


def _read(document: Document, is_known: bool) -> Reading:
    from monitor.crawl.skimming import read  # only a process that reads a page loads the parser

    return read(document, is_known)
