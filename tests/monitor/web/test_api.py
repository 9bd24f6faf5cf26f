import re
from copy import deepcopy
from datetime import timedelta

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from monitor.cycle import quick
from monitor.daemon import Timetable
from monitor.store.findings import history
from monitor.web.api import PREFIX, create_api
from monitor.web.app import create_app
from tests.support.crawling import asked
from tests.support.looks import Lookout
from tests.support.review import Visitor, web_table

TOKEN = "a long secret"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


class Caller:
    """Calls the API, and checks each answer against the description, in which no field may be missing."""

    def __init__(self, lookout, base=PREFIX):
        self.lookout, self.base, self.client = lookout, base, create_app(lookout.monitor).test_client()
        self.description = self.client.get(f"{base}/openapi.json", headers=BEARER).json
        self.components = deepcopy(self.description["components"])
        for schema in self.components["schemas"].values():
            schema["additionalProperties"] = False

    def __call__(self, method, path, body=None, headers=BEARER, **options):
        options = options or {"json": body}
        self.response = response = self.client.open(self.base + path, method=method, headers=headers, **options)
        (operations,) = (
            each
            for template, each in self.description["paths"].items()
            if re.fullmatch(re.sub(r"{\w+}", "[^/]+", template), path.partition("?")[0])
        )
        content = operations[method.lower()]["responses"][str(response.status_code)]["content"]
        schema = content[response.mimetype]["schema"] | {"components": self.components}
        Draft202012Validator(schema).validate(response.json)
        return response.status_code, response.json

    def drift(self):
        """Edits a page, tells the hook, and does what the daemon then would."""
        self.lookout.website.edit("/admissions", "1 May", "15 May")
        assert self("POST", "/published", {"urls": [self.lookout.website.at("admissions#dates")]})[0] == 202
        Timetable(self.lookout.monitor).jobs()["hook site"].run()


@pytest.fixture
def lookout(install, serve, monkeypatch):
    monkeypatch.setenv("TOKEN", TOKEN)
    return Lookout(install, serve, dated=False, before=web_table(extra='api_token_env = "TOKEN"'))


@pytest.fixture
def call(lookout):
    return Caller(lookout)


def test_the_description_is_valid_and_has_exactly_the_routes(call):
    validate(call.description)
    rules = create_api(call.lookout.monitor).url_map.iter_rules()
    routes = {
        (re.sub(r"<(?:[^>]*:)?(\w+)>", r"{\1}", rule.rule), method.lower())
        for rule in rules
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert routes == {(path, method) for path, each in call.description["paths"].items() for method in each}


def test_a_published_edit_becomes_the_finding_that_the_command_prints(call, lookout):
    lookout.website.requests.clear()
    call.drift()
    assert lookout.website.requests[0][1]["Cache-Control"] == "no-cache"
    (printed,) = lookout.samepage.json("findings")["findings"]
    assert call("GET", "/findings") == (200, {"findings": [printed], "total": 1})
    assert call("GET", f"/findings/{printed['id']}") == (200, printed)
    assert call("GET", "/findings?kind=drift&kind=suspect&site=site&offset=1")[1] == {"findings": [], "total": 1}
    assert call("GET", "/findings?state=resolved")[1]["total"] == 0
    assert "hook site" not in Timetable(lookout.monitor).jobs()


def test_one_page_of_a_finding_can_be_called_right(call):
    call.drift()
    first, *others = call("GET", "/findings/1")[1]["stale"]
    assert call("POST", "/findings/1/right")[0] == 409
    assert "has the owner" in call("POST", "/findings/1/dismiss", {"owner": "nobody@example.edu"})[1]["error"]
    _, finding = call("POST", "/findings/1/right", {"url": first["url"], "place": first["id"]})
    assert (finding["right"], finding["stale"]) == ([first], others)


def test_findings_are_handled_under_the_name_given(call, lookout):
    call.drift()
    assert call("POST", "/findings/1/acknowledge", {"who": "Kim"})[1]["state"] == "acknowledged"
    assert call("POST", "/findings/1/snooze", {"duration": "2w"})[1]["state"] == "snoozed"
    assert lookout.samepage.findings()[0].snoozed_until == lookout.samepage.time + timedelta(weeks=2)
    assert call("POST", "/findings/1/dismiss", {"always": True})[1]["state"] == "dismissed"
    assert call("POST", "/findings/1/snooze") == (409, {"error": "Finding 1 is already dismissed."})
    assert call("POST", "/findings/1/reopen")[1]["state"] == "open"
    with lookout.monitor.store.read() as db:
        assert [event.who for event in history(db, 1)] == [None, "Kim", "API", "API", "API"]
    for body in ({"duration": "soon"}, {"duration": "0s"}, {"who": "a\nb"}, {"allways": True}):
        status, answer = call("POST", "/findings/1/snooze", body)
        assert (status, answer["error"].partition(":")[0]) == (400, *body)


def test_only_pages_of_registered_sites_are_taken(call, lookout, serve):
    other, at = serve(), lookout.website.at
    refused = [
        other.url,
        "/faq",
        "mailto:kim@example.edu",
        at("logout"),
        at("logo.png"),
        f"{at('')[:-1]}@{other.url[7:]}",
    ]
    status, answer = call("POST", "/published", {"urls": refused})
    assert (status, [each["url"] for each in answer["refused"]]) == (422, refused)
    assert call("POST", "/published", {"urls": [*refused, at("faq"), at("faq")]})[1]["accepted"] == [at("faq")]
    lookout.website.requests.clear()
    Timetable(lookout.monitor).jobs()["hook site"].run()
    assert (asked(lookout.website), other.requests) == (["/faq"], [])


def test_past_the_limit_of_waiting_addresses_none_is_taken(call, lookout, monkeypatch):
    monkeypatch.setattr(quick, "MOST_PUBLISHED", 2)
    assert call("POST", "/published", {"urls": list(map(lookout.website.at, "abc"))})[0] == 429
    assert call.response.headers["Retry-After"] == "60"
    assert "hook site" not in Timetable(lookout.monitor).jobs()


def test_a_crawl_can_be_asked_for(call, lookout):
    lookout.samepage.wait("1m")
    assert call("POST", "/crawls") == (202, {"sites": ["site"]})
    assert Timetable(lookout.monitor).jobs()["site site"].due == lookout.samepage.time


def test_bad_input_is_answered_with_its_cause(call):
    for method, path, data, status, cause in (
        ("POST", "/published", "urls=1", 400, "Invalid JSON"),
        ("POST", "/published", '{"urls": ["\\ud800"]}', 400, "Invalid JSON"),
        ("POST", "/published", '{"urls": []}', 400, "urls: List should have at least 1"),
        ("POST", "/published", '{"urls": [' + '"a",' * 1000 + '"a"]}', 400, "at most 1000"),
        ("POST", "/crawls", '{"site": "nowhere"}', 400, "no site named “nowhere”"),
        ("GET", "/findings?kind=odd", "", 400, "'drift'"),
        ("GET", "/findings?limit=0", "", 400, "limit"),
        ("GET", "/findings/7", "", 404, "no finding 7"),
        ("GET", f"/findings/{10**30}", "", 404, "not found"),
        ("POST", "/findings/7/dismiss", "", 404, "no finding 7"),
        ("POST", "/findings/7/burn", "", 404, "acknowledge"),
    ):
        answer = call(method, path, data=data)
        assert (answer[0], cause in answer[1]["error"]) == (status, True), answer


def test_nothing_but_the_token_opens_a_route(call, lookout, monkeypatch):
    routes = [(re.sub(r"{\w+}", "1", path), *each) for path, each in call.description["paths"].items()]
    for path, method in routes:
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": f"Basic {TOKEN}"}):
            assert call(method, path, headers=headers)[0] == 401
    assert Visitor(lookout.monitor).sign_in().open("api/v1/findings").status == 401
    monkeypatch.delenv("TOKEN")
    assert call("GET", "/findings", headers={"Authorization": "Bearer "})[0] == 503
    lookout.samepage.configure(lookout.samepage.path.read_text().replace('api_token_env = "TOKEN"', ""))
    assert call("GET", "/findings")[0] == 404


def test_the_api_is_under_the_path_of_the_public_address(lookout):
    lookout.samepage.configure(lookout.samepage.path.read_text().replace("example.edu/", "example.edu/watch/"))
    assert Caller(lookout, f"/watch{PREFIX}").description["servers"] == [{"url": "/watch/api/v1"}]
