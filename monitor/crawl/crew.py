"""Threads that wait on the network, so that the thread that directs them can always stop."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Generic, Self, TypeVar

from monitor.crawl.errors import StoppedError
from monitor.crawl.tuning import JOBS_AHEAD, STOP_POLL

T = TypeVar("T")


class Crew(Generic[T]):
    """Unlike a ThreadPoolExecutor's, its threads are left behind in a request, and do not hold up the program's end."""

    def __init__(self, size: int, *stop_signals: Event) -> None:
        self.busy = 0  # jobs whose results have not been taken
        self._size = size
        self._threads = 0
        self._stop_signals = stop_signals
        self._jobs: SimpleQueue[Callable[[], T] | None] = SimpleQueue()
        self._results: SimpleQueue[tuple[T] | Exception] = SimpleQueue()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        for _thread in range(self._threads):
            self._jobs.put(None)

    def submit(self, job: Callable[[], T]) -> None:
        self.busy += 1
        if self._threads < min(self.busy, self._size):
            self._threads += 1
            Thread(target=self._work, daemon=True).start()
        self._jobs.put(job)

    def take(self) -> T:
        """The next result that is ready. Raises what its job raised, or StoppedError."""
        while not any(signal.is_set() for signal in self._stop_signals):
            with suppress(Empty):
                result = self._results.get(timeout=STOP_POLL)
                break
        else:
            raise StoppedError
        self.busy -= 1
        if isinstance(result, Exception):
            raise result
        return result[0]

    def results(self, jobs: Iterable[Callable[[], T]]) -> Iterator[T]:
        """As they are ready. Jobs are taken only a little ahead."""
        for job in jobs:
            self.submit(job)
            if self.busy >= JOBS_AHEAD:
                yield self.take()
        while self.busy:
            yield self.take()

    def _work(self) -> None:
        while (job := self._jobs.get()) and not self._closed:
            try:
                self._results.put((job(),))
            except Exception as error:  # noqa: BLE001 - `take` raises it in the directing thread
                self._results.put(error)


def call(job: Callable[[], T], *stop_signals: Event) -> T:
    """Waits for one job, but not past a signal to stop."""
    with Crew[T](1, *stop_signals) as crew:
        crew.submit(job)
        return crew.take()
