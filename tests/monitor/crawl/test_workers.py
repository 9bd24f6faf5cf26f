import os
import signal
import subprocess
import sys
import threading

import pytest

from monitor.crawl.crew import Crew
from monitor.crawl.parsing import Parser
from monitor.crawl.reading import Unread
from monitor.crawl.workers import WorkerError, Workers
from pages.document import Document, PageError
from tests.support.site import html


def test_results_come_in_order_and_errors_are_raised_here():
    with Workers(2) as workers:
        assert list(workers.map(abs, range(0, -20, -1))) == list(range(20))
        with pytest.raises(ValueError, match="invalid literal"):
            workers.run(int, "x")


def test_a_job_past_the_caps_fails_alone():
    with Workers(1, seconds=1, memory=200 << 20) as workers:
        with pytest.raises(WorkerError):
            workers.run(signal.pause)
        with pytest.raises(MemoryError):
            workers.run(bytearray, 400 << 20)
        assert workers.run(abs, -1) == 1


def test_a_script_without_a_main_guard_runs_once_and_its_workers_end_with_it(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os\nfrom monitor.crawl.workers import Workers\n"
        "print(Workers(1).run(abs, -7), flush=True)\nos.kill(os.getpid(), 9)"
    )
    # The worker shares the pipe for errors, so this returns only once it has ended too.
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=30)
    assert (done.stdout, done.stderr) == ("7\n", "")


def test_a_crawl_through_workers_stores_the_same(crawled, monkeypatch):
    monkeypatch.setattr("monitor.crawl.tuning.LARGEST_IN_PROCESS", 0)
    crawler = crawled({"/fees": html("<p>Tuition</p>"), "/long": html("<br>" * 200_001)})
    assert (crawler.search("tuition"), "elements" in str(crawler.state("/long").error)) == ({"/fees"}, True)


def title_of(body):
    try:
        return (yield Unread(Document("https://example.edu/", body), is_known=False)).title
    except PageError as error:
        return str(error)


class Fatal(bytes):
    """Ends the worker that receives it."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_page_that_ends_its_worker_fails_alone(monkeypatch):
    monkeypatch.setattr("monitor.crawl.tuning.LARGEST_IN_PROCESS", 0)
    with Parser() as parser:
        titles = parser.drive(map(title_of, [b"<title>Fees</title>", Fatal(b"<p>"), b"<title>Dates</title>"]))
    assert titles == ["Fees", "it cannot be read within 30 seconds and 1024 MB", "Dates"]


def test_a_bad_page_does_not_fail_those_that_are_read_with_it():
    with Parser() as parser:
        titles = parser.drive(map(title_of, [b"<title>Fees</title>", b"%PDF-1.7", b"<title>Dates</title>"]))
    assert (titles[0], "not a PDF" in titles[1], titles[2]) == ("Fees", True, "Dates")


def test_threads_that_take_turns_still_wait_side_by_side():
    everyone = threading.Barrier(4, timeout=10)
    with Crew(lambda jobs: [everyone.wait() for _ in jobs], 4) as crew:
        assert sorted(place for _, place in crew.results("abcd")) == [0, 1, 2, 3]


def test_every_job_of_a_crew_comes_back_once_with_its_own_result():
    with Crew(lambda jobs: [-job for job in jobs], 4) as crew:
        assert sorted(crew.results(range(1, 2000))) == [(job, -job) for job in range(1, 2000)]


def test_results_keep_their_order_when_only_some_tasks_need_a_reading():
    def unchanged():
        return "304"
        yield

    with Parser() as parser:
        assert parser.drive([title_of(b"<title>Fees</title>"), unchanged()]) == ["Fees", "304"]
