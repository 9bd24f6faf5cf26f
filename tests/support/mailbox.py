"""A mail server on loopback that keeps what it is sent."""

import email
import email.policy
import threading

from aiosmtpd.controller import Controller

from monitor.demo import free_port


class Mailbox:
    """`refuse` maps a recipient to the reply that it gets, and `refuse_text` does so for words in a mail.

    Options go to aiosmtpd, for TLS and authentication.
    """

    def __init__(self, **options):
        self.port = free_port()
        self.messages = []
        self.refuse = {}
        self.refuse_text = {}
        self._arrival = threading.Condition()
        self._options = options
        self._controller = None
        self.start()

    def start(self):
        self._controller = Controller(self, hostname="127.0.0.1", port=self.port, **self._options)
        self._controller.start()

    def stop(self):
        if self._controller:
            self._controller.stop()
            self._controller = None

    close = stop

    @property
    def is_up(self):
        return self._controller is not None

    def take(self):
        """The messages that arrived since the last call."""
        taken = self.messages[:]
        del self.messages[: len(taken)]
        return taken

    def wait(self, seconds=60):
        """The next message, once it has arrived."""
        with self._arrival:
            assert self._arrival.wait_for(lambda: self.messages, seconds), "no mail arrived"
            return self.messages.pop(0)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refuse:
            envelope.rcpt_tos.append(address)
        return self.refuse.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        for words, reply in self.refuse_text.items():
            if words.encode() in envelope.content:
                return reply
        with self._arrival:
            self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            self._arrival.notify_all()
        return "250 OK"


def text_of(message):
    return message.get_body(("plain",)).get_content()
