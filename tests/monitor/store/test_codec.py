"""Objects are stored under the names of the database's format, whatever the code calls their fields."""

from dataclasses import dataclass

import pytest

from monitor.store import codec


@dataclass
class Fee:
    amount: int
    currency: str = "GBP"


@pytest.fixture
def declare(tmp_path, monkeypatch):
    monkeypatch.setattr(codec, "FIELDS", tmp_path / "fields.toml")
    codec.stored_names.cache_clear()
    yield codec.FIELDS.write_text
    codec.stored_names.cache_clear()


def test_a_renamed_field_is_written_and_read_under_its_stored_name(declare):
    declare('Fee = "amount:sum currency"')
    fees = codec.Codec(list[Fee])
    assert fees.to_json([Fee(75), Fee(90, "EUR")]) == b'[{"sum":75},{"sum":90,"currency":"EUR"}]'
    assert fees.from_json('[{"sum": 75}]') == fees.from_data([{"sum": 75}]) == [Fee(75)]
    assert fees.to_data([Fee(75)]) == [{"sum": 75}]


def test_a_field_without_a_stored_name_is_refused(declare):
    declare('Fee = "amount"')
    with pytest.raises(TypeError, match=r"Fee\.currency is stored"):
        codec.Codec(Fee).to_json(Fee(75))
