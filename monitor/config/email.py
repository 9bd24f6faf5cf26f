"""Defines the `[email]` table: the mail server, how to sign in to it, and who gets every report."""

from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from monitor.config.fields import AnyCase, Duration, FilePath, MailAddress, Several, Table, Url, require_together


class MicrosoftApp(Table):
    """An application in Microsoft Entra ID that may send mail through Microsoft 365."""

    tenant: str = Field(min_length=1, description="The directory (tenant) ID.")
    client_id: str = Field(min_length=1, description="The application (client) ID.")
    secret_env: str = Field(description="The environment variable that holds the client secret.")
    authority: Url = Field("https://login.microsoftonline.com/", description="A national cloud has its own.")
    scope: str = Field("https://outlook.office365.com/.default", description="A national cloud has its own.")


class GoogleAccount(Table):
    """A service account that may send mail through Google Workspace."""

    key_file: FilePath = Field(description="The service account's key, in JSON.")


class Email(Table):
    host: str = Field(min_length=1)
    port: int | None = Field(
        None, ge=1, le=65535, description="The default is 587 for starttls, 465 for tls and 25 for none."
    )
    security: Annotated[Literal["starttls", "tls", "none"], AnyCase] = "starttls"
    ca_file: FilePath | None = Field(None, description="The certificate of a private authority.")
    username: str | None = Field(None, description="With a token, this is the mailbox, and the default is `from`.")
    password_env: str | None = Field(None, description="The environment variable that holds the password.")
    microsoft: MicrosoftApp | None = Field(None, description="Signs in to Microsoft 365 with a token.")
    google: GoogleAccount | None = Field(None, description="Signs in to Google Workspace with a token.")
    sender: MailAddress = Field(alias="from")
    to: Several[MailAddress] = Field((), description="Get every report, and alone get a first crawl's summary.")
    grace: Duration = Field(
        timedelta(minutes=30), description="The daemon holds a new finding this long, and looks again before it mails."
    )

    @property
    def token_account(self) -> MicrosoftApp | GoogleAccount | None:
        return self.microsoft or self.google

    @model_validator(mode="after")
    def _has_one_way_to_sign_in(self) -> Self:
        if sum(map(bool, (self.password_env, self.microsoft, self.google))) > 1:
            raise ValueError("give only one of password_env, [email.microsoft] and [email.google]")
        if not self.token_account:
            require_together(self.username, self.password_env)
        elif self.security == "none":
            raise ValueError('a token must not be sent in the clear; set security to "starttls" or "tls"')
        return self
