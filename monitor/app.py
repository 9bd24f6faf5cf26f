"""One installation: its config, its database, its clock, and what it keeps in memory between cycles."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from queue import SimpleQueue
from threading import Event
from typing import Self

from monitor.config import Config, load_config
from monitor.store.database import Store
from monitor.system.hosts import Hosts
from monitor.system.workers import Workers

# Worker processes
MOST_WORKERS = 8  # the one process that makes the requests cannot feed more
READING_SECONDS = 30  # for one page
READING_MEMORY = 1 << 30  # bytes
Progress = Callable[[str, int, int], None]  # a site or step, how much of it is done, and out of how much


@dataclass
class Allowance:
    """What one cycle has asked of the language model. Its checks draw on this first, and its audit gets the rest."""

    resting_until: datetime | None = None  # after a failure, so that one cycle does not queue behind another's wait
    seen: set[str] = field(default_factory=set)  # the ids of the questions that were asked or skipped
    asked: int = 0
    seconds: float = 0
    has_problem: bool = False

    def renewed(self) -> "Allowance":
        """Gives the allowance of the next cycle."""
        return Allowance(self.resting_until)


def page_workers(most: int = MOST_WORKERS) -> Workers:
    """Makes the pool that parses fetched pages, each within the limits of time and memory."""
    return Workers(most, READING_SECONDS, READING_MEMORY)


@dataclass
class Monitor:
    """What every step, command and review page is handed."""

    config: Config  # replaced whole when the daemon reloads
    store: Store
    now: Callable[[], datetime] = lambda: datetime.now(UTC)
    hosts: Hosts = field(default_factory=Hosts)  # each host's pace and robots.txt, across cycles
    workers: Workers = field(default_factory=page_workers)
    stopping: Event = field(default_factory=Event)  # once set, long work returns within a second or two
    wakeups: SimpleQueue[int] = field(default_factory=SimpleQueue)  # for the daemon: a signal, or 0 to plan again
    failing: set[str] = field(default_factory=set)  # the daemon's jobs that last ended in an error
    allowance: Allowance = field(default_factory=Allowance)  # what this cycle has asked of the language model

    @classmethod
    def open(cls, path: str | Path = "samepage.toml") -> Self:
        """Reads the config file, and opens or makes its database."""
        config = load_config(Path(path))
        return cls(config, Store(config.storage.path))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.workers.close()
        self.store.close()
