"""Whole `samepage check` processes beside other monitors and crawlers, on Debian manuals that nginx serves on loopback.

Each manual takes a few minutes; name some to run only those.
The server's log shows that each program asked for every page.
"""

import argparse
import gc
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from urllib.parse import quote

from benchmarks.peers import CHANGEDETECTION, PEERS, URLWATCH_TEXT, Command
from benchmarks.process import SAMEPAGE, children_cpu, nginx
from monitor.app import Monitor
from monitor.cycle.run import run_cycle
from monitor.demo import free_port
from pages.caches import GC_THRESHOLD
from tests.support.mailbox import Mailbox

MANUALS = {
    "postgresql-doc-15": Path("/usr/share/doc/postgresql-doc-15/html"),
    "python3.11-doc": Path("/usr/share/doc/python3.11/html"),
    "rust-doc": Path("/usr/share/doc/rust-doc/html/core/arch/aarch64"),
    "openjdk-17-doc": Path("/usr/share/doc/openjdk-17-doc/api/java.base/java/util"),  # nothing was tuned on it
}
CHANGEDETECTION_SAMPLE = 100  # pages; it is timed from its first request to its last, which leaves out its slow start
RUNS = 3
SECOND_COPY = 50  # the other page with the fact; the very next one may be a numbered sibling, with facts of its own
FACT = "<p>The yearly fee for supporting members is $1,200.</p></body>"
# Some manuals are one folder of a larger one. Served from a folder, their links to the rest lead off the site, as they
# do in life. At the root those would be dead links, which Samepage would check and its peers would not.
MOUNT = "/docs/api/module/manual/"
SERVERS = """
log_format times '$msec $request_uri'; access_log access.log times; root pages;
server {{ listen 127.0.0.1:{port}; location {mount} {{ alias pages/; }} }}
"""


@dataclass
class Server:
    folder: Path
    paths: list[str]
    url: str

    def urls(self, base: str) -> list[str]:
        return [base + quote(path) for path in self.paths]

    def scratch(self) -> Path:
        return Path(mkdtemp(dir=self.folder))

    def run(self, command: Command, folder: Path, environment: Mapping[str, str] = {}, pages: int = 0) -> "Run":
        log = self.folder / "access.log"
        log.write_text("")
        variables = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8", **environment}
        cpu, start = children_cpu(), time.perf_counter()
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        seconds, cpu = time.perf_counter() - start, children_cpu() - cpu
        times, asked = zip(*map(str.split, log.read_text().splitlines() or ["0 -"]), strict=True)
        if missed := {MOUNT + quote(path) for path in self.paths[: pages or None]} - set(asked):
            raise SystemExit(f"{command[0]} did not ask for {len(missed)} pages:\n{done.stderr[-2000:]}")
        return Run(seconds, cpu, float(times[-1]) - float(times[0]), done.stdout)


@dataclass
class Run:
    seconds: float
    cpu: float
    requesting: float  # seconds from its first request to its last
    output: str


@contextmanager
def serve(manual: Path, pages: int | None = None) -> Iterator[Server]:
    """Serves a copy of the manual's pages, with a sitemap and one fact that two of them state."""
    with TemporaryDirectory() as scratch:
        folder, port = Path(scratch), free_port()
        paths = sorted(path.relative_to(manual).as_posix() for path in manual.rglob("*.html"))[:pages]
        server = Server(folder, paths, f"http://127.0.0.1:{port}{MOUNT}")
        for number, path in enumerate(paths):
            (copy := folder / "pages" / path).parent.mkdir(parents=True, exist_ok=True)
            page = (manual / path).read_text()
            copy.write_text(page.replace("</body>", FACT) if number in (0, min(SECOND_COPY, len(paths) - 1)) else page)
            shutil.copystat(manual / path, copy)
        (folder / "pages/sitemap.xml").write_text("\n".join(server.urls(server.url)))
        with nginx(folder, SERVERS.format(port=port, mount=MOUNT), port):
            yield server


def samepage(folder: Path, url: str, mail_port: int) -> Command:
    (folder / "samepage.toml").write_text(
        f'[email]\nhost = "127.0.0.1"\nport = {mail_port}\nsecurity = "none"\nfrom = "a@example.edu"\n'
        f'to = "b@example.edu"\n[[site]]\nurl = "{url}"\nrequests_per_second = inf\n'
    )
    return [SAMEPAGE, "check", "--json"]


def edit_one_in_a_hundred(server: Server) -> None:
    """The first edit leaves the fact's second copy stale; the others add a sentence."""
    for path in server.paths[::100]:
        file = server.folder / "pages" / path
        page = file.read_text()
        added = page.replace("</body>", f"<p>Revised: {path} has a new remark.</p></body>")
        file.write_text(page.replace("$1,200", "$1,350") if FACT in page else added)


def peer_rechecks(server: Server) -> dict[str, Run]:
    """Times one recheck of each peer. Only the fastest decides the ratio, so it alone gets the middle of several."""
    repeats: dict[str, Callable[[], Run]] = {}
    for peer in PEERS:
        command = peer.command(folder := server.scratch(), server.urls(server.url))
        repeats[peer.package] = partial(server.run, command, folder)
        server.run(command, folder)
    runs = {name: repeat() for name, repeat in repeats.items()}
    best = min(runs, key=lambda name: runs[name].seconds)
    return runs | {best: middle([runs[best], *(repeats[best]() for _ in range(RUNS - 1))])}


def warm_cycle(monitor: Monitor) -> Run:
    """Times one cycle in a process that is already running, as the daemon is."""
    cpu, start = time.process_time(), time.perf_counter()
    cycle = run_cycle(monitor)
    if cycle.problems:
        raise SystemExit(f"The cycle failed: {cycle}")
    return Run(time.perf_counter() - start, time.process_time() - cpu, 0, "")


def changedetection(server: Server) -> Run:
    sample = server.urls(server.url)[:CHANGEDETECTION_SAMPLE]
    command = CHANGEDETECTION.command(folder := server.scratch(), sample)
    run = server.run(command, folder, CHANGEDETECTION.environment, len(sample))
    scale = len(server.paths) / len(sample)
    return Run(run.requesting * scale, run.cpu * scale, 0, "")


def middle(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def compare_first_cycle(server: Server, first: Run) -> None:
    texts = server.run(URLWATCH_TEXT.command(other := server.scratch(), server.urls(server.url)), other)
    show("whole first cycle", first, {"urlwatch with html2text": texts}, "1×")
    show("whole first cycle", first, {CHANGEDETECTION.package: changedetection(server)}, "8×")


def compare_recheck(server: Server, folder: Path, mailbox: Mailbox) -> None:
    with Monitor.open(folder / "samepage.toml") as monitor:
        warm_cycle(monitor)  # the first cycle of a process compiles its queries
        show("recheck in the daemon", middle([warm_cycle(monitor) for _ in range(RUNS)]), peer_rechecks(server), "8×")
        edit_one_in_a_hundred(server)
        mailbox.take()
        print(f"  recheck with 1% edited, to mail: {warm_cycle(monitor).seconds:.2f} s", flush=True)
    if len(mailbox.take()) != 1:
        raise SystemExit("The edit did not end in one mail.")


def show(work: str, ours: Run, others: Mapping[str, Run], goal: str) -> None:
    ratio = min(run.seconds for run in others.values()) / ours.seconds
    times = ", ".join(
        f"{name} {run.seconds:.2f} s ({run.cpu:.2f})" for name, run in {"samepage": ours, **others}.items()
    )
    print(f"  {work:28} {ratio:4.2f}× the speed (goal {goal}): {times}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manuals", nargs="*", metavar="MANUAL", help=", ".join(MANUALS))
    parser.add_argument("--only", choices=("first", "recheck"), help="a recheck still needs our own first cycle")
    parser.add_argument("--pages", type=int, help="serve only the first so many, for a trial run")
    options = parser.parse_args()
    if unknown := set(options.manuals) - MANUALS.keys():
        parser.error(f"there is no manual {min(unknown)}; choose from {', '.join(MANUALS)}")
    gc.set_threshold(GC_THRESHOLD)  # as the daemon does
    with closing(Mailbox()) as mailbox:
        for name in options.manuals or MANUALS:
            with serve(MANUALS[name], options.pages) as server:
                size = sum((MANUALS[name] / path).stat().st_size for path in server.paths)
                print(f"{name}: {len(server.paths):,} pages, {size / 1e6:.0f} MB; CPU seconds in brackets", flush=True)
                first = server.run(samepage(folder := server.scratch(), server.url, mailbox.port), folder)
                if options.only != "recheck":
                    compare_first_cycle(server, first)
                if options.only != "first":
                    compare_recheck(server, folder, mailbox)


if __name__ == "__main__":
    main()
