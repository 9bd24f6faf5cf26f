"""Threads that wait on the network, so that the thread that directs them can always stop."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread
from typing import Generic, Self, TypeVar

from monitor.crawl.errors import StoppedError
from monitor.crawl.tuning import JOBS_AHEAD, LEAST_WORKING, RUN_JOBS, RUN_SECONDS, STOP_POLL, TURNS_SUSPENDED

Job = TypeVar("Job")
T = TypeVar("T")


class Crew(Generic[Job, T]):
    """Unlike a ThreadPoolExecutor's, its threads are left behind in a request, and do not hold up the program's end.

    `work` gives the results of a run of jobs, in order. Jobs that are quick come in long runs, since handing each
    from thread to thread would cost as much as doing it.
    """

    def __init__(self, work: Callable[[Iterable[Job]], Iterable[T]], size: int, *stop_signals: Event) -> None:
        self.busy = 0  # jobs whose results have not been taken
        self._work, self._size, self._stop_signals = work, size, stop_signals
        self._threads = 0
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._results: SimpleQueue[list[tuple[Job, T]] | Exception] = SimpleQueue()
        self._ready: deque[tuple[Job, T]] = deque()
        self._turns = _Turns()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        self._jobs.put(None)

    def submit(self, job: Job) -> None:
        self.busy += 1
        if self._threads < min(self.busy, self._size):
            self._threads += 1
            Thread(target=self._serve, daemon=True).start()
        self._jobs.put(job)

    def take(self) -> tuple[Job, T]:
        """The next job that is done, and its result. Raises what `work` raised, or StoppedError."""
        while not any(signal.is_set() for signal in self._stop_signals):
            if self._ready:
                self.busy -= 1
                return self._ready.popleft()
            with suppress(Empty):
                done = self._results.get(timeout=STOP_POLL)
                if isinstance(done, Exception):
                    raise done
                self._ready += done
        raise StoppedError

    def results(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, T]]:
        """As they are ready. Jobs are taken only a little ahead."""
        for job in jobs:
            self.submit(job)
            if self.busy >= JOBS_AHEAD:
                yield self.take()
        while self.busy:
            yield self.take()

    def _serve(self) -> None:
        while (first := self._jobs.get()) and not self._closed:
            run = [first]
            try:
                results = list(self._work(self._extended(run)))
                self._results.put(list(zip(run, results, strict=True)))
            except Exception as error:  # noqa: BLE001 - `take` raises it in the directing thread
                self._results.put(error)
        self._jobs.put(None)  # for the next thread

    def _extended(self, run: list[Job]) -> Iterator[Job]:
        """Yields the run's first job, and then adds others while there is time and the other threads have enough."""
        with self._turns.turn(), suppress(Empty):
            deadline = time.monotonic() + RUN_SECONDS
            yield run[0]
            while len(run) < min(RUN_JOBS, self._jobs.qsize() / self._size) and time.monotonic() < deadline:
                if not (job := self._jobs.get_nowait()) or self._closed:
                    return
                run.append(job)
                yield job


class _Turns:
    """While a server answers as fast as it is asked, threads only slow each other, so they take turns."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._suspended_until = 0.0

    @contextmanager
    def turn(self) -> Iterator[None]:
        if time.monotonic() < self._suspended_until or not self._lock.acquire(timeout=RUN_SECONDS):
            yield
            return
        start, cpu = time.monotonic(), time.thread_time()
        try:
            yield
        finally:
            if time.thread_time() - cpu < LEAST_WORKING * (time.monotonic() - start):
                self._suspended_until = time.monotonic() + TURNS_SUSPENDED
            self._lock.release()


def call(job: Callable[[], T], *stop_signals: Event) -> T:
    """Waits for one job, but not past a signal to stop."""
    with Crew[Callable[[], T], T](lambda jobs: (job() for job in jobs), 1, *stop_signals) as crew:
        crew.submit(job)
        return crew.take()[1]
