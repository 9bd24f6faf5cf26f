"""Measures the second opinion on the labelled pairs of edit histories, for drift and at first look.

python -m benchmarks.opinion export QUESTIONS.jsonl SITE...   writes the pairs' questions; scores without a model
python -m benchmarks.opinion ask QUESTIONS.jsonl ANSWERS.jsonl --url URL --model NAME   has any endpoint answer them
python -m benchmarks.opinion replay ANSWERS.jsonl SITE...     scores with these answers
python -m benchmarks.opinion month SITE...                    counts the questions of a first look and a usual month

Each SITE is a folder with history.bundle and pairs.json.
"""

import argparse
import json
import logging
import subprocess
import tarfile
import threading
from collections import Counter, defaultdict
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urlsplit

from benchmarks.fit.builds import ORIGIN, SURROUNDINGS, squeezed
from constraints.doubts import PROMPT, Doubt
from constraints.kinds import Kind
from monitor.app import Monitor, page_workers
from monitor.config import make_config
from monitor.config.root import SecondOpinion
from monitor.cycle.audit import contradictions
from monitor.cycle.audit.run import audit
from monitor.cycle.check.settle import settle
from monitor.cycle.crawl.folder import store_folder
from monitor.cycle.opinion import ChatModel, answer_key, consult
from monitor.findings.snapshot import Snapshot
from monitor.store.database import Store
from monitor.store.findings import findings, load_findings, matching
from monitor.store.pages import unaudited_pages

CHARACTERS_PER_TOKEN = 3.6  # of these questions with their prompt, by the tokeniser of SmolLM2
NO_CAP = 1_000_000  # questions


class Relay(ThreadingHTTPServer):
    """A chat API on loopback. It passes the exam, and `answer` gives its reply to any other question."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), RelayRequest)
        self.answer = lambda _doubt: ""
        url = f"http://127.0.0.1:{self.server_port}/v1"
        self.settings = {"url": url, "model": "relay", "max_questions": NO_CAP, "deadline": "1h", "concurrency": 1}
        threading.Thread(target=self.serve_forever, daemon=True).start()


class RelayRequest(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        doubt = Doubt(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"])
        answer = answer_key().get(doubt) or self.server.answer(doubt)
        body = json.dumps({"choices": [{"message": {"content": answer}}]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class SiteHistory:
    """A site with one commit for each step."""

    def __init__(self, folder, scratch):
        self._clone = Path(scratch, "clone")
        subprocess.run(["git", "clone", "--quiet", "--bare", folder / "history.bundle", self._clone], check=True)
        self.steps = [line.split() for line in self._git("log", "--reverse", "--format=%H %ct").decode().splitlines()]

    def write(self, step, folder, *pages):
        """Writes the site as it was after a step, or only some of its pages."""
        with tarfile.open(fileobj=BytesIO(self._git("archive", self.steps[step][0], *pages))) as archive:
            archive.extractall(folder, filter="data")
        return folder

    @contextmanager
    def builds(self, pair):
        """Gives the site before and after a pair's edit. A place that changed along with the edit is held back."""
        step = pair["step"]
        with TemporaryDirectory() as root:
            old, new = self.write(step - ("patch" not in pair), Path(root, "old")), self.write(step, Path(root, "new"))
            if pair["origin"] == "together":
                self.write(step - 1, new, pair["place"]["page"])
            if "patch" in pair:
                (at, was, now), file = pair["patch"], new / pair["edit"]["page"]
                body = file.read_bytes()
                file.write_bytes(body[:at] + now.encode() + body[at + len(was) :])
            yield old, new

    def _git(self, *arguments):
        return subprocess.check_output(["git", "--literal-pathspecs", "-C", self._clone, *arguments])


def is_page(path, page):
    path = path.removeprefix("/")
    return page in (path, f"{path}index.html", f"{path}.html")


def is_passage(text, marked, place):
    """Says whether a text is the labelled passage, with the old words among those that it marks."""
    old, whole, text = squeezed(place["old"]), squeezed(place["text"]), squeezed(text.strip("… "))
    at = whole.find(old)
    is_same = whole[max(at - SURROUNDINGS, 0) : at + len(old) + SURROUNDINGS] in text or (text in whole and old in text)
    return is_same and any(old in mark or mark in old for mark in map(squeezed, marked) if mark)


def is_about(doubt, pair):
    """Says whether a question can decide a labelled pair. Only those are asked, which keeps a run small."""

    def is_place(side):
        lead, _, rest = side["text"].partition("⟦")
        marked, _, tail = rest.partition("⟧")
        is_there = "page" not in side or is_page(side["page"], pair["place"]["page"])
        return is_there and is_passage(lead + marked + tail, [marked], pair["place"])

    def is_edited(side):
        return squeezed(pair["edit"]["new"]) in squeezed(side["text"].replace("⟦", "").replace("⟧", ""))

    sides = json.loads(doubt.text)
    if "place" in sides:
        return is_place(sides["place"])
    one, other = sides.values()
    return (is_place(one) and is_edited(other)) or (is_place(other) and is_edited(one))


def is_on(quote, page):
    return is_page(unquote(urlsplit(quote.url).path), page)


def names(quotes, place):
    return any(is_on(quote, place["page"]) and is_passage(quote.text, quote.marked, place) for quote in quotes)


def names_both(finding, pair):
    """With no history either side may be called stale, but a finding must name both."""
    quotes, edit = finding.stale + finding.current, pair["edit"]
    is_edited = (is_on(quote, edit["page"]) or squeezed(edit["new"]) in squeezed(quote.text) for quote in quotes)
    return names(quotes, pair["place"]) and any(is_edited)


@contextmanager
def installation(relay, workers):
    """Gives what `diff` and `scan` work with, but with shared processes, which take longer to start than a run."""
    with TemporaryDirectory() as folder:
        config = make_config({"site": [{"url": ORIGIN}], "second_opinion": relay.settings}, Path(folder))
        with closing(Store(config.storage.path)) as store:
            yield Monitor(config, store, workers=workers)


def check_build(monitor, build):
    store_folder(monitor, monitor.config.sites[0], build)
    settle(monitor, confirm=False)


def score(sites, workers, answer):
    """Runs the pairs of the sites with `answer` for a model, and prints the figures."""
    relay, counts = Relay(), Counter()
    for site in sites:
        runs = defaultdict(list)
        for pair in json.loads((site / "pairs.json").read_text("utf-8")):
            runs[pair["step"], pair["origin"] == "together" and pair["place"]["page"], str(pair.get("patch"))] += [pair]
        with TemporaryDirectory() as scratch:
            history = SiteHistory(site, scratch)
            for pairs in runs.values():
                relay.answer = lambda doubt, own=pairs: answer(doubt) if any(is_about(doubt, p) for p in own) else ""
                with history.builds(pairs[0]) as builds, installation(relay, workers) as monitor:
                    counts.update(run_pairs(monitor, pairs, *builds))

    def share(what, label, of="pairs"):
        return f"{counts[what, label] / max(counts[of, label], 1):.1%} ({counts[what, label]} of {counts[of, label]})"

    print(f"{len(sites)} sites")
    print(f"drift: caught {share('mailed', 'stale')}, false {share('mailed', 'fine')}")
    print(f"listed as stale or possible: {share('listed', 'stale')} against {share('listed', 'fine')}")
    print(f"first look: caught {share('seen', 'stale', 'values')}, false {share('seen', 'fine', 'values')}")


def run_pairs(monitor, pairs, old, new):
    """Yields what the check for drift and a first look make of the pairs of one edit, each with the pair's label."""
    check_build(monitor, old)
    check_build(monitor, new)
    with monitor.store.write() as db:
        found = [stored.finding for stored in load_findings(db, *matching([Kind.DRIFT, Kind.SUSPECT]))]
        db.execute(findings.delete())  # a first look knows of no edit
    with monitor.store.read() as db:
        snapshot = Snapshot(db, monitor.config, monitor.now(), unaudited_pages(db))
        has_value = any(pair["value"] for pair in pairs)
        suspects = consult(monitor, snapshot, [contradictions.check]).found if has_value else []
    mailed = [quote for finding in found if finding.kind is Kind.DRIFT for quote in finding.stale]
    listed = [quote for finding in found for quote in finding.stale + finding.possible]
    for pair in pairs:
        results = {
            "pairs": True,
            "mailed": names(mailed, pair["place"]),
            "listed": names(listed, pair["place"]),
            "values": pair["value"],
            "seen": pair["value"] and any(names_both(finding, pair) for finding in suspects),
        }
        yield from ((what, pair["label"]) for what, holds in results.items() if holds)


def export(questions, sites, workers):
    """Writes the questions and those of the exam in the order of their hashes, which gives no label away."""
    doubts = set(answer_key())
    score(sites, workers, lambda doubt: doubts.add(doubt) or "")
    write_lines(questions, ({"id": each.id, "text": each.text} for each in sorted(doubts, key=lambda each: each.id)))
    questions.with_name(f"{questions.stem}-prompt.txt").write_text(PROMPT + "\n", "utf-8")
    print(f"{len(doubts)} questions")


def ask(questions, answers, **keys):
    settings = SecondOpinion(deadline="1d", **keys)
    doubts = [Doubt(line["text"]) for line in read_lines(questions)]
    replies = ChatModel(settings).ask(doubts, settings.deadline.total_seconds())
    write_lines(answers, ({"id": key, "answer": answer} for key, answer in replies.answers.items() if answer))
    print(f"{sum(map(bool, replies.answers.values()))} of {len(doubts)} answered in {replies.tokens} tokens")
    if replies.failure:
        raise SystemExit(f"The model failed: {replies.failure}.")


def replay(answers, sites, workers):
    given, missing = {line["id"]: line["answer"] for line in read_lines(answers)}, set()
    score(sites, workers, lambda doubt: given.get(doubt.id) or missing.add(doubt) or "")
    right = sum(given.get(doubt.id) == answer for doubt, answer in answer_key().items())
    print(f"exam: {right} of {len(answer_key())} right")
    print(f"{len(missing)} questions had no answer in the file, and kept the built-in verdict")


def month(sites, workers):
    """Watches each site through its middle month, by the number of steps, among the months in which it changed."""
    relay, asked, loads = Relay(), [], defaultdict(list)
    relay.answer = lambda doubt: asked.append(doubt) or "unsure"
    for site in sites:
        with TemporaryDirectory() as scratch:
            history, months = SiteHistory(site, scratch), defaultdict(list)
            for step, (_, time) in list(enumerate(history.steps))[1:]:
                months[f"{datetime.fromtimestamp(int(time), UTC):%Y-%m}"].append(step)
            steps = sorted(months.values(), key=len)[len(months) // 2]
            with installation(relay, workers) as monitor:
                for period, some in (("first look", [steps[0] - 1]), ("month", steps)):
                    for step in some:
                        check_build(monitor, history.write(step, Path(scratch, str(step))))
                        audit(monitor)
                    loads[period].append([len(PROMPT) + len(doubt.text) for doubt in asked])
                    asked.clear()
    for period, sizes in loads.items():
        tokens = [sum(each) / CHARACTERS_PER_TOKEN for each in sizes]
        for unit, counts in (("questions", list(map(len, sizes))), ("tokens", tokens)):
            print(f"{period}, {unit}: median {median(counts):.0f}, mean {mean(counts):.0f}, most {max(counts):.0f}")


def read_lines(file):
    return [json.loads(line) for line in file.read_text("utf-8").split("\n") if line.strip()]


def write_lines(file, objects):
    file.write_text("".join(json.dumps(each, ensure_ascii=False) + "\n" for each in objects), "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    files = {export: ["questions"], ask: ["questions", "answers"], replay: ["answers"], month: []}
    for command, arguments in files.items():
        options = commands.add_parser(command.__name__)
        options.set_defaults(command=command)
        for name in arguments:
            options.add_argument(name, type=Path)
        if command is ask:
            options.add_argument("--url", required=True)
            options.add_argument("--model", required=True)
            options.add_argument("--key-env")
            options.add_argument("--parameters", type=json.loads, default=argparse.SUPPRESS, help="as JSON")
        else:
            options.add_argument("sites", type=Path, nargs="+")
    logging.getLogger("monitor.cycle.opinion").setLevel(logging.ERROR)  # the relay leaves most questions unanswered
    arguments = vars(parser.parse_args())
    with page_workers() as workers:
        command = arguments.pop("command")
        command(**arguments) if command is ask else command(**arguments, workers=workers)


if __name__ == "__main__":
    main()
