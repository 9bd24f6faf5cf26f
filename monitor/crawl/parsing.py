"""Has documents read, several at a time: here, until there are enough to repay worker processes."""

import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from itertools import count, repeat
from threading import Lock, Thread
from typing import Self, TypeVar

from monitor.crawl import tuning
from monitor.crawl.reading import Reading, Unread
from monitor.crawl.workers import WorkerError, Workers, cores
from pages.document import Document, Format, PageError
from pages.message import say

T = TypeVar("T")
# A task that yields each document that it wants read. It gets the reading, or there PageError is raised in it.
Reads = Generator[Unread, Reading, T]

_SAMPLE = Unread(Document("http://localhost/", b"<p>1 May"), is_known=False)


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

    def drive(self, tasks: Iterable[Reads[T]]) -> list[T]:
        """Runs each task up to its document, reads those in one go, and runs the tasks on. Gives their results."""
        results: dict[int, T] = {}
        turns: Iterable[tuple[int, Reads[T], Reading | Exception | None]] = zip(count(), tasks, repeat(None))
        while turns:
            waiting: list[tuple[int, Reads[T], Unread]] = []
            for number, task, answer in turns:
                try:
                    waiting.append((number, task, _resume(task, answer)))
                except StopIteration as end:
                    results[number] = end.value
            answers = self._answer([unread for *_, unread in waiting])
            turns = [(number, task, answer) for (number, task, _), answer in zip(waiting, answers, strict=True)]
        return [results[number] for number in sorted(results)]

    def _answer(self, unread: Sequence[Unread]) -> list[Reading | Exception]:
        """For each, its reading or what went wrong. A PDF or a large page is read where it can be stopped."""
        if not unread:
            return []
        if not (self._is_busy or any(map(_is_risky, unread))):
            return self._read_here(unread)
        try:
            return self._workers.run(_read_all, unread)
        except WorkerError:  # one of them is to blame
            return [self._answer([each])[0] for each in unread] if len(unread) > 1 else [_past_the_caps()]

    def _read_here(self, unread: Sequence[Unread]) -> list[Reading | Exception]:
        start, cpu = time.monotonic(), time.thread_time()
        readings = _read_all(unread)
        now = time.monotonic()
        self._cpu_spent += time.thread_time() - cpu
        self._time_spent += now - start
        if self._cpu_spent > tuning.WORKER_START and self._time_spent > tuning.BUSY_SHARE * (now - self._since):
            self.start_workers()
        return readings


def _resume(task: Reads[T], answer: Reading | Exception | None) -> Unread:
    if answer is None:
        return next(task)
    return task.throw(answer) if isinstance(answer, Exception) else task.send(answer)


def _is_risky(unread: Unread) -> bool:
    return len(unread.document.body) > tuning.LARGEST_IN_PROCESS or unread.document.format is Format.PDF


def _past_the_caps() -> PageError:
    return PageError(
        say(
            "it cannot be read within {seconds} seconds and {size} MB",
            seconds=tuning.READING_SECONDS,
            size=tuning.READING_MEMORY >> 20,
        )
    )


def _new_workers() -> Workers:
    return Workers(min(cores(), tuning.MOST_WORKERS), tuning.READING_SECONDS, tuning.READING_MEMORY)


def _warm(workers: Workers) -> None:
    with suppress(WorkerError):  # the crawl has ended already
        workers.run(_read_all, [_SAMPLE])


def _read_all(unread: Sequence[Unread]) -> list[Reading | Exception]:
    from monitor.crawl.skimming import read  # only a process that reads a page loads the parser

    readings: list[Reading | Exception] = []
    for each in unread:
        try:
            readings.append(read(*each))
        except MemoryError:
            readings.append(_past_the_caps())
        except Exception as error:  # noqa: BLE001 - one bad page must not fail those that are read with it
            readings.append(error)
    return readings
