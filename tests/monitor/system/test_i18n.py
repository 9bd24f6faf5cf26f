import shutil
from datetime import UTC, datetime, timedelta
from string import Formatter
from zoneinfo import ZoneInfo

import pytest
from babel.messages.pofile import read_po

from constraints.kinds import Kind, State
from monitor.cycle.reports.names import name_of
from monitor.locale.messages import FOLDER, refresh, source_messages
from monitor.store.findings import Happening
from monitor.system import i18n
from pages.message import say_count

TOKYO = ZoneInfo("Asia/Tokyo")
NOW = datetime(2027, 1, 5, 16, 0, tzinfo=UTC)


def placeholders(*templates):
    return {name for template in templates for _, name, _, _ in Formatter().parse(template) if name is not None}


def test_every_message_has_a_japanese_translation_with_the_same_placeholders():
    japanese = i18n.translations("ja")._catalog
    messages = [message for message in source_messages() if message.id]
    assert {"Drift", "Review this finding"} <= {message.id for message in messages}
    for message in messages:
        forms = message.id if message.pluralizable else (message.id,)
        translation = japanese.get((forms[0], 0) if message.pluralizable else message.id)
        assert translation, f"Run `make messages`, translate in ja.po, and run it again: {forms[0]}"
        assert placeholders(translation) == placeholders(forms[-1]), forms[0]


def test_the_compiled_translations_are_those_of_the_po_file():
    with (FOLDER / "ja.po").open("rb") as source:
        written = [message for message in read_po(source) if message.id]
    japanese = i18n.translations("ja")
    for message in written:
        compiled = (japanese.ngettext(*message.id, 2),) if message.pluralizable else japanese.gettext(message.id)
        assert compiled == message.string, "Run `make messages`"


def test_refreshing_lists_what_is_not_translated_and_drops_what_is_not_used(tmp_path):
    path = shutil.copy(FOLDER / "ja.po", tmp_path / "ja.po")
    path.write_text(path.read_text("utf-8").replace('msgid "Drift"', 'msgid "Unused"'), "utf-8")
    assert "Drift" in refresh(path)
    assert "Unused" not in path.read_text("utf-8")


@pytest.mark.parametrize("terms", [Kind, State, Happening])
def test_every_kind_state_and_event_has_a_name_of_its_own_in_japanese(terms):
    names = {i18n.translate(name_of(term), "ja") for term in terms}
    assert len(names) == len(terms) and not any(name.isascii() for name in names)


def test_counts_follow_the_language():
    one, two = (say_count("{count} page", "{count} pages", count) for count in (1, 2))
    assert [i18n.translate(message, "en") for message in (one, two)] == ["1 page", "2 pages"]
    assert i18n.translate(two, "ja") == "2ページ"


def test_times_are_told_in_the_readers_zone_and_language():
    assert i18n.moment(NOW, "en", TOKYO) == "6 Jan 2027, 01:00"
    assert i18n.moment(NOW, "ja", TOKYO) == "2027年1月6日 01:00"
    assert i18n.when(NOW - timedelta(hours=2), NOW, "en", TOKYO) == "yesterday at 23:00"
    assert i18n.when(NOW - timedelta(hours=2), NOW, "en", UTC) == "today at 14:00"
    assert i18n.relative(timedelta(days=-3), "en") == "3 days ago"
