"""Every command on made-up sites of growing size: `python -m benchmarks.scale [PAGES ...]`. 100,000 takes a while."""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.campus import write_site
from benchmarks.process import SAMEPAGE, megabytes, nginx, samepage
from monitor.app import Monitor
from monitor.cycle.check.settle import settle
from monitor.cycle.crawl.single import fetch_pages
from monitor.cycle.discover import discover
from monitor.demo import free_port
from monitor.operations.queries import list_findings

SIZES = (1000, 10_000, 100_000)
SITES = 20
IDLE_SECONDS = 20


def measure(folder: Path, pages: int) -> None:
    port = free_port()
    urls = [f"http://127.0.0.{number + 1}:{port}/" for number in range(SITES)]
    html = sum(write_site(folder / f"127.0.0.{n + 1}", n, pages // SITES, urls[n - 1]) for n in range(SITES))
    sites = "".join(f'[[site]]\nurl = "{url}"\n' for url in urls)
    web = f'[web]\nlisten = "127.0.0.1:{free_port()}"\n'
    (folder / "samepage.toml").write_text(f"{web}[defaults]\nrequests_per_second = inf\n{sites}")
    listen = "".join(f"listen 127.0.0.{number + 1}:{port};" for number in range(SITES))
    print(f"{pages:,} pages on {SITES} sites, {html / 1e6:,.0f} MB of HTML", flush=True)
    with nginx(folder, f"access_log off; server {{ {listen} root $server_addr; }}", port):
        show("first cycle, with discovery", first := samepage(folder, "check", "--json"))
        assert json.loads(first.output)["pages"]["total"] == pages
        size = sum(file.stat().st_size for file in folder.glob("samepage.db*"))
        show("database", f"{size / 1e6:,.0f} MB, {size / html:.0%} of the HTML")
        show("recheck", samepage(folder, "check", "--json"))
        one_edit(folder, urls[0])
        for command in (["--help"], ["status"], ["findings"], ["proposals"], ["constraints"], ["find", "1 May 2027"]):
            show(" ".join(command), min((samepage(folder, *command) for _ in range(3)), key=lambda run: run.seconds))
        idle_daemon(folder)


def one_edit(folder: Path, url: str) -> None:
    page = folder / "127.0.0.1/index.html"
    with Monitor.open(folder / "samepage.toml") as monitor:
        # The first edit pays for imports and caches; the second is what a running daemon pays.
        for old, new in (("1 May 2027", "9 June 2027"), ("9 June 2027", "1 May 2027"), ("1 May 2027", "15 May 2027")):
            page.write_text(page.read_text().replace(f"close on {old}", f"close on {new}"))
            fetch_pages(monitor, [url], fresh=True)
            start = time.perf_counter()
            settle(monitor)
            checked = time.perf_counter()
            discover(monitor)
        assert any("15 May" in str(stored.finding.summary) for stored in list_findings(monitor))
    show("one edit: check, confirm, commit", f"{(checked - start) * 1000:.0f} ms")
    show("one edit: discovery", f"{(time.perf_counter() - checked) * 1000:.0f} ms")


def idle_daemon(folder: Path) -> None:
    with subprocess.Popen([SAMEPAGE, "run"], cwd=folder, stderr=subprocess.DEVNULL) as daemon:
        time.sleep(6)
        share = psutil.Process(daemon.pid).cpu_percent(IDLE_SECONDS)
        show("idle daemon, with review pages", f"{megabytes(daemon.pid):.0f} MB, {share:.1f}% of a core")
        daemon.terminate()


def show(work: str, figure: object) -> None:
    print(f"  {work:36}{figure}", flush=True)


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or SIZES):
        with TemporaryDirectory() as scratch:
            measure(Path(scratch), count)
