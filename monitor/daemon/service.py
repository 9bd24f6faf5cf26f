"""Sets up the daemon's log, and tells systemd that the daemon is ready and alive."""

import json
import logging
import os
import socket
from datetime import UTC, datetime

_RECORD_FIELDS = frozenset(vars(logging.makeLogRecord({}))) | {"message", "asctime"}


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            **{name: value for name, value in vars(record).items() if name not in _RECORD_FIELDS},
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


class _TextLines(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        # A page's text or a server's reply must not start a line of its own, or drive a terminal.
        return "".join(char if char.isprintable() else " " for char in super().formatMessage(record))


def start_log(log_format: str) -> None:
    """Sends the log to standard error, as lines of text or of JSON."""
    handler = logging.StreamHandler()
    as_text = _TextLines("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
    handler.setFormatter(_JsonLines() if log_format == "json" else as_text)
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    logging.getLogger("monitor").setLevel(logging.INFO)


def tell_systemd(message: str) -> None:
    """Sends a notification such as READY=1 to systemd, if that started this process and asked for them."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            try:
                channel.sendto(message.encode(), "\0" + address[1:] if address.startswith("@") else address)
            except OSError as error:
                logging.getLogger(__name__).warning("systemd could not be notified: %s", error)


def watchdog_seconds() -> float | None:
    """Returns how often to tell systemd that the daemon is alive, or None if it has no watchdog."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    return int(microseconds) / 2e6 if microseconds.isdecimal() else None
