"""Plays the whole product on a sample university: a first report, three edits, and the mail that follows each."""

import email
import email.policy
import os
import socket
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from email.message import EmailMessage
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from itertools import count, islice
from pathlib import Path
from queue import Empty, SimpleQueue
from string import Template
from threading import Thread
from time import monotonic, time

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import Envelope
from jinja2 import Environment, PackageLoader

from monitor.app import Monitor
from monitor.cycle.reports.links import sign_in_link
from monitor.system.errors import SamepageError

DAY = 86400  # seconds

STOP_SECONDS = 10


WEBMASTER = "webmaster@example.edu"
FEE_OWNERS = 3  # the finance office, the admissions office and the computing department each state the master’s tuition
PATIENCE_SECONDS = 60  # for one mail, on a busy machine; it usually takes three


def build_site(root: Path) -> None:
    """Writes the sample university as plain files, which anyone may then edit. It has one fault of each common kind."""
    sources = Environment(loader=PackageLoader(__package__, "university"), autoescape=True, trim_blocks=True)
    courses = tomllib.loads((files(__package__) / "university/courses/_courses.toml").read_text("utf-8"))["course"]
    names = sources.list_templates(filter_func=lambda name: not Path(name).name.startswith("_"))
    open_day = date(datetime.now(UTC).year + 1, 6, 12)  # always to come, so that its wrong weekday matters
    sources.globals.update(open_day=open_day, day_before_open_day=open_day - timedelta(days=1))
    pages = {name: sources.get_template(name).render(courses=courses) for name in names}
    for course in courses:
        pages[f"courses/{course['page']}"] = sources.get_template("courses/_course.html").render(course=course)
    for name, text in pages.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n", "utf-8")
        # Last-Modified counts in whole seconds, so it would miss an edit within this one.
        os.utime(root / name, (time() - DAY,) * 2)


def edit(path: Path, old: str, new: str) -> None:
    """Replaces text in a file in one step, so that no crawl sees half of the edit."""
    draft = path.with_suffix(".draft")
    draft.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    draft.replace(path)


@contextmanager
def serve_site(root: Path) -> Iterator[str]:
    """Serves a folder on loopback, and gives the address of the server."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=str(root))) as server:
        Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@dataclass(frozen=True, slots=True)
class Mail:
    """A mail that the demo received."""

    to: str
    subject: str
    text: str
    saved: Path  # its HTML


class Mailbox:
    """An aiosmtpd handler that saves each mail."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.arrivals: SimpleQueue[Mail] = SimpleQueue()
        self._paths = (folder / f"{number}.html" for number in count(1))

    async def handle_DATA(self, _server: object, _session: object, envelope: Envelope) -> str:
        message = email.message_from_bytes(envelope.original_content or b"", policy=email.policy.default)
        path = next(self._paths)
        path.write_text(_body(message, "html"), "utf-8")
        self.arrivals.put(Mail(message["To"], message["Subject"], _body(message, "plain"), path))
        return "250 OK"


@dataclass(frozen=True, slots=True)
class Stage:
    """A running demo, with its folder, the address of its site, its mailbox and its daemon."""

    folder: Path
    url: str
    mailbox: Mailbox
    daemon: subprocess.Popen[bytes]

    @property
    def config(self) -> Path:
        return self.folder / "samepage.toml"

    @property
    def site(self) -> Path:
        return self.folder / "site"

    @property
    def fee_sheet(self) -> Path:
        return self.folder / "fees.csv"

    def arrivals(self, seconds: float = float("inf")) -> Iterator[Mail]:
        """Yields each mail as it comes. Raises SamepageError when the time is up or the daemon has ended."""
        deadline = monotonic() + seconds
        while self.daemon.poll() is None and monotonic() < deadline:
            with suppress(Empty):
                yield self.mailbox.arrivals.get(timeout=0.5)
        log = (self.folder / "daemon.log").read_text("utf-8", "replace").splitlines()
        trouble = "No mail came" if self.daemon.poll() is None else "The daemon ended"
        raise SamepageError("\n".join([f"{trouble}. The end of its log:", *log[-15:]]))


@contextmanager
def set_stage(folder: Path, language: str) -> Iterator[Stage]:
    build_site(folder / "site")
    (folder / "fees.csv").write_bytes((files(__package__) / "fees.csv").read_bytes())
    with ExitStack() as stack:
        url = stack.enter_context(serve_site(folder / "site"))
        mailbox = Mailbox(folder / "mail")
        server = Controller(mailbox, hostname="127.0.0.1", port=free_port(), server_hostname="localhost")
        server.start()
        stack.callback(server.stop)
        config = Template((files(__package__) / "config.template").read_text("utf-8"))
        filled = config.substitute(language=language, url=url, mail_port=server.port, web_port=free_port())
        (folder / "samepage.toml").write_text(filled, "utf-8")
        yield Stage(folder, url, mailbox, stack.enter_context(_daemon(folder)))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def _daemon(folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, "-m", "monitor", "run", "--config", "samepage.toml"]
    with (folder / "daemon.log").open("wb") as log:
        daemon = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    try:
        yield daemon
    finally:
        daemon.terminate()
        try:
            daemon.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            daemon.kill()


def _body(message: EmailMessage, form: str) -> str:
    part = message.get_body((form,))
    return str(part.get_content()) if part else ""


def play(stage: Stage) -> Iterator[str | Mail]:
    """Tells the story as it happens."""
    yield f"Samepage is crawling a sample university, with two departments and a course list, at {stage.url}"
    yield "Its first report says what is wrong already, before anyone has edited a page."
    yield _await(stage, "")

    yield "Now someone raises the application fee from £60 to £75 on the fees page, and nowhere else."
    edit(stage.site / "fees.html", "£60", "£75")
    yield _await(stage, "£75")

    yield "Now someone changes a course’s price in the list, and forgets the course’s own page."
    edit(stage.site / "courses/index.html", "£240", "£265")
    yield _await(stage, "£265")

    yield "Now the finance office raises the master’s tuition in its fee sheet. Each owner hears of their own pages."
    edit(stage.fee_sheet, "11400", "11900")
    news = (mail for mail in stage.arrivals(PATIENCE_SECONDS) if mail.to != WEBMASTER and "11900" in mail.text)
    yield from sorted(islice(news, FEE_OWNERS), key=lambda mail: mail.to)


def stay(stage: Stage) -> Iterator[str | Mail]:
    """Shows all further mail, without end."""
    with Monitor.open(stage.config) as monitor:
        yield f"Sign in to the review pages:\n{sign_in_link(monitor, lasts=timedelta(days=1))}"
    yield f"Edit a page under {stage.site}, or {stage.fee_sheet}, and its mail will appear here. Ctrl-C ends the demo."
    yield from (mail for mail in stage.arrivals() if mail.to == WEBMASTER)


def _await(stage: Stage, words: str) -> Mail:
    """Waits for the webmaster's next mail with these words. The owners' mails are saved, but not shown."""
    return next(mail for mail in stage.arrivals(PATIENCE_SECONDS) if mail.to == WEBMASTER and words in mail.text)
