"""The sample university: its files, and a web server for them."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path
from threading import Thread
from time import time

from jinja2 import Environment, PackageLoader

DAY = 86400  # seconds


def build_site(root: Path) -> None:
    """Writes it as plain files, which anyone may then edit."""
    sources = Environment(loader=PackageLoader(__package__, "university"), autoescape=True, trim_blocks=True)
    courses = tomllib.loads((files(__package__) / "university/courses/_courses.toml").read_text("utf-8"))["course"]
    names = sources.list_templates(filter_func=lambda name: not Path(name).name.startswith("_"))
    pages = {name: sources.get_template(name).render(courses=courses) for name in names}
    for course in courses:
        pages[f"courses/{course['page']}"] = sources.get_template("courses/_course.html").render(course=course)
    for name, text in pages.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n", "utf-8")
        # Last-Modified counts in whole seconds, so it would miss an edit within this one.
        os.utime(root / name, (time() - DAY,) * 2)


def edit(path: Path, old: str, new: str) -> None:
    """In one step, so that no crawl sees half of it."""
    draft = path.with_suffix(".draft")
    draft.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    draft.replace(path)


@contextmanager
def serve_site(root: Path) -> Iterator[str]:
    """Gives its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=str(root))) as server:
        Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass
