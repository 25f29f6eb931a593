"""Production evidence: it moves each live revision's window, and may prove that a limit is passed."""

from heapq import nlargest

from msgspec import Struct, field

from pratique.gate.audits import audit_trips
from pratique.gate.history_point import Totals
from pratique.gate.probation.topicality import UsualTopicality
from pratique.gate.production.baselines import Baseline
from pratique.gate.production.callers import Callers
from pratique.gate.production.confirmation import Confirmations
from pratique.gate.production.detectors import Alarm
from pratique.gate.production.metric_detectors import Circumstances
from pratique.gate.production.revision_detectors import RevisionDetectors
from pratique.gate.production.window_limits import WindowLimits
from pratique.gate.rules import Rules
from pratique.gate.standing import Standing
from pratique.records import Answer, AuditResult, Evidence, Measured
from pratique.records.control import Trip
from pratique.score.observations import Observation, observe
from pratique.score.totals.window import Window

MOST_REVISIONS = 4
GROUPS_SHOWN = 12
MEASURED = (Answer, Measured)


class ProductionEvidence(Struct):
    serving: str = ""
    windows: dict[str, Window] = field(default_factory=lambda: {"": Window()})
    """By live revision."""
    detectors: dict[str, RevisionDetectors] = {}
    """By revision, live or not, since the old one's pods go on answering during a rollout."""
    window_limits: WindowLimits = field(default_factory=WindowLimits)
    totals: Totals = field(default_factory=Totals)
    callers: Callers = field(default_factory=Callers)
    baselines: dict[str, Baseline] = {}
    """By source and metric. They are the model's, so a new revision is held to those of the old."""
    topicality: UsualTopicality = field(default_factory=UsualTopicality)
    confirmations: Confirmations = field(default_factory=Confirmations)
    readmitted_at: float = 0
    unscored: dict[str, tuple[int, str]] = {}
    """By deferred check, how many of its latest results in a row had no value, and the last cause."""

    @property
    def window(self) -> Window:
        return self.windows[self.serving]

    def observe(self, record: Evidence, rules: Rules, at: float, gating: Standing | None) -> list[Alarm]:
        """With no standing, the record only moves the windows."""
        measured = record if isinstance(record, MEASURED) else None
        seen = observe(measured, rules.profile) if measured else None
        for window in self.windows.values():
            window.add(record, rules.profile, at, seen)
        if measured and seen:
            self._note(measured, seen, rules)
        # A sidecar may have spooled the record since before the quarantine.
        if gating is None or ((measured and measured.timestamp) or at) < self.readmitted_at:
            return []
        revision = getattr(record, "revision", "")
        accepted = gating.accepted and gating.accepted_for(revision or self.serving, at)
        alarms, trips = [], []
        if measured and seen:
            given = Circumstances(rules, self.callers, self.baselines, gating, accepted, at)
            alarms = self._detectors_of(revision).observe(measured, seen, given)
        elif isinstance(record, AuditResult) and record.enforce and self._is_live(revision):
            trips = audit_trips(record, rules)
        if rules.windowed or rules.gate.block_risk:
            trips += self.window_limits.observe(record, self.window, rules, at)
        for trip in trips:
            if not any(each.names(trip.topics[0]) for each in accepted):
                alarms.append(Alarm(trip))
        return alarms

    def _note(self, record: Answer | Measured, seen: Observation, rules: Rules) -> None:
        if isinstance(record, Answer):
            self.totals.add(record)
            if self.topicality.answers < rules.baseline_size:
                self.topicality.add(record, seen, rules)
            return
        for each in seen.measurements:
            count = self.unscored.pop(each.check, (0, ""))[0]
            if each.unscored:
                self.unscored[each.check] = count + 1, each.unscored

    def follow(self, standing: Standing) -> None:
        """Keeps a window for each live revision. A new one takes the baseline of the one that served."""
        self.windows = {
            revision: self.windows.get(revision) or self.window.restarted(revision or None)
            for revision in standing.live_revisions
        }
        self.confirmations.follow(standing.confirming)
        if standing.serving != self.serving:
            self.serving, self.window_limits = standing.serving, WindowLimits()

    def change_rules(self, old: Rules, new: Rules) -> None:
        """Evidence against a limit that is still in force survives an edit to the profile."""
        self.unscored = {}
        for key in new.changed_since(old):
            self.forget(key)
        if (old.windowed, old.profile.limits) != (new.windowed, new.profile.limits):
            self.window_limits = WindowLimits()

    def refreeze(self, rules: Rules, at: float) -> None:
        self.window.refreeze(rules.profile, at)
        self.window_limits, self.baselines, self.topicality = WindowLimits(), {}, UsualTopicality()
        for key, rule in rules.singles.items():
            if rule.response != "quarantine":
                self.forget(key)

    def forget(self, key: str) -> None:
        for detectors in self.detectors.values():
            detectors.forget(key)

    def dismiss(self, trip: Trip) -> None:
        """Drops the evidence of a false alarm, and takes what the model does now as usual for it."""
        self.baselines.pop(f"{trip.sampler} {trip.metric}", None)
        self.forget(trip.metric or "")
        for detectors in self.detectors.values():
            detectors.forget_topics(set(trip.topics))

    def usual_limits(self, rules: Rules, standing: Standing) -> dict[str, float]:
        """By source and metric, the shortfall past which the model has got worse than its baseline.

        A metric that only opens reviews is left out once it has opened one: the model served with it then.
        But a person who stops a model may have done so for that very review.
        """
        is_manual = standing.incident and standing.incident.is_manual
        reviewed = {
            each.trip.metric
            for each in standing.reviews.values()
            if (each.stage == "Dismissed" if is_manual else each.stage != "Confirmed")
        }
        return {
            name: worse.allowed
            for name, baseline in self.baselines.items()
            if (rule := rules.singles.get(name.rpartition(" ")[2]))
            and not (rule.response == "review" and rule.metric.key in reviewed)
            and (worse := baseline.worse_than_usual(rule, rules))
        }

    def held_back(self, rules: Rules) -> dict[str, str]:
        """By metric, why firm faults within the window could not lead to a quarantine."""
        return {
            key: doubt.value
            for revision, detectors in self.detectors.items()
            for key, (turn, doubt) in detectors.held_back.items()
            if self._is_live(revision) and detectors.turn - turn < rules.window
        }

    def start_afresh(self, at: float) -> None:
        self.windows = {name: window.restarted(window.revision) for name, window in self.windows.items()}
        self.detectors, self.window_limits, self.readmitted_at = {}, WindowLimits(), at

    def pressure(self, rules: Rules) -> dict[str, float]:
        found, given = self.window_limits.pressure(rules), Circumstances(rules, self.callers, self.baselines)
        for revision, detectors in self.detectors.items():
            for key, pressure in detectors.pressure(given) if self._is_live(revision) else ():
                found[key] = max(pressure, found.get(key, 0))
        return found

    def group_rates(self) -> dict[str, tuple[float, int]]:
        groups = self.window.total().groups.get("fairness.spd", {})
        largest = nlargest(GROUPS_SHOWN, groups, key=lambda name: (groups[name].count, name))
        return {name: (groups[name].mean, groups[name].count) for name in largest}

    def _is_live(self, revision: str) -> bool:
        return not revision or not self.serving or revision in self.windows

    def _detectors_of(self, revision: str) -> RevisionDetectors:
        known = self.detectors.pop(revision, None)
        detectors = self.detectors[revision] = known or RevisionDetectors()
        if len(self.detectors) > MOST_REVISIONS:
            del self.detectors[next(iter(self.detectors))]
        return detectors
