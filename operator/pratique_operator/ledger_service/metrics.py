"""Each model's gate and scores, for Prometheus. What is unmeasured has no series."""

from collections.abc import Iterator
from typing import get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from pratique.ledger.notify import outbox
from pratique.ledger.service.background import LedgerRunner
from pratique.ledger.status import ModelStatus
from pratique.ledger.storage import database
from pratique.records.control import Phase

_GAUGES = {
    "gate_state": ("1 for the model's phase, and 0 for the others.", ["phase"]),
    "score": ("From 0 to 1, over the dimensions that have evidence.", []),
    "coverage": ("The weighted share of metrics that were measured.", []),
    "dimension_risk": ("From 0 to 1.", ["dimension"]),
    "metric_value": ("What each metric measures.", ["metric"]),
    "detector_pressure": ("How near each detector is to tripping, from 0 to 1.", ["metric"]),
    "capped_callers": ("Callers whose share of the evidence has hit the cap.", []),
    "lost_records": ("Requests that sidecars numbered and whose records never came.", []),
    "ledger_intact": ("0 once the model's chain has been found broken.", []),
    "open_reviews": ("Reviews that wait for a person.", []),
    "waiting_signatures": ("Requests that wait for an approver.", []),
    "release_held": ("1 while a new revision is held back.", []),
    "part_quarantined": ("1 for each adapter or canary that is in quarantine.", ["part"]),
    "drifted": ("1 while the traffic has moved from its baseline.", []),
}
_MODEL = ["namespace", "model"]


class FleetCollector(Collector):
    def __init__(self, runner: LedgerRunner) -> None:
        self._runner = runner
        self._ledger = runner.ledger

    def describe(self) -> list[Metric]:
        """Registering would otherwise collect, and so load every model before the ledger can listen."""
        return []

    def collect(self) -> Iterator[Metric]:
        gauges = {
            name: GaugeMetricFamily(f"pratique_{name}", meaning, labels=_MODEL + labels)
            for name, (meaning, labels) in _GAUGES.items()
        }
        records = CounterMetricFamily(
            "pratique_ledger_records", "Records in the model's chain.", labels=_MODEL
        )
        own = set(self._runner.own_models)
        for head in self._ledger.heads():
            model = head.model.split("/", 1)
            if not self._ledger.has_key:
                gauges["ledger_intact"].add_metric(model, 0)
            if head.model not in own or not self._ledger.is_loaded(head.model):
                continue
            records.add_metric(model, head.seq)
            for name, labels, value in _samples(self._ledger.status(head.model)):
                if value is not None:
                    gauges[name].add_metric(model + labels, value)
        yield records
        yield from gauges.values()
        for name, meaning, value in self._of_whole_ledger():
            if value is not None:
                yield GaugeMetricFamily(f"pratique_{name}", meaning, value)

    def _of_whole_ledger(self) -> Iterator[tuple[str, str, float | None]]:
        with database.transaction(self._ledger.engine) as connection:
            failing = outbox.count_failing(connection)
        yield "notifications_failing", "Notifications that are being tried again.", failing
        yield "ledger_jobs_failing", "Background jobs that are failing.", len(self._runner.tasks.faults)
        if room := self._ledger.room():
            yield "ledger_free_bytes", "The room that is left.", room.free_bytes
            yield "ledger_days_left", "How long that will last, at the last day's growth.", room.days_left
            yield "ledger_room_short", "1 while the room is running out.", room.is_short


def _samples(status: ModelStatus) -> Iterator[tuple[str, list[str], float | None]]:
    yield from (("gate_state", [phase], status.standing.phase == phase) for phase in get_args(Phase))
    yield from (("detector_pressure", [metric], value) for metric, value in status.pressure.items())
    yield "capped_callers", [], len(status.capped_callers)
    yield "ledger_intact", [], status.damage is None
    standing = status.standing
    requests = (request for each in standing.with_parts for request in each.open_requests)
    yield "waiting_signatures", [], sum(request.stage == "AwaitingSignature" for request in requests)
    yield "open_reviews", [], sum(len(each.open_reviews) for each in standing.with_parts)
    yield "release_held", [], standing.release is not None and standing.release.stage == "Held"
    yield from (("part_quarantined", [name], 1) for name, part in standing.parts.items() if part.incident)
    if found := status.assessment:
        yield "drifted", [], found.drifted
        yield "score", [], found.score
        yield "coverage", [], found.coverage
        yield "lost_records", [], found.lost_records
        yield from (("dimension_risk", [name], result.risk) for name, result in found.dimensions.items())
        yield from (("metric_value", [key], result.value) for key, result in found.metrics.items())
