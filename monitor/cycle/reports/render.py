"""Puts reports into words, by the templates."""

import re
from datetime import UTC, tzinfo
from email.utils import make_msgid, parseaddr
from functools import cache, partial
from typing import NamedTuple

import jinja2

from constraints.dismissals import place_id
from constraints.findings import Quote
from monitor.app import Monitor
from monitor.config import Config
from monitor.cycle.reports import chat
from monitor.cycle.reports.editors import Editors
from monitor.cycle.reports.links import finding_link, public_link
from monitor.cycle.reports.quotes import clip
from monitor.cycle.reports.recipients import Recipient
from monitor.cycle.reports.report import Report, findings_in
from monitor.cycle.reports.templating import equip
from monitor.store.findings import StoredFinding
from monitor.store.outbox import Channel, Letter
from monitor.system.printable import UNPRINTABLE

LARGEST_MAIL = 70_000  # bytes of text and HTML; encoded, that stays under the 100 KB at which Gmail clips
LARGEST_FILE = 1_000_000  # bytes
LONGEST_SUBJECT = 150  # characters
ROOMS = (200, 60, 30, 20, 12, 8, 5, 3, 2, 1, 0)  # the lengths to which lists are cut, until a report fits
_BLANK_LINES = re.compile(r"\n{3,}")
_INDENT = re.compile(r"\n\s+")


class ReportLinks(NamedTuple):
    """Makes the links of one recipient's report. Each is None where there is nothing to link to."""

    monitor: Monitor
    recipient: Recipient
    editors: Editors | None = None

    def review(self, finding_id: int) -> str | None:
        address = self.recipient.address if self.recipient.channel is Channel.MAIL else None
        return finding_link(self.monitor, finding_id, address)

    def verdict(self, finding_id: int, quote: Quote) -> str | None:
        """Links to the finding's page, which then asks about this one place."""
        url = self.review(finding_id)
        return url and f"{url}{'&' if '?' in url else '?'}place={place_id(quote)}"

    def page(self, path: str) -> str | None:
        """Links to a page that needs a sign-in, which owners do not have."""
        return public_link(self.monitor, path) if self.recipient.sites is None else None

    def edit(self, quote: Quote) -> str | None:
        return self.editors.link(quote.url) if self.editors else None


def render_report(monitor: Monitor, report: Report, editors: Editors) -> Letter:
    """Words a report with as much of each list as its channel has room for, and a count of the rest."""
    recipient, word = report.recipient, partial(render, monitor.config, "report", report=report)
    for room in ROOMS:
        # Finding an editor may parse a page, which is only worth it for the places that there is room for.
        letter = word(room=room, links=ReportLinks(monitor, recipient))
        if _fits(letter, recipient):
            letter = word(room=room, links=ReportLinks(monitor, recipient, editors))
            if _fits(letter, recipient):
                break
    return letter


def render_link(monitor: Monitor, stored: StoredFinding, recipient: Recipient) -> Letter:
    """Words the mail that replaces an expired link to a finding."""
    return render(monitor.config, "link", stored=stored, links=ReportLinks(monitor, recipient))


def render(config: Config, name: str, **context: object) -> Letter:
    """Fills the templates `name.txt`, whose first line is the subject, and `name.html`."""
    subject, _, text = render_part(config, f"{name}.txt", **context).partition("\n\n")
    subject = clip(subject, LONGEST_SUBJECT)
    html = render_part(config, f"{name}.html", subject=subject, **context)
    domain = parseaddr(config.email.sender)[1].rpartition("@")[2] if config.email else "localhost"
    return Letter(subject, _BLANK_LINES.sub("\n\n", text).strip() + "\n", html, make_msgid(domain=domain))


def render_part(config: Config, template: str, **context: object) -> str:
    is_html = template.endswith(".html")
    rendered = _environment(config.language, config.zone, is_html).get_template(template).render(context)
    return UNPRINTABLE.sub(" ", _INDENT.sub("\n", rendered) if is_html else rendered)


def compile_templates() -> None:
    """Compiles the templates for `make install`. Otherwise the first report does that."""
    for form in ("html", "txt"):
        environment = _environment("en", UTC, form == "html")
        for name in environment.list_templates([form, "jinja"]):
            environment.get_template(name)


def _fits(letter: Letter, recipient: Recipient) -> bool:
    if recipient.channel is Channel.CHAT:
        return chat.fits(letter, recipient.address)
    largest = LARGEST_MAIL if recipient.channel is Channel.MAIL else LARGEST_FILE
    return len((letter.text + letter.html).encode()) <= largest


@cache
def _environment(language: str, zone: tzinfo, is_html: bool) -> jinja2.Environment:
    """Makes the environment for HTML or for text. They are kept apart, since HTML would trust a text macro."""
    loader = jinja2.PackageLoader("monitor.cycle.reports")
    environment = jinja2.Environment(loader=loader, autoescape=is_html, undefined=jinja2.StrictUndefined)
    equip(environment, lambda: language, lambda: zone)
    environment.globals.update(language=language)
    environment.filters.update(findings_in=findings_in)
    return environment
