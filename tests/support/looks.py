"""A site with a dated sitemap, and an installation that takes quick looks at it."""

from datetime import timedelta

from monitor.cycle.quick import quick_look
from tests.support.crawling import asked
from tests.support.installation import site_table
from tests.support.site import html
from tests.support.university import university


def dated_sitemap(dates, kind="url"):
    root = "urlset" if kind == "url" else "sitemapindex"
    entries = "".join(f"<{kind}><loc>{url}</loc><lastmod>{date}</lastmod></{kind}>" for url, date in dates.items())
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def notes(count, footer=""):
    return {f"/note-{n}": html(f"<h1>Note</h1><p>Word{n} stands here.</p>{footer}") for n in range(count)}


class Lookout:
    """The university and further pages, crawled once. With `dated`, the site has a sitemap of them all."""

    def __init__(self, install, serve, more=(), dated=True, extra="", before=""):
        self.website = serve(university() | dict(more))
        self.website.pages["/"] = html("".join(f'<a href="{path}"></a>' for path in self.website.pages) + "<p>Home</p>")
        self.samepage = install(before + "[discovery]\nenabled = false\n" + site_table(self.website, extra=extra))
        self.monitor, self.dates = self.samepage.monitor, {}
        self.site = self.monitor.config.sites[0]
        if dated:
            self.move(*self.website.pages)
        self.samepage.check()

    def move(self, *paths):
        """Gives the pages the present time as their date."""
        self.dates |= dict.fromkeys(map(self.website.at, paths), self.samepage.time.isoformat())
        self.website.pages["/sitemap.xml"] = dated_sitemap(self.dates)

    def publish(self, path, old, new):
        self.website.edit(path, old, new)
        self.move(path)

    def look(self):
        """Takes a look ten minutes later, and returns the paths that it asked for."""
        self.samepage.wait("10m")
        self.website.requests.clear()
        self.last = quick_look(self.monitor, self.site, timedelta())
        return asked(self.website)
