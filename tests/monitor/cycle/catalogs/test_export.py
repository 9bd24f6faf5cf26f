import csv
import io
from datetime import UTC, datetime

from monitor.operations.queries import records_csv
from monitor.store.records import StoredRecord
from segmentation.record import Record

ADDED = datetime(2027, 1, 5, 9, 30, 15, 500, tzinfo=UTC)


def row_of(record):
    stored = StoredRecord(1, "courses", "key", 0, "https://example.edu/", record, ADDED, ADDED, None)
    (row,) = csv.DictReader(io.StringIO(records_csv([stored]).decode("utf-8-sig")))
    return row


def test_a_time_names_its_zone():
    row = row_of(Record("Botany", ""))
    assert (row["added"], row["removed"]) == ("2027-01-05 09:30:15+00:00", "")


def test_no_cell_or_heading_holds_a_control_character():
    row = row_of(Record("\x1b[2JBotany", "two\nlines\x9b", fields={"room\x07": "\u202e12"}))
    assert (row["title"], row["text"], row["room\ufffd"]) == ("\ufffd[2JBotany", "two\nlines\ufffd", "\ufffd12")
