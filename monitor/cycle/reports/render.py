"""Puts reports into words by their templates, and sets up what those share with the review pages' templates."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, tzinfo
from email.utils import make_msgid, parseaddr
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import jinja2
from jinja2.bccache import Bucket
from jinja2.nodes import EvalContext
from markupsafe import Markup, escape

from constraints.dismissals import place_id
from constraints.findings import Quote
from monitor.app import Monitor
from monitor.config import Config
from monitor.cycle.reports import chat
from monitor.cycle.reports.links import Editors, finding_link, public_link
from monitor.cycle.reports.names import count_of, heading_of, name_of
from monitor.cycle.reports.quotes import (
    clip,
    correction,
    examples,
    excerpt,
    missing_label,
    page_name,
    pieces,
    remarks,
    replacements,
    short_address,
    text_link,
    whereabouts,
)
from monitor.cycle.reports.recipients import Recipient
from monitor.cycle.reports.report import Report, findings_in
from monitor.store.findings import StoredFinding
from monitor.store.outbox import Channel, Letter
from monitor.system import i18n
from monitor.system.printable import UNPRINTABLE
from pages.document import is_source
from pages.message import Message, say, say_count

LARGEST_MAIL = 70_000  # bytes of text and HTML; encoded, that stays under the 100 KB at which Gmail clips
LARGEST_FILE = 1_000_000  # bytes
LONGEST_SUBJECT = 150  # characters
ROOMS = (200, 60, 30, 20, 12, 8, 5, 3, 2, 1, 0)  # the lengths to which lists are cut, until a report fits
_BLANK_LINES = re.compile(r"\n{3,}")
_INDENT = re.compile(r"\n\s+")
_FILTERS = (
    clip,
    correction,
    count_of,
    examples,
    excerpt,
    is_source,
    missing_label,
    name_of,
    page_name,
    pieces,
    place_id,
    remarks,
    replacements,
    short_address,
    text_link,
    whereabouts,
)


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


def equip(environment: jinja2.Environment, language: Callable[[], str], zone: Callable[[], tzinfo]) -> None:
    """Gives a Jinja environment `say`, `say_count` and the filters, and has it translate every Message it prints."""

    def words(value: object) -> object:
        return i18n.translate(value, language()) if isinstance(value, Message) else value

    @jinja2.pass_eval_context
    def finalize(context: EvalContext, value: object) -> object:
        return _as_markup(value, language()) if context.autoescape and isinstance(value, Message) else words(value)

    environment.finalize = finalize
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.auto_reload = False
    environment.globals.update(say=say, say_count=say_count, heading_of=heading_of)
    environment.filters.update(
        {function.__name__: function for function in _FILTERS},
        words=words,
        day=lambda at: i18n.day(at, language(), zone()),
        moment=lambda at: i18n.moment(at, language(), zone()),
        when=lambda at, now: i18n.when(at, now, language(), zone()),
        relative=lambda at, now: i18n.relative(at - now, language()),
    )
    with suppress(OSError, RuntimeError):  # there is no private folder
        environment.bytecode_cache = _TemplateCache("html" if environment.autoescape else "text")


def _as_markup(message: Message, language: str) -> Markup:
    """Escapes the sentence and its values, but for those that a template made, such as a link."""
    values = {k: _as_markup(v, language) if isinstance(v, Message) else v for k, v in message.values.items()}
    slots = replace(message, values={k: v if isinstance(v, int) else f"{{{k}}}" for k, v in values.items()})
    return escape(i18n.translate(slots, language)).format_map(values)


class _TemplateCache(jinja2.FileSystemBytecodeCache):
    """Keeps the compiled templates, since compiling them takes `check` longer than the rest of a small cycle.

    They are kept with this module's own compiled code, so whoever can change them can change that too. A user who may
    not write there gets a temporary folder that Jinja checks is theirs alone.
    """

    def __init__(self, form: str) -> None:
        ours = Path(__file__).with_name("__pycache__")
        super().__init__(str(ours) if os.access(ours, os.W_OK) else None, f"samepage-{jinja2.__version__}-{form}-%s")

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # a full or cleaned folder costs time, never a report
            super().dump_bytecode(bucket)
