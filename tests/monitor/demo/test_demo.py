import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import url2pathname

import pytest
import requests

from monitor.demo import set_stage
from monitor.system.errors import SamepageError


def test_the_demo_shows_a_first_report_a_drift_a_course_change_and_a_changed_cell_then_the_review_pages(tmp_path):
    command, environment = [sys.executable, "-m", "monitor", "demo"], {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, encoding="utf-8") as demo:
        try:
            shown = ""
            while "Ctrl-C" not in shown and (line := demo.stdout.readline()):
                shown += line
            _, first, drift, course, *shares = shown.split("│ To: ")
            assert "3 suspects" in first
            for fault in ("020 7946 0110", "wrong weekday", "17:00", "14 July", "/halls.html"):
                assert fault in first
            assert "Drift" in drift and "/faq.html" in drift and "/computing/apply.html" in drift
            assert "/news/" not in drift and "parking" not in drift.partition("Also check")[0]
            assert "Mismatch" in course and "£240 → £265" in course
            owners = {share.split("@")[0]: set(re.findall(r"http://[^/]+(/\S+\.html)", share)) for share in shares}
            assert owners == {
                "admissions": {"/admissions.html"},
                "computing": {"/computing/apply.html"},
                "finance": {"/fees.html"},
            }
            assert "£75" in Path(url2pathname(re.search(r"file://(\S+)", drift)[1])).read_text("utf-8")
            browser = requests.Session()
            browser.trust_env = False
            sign_in = re.search(r"http\S+sign-in\S+", shown)[0]
            assert browser.get(sign_in, timeout=30).status_code == 200
        finally:
            demo.terminate()
    assert demo.returncode == 0
    with pytest.raises(requests.ConnectionError):
        browser.get(sign_in, timeout=30)


def test_the_demo_fails_with_the_daemons_log_when_no_mail_can_come(tmp_path):
    with set_stage(tmp_path, "klingon") as stage, pytest.raises(SamepageError, match=r"(?s)The daemon ended.*language"):
        next(stage.arrivals(60))
