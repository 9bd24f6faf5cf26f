"""One run of discovery: its config, its worker processes and its progress."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from threading import Event, Thread
from typing import TypeVar

from xxhash import xxh3_64_hexdigest

from monitor.app import Monitor, Progress
from monitor.crawl.workers import WorkerError, Workers
from monitor.errors import SamepageError

Task = TypeVar("Task")
Result = TypeVar("Result")

PAGES_WORTH_WORKERS = 400  # fewer are done before the processes would have started
STOP_SECONDS = 0.2


class Stopped(Exception):
    """The monitor is stopping. The next run takes up the rest."""


class Job:
    def __init__(self, monitor: Monitor, progress: Progress | None) -> None:
        self.monitor = monitor
        self.store = monitor.store
        self.config = monitor.config  # the daemon may load another meanwhile
        self.site_names = [site.name for site in self.config.sites]
        self._progress = progress

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task], pages: int) -> Iterator[Result]:
        """The results in order, from worker processes if the tasks cover many pages."""
        if pages < PAGES_WORTH_WORKERS:
            yield from map(work, tasks)
            return
        try:
            with self._workers() as workers:
                yield from workers.map(work, tasks)
        except WorkerError as error:
            if self.monitor.stopping.is_set():
                raise Stopped from None
            raise SamepageError("Discovery lost a worker process, most likely for lack of memory.") from error

    def advance(self, step: str, done: int, total: int) -> None:
        """Reports progress, and raises Stopped once the monitor is stopping."""
        if self._progress:
            self._progress(step, done, total)
        if self.monitor.stopping.is_set():
            raise Stopped

    @contextmanager
    def _workers(self) -> Iterator[Workers]:
        """Each step has its own, so that the caches of one do not add to the memory of the next."""
        workers, finished = Workers(), Event()
        watch = Thread(target=self._keep_until, args=(workers, finished), daemon=True)
        watch.start()
        try:
            yield workers
        finally:
            finished.set()
            watch.join()

    def _keep_until(self, workers: Workers, finished: Event) -> None:
        """Ends the processes on a stop too, as one exhaustive search can take minutes."""
        with workers:
            while not finished.wait(STOP_SECONDS) and not self.monitor.stopping.is_set():
                pass


def batches(items: Sequence[Task], size: int) -> Iterator[Sequence[Task]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def digest(*parts: object) -> str:
    return xxh3_64_hexdigest(ascii(parts).encode())
