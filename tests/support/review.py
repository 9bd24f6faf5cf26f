"""A visitor to the review pages, in this process and with no browser."""

from urllib.parse import urljoin

from bs4 import BeautifulSoup

from monitor.cycle.reports.links import base_url, sign_in_link
from monitor.web.app import create_app

PUBLIC = "https://monitor.example.edu/"


def web_table(public_url=PUBLIC, extra=""):
    return f'[web]\npublic_url = "{public_url}"\n{extra}\n'


class Visitor:
    """Keeps cookies and follows redirects. `page` and `response` are the last that were shown."""

    def __init__(self, monitor):
        self.monitor = monitor
        self.client = create_app(monitor).test_client()

    def sign_in(self, who="admin"):
        return self.open(sign_in_link(self.monitor, who))

    def open(self, address, method="GET", **options):
        address = urljoin(base_url(self.monitor.config), address)
        self.response = self.client.open(address, method=method, **options)
        if self.response.location:
            return self.open(urljoin(address, self.response.location))
        self.address, self.status = address, self.response.status_code
        self.page = BeautifulSoup(self.response.text, "lxml")
        return self

    @property
    def text(self):
        return " ".join((self.page.main or self.page).get_text().split())

    def texts(self, selector):
        return [" ".join(element.get_text().split()) for element in self.page.select(selector)]

    def follow(self, label):
        return self.open(self._labelled("a", label)["href"])

    def press(self, label, **fields):
        """Sends the button's form as a browser would, with these fields changed."""
        button = self._labelled("button", label)
        form = button.find_parent("form")
        data = {field["name"]: field["value"] for field in form.select("input[type=hidden]")}
        data |= {button["name"]: button["value"]} if button.has_attr("name") else {}
        return self.open(form["action"], "POST", data=data | fields)

    def _labelled(self, tag, label):
        found = [element for element in self.page.select(tag) if label in element.stripped_strings]
        assert found, f"no {tag} “{label}” in: {self.text}"
        return found[0]
