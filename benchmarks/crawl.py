"""Whole `samepage check` processes beside other monitors and crawlers, on Debian manuals that nginx serves on loopback.

Each manual takes a few minutes; name some as arguments to run only those.
The server's log shows that each program asked for every page.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from urllib.parse import quote

from benchmarks.peers import CHANGEDETECTION, PEERS, Command
from benchmarks.process import SAMEPAGE, nginx
from monitor.crawl.skimming import read
from monitor.demo.stage import free_port
from pages.document import Document
from tests.support.mailbox import Mailbox

MANUALS = {
    "postgresql-doc-15": Path("/usr/share/doc/postgresql-doc-15/html"),
    "python3.11-doc": Path("/usr/share/doc/python3.11/html"),
    "rust-doc": Path("/usr/share/doc/rust-doc/html/core/arch/aarch64"),  # kept aside while the crawler was tuned
}
CHANGEDETECTION_SAMPLE = 100  # pages; it is timed from its first request to its last, which leaves out its slow start
RUNS = 3
LIBRARIES = (
    "import gc, os; gc.disable(); import click, pydantic.main, requests, sqlalchemy.dialects.sqlite; os._exit(0)"
)
FACT = "<p>The yearly fee for supporting members is $1,200.</p></body>"
SERVERS = """
log_format times '$msec $request_uri'; access_log access.log times; root pages;
server {{ listen 127.0.0.1:{port}; }}
server {{ listen 127.0.0.1:{bare_port}; etag off; if_modified_since off; add_header Last-Modified ""; }}
"""


@dataclass
class Server:
    folder: Path
    paths: list[str]
    url: str
    bare_url: str  # sends no validators

    def urls(self, base: str) -> list[str]:
        return [base + quote(path) for path in self.paths]

    def scratch(self) -> Path:
        return Path(mkdtemp(dir=self.folder))

    def run(self, command: Command, folder: Path, environment: Mapping[str, str] = {}, pages: int = 0) -> "Run":
        log = self.folder / "access.log"
        log.write_text("")
        variables = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8", **environment}
        cpu, start = _children_cpu(), time.perf_counter()
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        seconds, cpu = time.perf_counter() - start, _children_cpu() - cpu
        times, asked = zip(*map(str.split, log.read_text().splitlines() or ["0 -"]), strict=True)
        if missed := {f"/{quote(path)}" for path in self.paths[: pages or None]} - set(asked):
            raise SystemExit(f"{command[0]} did not ask for {len(missed)} pages:\n{done.stderr[-2000:]}")
        return Run(seconds, cpu, float(times[-1]) - float(times[0]), done.stdout)


@dataclass
class Run:
    seconds: float
    cpu: float
    requesting: float  # seconds from its first request to its last
    output: str


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@contextmanager
def serve(manual: Path) -> Iterator[Server]:
    """A copy of the manual's pages, with a sitemap and one fact that two of them state."""
    with TemporaryDirectory() as scratch:
        folder, ports = Path(scratch), {"port": free_port(), "bare_port": free_port()}
        paths = sorted(path.relative_to(manual).as_posix() for path in manual.rglob("*.html"))
        server = Server(folder, paths, *(f"http://127.0.0.1:{port}/" for port in ports.values()))
        for number, path in enumerate(paths):
            (copy := folder / "pages" / path).parent.mkdir(parents=True, exist_ok=True)
            page = (manual / path).read_text()
            copy.write_text(page.replace("</body>", FACT) if number < 2 else page)
            shutil.copystat(manual / path, copy)
        (folder / "pages/sitemap.xml").write_text("\n".join(server.urls(server.url) + server.urls(server.bare_url)))
        with nginx(folder, SERVERS.format(**ports), ports["bare_port"]):
            yield server


def samepage(folder: Path, url: str, mail_port: int, discovery: bool = False) -> Command:
    (folder / "samepage.toml").write_text(
        f'[email]\nhost = "127.0.0.1"\nport = {mail_port}\nsecurity = "none"\nfrom = "a@example.edu"\n'
        f'to = "b@example.edu"\n[discovery]\nenabled = {str(discovery).lower()}\n'
        f'[[site]]\nurl = "{url}"\nrequests_per_second = inf\n'
    )
    return [SAMEPAGE, "check", "--json"]


def edit_one_in_a_hundred(server: Server) -> None:
    """The first edit leaves the second page stale; the others add a sentence."""
    for path in server.paths[::100]:
        file = server.folder / "pages" / path
        page = file.read_text()
        added = page.replace("</body>", f"<p>Revised: {path} has a new remark.</p></body>")
        file.write_text(page.replace("$1,200", "$1,350") if FACT in page else added)


def crawl_and_recheck(server: Server, command_in: Callable[[Path, str], Command]) -> list[Run]:
    """The middle runs of a first crawl, of a recheck, and of a recheck without validators."""
    first, again = [], []
    for _ in range(RUNS):
        command = command_in(folder := server.scratch(), server.url)
        first.append(server.run(command, folder))
        again.append(server.run(command, folder))
    command = command_in(folder := server.scratch(), server.bare_url)
    bare = [server.run(command, folder) for _ in range(1 + RUNS)][1:]
    return [middle(first), middle(again), middle(bare)]


def changedetection(server: Server) -> Run:
    sample = server.urls(server.url)[:CHANGEDETECTION_SAMPLE]
    command = CHANGEDETECTION.command(folder := server.scratch(), sample)
    run = server.run(command, folder, CHANGEDETECTION.environment, len(sample))
    scale = len(server.paths) / len(sample)
    return Run(run.requesting * scale, run.cpu * scale, 0, "")


def edited(server: Server, mailbox: Mailbox) -> Run:
    """Each installation meets the same edits for the first time."""
    commands = {
        folder: samepage(folder, server.url, mailbox.port) for folder in (server.scratch() for _ in range(RUNS))
    }
    for folder, command in commands.items():
        server.run(command, folder)
    edit_one_in_a_hundred(server)
    mailbox.take()
    runs = [server.run(command, folder) for folder, command in commands.items()]
    if len(mailbox.take()) != RUNS or not all(json.loads(run.output)["findings"] for run in runs):
        raise SystemExit("The edit did not end in one mail.")
    return middle(runs)


def middle(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def measure(server: Server, mailbox: Mailbox) -> None:
    first, again, bare = {}, {}, {}
    for peer in PEERS:
        runs = crawl_and_recheck(server, lambda folder, url, peer=peer: peer.command(folder, server.urls(url)))
        first[peer.package], again[peer.package], bare[peer.package] = runs
    slowest = {CHANGEDETECTION.package: changedetection(server)}
    ours = crawl_and_recheck(server, partial(samepage, mail_port=mailbox.port))
    with_discovery = server.run(samepage(folder := server.scratch(), server.url, mailbox.port, discovery=True), folder)

    show("first crawl, discovery off", ours[0], first | slowest, "2×")
    show("first cycle, discovery on", with_discovery, slowest, "3×")
    show("recheck, nothing changed", ours[1], again, "5×")
    show("recheck, no validators", ours[2], bare, "2×")
    show("recheck, 1% edited, to mail", edited(server, mailbox), {"nothing changed": ours[1]}, "0.67×")
    print(f"  bounds: {bounds(server)}", flush=True)


def bounds(server: Server) -> str:
    """What no order of the work can save."""
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", LIBRARIES], check=True)
    imported, cpu = time.perf_counter() - start, time.process_time()
    for url, path in zip(server.urls(server.url), server.paths, strict=True):
        read(Document(url, (server.folder / "pages" / path).read_bytes()), is_known=False)
    reading = time.process_time() - cpu
    return f"importing the libraries takes {imported:.2f} s, and reading the pages {reading:.2f} s of CPU"


def show(work: str, ours: Run, others: Mapping[str, Run], goal: str) -> None:
    ratio = min(run.seconds for run in others.values()) / ours.seconds
    times = ", ".join(
        f"{name} {run.seconds:.2f} s ({run.cpu:.2f})" for name, run in {"samepage": ours, **others}.items()
    )
    print(f"  {work:28} {ratio:4.2f}× the speed (goal {goal}): {times}", flush=True)


def main(names: list[str]) -> None:
    with closing(Mailbox()) as mailbox:
        for name in names or MANUALS:
            with serve(MANUALS[name]) as server:
                size = sum((MANUALS[name] / path).stat().st_size for path in server.paths)
                print(f"{name}: {len(server.paths):,} pages, {size / 1e6:.0f} MB; CPU seconds in brackets", flush=True)
                measure(server, mailbox)


if __name__ == "__main__":
    main(sys.argv[1:])
