import pytest

from constraints.findings import Finding, Quote
from constraints.kinds import Kind
from constraints.overlap import ReportedPlaces
from pages.message import Message

TEXT = "Pay $20 by 1 May"
FEE, DATE = (4, 7), (11, 16)


def finding(kind, mark):
    return Finding(kind, kind, Message(""), Message(""), (Quote("https://example.edu/", TEXT, (mark,)),))


@pytest.mark.parametrize(
    ("kind", "mark", "is_reported"),
    [(Kind.VIOLATION, FEE, False), (Kind.VIOLATION, DATE, True), (Kind.SUSPECT, FEE, True), (Kind.DRIFT, FEE, True)],
)
def test_drift_gives_way_only_to_a_stronger_kind_with_the_same_words_at_issue(kind, mark, is_reported):
    assert bool(ReportedPlaces([finding(kind, mark)]).uncovered(finding(Kind.DRIFT, FEE))) is is_reported
