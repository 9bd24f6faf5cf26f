"""Kills the daemon at seeded moments while pages change and the mail server comes and goes."""

import itertools
import multiprocessing
import os
import random
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

from monitor.app import Monitor
from monitor.cli import main
from monitor.cycle.run import run_cycle
from monitor.operations.actions import request_check
from monitor.operations.queries import list_findings
from tests.support.installation import email_table, site_table
from tests.support.mailbox import Mailbox, text_of
from tests.support.site import Website, html

PAIRS = 25  # of pages that state the same facts; edits that one page makes within one cycle would be one finding
KILLS_PER_EDIT = 4
NAMES = ["".join(parts).title() for parts in itertools.product(*[("ba", "ko", "mi", "ru", "te", "sa", "lo")] * 3)]


def crash(folder, log, kills, seed, longest_life, fill_disk=False):
    """Returns what went wrong, and how often the rarer things happened. `fill_disk` needs a small file system."""
    chance, edits = random.Random(seed), kills // KILLS_PER_EDIT
    # A forked daemon has its imports done, so the kills land in its work.
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(
        [__name__, "monitor.daemon", "monitor.cycle.reports.render", "alembic.command", "numpy"]
    )
    with closing(Website(_pages(edits))) as site, closing(Mailbox()) as mailbox:
        config, ballast = folder / "samepage.toml", folder / "ballast"
        config.write_text(email_table(mailbox, 'grace = "0s"') + site_table(site, extra='schedule = "1s"'))
        mailed_by_daemons = 0
        for kill in range(kills):
            edit, turn = divmod(kill, KILLS_PER_EDIT)
            if turn == 0 and edit % PAIRS == 0:  # so that no page has two edits waiting, however slow the machine
                _cycle(config, mailbox)
            mailed = len(mailbox.messages)
            if turn == 0 and edit < edits:
                site.edit(f"/offices-{edit % PAIRS}", _phone(edit, 0), _phone(edit, 1))
            if chance.random() < 0.2:
                mailbox.stop() if mailbox.is_up else mailbox.start()
            with Monitor.open(config) as monitor:
                request_check(monitor)
            if fill_disk:
                ballast.write_bytes(bytes(max(shutil.disk_usage(folder).free - chance.randrange(2_000_000), 0)))
            daemon = processes.Process(target=_daemon, args=(config, log))
            daemon.start()
            daemon.join(chance.uniform(0, longest_life))
            daemon.kill()
            daemon.join()
            ballast.unlink(missing_ok=True)
            mailed_by_daemons += len(mailbox.messages) - mailed
        found = _cycle(config, mailbox)
        repeats = len(mailbox.messages) - len({message["Message-ID"] for message in mailbox.messages})
        counts = {"edits": edits, "mailed by killed daemons": mailed_by_daemons, "repeated mails": repeats}
        return _faults(folder, edits, found, mailbox.messages), counts


def _phone(office, edition):
    return f"+44 20 79{46 + edition} {office:04}"


def _pages(facts):
    pages = {}
    for pair in range(min(facts, PAIRS)):
        offices = range(pair, facts, PAIRS)
        text = "".join(f"<p>Call the {NAMES[office]} office on {_phone(office, 0)}.</p>" for office in offices)
        for kind in ("offices", "contacts"):
            pages[f"/{kind}-{pair}"] = html(f"<h1>Our {kind}</h1>{text}", kind)
    return pages


def _daemon(config, log):
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
    main(["run", "--config", str(config)])


def _cycle(config, mailbox):
    if not mailbox.is_up:
        mailbox.start()
    with Monitor.open(config) as monitor:
        run_cycle(monitor)
        return list_findings(monitor)


def _faults(folder, edits, found, messages):
    faults = []
    stale = Counter(text for stored in found for text in {t for quote in stored.finding.stale for t in quote.marked})
    if len(found) != edits:
        faults.append(f"{edits} edits gave {len(found)} findings")
    texts = {(message["Message-ID"], text_of(message)) for message in messages}
    for edit in range(edits):
        if (count := stale[_phone(edit, 0)]) != 1:
            faults.append(f"edit {edit} is in {count} findings")
        if (count := sum(_phone(edit, 1) in text for _, text in texts)) != 1:
            faults.append(f"edit {edit} was mailed under {count} Message-IDs")
    with closing(sqlite3.connect(folder / "samepage.db")) as db:
        if (verdict := db.execute("PRAGMA integrity_check").fetchall()) != [("ok",)]:
            faults.append(f"integrity: {verdict}")
        faults += [f"foreign key: {row}" for row in db.execute("PRAGMA foreign_key_check")]
    return faults
