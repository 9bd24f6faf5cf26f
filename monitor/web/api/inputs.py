"""What a request to the JSON API may hold. The OpenAPI description is made from these models."""

from datetime import timedelta
from typing import Annotated

from pydantic import Field

from constraints.kinds import Kind, State
from monitor.config.fields import Duration, Table, Url
from monitor.store.findings import LIVE
from pages.limits import LONGEST_URL

MOST_URLS = 1000  # in one request
MOST_LISTED = 1000  # findings in one answer


class PublishedInput(Table):
    urls: list[Annotated[str, Field(max_length=LONGEST_URL)]] = Field(
        min_length=1, max_length=MOST_URLS, description="The whole addresses of pages that changed, came or went."
    )


class CrawlInput(Table):
    site: str | None = Field(None, min_length=1, description="The name of a site. The default is all.")


class FindingsInput(Table):
    site: str | None = Field(None, description="Only those with a stale page on the site of this name.")
    kind: list[Kind] = Field([], description="It may be repeated. The default is all.")
    state: list[State] = Field(list(LIVE), description="It may be repeated.")
    limit: int = Field(100, ge=1, le=MOST_LISTED)
    offset: int = Field(0, ge=0, lt=1 << 31)


class ActionInput(Table):
    who: str = Field("API", pattern=r"^[^\x00-\x1f\x7f]{1,100}$", description="For the finding's history.")
    duration: Duration = Field(timedelta(days=7), gt=timedelta(), description="Of a snooze, such as 12h or 2w.")
    always: bool = Field(False, description="Whether a dismissal holds for every later fact at these places too.")
    url: Url = Field("", description="The page, for an action on one place.")
    place: str | None = Field(None, description="The id of one place of that page. The default is all its places.")
