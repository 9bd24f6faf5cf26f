"""Rechecks findings in the background: fetching many pages politely takes longer than a browser or proxy waits."""

import logging
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Lock

from monitor.app import Monitor
from monitor.operations.recheck import Recheck, read_again

log = logging.getLogger(__name__)

PATIENCE = 15  # seconds that a request waits for the result; proxies give up after 30 or 60
AT_ONCE = 2


class Rechecks:
    """The rechecks under way. Asking for one again joins it, so no number of clicks adds work."""

    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor
        self._pool = ThreadPoolExecutor(AT_ONCE, "recheck")
        self._running: dict[int, Future[Recheck]] = {}
        self._lock = Lock()

    def result(self, finding_id: int, who: str) -> Recheck | None:
        """Returns what came of a new look at a finding's pages, or None if that is still going on."""
        with self._lock:
            self._running = {other: future for other, future in self._running.items() if not future.done()}
            if finding_id not in self._running:
                self._running[finding_id] = self._pool.submit(read_again, self._monitor, finding_id, who)
            future = self._running[finding_id]
        if wait([future], PATIENCE).done:
            return future.result()
        future.add_done_callback(_log_failure)
        return None


def _log_failure(future: Future[Recheck]) -> None:
    if error := future.exception():
        log.error("A recheck failed: %s", error, exc_info=error)
