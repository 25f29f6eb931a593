"""A model's recent evidence. Neither its size nor the cost of adding a record grows with history."""

from copy import deepcopy
from functools import reduce
from operator import add

from msgspec import Struct, field

from pratique.profile import Profile
from pratique.records import Answer, AuditResult, Feedback, Ingress, Judgement, Measured, Record
from pratique.records.audits import Figure
from pratique.score.observations import Observation, observe, was_rejected
from pratique.score.totals.drift import Shape
from pratique.score.totals.fairness import GroupSums, note_group
from pratique.score.totals.streams import Streams
from pratique.score.totals.tally import Sums, merged, note
from pratique.score.totals.tasks import Tasks

BLOCKS = 8
EXAMPLES = 5
MOST_AUDITS = 64


class Block(Struct, omit_defaults=True):
    """The sums of a run of answers. The window slides by dropping its oldest block."""

    answers: int = 0
    sums: dict[str, Sums] = {}
    """By source, and then by metric."""
    faults: Sums = {}
    """By source, the worst fault of each answer, from 0 to 1."""
    groups: GroupSums = {}
    shape: Shape = field(default_factory=Shape)
    """Only of answers that are not in the baseline."""
    examples: dict[str, list[str]] = {}
    """The latest answers that went against each rate."""
    received: int = 0
    lost: int = 0
    declared: int = 0
    """Answers whose energy was declared, not metered."""

    def add(self, answer: str, seen: Observation, profile: Profile, blame: float = 0) -> None:
        sums, metrics = self.sums.setdefault(seen.source, {}), profile.metrics
        for key, value in seen.values.items():
            note(sums, key, value)
            if value == metrics[key].worst and metrics[key].kind == "rate":
                self.examples[key] = [*self.examples.get(key, ()), answer][-EXAMPLES:]
                blame = max(blame, seen.blame(metrics[key]))
        if seen.doubtful:
            blame = max(blame, seen.blame_in_doubt(profile))
        if seen.values or blame:
            note(self.faults, seen.source, blame)

    def __add__(self, later: "Block") -> "Block":
        return Block(
            self.answers + later.answers,
            _merged_each(self.sums, later.sums),
            merged(self.faults, later.faults),
            _merged_each(self.groups, later.groups),
            self.shape + later.shape,
            {
                key: (self.examples.get(key, []) + later.examples.get(key, []))[-EXAMPLES:]
                for key in self.examples | later.examples
            },
            self.received + later.received,
            self.lost + later.lost,
            self.declared + later.declared,
        )


class Audit(Struct, gc=False):
    name: str
    suite: str
    at: float
    figures: dict[str, Figure]


class Window(Struct, omit_defaults=True):
    revision: str | None = None
    """Answers, measurements and audits of any other revision are left out. `None` takes them all."""
    answers: int = 0
    closed: list[Block] = []
    closed_sum: Block = field(default_factory=Block)
    filling: Block = field(default_factory=Block)
    baseline: Shape = field(default_factory=Shape)
    frozen_at: float | None = None
    tasks: Tasks = field(default_factory=Tasks)
    streams: Streams = field(default_factory=Streams)
    audits: list[Audit] = []

    def add(self, record: Record, profile: Profile, at: float, seen: Observation | None = None) -> None:
        """Passes over records that are not evidence. `seen` saves observing the record a second time."""
        if isinstance(record, Answer):
            self._add_answer(record, seen or observe(record, profile), profile, at)
        elif isinstance(record, Ingress):
            self.filling.lost += self.streams.add_ingress(record, at)
        elif isinstance(record, Feedback):
            self.tasks.add_feedback(record.answer, record.resolved, self.answers)
            self.tasks.forget(self.answers, profile.spec.scoring.window_size)
        elif isinstance(record, Measured | Judgement) and self.revision in (None, record.revision):
            answer = record.id if isinstance(record, Measured) else record.answer
            self.filling.add(answer, seen or observe(record, profile), profile)
        elif isinstance(record, AuditResult) and self.revision in (None, record.revision):
            self._add_audit(record, at)

    def total(self) -> Block:
        return self.closed_sum + self.filling

    def refreeze(self, profile: Profile, at: float) -> None:
        """Makes recent traffic the baseline. If there is too little, the next answers complete it."""
        self.baseline = deepcopy(self.total().shape)
        self.frozen_at = at if self.baseline.count >= profile.spec.scoring.baseline_size else None
        for block in (*self.closed, self.closed_sum, self.filling):
            block.shape = Shape()

    def restarted(self, revision: str | None = None) -> "Window":
        """A window with no evidence, which keeps the baseline and goes on counting the same streams."""
        baseline, streams = deepcopy((self.baseline, self.streams))
        return Window(revision, baseline=baseline, frozen_at=self.frozen_at, streams=streams)

    def _add_answer(self, answer: Answer, seen: Observation, profile: Profile, at: float) -> None:
        if answer.stream is not None and answer.number is not None:
            self.filling.received += 1
            self.filling.lost += self.streams.add_answer(answer.stream, answer.number, at)
        if self.revision not in (None, answer.revision):
            return
        scoring = profile.spec.scoring
        self._make_room(scoring.window_size, at)
        self.answers += 1
        self.filling.answers += 1
        self.filling.declared += answer.energy_declared
        self.filling.add(answer.id, seen, profile, answer.outcome == "failed" and not was_rejected(answer))
        if answer.group is not None:
            note_group(self.filling.groups, answer, answer.group)
        if answer.outcome != "failed" and not answer.cancelled:
            (self.baseline if self.frozen_at is None else self.filling.shape).add(
                answer, seen.values, profile
            )
            if self.frozen_at is None and self.baseline.count >= scoring.baseline_size:
                self.frozen_at = at
        if answer.session and not answer.called_tools and not was_rejected(answer):
            self.tasks.add_turn(answer, answer.session, self.answers)
        if answer.resolved is not None:
            self.tasks.add_feedback(answer.id, answer.resolved, self.answers)
        self.tasks.forget(self.answers, scoring.window_size)

    def _make_room(self, size: int, at: float) -> None:
        if self.filling.answers * BLOCKS >= size:
            self.filling.lost += self.streams.give_up_on_silent(at)
            self.closed.append(self.filling)
            self.closed_sum += self.filling
            self.filling = Block()
        while self.closed and self.closed_sum.answers + self.filling.answers >= size:
            del self.closed[0]
            self.closed_sum = reduce(add, self.closed, Block())

    def _add_audit(self, result: AuditResult, at: float) -> None:
        if result.state == "Complete" and result.figures:
            others = [
                audit for audit in self.audits if (audit.name, audit.suite) != (result.audit, result.suite)
            ]
            self.audits = [*others, Audit(result.audit, result.suite, at, result.figures)][-MOST_AUDITS:]


def _merged_each(first: dict[str, Sums], second: dict[str, Sums]) -> dict[str, Sums]:
    return {name: merged(first.get(name, {}), second.get(name, {})) for name in first | second}
