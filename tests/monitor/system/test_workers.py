import os
import resource
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from monitor.system.workers import WorkerError, Workers, map_in_threads
from tests.support.daemon import PATIENCE


def hang(address):
    """Tells the test that it has begun, and never ends."""
    with socket.create_connection(address):
        signal.pause()


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE)
        yield server


def test_results_come_in_order_and_errors_are_raised_here(workers):
    assert list(workers.map(abs, range(0, -20, -1))) == list(range(20))
    with pytest.raises(ValueError, match="invalid literal"):
        workers.run(int, "x")


def test_a_job_past_the_limits_or_that_crashes_fails_alone():
    with Workers(1, seconds=1, memory=200 << 20) as workers:
        with pytest.raises(WorkerError):
            workers.run(signal.pause)
        with pytest.raises(WorkerError):
            workers.run(os._exit, 1)
        with pytest.raises(MemoryError):
            workers.run(bytearray, 400 << 20)
        assert workers.run(abs, -1) == 1


def test_the_limits_of_one_job_do_not_hold_for_the_long_tasks_that_follow_in_its_process():
    with Workers(1, memory=200 << 20) as workers:
        process = workers.run(os.getpid)
        assert list(workers.map(resource.getrlimit, [resource.RLIMIT_DATA])) == [
            resource.getrlimit(resource.RLIMIT_DATA)
        ]
        assert workers.run(os.getpid) == process


def test_a_stop_ends_the_tasks_under_way_and_leaves_the_workers_usable(listener, workers):
    with ThreadPoolExecutor() as threads:
        tasks = threads.submit(list, workers.map(hang, [listener.getsockname()], stop := Event()))
        listener.accept()[0].close()
        stop.set()
        assert isinstance(tasks.exception(PATIENCE), WorkerError)
    assert workers.run(abs, -1) == 1


def test_a_slow_job_keeps_no_other_waiting_and_ends_with_the_workers(listener):
    with ThreadPoolExecutor() as threads, Workers(1) as workers:
        slow = threads.submit(workers.run, hang, listener.getsockname())
        listener.accept()[0].close()
        assert threads.submit(workers.run, abs, -1).result(PATIENCE) == 1
        assert not slow.done()
    assert isinstance(slow.exception(), WorkerError)
    with pytest.raises(WorkerError):
        workers.run(abs, -1)


def test_a_script_without_a_main_guard_runs_once_and_its_workers_end_with_it(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os\nfrom monitor.system.workers import Workers\n"
        "workers = Workers(1)\nprint(workers.run(abs, -7), flush=True)\nos.kill(os.getpid(), 9)"
    )
    # The worker shares the pipe for errors, so this returns only once it has ended too.
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=30)
    assert done.stdout == "7\n"


def test_threads_wait_side_by_side_and_take_items_only_a_little_ahead():
    everyone, items = threading.Barrier(4, timeout=PATIENCE), iter(range(100))
    results = map_in_threads(lambda item: (everyone.wait(), item)[1], items, threads=4, ahead=3)
    assert (next(results), next(items)) == (0, 4)
