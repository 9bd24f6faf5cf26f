"""Fetches the access token with which Samepage signs in to Microsoft 365 or Google Workspace."""

from functools import partial

import requests

from monitor.config.email import GoogleAccount, MicrosoftApp
from monitor.config.fields import secret
from monitor.system.errors import SamepageError

GREETING_SECONDS = 30  # for each whole reply up to signing in
_GMAIL_SCOPE = "https://mail.google.com/"  # SMTP accepts no narrower one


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
