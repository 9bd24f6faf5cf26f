"""A Samepage installation in a scratch folder, on a clock that the test moves."""

import json
from datetime import UTC, datetime, timedelta

from click.testing import CliRunner

from monitor.app import Monitor
from monitor.cli import main
from monitor.config import load_config
from monitor.config.schedule import parse_duration
from monitor.store.database import Store


def site_table(website, name="site", extra=""):
    return f'[[site]]\nname = "{name}"\nurl = "{website.url}"\nrequests_per_second = inf\n{extra}\n'


def email_table(mailbox, extra=""):
    server = f'host = "127.0.0.1"\nport = {mailbox.port}\nsecurity = "none"\n'
    return f'[email]\n{server}from = "samepage@example.edu"\nto = "webmaster@example.edu"\n{extra}\n'


class Installation:
    def __init__(self, folder, config):
        folder.mkdir(exist_ok=True)
        self.path = folder / "samepage.toml"
        self.time = datetime(2027, 1, 5, 9, 0, tzinfo=UTC)
        self.path.write_text(config, encoding="utf-8")
        loaded = load_config(self.path)
        self.monitor = Monitor(loaded, Store(loaded.storage.path), lambda: self.time)

    def configure(self, config):
        self.path.write_text(config, encoding="utf-8")
        self.monitor.config = load_config(self.path)

    def wait(self, duration):
        self.time += parse_duration(duration)

    def check(self):
        """One cycle over all sites, a minute after the last. Returns the live findings."""
        from monitor.cycle.run import run_cycle

        self.time += timedelta(minutes=1)
        self.last_cycle = run_cycle(self.monitor)
        return self.findings()

    def findings(self, **filters):
        from monitor.store.findings import load_findings, matching

        with self.monitor.store.read() as db:
            return load_findings(db, *matching(**filters))

    def run(self, command, *arguments):
        """A command, in this process and on the real clock."""
        arguments = [*command.split(), "--config", str(self.path), *map(str, arguments)]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    def json(self, command, *arguments):
        return json.loads(self.run(command, *arguments, "--json").stdout)
