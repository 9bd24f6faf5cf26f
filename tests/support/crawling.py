"""An installation that only crawls, and the servers' misbehaviours that several tests share."""

from monitor.cycle.crawl.single import fetch_pages
from monitor.cycle.crawl.sites import crawl_sites
from monitor.cycle.indexing import index_pages
from monitor.findings.snapshot import snapshot_of
from monitor.store.pages import mark_checked, page_versions, select_states, unchecked_pages
from monitor.store.sites import site_state
from pages.keys import text_query
from tests.support.installation import site_table
from tests.support.site import html

FEES = html(
    "<h1>Fees</h1><p>Tuition for the evening course is $1,200 a year.</p><p>Books are not included.</p>", "Fees"
)


def links(*targets):
    return html("<p>Contents</p>" + "".join(f'<a href="{target}">{n}</a>' for n, target in enumerate(targets)))


def answer(status, body="", **headers):
    return lambda request: request.reply(status, body, {k.replace("_", "-"): v for k, v in headers.items()})


def redirect(target, status=301):
    return answer(status, Location=target)


def in_turn(*answers):
    """Each answer once, and then the last for ever."""
    waiting = list(answers)

    def reply(request):
        page = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        return page(request) if callable(page) else request.send_page(page)

    return reply


def raw(data):
    """Sends these bytes and closes the connection."""

    def reply(request):
        request.wfile.write(data.encode() if isinstance(data, str) else data)
        request.close_connection = True

    return reply


def asked(website):
    return [path for path, _ in website.requests]


class Crawler:
    """Paths are those of the first site."""

    def __init__(self, install, website, extra="", others=""):
        self.website = website
        self.installation = install(site_table(website, extra=extra) + others)
        self.monitor = self.installation.monitor
        self.wait = self.installation.wait

    def configure(self, extra="", others=""):
        self.installation.configure(site_table(self.website, extra=extra) + others)

    def crawl(self):
        """An hour after the last, whose versions are taken as checked."""
        with self.monitor.store.write() as db:
            mark_checked(db, unchecked_pages(db))
        self.wait("1h")
        self.crawls = crawl_sites(self.monitor, self.monitor.config.sites)
        return self.crawls[0]

    def fetch(self, *paths, **options):
        return fetch_pages(self.monitor, map(self.url, paths), **options)

    def url(self, path):
        return path if "://" in path else self.website.at(path)

    def state(self, path):
        with snapshot_of(self.monitor) as snapshot:
            return snapshot.state(self.url(path))

    def text(self, path):
        with snapshot_of(self.monitor) as snapshot:
            return (page := snapshot.page(self.url(path))) and page.text

    def versions(self, path):
        with self.monitor.store.read() as db:
            return len(page_versions(db, self.state(path).id))

    def site(self, name="site"):
        with self.monitor.store.read() as db:
            return site_state(db, name)

    def current(self):
        with self.monitor.store.read() as db:
            return self._paths(row.url for row in db.execute(select_states) if row.version)

    def unchecked(self):
        with self.monitor.store.read() as db:
            return self._paths(state.url for state in unchecked_pages(db))

    def search(self, text):
        index_pages(self.monitor)
        with snapshot_of(self.monitor) as snapshot:
            return self._paths(snapshot.search(text_query(text)))

    def _paths(self, urls):
        return {url.replace(self.website.url, "/") for url in urls}
