"""What the templates of mail and of the review pages have in common."""

from collections.abc import Callable
from dataclasses import replace
from datetime import tzinfo

from jinja2 import Environment, pass_eval_context
from jinja2.nodes import EvalContext
from markupsafe import Markup, escape

from constraints.message import Message, say, say_count
from monitor import i18n
from monitor.reports.names import name_of
from monitor.reports.quotes import page_name, pieces, short_address, text_link


def equip(environment: Environment, language: Callable[[], str], zone: Callable[[], tzinfo]) -> None:
    """Adds `say`, `say_count` and the filters, and prints every Message in the language. Call it before rendering."""

    def words(value: object) -> object:
        return i18n.translate(value, language()) if isinstance(value, Message) else value

    @pass_eval_context
    def finalize(context: EvalContext, value: object) -> object:
        return _as_markup(value, language()) if context.autoescape and isinstance(value, Message) else words(value)

    environment.finalize = finalize
    environment.globals.update(say=say, say_count=say_count)
    environment.filters.update(
        words=words,
        name_of=name_of,
        pieces=pieces,
        text_link=text_link,
        page_name=page_name,
        short_address=short_address,
        day=lambda at: i18n.day(at, language(), zone()),
        moment=lambda at: i18n.moment(at, language(), zone()),
        when=lambda at, now: i18n.when(at, now, language(), zone()),
        relative=lambda at, now: i18n.relative(at - now, language()),
    )


def _as_markup(message: Message, language: str) -> Markup:
    """Escapes the sentence and its values, but for those that a template made, such as a link."""
    values = {k: _as_markup(v, language) if isinstance(v, Message) else v for k, v in message.values.items()}
    slots = replace(message, values={k: v if isinstance(v, int) else f"{{{k}}}" for k, v in values.items()})
    return escape(i18n.translate(slots, language)).format_map(values)
