"""Runs pure functions in worker processes, which have limits and end with their parent.

They are loky's, because those of `multiprocessing` would run the main script of a user's program again.
"""

import gc
import os
import resource
import signal
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Event, Lock, Semaphore, Thread
from typing import Any, Self, TypeVar

import loky
from loky.process_executor import ShutdownExecutorError

from pages.caches import GC_THRESHOLD

T = TypeVar("T")
R = TypeVar("R")

SLOW_SECONDS = 2.0  # after which a job stops keeping others waiting
IDLE_SECONDS = 20  # then an idle process ends to free its memory; the steps of one cycle follow each other sooner
POLL_SECONDS = 0.2  # between looks at whether a process's parent lives, or a job is to stop
NICENESS = 5  # the parent goes first, as it feeds all the workers and answers the review pages

# loky replaces a worker that has grown by 300 MB, between two jobs. That is wanted, and no user needs to hear of it.
warnings.filterwarnings("ignore", "A worker was restarted", UserWarning)


class WorkerError(Exception):
    """A worker ended in the middle of a job: it ran out of time or memory, crashed, or was stopped."""


class Workers:
    """Runs one job for each core at a time, up to the `most`, and slow jobs besides. Processes start as needed.

    `seconds` and `memory`, in bytes, limit each job of `run`. Each process has an executor of its own, since an
    executor fails all its jobs when one of its processes dies.
    """

    def __init__(self, most: int | None = None, seconds: int = 0, memory: int = 0) -> None:
        self.count: int = min(loky.cpu_count(), most) if most else loky.cpu_count()
        self._seconds, self._memory = seconds, memory
        self._turns = Semaphore(self.count)
        self._long_turns = Semaphore(self.count)  # shared by the steps that `map` side by side, to save processes
        self._idle: list[loky.ProcessPoolExecutor] = []
        self._busy: set[loky.ProcessPoolExecutor] = set()
        self._lock = Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends all processes, and with them the jobs that they are running."""
        with self._lock:
            self._closed = True
            for executor in (*self._idle, *self._busy):
                executor.shutdown(kill_workers=True)

    def run(self, function: Callable[..., R], *arguments: object) -> R:
        """Calls a top-level function in a worker, within the limits, and raises what it raised. Any thread may call."""
        with self._turns:
            executor, job = self._submit(_run_limited, self._seconds, self._memory, function, *arguments)
            wait([job], SLOW_SECONDS)
        result: R = self._result(executor, job, None)
        return result

    def map(self, function: Callable[[T], R], items: Iterable[T], stop: Event | None = None) -> Iterator[R]:
        """Yields the function's result for each item, in order and with no limits. `stop` ends the jobs under way."""

        def call(item: T) -> R:
            with self._long_turns:
                result: R = self._result(*self._submit(function, item), stop)
            return result

        return map_in_threads(call, items, self.count, ahead=2 * self.count)

    def _submit(self, *call: object) -> tuple[loky.ProcessPoolExecutor, Future[Any]]:
        with self._lock:
            while not self._closed:
                executor = self._idle.pop() if self._idle else _new_executor()
                with suppress(BrokenExecutor, ShutdownExecutorError):  # its process has ended, so it is dropped
                    job = executor.submit(*call)
                    self._busy.add(executor)
                    return executor, job
        raise WorkerError("the workers were stopped")

    def _result(self, executor: loky.ProcessPoolExecutor, job: Future[Any], stop: Event | None) -> Any:
        try:
            while stop and not wait([job], POLL_SECONDS).done:
                if stop.is_set():
                    with self._lock:
                        executor.shutdown(kill_workers=True)
            return job.result()
        except (BrokenExecutor, ShutdownExecutorError) as error:
            raise WorkerError(str(error)) from None
        finally:
            with self._lock:
                self._busy.remove(executor)
                self._idle.append(executor)


def map_in_threads(function: Callable[[T], R], items: Iterable[T], threads: int, ahead: int) -> Iterator[R]:
    """Yields the function's results in order. Unlike `Executor.map`, it takes items only so far `ahead` of them."""
    pool, jobs = ThreadPoolExecutor(threads), deque[Future[R]]()
    try:
        for item in items:
            jobs.append(pool.submit(function, item))
            if len(jobs) > ahead:
                yield jobs.popleft().result()
        while jobs:
            yield jobs.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _new_executor() -> loky.ProcessPoolExecutor:
    # NumPy would start a thread for each core, with buffers that count against the limit of memory.
    options = {"initializer": _prepare, "initargs": (os.getpid(),), "env": {"OPENBLAS_NUM_THREADS": "1"}}
    return loky.ProcessPoolExecutor(1, timeout=IDLE_SECONDS, **options)


def _prepare(parent: int) -> None:
    os.setpgid(0, 0)  # a process group of its own keeps Ctrl-C for the parent
    os.nice(NICENESS)
    gc.set_threshold(GC_THRESHOLD)
    Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(POLL_SECONDS)
    os._exit(0)


def _run_limited(seconds: int, memory: int, function: Callable[..., R], *arguments: object) -> R:
    usual = resource.getrlimit(resource.RLIMIT_DATA)
    if memory:
        with suppress(ValueError, OSError):  # a lower limit holds already, or the system has none
            resource.setrlimit(resource.RLIMIT_DATA, (memory, usual[1]))
    signal.alarm(seconds)  # with no handler it ends the process, even inside a library's C code
    try:
        return function(*arguments)
    finally:
        signal.alarm(0)
        resource.setrlimit(resource.RLIMIT_DATA, usual)
