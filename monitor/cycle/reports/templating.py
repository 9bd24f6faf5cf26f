"""What the templates of mail and of the review pages have in common."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket
from jinja2.nodes import EvalContext
from markupsafe import Markup, escape

from constraints.dismissals import place_id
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
from monitor.system import i18n
from pages.document import is_source
from pages.message import Message, say, say_count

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


def equip(environment: jinja2.Environment, language: Callable[[], str], zone: Callable[[], tzinfo]) -> None:
    """Adds `say`, `say_count` and the filters, and prints every Message in the language. Call it before rendering."""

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
