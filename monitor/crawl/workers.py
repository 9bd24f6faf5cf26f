"""Worker processes that run pure functions, write nothing, and end with their parent.

They start from this module. `multiprocessing` would run the program's main script again in each.
"""

import fcntl
import gc
import os
import pickle
import resource
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock
from typing import IO, Any, Self, TypeVar, cast

from pages.collector import GC_THRESHOLD

T = TypeVar("T")
R = TypeVar("R")

_PIPE_SIZE = 1 << 20  # bytes; with the usual 64 KiB, one page takes several turns of both processes
_NICENESS = 5  # the parent goes first, as it feeds all the workers and answers the review pages
_BROKEN = (OSError, EOFError, ValueError, pickle.UnpicklingError)


class WorkerError(Exception):
    """A worker ended in the middle of a job: it ran out of time or memory, crashed, or was stopped."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Each process starts when it is first needed. `seconds` caps one job, and `memory` a process's bytes."""

    def __init__(self, count: int | None = None, seconds: int = 0, memory: int = 0) -> None:
        self.count = count or cores()
        self._command = [sys.executable, "-P", "-m", __name__, str(seconds), str(memory)]
        self._idle: SimpleQueue[subprocess.Popen[bytes] | None] = SimpleQueue()
        self._started: list[subprocess.Popen[bytes]] = []
        self._lock = Lock()
        self._closed = False
        for _ in range(self.count):
            self._idle.put(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
        for process in self._started:
            process.kill()  # all before any is waited for
        for process in self._started:
            _end(process)

    def run(self, function: Callable[..., R], *arguments: object) -> R:
        """Calls a top-level function in the next free process, and raises what it raised. Safe from any thread."""
        job = pickle.dumps((function, arguments))
        process = self._idle.get()
        try:
            process = process or self._start()
            requests, replies = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
            requests.write(job)
            requests.flush()
            result, error = pickle.load(replies)
        except _BROKEN as cause:
            if process:
                _end(process)
            process = None
            raise WorkerError(str(cause)) from None
        finally:
            self._idle.put(process)
        if error:
            raise error
        return cast(R, result)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """In order. Items are taken only a little ahead of the results."""
        from concurrent.futures import Future, ThreadPoolExecutor

        threads = ThreadPoolExecutor(self.count)
        ahead: deque[Future[R]] = deque()
        try:
            for item in items:
                ahead.append(threads.submit(self.run, function, item))
                if len(ahead) > 2 * self.count:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _start(self) -> "subprocess.Popen[bytes]":
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        with self._lock:
            if self._closed:
                raise WorkerError("the workers were stopped")
            # A process group of its own keeps Ctrl-C for the parent.
            pipe = subprocess.PIPE
            process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, env=environment, process_group=0)
            for pipe_end in (process.stdin, process.stdout):
                with suppress(OSError, AttributeError):  # only Linux has it, and within a quota
                    fcntl.fcntl(cast(IO[bytes], pipe_end), fcntl.F_SETPIPE_SZ, _PIPE_SIZE)
            self._started.append(process)
        return process


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.wait()
    for pipe in (process.stdin, process.stdout):
        with suppress(OSError):
            cast(IO[bytes], pipe).close()


def _serve(seconds: int, memory: int) -> None:
    """Answers jobs until its input ends, as it does when the parent dies."""
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    os.nice(_NICENESS)
    gc.set_threshold(GC_THRESHOLD)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if memory:
        with suppress(ValueError, OSError):  # a lower limit holds already, or the system has none
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            signal.alarm(seconds)  # with no handler it ends the process, even inside a library's C code
            reply: tuple[Any, Exception | None]
            try:
                reply = function(*arguments), None
            except Exception as error:  # noqa: BLE001 - the caller's process raises it
                reply = None, error
            signal.alarm(0)
            replies.write(pickle.dumps(reply))
            replies.flush()


if __name__ == "__main__":
    _serve(*map(int, sys.argv[1:]))
