"""Hands mail to an SMTP server."""

import smtplib
import socket
import ssl
from base64 import b64encode
from contextlib import suppress
from datetime import datetime
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, parseaddr
from threading import Event, Timer
from typing import cast

from monitor.config.fields import secret
from monitor.config.root import Email
from monitor.errors import SamepageError
from monitor.reports.failure import Failure, Fault
from monitor.reports.tuning import GREETING_SECONDS, SENDING_SECONDS
from monitor.store.outbox import Letter

_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_POLICY = SMTP.clone(cte_type="7bit", refold_source="none")
_SIGN_IN_FIRST = 530  # RFC 4954
_TOO_MANY_RECIPIENTS = 552  # in reply to RCPT it is to be taken as temporary: RFC 5321, 4.5.3.1.10
_CLOSING = 421


def compose(letter: Letter, sender: str, recipient: str, date: datetime) -> EmailMessage:
    message = EmailMessage(_POLICY)
    message["From"] = sender
    message["To"] = recipient
    message.set_raw("Subject", _encode_subject(letter.subject))
    message["Date"] = format_datetime(date)
    message.set_raw("Message-ID", letter.message_id)  # folding would encode a long one
    message["Auto-Submitted"] = "auto-generated"  # RFC 3834: no out-of-office replies
    message["X-Auto-Response-Suppress"] = "All"
    message.set_content(letter.text, cte=_shorter_encoding(letter.text))
    message.add_alternative(letter.html, subtype="html", cte=_shorter_encoding(letter.html))
    return message


def _encode_subject(subject: str) -> str:
    """Assigning it would decode any text from a page that looks like an encoded word, line breaks included."""
    plain = subject.isascii() and "=?" not in subject
    return Header(subject, "us-ascii" if plain else "utf-8", header_name="Subject").encode()


def _shorter_encoding(text: str) -> str:
    body = text.encode()
    escaped = len(body) - len(text.encode("ascii", "ignore")) + body.count(b"=")
    return "quoted-printable" if escaped * 8 < len(body) else "base64"


class _Session(smtplib.SMTP):
    def getreply(self) -> tuple[int, bytes]:
        """A socket's timeout is for each read, so a server that drips could hold us for ever. Here it is for all."""
        sock, late = cast(socket.socket, self.sock), Event()

        def cut() -> None:
            late.set()
            with suppress(OSError):  # it has just been closed
                socket.socket.shutdown(sock, socket.SHUT_RDWR)  # beneath any TLS, which the reading thread is using

        timer = Timer(sock.gettimeout() or 0, cut)
        timer.start()
        try:
            return super().getreply()
        finally:
            timer.cancel()
            if late.is_set():
                self.close()
                raise smtplib.SMTPServerDisconnected("timed out")


class _TlsSession(_Session, smtplib.SMTP_SSL):
    pass


class MailServer:
    """For one round of deliveries. It connects when first used, and again after a recipient was refused."""

    def __init__(self, settings: Email) -> None:
        self._settings = settings
        self._port = settings.port or _PORTS[settings.security]
        self._smtp: smtplib.SMTP | None = None
        self._down: Failure | None = None  # so that a dead server costs one timeout, not one for each recipient

    def send(self, letter: Letter, recipient: str, date: datetime) -> None:
        """To one recipient, so that a refusal is never partial. Raises Failure."""
        if self._down:
            raise self._down
        sender = self._settings.sender
        message = compose(letter, sender, recipient, date).as_bytes()
        try:
            (self._smtp or self._connect()).sendmail(parseaddr(sender)[1], [parseaddr(recipient)[1]], message)
        except (OSError, UnicodeError, SamepageError) as error:
            self._hang_up()
            failure = self._explain(error, recipient)
            self._down = failure if failure.fault is Fault.SERVER else None
            raise failure from None

    def close(self) -> None:
        if self._smtp:
            with suppress(OSError):  # what it has accepted is its own now
                self._smtp.quit()
        self._hang_up()

    def _hang_up(self) -> None:
        if self._smtp:
            self._smtp.close()
        self._smtp = None

    def _connect(self) -> smtplib.SMTP:
        host, security = self._settings.host, self._settings.security
        # Given no name, smtplib looks this machine's up, which takes seconds where it has none in the DNS.
        name = socket.gethostname()
        if security == "tls":
            self._smtp = _TlsSession(host, self._port, name, timeout=GREETING_SECONDS, context=self._verifying())
        else:
            self._smtp = _Session(host, self._port, name, timeout=GREETING_SECONDS)
        sock = cast(socket.socket, self._smtp.sock)
        if "." not in name:  # RFC 5321, 4.1.4: a whole domain name, or else an address
            address = sock.getsockname()[0]
            self._smtp.local_hostname = f"[IPv6:{address}]" if ":" in address else f"[{address}]"
        if security == "starttls":
            self._smtp.starttls(context=self._verifying())
        if self._settings.username and self._settings.password_env:
            _sign_in(self._smtp, self._settings.username, secret(self._settings.password_env))
        if self._smtp.sock:
            self._smtp.sock.settimeout(SENDING_SECONDS)
        return self._smtp

    def _verifying(self) -> ssl.SSLContext:
        """Without it, smtplib accepts any certificate."""
        try:
            return ssl.create_default_context(cafile=self._settings.ca_file)
        except OSError as error:
            raise SamepageError(f"The ca_file {self._settings.ca_file} cannot be used: {error.strerror}.") from None

    def _explain(self, error: Exception, recipient: str) -> Failure:
        server = f"The mail server {self._settings.host}:{self._port}"
        match error:
            case smtplib.SMTPRecipientsRefused(recipients=replies):
                ((code, words),) = replies.values()
                fault = Fault.RECIPIENT if code == _TOO_MANY_RECIPIENTS else _fault_of(code)
                return Failure(f"{server} refused {recipient}: {_reply(code, words)}", fault)
            case smtplib.SMTPDataError(smtp_code=code, smtp_error=words):
                return Failure(f"{server} refused the mail for {recipient}: {_reply(code, words)}", _fault_of(code))
            case SamepageError():
                return Failure(str(error), Fault.SERVER)
        return Failure(f"{server} {_trouble(error)}", Fault.SERVER)


def _sign_in(smtp: smtplib.SMTP, username: str, password: str) -> None:
    if (username + password).isascii():
        smtp.login(username, password)
        return
    # `login` takes ASCII alone; RFC 4616 takes UTF-8.
    smtp.ehlo_or_helo_if_needed()
    code, words = smtp.docmd("AUTH", "PLAIN " + b64encode(f"\0{username}\0{password}".encode()).decode())
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, words)


def _fault_of(code: int) -> Fault:
    if code in (_SIGN_IN_FIRST, _CLOSING):
        return Fault.SERVER
    return Fault.PERMANENT if code >= 500 else Fault.RECIPIENT


def _trouble(error: Exception) -> str:
    match error:
        case smtplib.SMTPAuthenticationError(smtp_code=code, smtp_error=words):
            return f"refused the username or password: {_reply(code, words)}"
        case smtplib.SMTPSenderRefused(smtp_code=code, smtp_error=words, sender=sender):
            return f"refused mail from {sender}: {_reply(code, words)}"
        case smtplib.SMTPResponseException(smtp_code=code, smtp_error=words):
            return f"answered: {_reply(code, words)}"
        case smtplib.SMTPNotSupportedError():
            return f"cannot be used as [email] says: {error} Check `port`, `security` and `username`."
        case ssl.SSLCertVerificationError(verify_message=reason):
            return f"has a certificate that cannot be trusted ({reason}). Name a private authority in `ca_file`."
        case ssl.SSLError(reason=reason):
            return f"does not speak TLS there ({reason}). Check `port` and `security`."
        case smtplib.SMTPServerDisconnected():
            return f"stopped answering ({error}). If this lasts, check `port` and `security`."
    return f"cannot be reached: {getattr(error, 'strerror', None) or error}."


def _reply(code: int, words: bytes | str) -> str:
    text = words.decode(errors="replace") if isinstance(words, bytes) else words
    return " ".join([str(code), *text.split()])[:300]
