"""Runs the `samepage` command and nginx, and measures whole processes."""

import resource
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import psutil

SAMEPAGE = Path(sys.executable).with_name("samepage")
_NGINX = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {{ worker_connections 4096; }}
http {{
    types {{ text/html html; application/xml xml; }}
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    charset utf-8; keepalive_requests 100000;
    {servers}
}}
"""


@dataclass
class Measured:
    seconds: float
    cpu: float
    megabytes: float  # the peak of the process and its workers together
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu:.2f} of CPU), {self.megabytes:.0f} MB"


def samepage(folder: Path, *arguments: object) -> Measured:
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        start, cpu, peak = time.perf_counter(), children_cpu(), 0.0
        process = subprocess.Popen([SAMEPAGE, *map(str, arguments)], cwd=folder, stdout=output, stderr=errors)
        while process.poll() is None:
            peak = max(peak, megabytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.02 if time.perf_counter() - start < 2 else 0.25)
        seconds = time.perf_counter() - start
        if process.returncode > 1:
            errors.seek(0)
            raise SystemExit(f"samepage {arguments[0]} exited with {process.returncode}:\n{errors.read()}")
        output.seek(0)
        return Measured(seconds, children_cpu() - cpu, peak, output.read())


def megabytes(pid: int) -> float:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return sum(each.memory_info().rss for each in (process, *process.children())) / 1e6
    return 0


def children_cpu() -> float:
    """Gives the processor time of the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds() -> float:
    """Gives the processor time so far of this process and its children, whether those have ended or not."""
    seconds = time.process_time() + children_cpu()
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:4])
    return seconds


@contextmanager
def nginx(folder: Path, servers: str, port: int) -> Iterator[None]:
    """Serves from entry to exit. `port` is one that the servers listen on."""
    (folder / "nginx.conf").write_text(_NGINX.format(servers=servers))
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as server:
        try:
            while server.poll() is None and not _is_listening(port):
                time.sleep(0.02)
            yield
        finally:
            server.terminate()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
