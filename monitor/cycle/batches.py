"""Runs a long step of the cycle as many small tasks, in worker processes, with progress and a way to stop."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Self, TypeVar

from monitor.app import Monitor, Progress
from monitor.config import Config
from monitor.system.errors import SamepageError
from monitor.system.workers import WorkerError

Label = TypeVar("Label")
Task = TypeVar("Task")
Output = TypeVar("Output")

TASKS_WORTH_WORKERS = 4  # a task takes about a quarter of a second, and a process half a second to get going
PAGES_PER_COMMIT = 512


class _StoppedError(Exception):
    """The monitor is stopping. The next run takes up the rest."""


class WorkerRun:
    """One run of a step. Its `with` block ends early, and quietly, once the monitor is stopping."""

    def __init__(self, monitor: Monitor, config: Config, progress: Progress | None = None) -> None:
        self.monitor = monitor
        self.store = monitor.store
        self.config = config
        self._progress = progress
        self._has_workers = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if isinstance(error, WorkerError) and not self.monitor.stopping.is_set():
            raise SamepageError("A worker process was lost, most likely for lack of memory.") from error
        return isinstance(error, _StoppedError | WorkerError)

    def map(
        self, work: Callable[[Task], Output], tasks: Iterable[tuple[Label, Task]], *, lengthy: bool = False
    ) -> Iterator[tuple[Label, Output]]:
        """Yields each task's label with its result, in order. Many tasks, or `lengthy` ones, go to worker processes."""
        tasks, labels = iter(tasks), deque[Label]()
        first = list(islice(tasks, TASKS_WORTH_WORKERS))
        self._has_workers |= lengthy or len(first) == TASKS_WORTH_WORKERS

        def unlabelled() -> Iterator[Task]:
            for label, task in chain(first, tasks):
                labels.append(label)
                yield task

        workers, stop = self.monitor.workers, self.monitor.stopping
        for result in workers.map(work, unlabelled(), stop) if self._has_workers else map(work, unlabelled()):
            yield labels.popleft(), result

    def advance(self, step: str, done: int, total: int) -> None:
        """Reports progress, and is where a stop takes effect."""
        if self._progress:
            self._progress(step, done, total)
        if self.monitor.stopping.is_set():
            raise _StoppedError


def batches(items: Sequence[Task], size: int) -> Iterator[Sequence[Task]]:
    return (items[start : start + size] for start in range(0, len(items), size))
