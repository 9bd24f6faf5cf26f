"""Why a report could not be delivered."""

from enum import Enum, auto

from monitor.errors import SamepageError


class Fault(Enum):
    SERVER = auto()  # no mail gets through until the server or the config is mended, so all of it is kept
    RECIPIENT = auto()  # this recipient cannot be reached for now
    PERMANENT = auto()  # trying again would get the same answer


class Failure(SamepageError):
    def __init__(self, message: str, fault: Fault) -> None:
        super().__init__(message)
        self.fault = fault
