import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import timedelta
from select import select
from threading import Thread

import pytest
from aiosmtpd.smtp import AuthResult

from monitor.app import Monitor
from monitor.cycle.reports import smtp
from monitor.cycle.reports.deliver import MOST_OVERTAKEN, Delivery, deliver, send_test
from monitor.cycle.retention import prune_daily
from monitor.operations.status import status
from monitor.store import outbox
from monitor.store.database import Store
from monitor.system.errors import SamepageError
from tests.support.installation import email_table
from tests.support.reports import COMPUTING, OWNER, WEBMASTER, finding

APPLY = COMPUTING + "apply"
PASSWORD_KEYS = 'username = "monitor"\npassword_env = "MAIL_PASSWORD"'
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")


def test_mail_is_kept_while_the_server_is_down_and_retried_ever_more_slowly(office, mailbox):
    mailbox.stop()
    office.find(finding())
    waits = []
    for _ in range(8):
        assert office.mail() == {}
        waits.append(office.due_in().total_seconds())
        office.installation.time += office.due_in()
    assert waits == [30, 60, 120, 240, 480, 960, 1800, 1800]
    state = office.outbox()
    assert (state.waiting, state.stuck) == (1, True) and "cannot be reached" in state.error
    office.wait("30d")
    office.mail()
    office.wait("30m")
    mailbox.start()
    assert office.subjects() == {WEBMASTER: "The fee changed"}
    assert office.delivery == Delivery(sent=1)


def test_waiting_mail_is_tried_at_the_next_start_without_waiting_for_its_turn(office, mailbox):
    mailbox.stop()
    office.find(finding())
    office.mail()
    mailbox.start()
    with Monitor(office.monitor.config, Store(office.monitor.store.path), office.monitor.now) as restarted:
        assert deliver(restarted).sent == 0
        assert deliver(restarted, at_once=True) == Delivery(sent=1)


def test_a_resolution_never_overtakes_the_mail_that_it_resolves(office, mailbox):
    mailbox.refuse[WEBMASTER] = "451 Try later"
    office.find(finding())
    office.mail()
    mailbox.refuse.clear()
    office.clear()
    office.queue()
    deliver(office.monitor)
    assert [message["Subject"] for message in mailbox.take()] == ["The fee changed", "Resolved (was: The fee changed)"]


def test_a_crash_after_sending_repeats_the_mail_with_the_same_id_and_date(office, mailbox, monkeypatch):
    office.find(finding())
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(outbox, "mark_sent", lambda *_: exit())
        office.mail()
    office.wait("5m")
    deliver(office.monitor)
    first, second = mailbox.take()
    assert first["Message-ID"].endswith("@example.edu>")
    assert (first["Message-ID"], first["Date"]) == (second["Message-ID"], second["Date"])


def test_two_deliverers_send_each_mail_once(office, mailbox):
    office.find(finding(APPLY))
    office.queue()
    with ThreadPoolExecutor() as pool:
        assert sum(delivery.sent for delivery in pool.map(deliver, [office.monitor] * 4)) == 2
    assert len(mailbox.take()) == 2


def test_when_one_recipient_is_put_off_the_others_get_it_once(office, mailbox):
    mailbox.refuse[WEBMASTER] = "450 Greylisted"
    office.find(finding(APPLY))
    assert office.mail().keys() == {OWNER}
    assert office.delivery.waiting == 1 and "450 Greylisted" in office.delivery.error
    mailbox.refuse.clear()
    office.wait("30s")
    assert office.mail().keys() == {WEBMASTER}


def test_a_report_for_someone_else_does_not_cut_short_a_recipients_wait(office, mailbox):
    mailbox.refuse[OWNER] = "450 Greylisted"
    office.find(finding(APPLY))
    office.mail()
    mailbox.refuse.clear()
    office.find(finding(key="other"))
    assert office.mail().keys() == {WEBMASTER}


def test_a_permanent_refusal_is_shown_and_saved_and_not_retried(office, mailbox):
    mailbox.refuse[WEBMASTER] = "550 No such user"
    office.find(finding(APPLY))
    assert office.mail().keys() == {OWNER}
    assert "550 No such user" in office.delivery.error
    state = office.outbox()
    assert (state.waiting, [refusal.address for refusal in state.refused]) == (0, [WEBMASTER])
    assert "The fee changed" in office.files()[0]
    mailbox.refuse.clear()
    office.clear()
    office.mail()
    assert office.outbox().refused == []


def test_a_recipient_who_is_put_off_for_five_days_is_given_up(office, mailbox):
    mailbox.refuse[WEBMASTER] = "552 Mailbox full"
    office.find(finding())
    office.mail()
    assert office.outbox().waiting == 1
    office.wait("5d")
    office.mail()
    assert (office.outbox().waiting, len(office.outbox().refused)) == (0, 1)


def test_mail_is_kept_when_the_server_wants_a_sign_in(office, mailbox):
    mailbox.refuse[WEBMASTER] = "530 Authentication required"
    office.find(finding())
    office.wait("10d")
    office.mail()
    assert office.outbox().waiting == 1


@pytest.mark.parametrize(
    ("step", "reply"),
    [
        ("RCPT", "553 5.7.1 <samepage@example.edu>: Sender address rejected: not owned by user monitor"),
        ("RCPT", "550 5.1.0 <samepage@example.edu>: Sender address rejected: User unknown in local recipient table"),
        ("RCPT", "450 4.1.8 <samepage@example.edu>: Sender address rejected: Domain not found"),
        ("RCPT", "554 5.7.1 Access denied"),
        ("RCPT", "550 Sender verify failed"),
        ("RCPT", "550 relay not permitted"),
        ("DATA", "554 5.2.252 SendAsDenied; monitor@example.edu not allowed to send as samepage@example.edu"),
        ("DATA", "550 5.4.5 Daily user sending limit exceeded"),
    ],
)
def test_mail_is_kept_for_as_long_as_its_sender_is_refused(office, mailbox, step, reply):
    refusals = mailbox.refuse if step == "RCPT" else mailbox.refuse_text
    refusals[WEBMASTER] = reply
    office.find(finding(APPLY))
    assert office.mail().keys() == {OWNER}
    assert f"refused mail from samepage@example.edu to {WEBMASTER}: {reply}" in office.installation.run("status").stdout
    office.clear()
    for _ in range(6):
        office.wait("2d")
        office.mail()
    assert "Mail cannot be delivered." in map(str, status(office.monitor).problems)
    refusals.clear()
    deliver(office.monitor, at_once=True)
    assert [message["Subject"] for message in mailbox.take()] == ["The fee changed", "Resolved (was: The fee changed)"]


@pytest.mark.parametrize(
    ("step", "reply", "kept"),
    [
        ("RCPT", "550 5.1.1 Recipient address rejected: User unknown in relay recipient table", False),
        ("RCPT", "550 5.1.10 RESOLVER.ADR.RecipientNotFound", False),
        ("RCPT", "450 5.1.1 Soft bounce", True),
        ("RCPT", "550 5.2.2 Mailbox full", True),
        ("DATA", "552 5.3.4 Message size exceeds fixed limit", False),
        ("DATA", "554 5.6.0 Invalid message content", False),
        ("DATA", "451 4.3.0 Try again", True),
    ],
)
def test_other_refusals_end_the_tries_at_once_or_after_five_days(office, mailbox, step, reply, kept):
    (mailbox.refuse if step == "RCPT" else mailbox.refuse_text)[WEBMASTER] = reply
    office.find(finding())
    office.mail()
    assert office.outbox().waiting == kept
    office.wait("5d")
    office.mail()
    assert (office.outbox().waiting, len(office.files())) == (0, 1)


def test_a_mail_that_a_filter_keeps_refusing_does_not_hold_up_the_next_for_long(office, mailbox):
    mailbox.refuse_text["Casino"] = "550 5.7.1 Message rejected"
    for number, summary in enumerate(["Casino night", "Casino fee", "The fee changed"]):
        office.find(finding(key=str(number), summary=summary))
        assert office.mail() == {}
    office.wait("30m")
    assert office.subjects() == {WEBMASTER: "The fee changed"}
    assert office.outbox().waiting == 0 and len(office.files()) == 2


def test_a_later_mail_that_does_not_arrive_either_proves_nothing_about_a_refused_one(office, mailbox):
    mailbox.refuse_text |= {"Casino": "550 5.7.1 Message rejected", "Huge": "552 5.3.4 Too large"}
    for summary in ("Casino night", "Huge list"):
        office.find(finding(key=summary, summary=summary))
        office.queue()
    for _ in range(5):
        deliver(office.monitor, at_once=True)
    assert office.outbox().waiting == 1 and ["Huge list" in report for report in office.files()] == [True]


def test_no_mail_overtakes_one_that_is_only_put_off(office, mailbox):
    mailbox.refuse_text["Casino"] = "451 4.3.0 Try again"
    for summary in ("Casino night", "The fee changed"):
        office.find(finding(key=summary, summary=summary))
        office.queue()
    assert [deliver(office.monitor, at_once=True).waiting for _ in range(5)] == [2] * 5


def test_a_round_of_deliveries_ends_when_the_daemon_stops(office, mailbox, monkeypatch):
    for key in ("first", "second"):
        office.find(finding(key=key))
        office.queue()
    mark_sent = outbox.mark_sent
    monkeypatch.setattr(outbox, "mark_sent", lambda *arguments: (mark_sent(*arguments), office.monitor.stopping.set()))
    assert deliver(office.monitor) == Delivery(sent=1, waiting=1)


def test_each_fault_of_a_round_is_named(office, mailbox):
    mailbox.refuse |= {WEBMASTER: "550 No such user", OWNER: "450 Greylisted"}
    office.find(finding(APPLY))
    office.mail()
    assert "No such user" in office.delivery.error and "Greylisted" in office.delivery.error


def test_a_round_takes_its_leave_once_after_the_last_mail(office, mailbox):
    async def note_leave(*_):
        leaves.append(len(mailbox.messages))
        return "221 Bye"

    leaves = []
    mailbox.stop()
    mailbox.handle_QUIT = note_leave
    mailbox.start()
    office.find(finding(APPLY))
    office.mail()
    assert leaves == [2]


def test_a_server_may_take_longer_over_a_mail_than_over_its_greeting(office):
    with closing(smtp.MailServer(office.monitor.config.email)) as server:
        assert server._connect().sock.gettimeout() == smtp.SENDING_SECONDS > smtp.GREETING_SECONDS


def test_mail_for_someone_who_has_left_the_config_is_not_sent(office, mailbox):
    office.find(finding(APPLY))
    office.queue()
    office.installation.configure(office.installation.path.read_text().replace(f'owners = "{OWNER}"', ""))
    assert office.mail().keys() == {WEBMASTER}


def test_a_server_that_never_answers_is_given_up_once_for_all_recipients(open_office, mailbox, monkeypatch):
    monkeypatch.setattr(smtp, "GREETING_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        office = open_office(email=email_table(mailbox).replace(str(mailbox.port), str(silent.getsockname()[1])))
        office.find(finding(APPLY))
        office.mail()
        assert office.delivery.waiting == 2 and "timed out" in office.delivery.error
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()


def test_a_server_whose_reply_never_ends_is_given_up(open_office, mailbox, monkeypatch):
    def drip():
        with server.accept()[0] as connection, suppress(OSError):
            while not select([connection], [], [], 0.01)[0]:
                connection.sendall(b"220-Welcome\r\n")

    monkeypatch.setattr(smtp, "GREETING_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as server:
        Thread(target=drip, daemon=True).start()
        office = open_office(email=email_table(mailbox).replace(str(mailbox.port), str(server.getsockname()[1])))
        office.find(finding())
        office.mail()
    assert office.delivery.waiting == 1 and "timed out" in office.delivery.error


@pytest.mark.parametrize(("hostname", "greeting"), [("monitor", "[127.0.0.1]"), ("m.example.edu", "m.example.edu")])
def test_the_greeting_names_this_machine_in_full_or_by_its_address(office, mailbox, monkeypatch, hostname, greeting):
    async def only_if_named(server, session, envelope):
        return "250 OK" if session.host_name == greeting else "550 Who are you?"

    mailbox.stop()
    mailbox.handle_DATA = only_if_named
    mailbox.start()
    monkeypatch.setattr(socket, "gethostname", lambda: hostname)
    office.find(finding())
    office.mail()
    assert office.delivery == Delivery(sent=1)


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_goes_over_tls_to_a_server_that_is_trusted(secure, security):
    assert secure(security).mail().keys() == {WEBMASTER}


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("flaw", [{"trusted": False}, {"name": "mail.example.org"}])
def test_mail_waits_when_the_certificate_cannot_be_verified(secure, security, flaw):
    office = secure(security, **flaw)
    assert office.mail() == {}
    assert office.delivery.waiting == 1 and "cannot be trusted" in office.delivery.error


def test_mail_is_not_sent_in_the_clear_when_the_server_lacks_starttls(open_office, mailbox):
    office = open_office(email=email_table(mailbox).replace('"none"', '"starttls"'))
    office.find(finding())
    assert office.mail() == {} and "STARTTLS" in office.delivery.error


@pytest.mark.parametrize("not_offered", ["PLAIN", "LOGIN"])
@pytest.mark.parametrize("password", ["open sesame", "合言葉", "£5 note"])
def test_the_password_comes_from_the_environment_and_is_never_shown(secure, monkeypatch, password, not_offered):
    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=given == (b"monitor", password.encode()), handled=False)

    office = secure(keys=PASSWORD_KEYS, authenticator=check, auth_exclude_mechanism=[not_offered])
    assert office.mail() == {} and "MAIL_PASSWORD" in office.delivery.error
    monkeypatch.setenv("MAIL_PASSWORD", password + "!")
    error = deliver(office.monitor, at_once=True).error
    assert "refused the username or password" in error and password not in error
    monkeypatch.setenv("MAIL_PASSWORD", password)
    assert deliver(office.monitor, at_once=True) == Delivery(sent=1)


@pytest.mark.parametrize(
    ("reply", "explanation"),
    [
        ("535 5.7.139 Authentication unsuccessful, basic authentication is disabled.", "[email.microsoft]"),
        ("535 5.7.139 Authentication unsuccessful, the user credentials were incorrect.", "username or password"),
        ("454 4.7.0 Temporary authentication failure", "cannot sign anyone in just now"),
    ],
)
def test_a_refused_sign_in_blames_the_password_only_if_it_may_be_wrong(secure, monkeypatch, reply, explanation):
    monkeypatch.setenv("MAIL_PASSWORD", "right")
    office = secure(
        keys=PASSWORD_KEYS, authenticator=lambda *_: AuthResult(success=False, handled=False, message=reply)
    )
    assert office.mail() == {} and explanation in office.delivery.error and reply in office.delivery.error


def test_without_a_mail_server_reports_are_files_that_are_kept_as_long_as_history(open_office):
    office = open_office(email="")
    office.find(finding(APPLY))
    office.mail()
    (report,) = office.files()
    assert report.lstrip().startswith("<!doctype html>") and "The fee changed" in report
    prune_daily(office.monitor)
    office.wait("181d")
    office.clear()
    office.mail()
    prune_daily(office.monitor)
    (report,) = office.files()
    assert "The pages agree again" in report


def test_retention_drops_sent_mail_and_keeps_what_waits(office, mailbox):
    mailbox.refuse[OWNER] = "450 Later"
    office.find(finding(APPLY))
    office.mail()
    with office.monitor.store.write() as db:
        outbox.prune(db, office.monitor.now())
        assert len(db.execute(outbox.outbox.select()).all()) == 2
        outbox.prune(db, office.monitor.now() + timedelta(days=1))
        assert [row.address for row in db.execute(outbox.outbox.select())] == [OWNER]


def test_a_test_mail_that_fails_says_why(office, mailbox):
    mailbox.refuse[WEBMASTER] = "550 No such user"
    with pytest.raises(SamepageError, match=r"refused webmaster@example\.edu: 550 No such user"):
        send_test(office.monitor.config)


def test_after_many_refusals_in_a_row_the_later_mails_wait_too(office, mailbox):
    mailbox.refuse_text["Casino"] = "550 5.7.1 Message rejected"
    for number, summary in enumerate(["Casino"] * (MOST_OVERTAKEN + 1) + ["The fee changed"]):
        office.find(finding(key=str(number), summary=summary))
        office.queue()
    assert [deliver(office.monitor, at_once=True).sent for _ in range(4)] == [0] * 4


def test_mail_is_stuck_only_once_it_has_waited_for_an_hour(office, mailbox):
    mailbox.stop()
    office.find(finding())
    office.mail()
    office.wait("59m")
    assert not office.outbox().stuck
    office.wait("1m")
    assert office.outbox().stuck


def test_a_test_mail_needs_someone_to_send_it_to(open_office):
    with pytest.raises(SamepageError, match="reports are files"):
        send_test(open_office(email="").monitor.config)


def test_a_refused_report_that_cannot_be_saved_stays_in_the_outbox(office, mailbox):
    office.monitor.store.beside("reports").write_text("a file where the folder should be")
    mailbox.refuse_text["Casino"] = "550 5.7.1 Message rejected"
    for summary in ("Casino night", "The fee changed"):
        office.find(finding(key=summary, summary=summary))
        office.queue()
    assert [deliver(office.monitor, at_once=True).waiting for _ in range(4)] == [2, 2, 2, 1]
    assert (len(mailbox.take()), office.outbox().refused) == (1, [])


def test_the_outbox_shows_the_oldest_wait_and_each_addresss_last_refusal_for_a_week(office):
    start, hour = office.monitor.now(), timedelta(hours=1)
    with office.monitor.store.write() as db:
        for number, address in enumerate("abaabccd"):
            outbox.enqueue(db, outbox.Channel.MAIL, address, outbox.Letter("", "", "", ""), start + number * hour)
        sent, mended, first, last, later, untried, tried, other = outbox.waiting(db)
        for envelope in (mended, first, last):
            outbox.mark_refused(db, envelope, f"refusal {envelope.id}", envelope.queued_at)
        for envelope in (sent, later, other):
            outbox.mark_sent(db, envelope, start)
        outbox.put_off(db, [tried], "Greylisted", start + 9 * hour)
        refusal = outbox.Refusal("a", f"refusal {last.id}", last.queued_at)
        assert outbox.outbox_state(db, untried.queued_at) == outbox.OutboxState(
            2, untried.queued_at, untried.queued_at, "Greylisted", [refusal], stuck=False
        )
        assert outbox.outbox_state(db, refusal.at + timedelta(days=7)).refused == []


def test_a_deliverer_waits_for_another_until_the_daemon_stops(office, monkeypatch):
    office.find(finding())
    office.queue()
    monkeypatch.setattr(office.monitor.stopping, "is_set", iter([False, True]).__next__)
    with office.monitor.store.lock("deliver"):
        assert deliver(office.monitor) == Delivery(waiting=1)
