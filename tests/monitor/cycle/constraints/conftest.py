import pytest

from tests.support.installation import site_table
from tests.support.site import html

NO_DISCOVERY = "[discovery]\nenabled = false\n"


class Campus:
    """Sites whose pages each state one fee, and the installation that watches them."""

    def __init__(self, serve, install):
        self._serve, self._install = serve, install

    def start(self, *fees, extra="", rule="", sites=1):
        """The pages `/0`, `/1`… are dealt out over the sites. `extra` goes into the first site's table."""
        self.sites = [self._serve() for _ in range(sites)]
        self.count = len(fees)
        for at, fee in enumerate(fees):
            self.write(at, f'<p class="fee">The fee is {fee} a year.</p>')
        tables = (site_table(site, f"site{at}", extra * (at == 0)) for at, site in enumerate(self.sites))
        self.base = NO_DISCOVERY + "".join(tables)
        self.installation = self._install(self.base + self.equal(rule))
        return self.installation

    def equal(self, rule="", name="Fee", select=".fee"):
        places = ", ".join(f'{{ url = "{self.url(at)}", select = "{select}" }}' for at in range(self.count))
        return f'[[constraint]]\nname = "{name}"\nkind = "equal"\nplaces = [{places}]\n{rule}\n'

    def site(self, at):
        return self.sites[at % len(self.sites)]

    def url(self, at):
        return self.site(at).at(f"/{at}")

    def write(self, at, body):
        self.site(at).pages[f"/{at}"] = html(f"<h1>Page {'ABCDEF'[at]}</h1>{body}<p>Ask at the desk.</p>")

    def edit(self, at, old, new):
        self.site(at).edit(f"/{at}", old, new)

    def check(self):
        """The kind of each live finding, with the last character of each stale address."""
        found = (stored.finding for stored in self.installation.check())
        return [(finding.kind.value, "".join(quote.url[-1] for quote in finding.stale)) for finding in found]


@pytest.fixture
def campus(serve, install):
    return Campus(serve, install)
