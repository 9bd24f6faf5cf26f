"""Defines the `[second_opinion]` table: which language model is asked, how much, and what it may be shown."""

from datetime import timedelta

from pydantic import Field, JsonValue, field_validator

from monitor.config.fields import Duration, FilePath, Several, Table, Url
from monitor.config.site import Site

_OUR_PARAMETERS = ("model", "messages", "stream")


class SecondOpinion(Table):
    url: Url = Field(description="An OpenAI-compatible chat API, such as http://127.0.0.1:8080/v1.")
    model: str = Field(min_length=1, description="The model's name on that server.")
    key_env: str | None = Field(None, description="The environment variable that holds the API key.")
    max_questions: int = Field(200, ge=1, description="For each cycle. The most doubtful places are asked first.")
    deadline: Duration = Field(
        timedelta(minutes=2), gt=timedelta(), description="How long a cycle waits for answers, in all."
    )
    concurrency: int = Field(4, ge=1, le=64, description="Questions at once.")
    share_sites: Several[str] = Field((), description="The sites behind a sign-in whose passages may be sent.")
    share_sources: Several[str] = Field((), description="The sources whose rows may be sent.")
    parameters: dict[str, JsonValue] = Field(
        {"temperature": 0, "max_tokens": 16}, description="Added to each request. A model that reasons needs others."
    )
    proxy_env: str | None = Field(None, description="The environment variable that holds a proxy's URL.")
    ca_file: FilePath | None = Field(None, description="The certificate of a private authority.")

    @field_validator("parameters")
    @classmethod
    def _leaves_the_question_alone(cls, parameters: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in (name for name in _OUR_PARAMETERS if name in parameters):
            raise ValueError(f"cannot have “{name}”, which Samepage sets")
        return parameters

    def shares(self, site: Site) -> bool:
        """Says whether the passages of a site may be sent to the model."""
        return site.name in self.share_sites or not (site.username or site.cookie_env)
