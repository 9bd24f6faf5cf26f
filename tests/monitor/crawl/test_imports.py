"""Imports are most of a small site's `check`, so it loads only what it uses."""

import subprocess
import sys

from tests.support.crawling import FEES
from tests.support.installation import site_table

UNUSED = {
    *("alembic", "babel", "jinja2", "numpy", "rapidfuzz", "smtplib", "turbohtml"),
    *("constraints.checks.dispute", "constraints.drift", "monitor.repair", "pages.values.dates", "segmentation"),
}


def test_a_cycle_in_which_nothing_changed_loads_no_step_that_it_does_not_take(serve, install):
    installation = install(site_table(serve({"/fees": FEES})))
    assert installation.run("check").exit_code == 0
    command = [sys.executable, "-X", "importtime", "-m", "monitor", "check", "--config", installation.path]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "monitor.cycle" in loaded
    assert not loaded & UNUSED
