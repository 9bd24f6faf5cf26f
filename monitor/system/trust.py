"""Decides which certificates Samepage trusts, for pages, proxies, the heartbeat and mail alike."""

import ssl
from pathlib import Path

from monitor.system.errors import SamepageError


def tls_context(*ca_files: Path | None) -> ssl.SSLContext:
    """Makes a context that trusts the system's authorities and these private ones, the same way on every Python."""
    context = ssl.create_default_context()
    # Python 3.13 turned both flags on. The strict one refuses an authority that `openssl req -x509` made, which
    # browsers accept; the other lets `ca_file` hold an intermediate authority.
    context.verify_flags = context.verify_flags & ~ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
    for path in filter(None, ca_files):
        try:
            context.load_verify_locations(path)
        except OSError as error:
            reason = "it holds no certificate in PEM format" if isinstance(error, ssl.SSLError) else error.strerror
            raise SamepageError(f"The ca_file {path} cannot be used: {reason}.") from None
    return context
