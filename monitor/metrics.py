"""The status in Prometheus's text format."""

from dataclasses import dataclass

from prometheus_client import CollectorRegistry, Gauge, generate_latest
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from monitor.app import Monitor
from monitor.status import status
from monitor.store.opinions import ModelState


def render_metrics(monitor: Monitor) -> bytes:
    now, registry = status(monitor), CollectorRegistry()

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(name, meaning, labels, namespace="samepage", registry=registry)

    gauge("healthy", "1 unless a cycle is overdue or failed, or mail is stuck.").set(not now.problems)
    gauge("mail_waiting", "Reports in the outbox.").set(now.mail.waiting)
    findings = gauge("findings", "Findings that are neither resolved nor dismissed.", "kind")
    for kind, count in now.findings.items():
        findings.labels(kind.value).set(count)
    readable = gauge("site_readable", "1 unless the last crawl could not read the site.", "site")
    pages = gauge("pages", "Pages that are watched.", "site")
    failed = gauge("pages_failed", "Pages that could not be read the last time.", "site")
    last = gauge("last_cycle_timestamp_seconds", "When the last crawl ended.", "site")
    due = gauge("next_cycle_timestamp_seconds", "When the next cycle is due.", "site")
    for site in now.sites:
        readable.labels(site.name).set(not site.error)
        pages.labels(site.name).set(site.pages)
        failed.labels(site.name).set(site.failed)
        due.labels(site.name).set(site.next_cycle.timestamp())
        if site.last_cycle:
            last.labels(site.name).set(site.last_cycle.timestamp())
    if now.second_opinion:
        _add_second_opinion(registry, now.second_opinion)
    return generate_latest(registry)


def _add_second_opinion(registry: CollectorRegistry, state: ModelState) -> None:
    prefix = "samepage_second_opinion"
    meaning = "1 unless the model was turned down, or some of the last questions went without an answer."
    Gauge(f"{prefix}_ok", meaning, registry=registry).set(not state.problem)
    questions = CounterMetricFamily(f"{prefix}_questions", "Questions for the model.", labels=["result"])
    for result, count in (("answered", state.answers), ("failed", state.failures), ("skipped", state.skipped)):
        questions.add_metric([result], count)
    tokens = CounterMetricFamily(f"{prefix}_tokens", "Tokens, as the model's server counts them.", state.tokens)
    registry.register(_Totals([questions, tokens]))


@dataclass(eq=False)
class _Totals(Collector):
    """Counters that the database keeps. A `Counter` would claim to have been created at each request."""

    families: list[CounterMetricFamily]

    def collect(self) -> list[CounterMetricFamily]:
        return self.families
