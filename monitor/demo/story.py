"""Plays the demo: a first report, three edits that leave other pages behind, and the mail that follows each."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import islice

from monitor.app import Monitor
from monitor.cycle.reports.links import sign_in_link
from monitor.demo.stage import Mail, Stage, edit

WEBMASTER = "webmaster@example.edu"
FEE_OWNERS = 3  # the finance office, the admissions office and the computing department each state the master’s tuition
PATIENCE_SECONDS = 60  # for one mail, on a busy machine; it usually takes three


def play(stage: Stage) -> Iterator[str | Mail]:
    """Tells the story as it happens."""
    yield f"Samepage is crawling a sample university, with two departments and a course list, at {stage.url}"
    yield "Its first report says what is wrong already, before anyone has edited a page."
    yield _await(stage, "")

    yield "Now someone raises the application fee from £60 to £75 on the fees page, and nowhere else."
    edit(stage.site / "fees.html", "£60", "£75")
    yield _await(stage, "£75")

    yield "Now someone changes a course’s price in the list, and forgets the course’s own page."
    edit(stage.site / "courses/index.html", "£240", "£265")
    yield _await(stage, "£265")

    yield "Now the finance office raises the master’s tuition in its fee sheet. Each owner hears of their own pages."
    edit(stage.fee_sheet, "11400", "11900")
    news = (mail for mail in stage.arrivals(PATIENCE_SECONDS) if mail.to != WEBMASTER and "11900" in mail.text)
    yield from sorted(islice(news, FEE_OWNERS), key=lambda mail: mail.to)


def stay(stage: Stage) -> Iterator[str | Mail]:
    """Shows all further mail, without end."""
    with Monitor.open(stage.config) as monitor:
        yield f"Sign in to the review pages:\n{sign_in_link(monitor, lasts=timedelta(days=1))}"
    yield f"Edit a page under {stage.site}, or {stage.fee_sheet}, and its mail will appear here. Ctrl-C ends the demo."
    yield from (mail for mail in stage.arrivals() if mail.to == WEBMASTER)


def _await(stage: Stage, words: str) -> Mail:
    """Waits for the webmaster's next mail with these words. The owners' mails are saved, but not shown."""
    return next(mail for mail in stage.arrivals(PATIENCE_SECONDS) if mail.to == WEBMASTER and words in mail.text)
