"""Hands mail to an SMTP server."""

import smtplib
import ssl
from base64 import b64encode
from contextlib import suppress
from datetime import datetime
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, parseaddr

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


def compose(letter: Letter, sender: str, recipient: str, message_id: str, date: datetime) -> EmailMessage:
    message = EmailMessage(_POLICY)
    message["From"] = sender
    message["To"] = recipient
    message.set_raw("Subject", _encode_subject(letter.subject))
    message["Date"] = format_datetime(date)
    message.set_raw("Message-ID", message_id)  # folding would encode a long one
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


class MailServer:
    """Connects when first used, and again after a failure."""

    def __init__(self, settings: Email) -> None:
        self._settings = settings
        self._port = settings.port or _PORTS[settings.security]
        self._smtp: smtplib.SMTP | None = None

    def send(self, letter: Letter, recipient: str, message_id: str, date: datetime) -> None:
        """To one recipient, so that a refusal is never partial. Raises Failure."""
        sender = self._settings.sender
        message = compose(letter, sender, recipient, message_id, date).as_bytes()
        try:
            (self._smtp or self._connect()).sendmail(parseaddr(sender)[1], [parseaddr(recipient)[1]], message)
        except (OSError, UnicodeError, SamepageError) as error:
            self._hang_up()
            raise self._explain(error, recipient) from None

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
        if security == "tls":
            self._smtp = smtplib.SMTP_SSL(host, self._port, timeout=GREETING_SECONDS, context=self._verifying())
        else:
            self._smtp = smtplib.SMTP(host, self._port, timeout=GREETING_SECONDS)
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
