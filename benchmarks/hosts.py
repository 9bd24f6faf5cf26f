"""Fifty hosts that each answer after 200 ms, crawled at the default rate, against what that rate allows."""

import time
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.process import samepage
from monitor.config.site import SiteSettings
from tests.support.site import Website, html

HOSTS = 50
PAGES = 60
DELAY = 0.2


def slow(page: str):
    def answer(request):
        time.sleep(DELAY)
        request.send_page(page)

    return answer


def main(folder: Path) -> None:
    with ExitStack() as stack:
        sites = []
        for host in range(HOSTS):
            pages = {f"/{number}": slow(html(f"<p>Page {number} of host {host}</p>")) for number in range(PAGES)}
            sites.append(stack.enter_context(closing(Website(pages, f"127.0.0.{host + 1}"))))
        tables = "".join(f'[[site]]\nurl = "{site.url}"\n' for site in sites)
        (folder / "samepage.toml").write_text(f"[discovery]\nenabled = false\n{tables}")
        run = samepage(folder, "check", "--json")
    least = max(len(site.requests) - 1 for site in sites) / SiteSettings().requests_per_second + DELAY
    print(f"{HOSTS} hosts: {run}; the rate allows {least:.1f} s, so {least / run.seconds:.0%} of it is used")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
