"""Hands mail to an SMTP server, after signing in with a password or with a token from Microsoft or Google."""

import re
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
from functools import partial
from threading import Event, Timer
from typing import cast

import requests

from monitor.config.fields import secret
from monitor.config.root import Email, GoogleAccount, MicrosoftApp
from monitor.store.outbox import DeliveryError, Fault, Letter
from monitor.system.errors import SamepageError
from monitor.system.trust import tls_context

GREETING_SECONDS = 30  # for each whole reply up to signing in
_GMAIL_SCOPE = "https://mail.google.com/"  # SMTP accepts no narrower one


SENDING_SECONDS = (
    120  # for each reply after signing in; giving up on a server that is still scanning a mail would repeat it
)
_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_POLICY = SMTP.clone(cte_type="7bit", refold_source="none")
_SIGNED_IN, _GO_ON, _CLOSING, _SIGN_IN_FIRST = 235, 334, 421, 530
_TOO_MANY_RECIPIENTS = 552  # in reply to RCPT it is to be taken as temporary: RFC 5321, 4.5.3.1.10

# The enhanced status code (RFC 3463) that opens a reply says what was refused. Many servers judge the sender only
# once they know the recipient or have the mail, so the step at which they refuse says nothing.
_ENHANCED_CODE = re.compile(r"[45]\.\d{1,3}\.\d{1,3}\b")
_BAD_MAILBOX_OR_MAIL = re.compile(r"5\.(?:1\.(?:[1-46]|10)|2\.[13]|3\.4|6\.\d+)")
_MAILBOX_FULL = "5.2.2"
# Exim and others give no enhanced code, and then only the words tell.
_ABOUT_SENDER = re.compile(r"\b(?:sender|send ?as|relay|auth|client host|spf|dkim|dmarc)", re.IGNORECASE)


def access_token(account: MicrosoftApp | GoogleAccount, mailbox: str) -> str:
    """Asks the provider for a new token for the mailbox. Raises SamepageError with the provider's reason."""
    try:
        return _from_microsoft(account) if isinstance(account, MicrosoftApp) else _from_google(account, mailbox)
    except ImportError:
        raise SamepageError('Signing in with a token needs the oauth extra. Install "samepage[oauth]".') from None


def _from_microsoft(app: MicrosoftApp) -> str:
    """Uses the client credentials flow, in which the application acts in its own name."""
    import msal  # type: ignore[import-untyped]

    try:
        answer = msal.ConfidentialClientApplication(
            app.client_id,
            secret(app.secret_env),
            authority=f"{app.authority.rstrip('/')}/{app.tenant}",
            instance_discovery=False,  # so that no host is asked but the one in the config
            timeout=GREETING_SECONDS,
        ).acquire_token_for_client([app.scope])
    except (requests.RequestException, ValueError, RuntimeError, msal.exceptions.MsalError) as error:
        raise _no_token("Microsoft", error) from None
    if "access_token" not in answer:
        raise _no_token("Microsoft", answer.get("error_description") or answer.get("error"))
    return str(answer["access_token"])


def _from_google(account: GoogleAccount, mailbox: str) -> str:
    """Uses domain-wide delegation, in which a service account acts in the name of the mailbox."""
    from google.auth.exceptions import GoogleAuthError
    from google.auth.transport.requests import Request
    from google.oauth2.service_account import Credentials

    try:
        credentials = Credentials.from_service_account_file(  # type: ignore[no-untyped-call]
            account.key_file, scopes=[_GMAIL_SCOPE], subject=mailbox
        )
    except (OSError, ValueError, AttributeError) as error:
        raise SamepageError(f"The key_file {account.key_file} is not a service account’s key: {error}") from None
    try:
        credentials.refresh(partial(Request(), timeout=GREETING_SECONDS))
    except GoogleAuthError as error:
        raise _no_token("Google", error.args[0]) from None
    return str(credentials.token)


def _no_token(provider: str, reason: object) -> SamepageError:
    return SamepageError(f"{provider} gave no token for sending mail: {' '.join(str(reason).split())[:400]}")


def compose(letter: Letter, sender: str, recipient: str, date: datetime) -> EmailMessage:
    """Builds the mail for one recipient, with a text part and an HTML part."""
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
    """Encodes the subject. EmailMessage would decode any text in it that looks encoded, line breaks included."""
    plain = subject.isascii() and "=?" not in subject
    return Header(subject, "us-ascii" if plain else "utf-8", header_name="Subject").encode()


def _shorter_encoding(text: str) -> str:
    body = text.encode()
    escaped = len(body) - len(text.encode("ascii", "ignore")) + body.count(b"=")
    return "quoted-printable" if escaped * 8 < len(body) else "base64"


class _Session(smtplib.SMTP):
    """An SMTP connection whose timeout holds for each whole reply."""

    def getreply(self) -> tuple[int, bytes]:
        """Applies the timeout to the whole reply. A socket applies it to each read, so a reply could drip for ever."""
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
    """The SMTP server during one round of deliveries. It connects when first used, and again after a refusal."""

    def __init__(self, settings: Email) -> None:
        self._settings = settings
        self._port = settings.port or _PORTS[settings.security]
        self._smtp: smtplib.SMTP | None = None
        self._down: DeliveryError | None = None  # so that a dead server costs one timeout, not one for each recipient

    def send(self, letter: Letter, recipient: str, date: datetime) -> None:
        """Sends a report to one recipient, so that a refusal is never partial. Raises DeliveryError."""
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
        """Connects to the server, secures the connection and signs in, as the config says."""
        settings = self._settings
        host, security = settings.host, settings.security
        username = settings.username or parseaddr(settings.sender)[1]
        token = settings.token_account and access_token(settings.token_account, username)
        # Given no name, smtplib looks this machine's up, which takes seconds where it has none in the DNS.
        name = socket.gethostname()
        if security == "tls":
            self._smtp = _TlsSession(
                host, self._port, name, timeout=GREETING_SECONDS, context=tls_context(self._settings.ca_file)
            )
        else:
            self._smtp = _Session(host, self._port, name, timeout=GREETING_SECONDS)
        sock = cast(socket.socket, self._smtp.sock)
        if "." not in name:  # RFC 5321, 4.1.4: a whole domain name, or else an address
            address = sock.getsockname()[0]
            self._smtp.local_hostname = f"[IPv6:{address}]" if ":" in address else f"[{address}]"
        if security == "starttls":
            self._smtp.starttls(context=tls_context(self._settings.ca_file))
        if token:
            # A server that refuses the token asks for one more line, which must be empty, before it says so.
            _authenticate(self._smtp, {"XOAUTH2": [f"user={username}\1auth=Bearer {token}\1\1", ""]})
        elif settings.password_env:
            _sign_in(self._smtp, username, secret(settings.password_env))
        if self._smtp.sock:
            self._smtp.sock.settimeout(SENDING_SECONDS)
        return self._smtp

    def _explain(self, error: Exception, recipient: str) -> DeliveryError:
        """Turns an error of smtplib into a sentence for the user, with the side that is at fault."""
        server = f"The mail server {self._settings.host}:{self._port}"
        match error:
            case smtplib.SMTPRecipientsRefused(recipients=replies):
                ((code, words),) = replies.values()
                reply, refused, has_content = _reply(code, words), recipient, False
            case smtplib.SMTPDataError(smtp_code=code):
                reply, refused, has_content = _reply(code, error.smtp_error), f"the mail for {recipient}", True
            case SamepageError():
                return DeliveryError(str(error), Fault.SERVER)
            case _:
                return DeliveryError(f"{server} {_trouble(error, bool(self._settings.token_account))}", Fault.SERVER)
        fault = Fault.RECIPIENT if code == _TOO_MANY_RECIPIENTS and not has_content else _fault_of(code, reply)
        if fault is Fault.SENDER:
            refused = f"mail from {parseaddr(self._settings.sender)[1]} to {recipient}"
        may_be_content = has_content and fault is Fault.SENDER
        return DeliveryError(f"{server} refused {refused}: {reply}", fault, may_be_content=may_be_content)


def _sign_in(smtp: smtplib.SMTP, username: str, password: str) -> None:
    """Signs in with a password. smtplib's own method takes ASCII alone, where servers take UTF-8 (RFC 4616)."""
    if (username + password).isascii():
        smtp.login(username, password)
    else:
        _authenticate(smtp, {"PLAIN": [f"\0{username}\0{password}"], "LOGIN": [username, password]})


def _authenticate(smtp: smtplib.SMTP, mechanisms: dict[str, list[str]]) -> None:
    """Takes the first of the mechanisms that the server offers, and gives its answers as the server asks for them."""
    smtp.ehlo_or_helo_if_needed()
    offered = smtp.esmtp_features.get("auth", "").upper().split()
    if not (mechanism := next((name for name in mechanisms if name in offered), None)):
        raise smtplib.SMTPNotSupportedError(f"It does not offer to sign in by {' or '.join(mechanisms)}.")
    # A token is too long for the command's own line (RFC 4954, section 4), so each answer has a line to itself.
    code, words = smtp.docmd("AUTH", mechanism)
    for answer in mechanisms[mechanism]:
        if code == _GO_ON:
            code, words = smtp.docmd(b64encode(answer.encode(errors="surrogateescape")).decode())
    if code != _SIGNED_IN:
        raise smtplib.SMTPAuthenticationError(code, words)


def _fault_of(code: int, reply: str) -> Fault:
    """Reads a refusal at RCPT or DATA. It is final only if it is about the recipient's mailbox or the mail itself."""
    if code in (_SIGN_IN_FIRST, _CLOSING):
        return Fault.SERVER
    enhanced = _enhanced_code(reply)
    if _BAD_MAILBOX_OR_MAIL.fullmatch(enhanced) and code >= 500:
        return Fault.PERMANENT
    if _ABOUT_SENDER.search(reply):
        return Fault.SENDER
    if code < 500 or enhanced == _MAILBOX_FULL:
        return Fault.RECIPIENT
    return Fault.SENDER if enhanced else Fault.PERMANENT


def _enhanced_code(reply: str) -> str:
    match = _ENHANCED_CODE.match(reply.partition(" ")[2])
    return match.group() if match else ""


def _refused_sign_in(reply: str, with_token: bool) -> str:
    """Words a refused sign-in, as the end of a sentence that begins with the server."""
    if reply.startswith("4"):
        return f"cannot sign anyone in just now: {reply}"
    if with_token:
        return f"refused the token. Check that the application may send as this mailbox. It said: {reply}"
    # Microsoft gives this code for every policy that bars a password, and with these words for a wrong one.
    if _enhanced_code(reply) == "5.7.139" and "incorrect" not in reply:
        return (
            "does not let this mailbox sign in with a password, whether or not it is right. Have SMTP AUTH turned on "
            f"for the mailbox, and sign in with a token under [email.microsoft]. It said: {reply}"
        )
    return f"refused the username or password: {reply}"


def _trouble(error: Exception, with_token: bool) -> str:
    """Words an error that concerns all mail, as the end of a sentence that begins with the server."""
    match error:
        case smtplib.SMTPAuthenticationError(smtp_code=code, smtp_error=words):
            return _refused_sign_in(_reply(code, words), with_token)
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
