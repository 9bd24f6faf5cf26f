"""The error that mail, chat and report files raise when they cannot deliver a report."""

from enum import Enum, auto

from monitor.system.errors import SamepageError


class Fault(Enum):
    """Says where the trouble lies, which decides how long the report is kept."""

    SERVER = auto()  # no mail gets through until the server or the config is mended, so all of it is kept
    SENDER = auto()  # we may not write to this recipient, and perhaps to nobody; the report is kept until we may
    RECIPIENT = auto()  # this recipient cannot be reached for now, so the report is kept for some days
    PERMANENT = auto()  # trying again would get the same answer


class DeliveryError(SamepageError):
    def __init__(self, message: str, fault: Fault, *, may_be_content: bool = False) -> None:
        super().__init__(message)
        self.fault = fault
        self.may_be_content = may_be_content  # another report to the same recipient might be accepted
