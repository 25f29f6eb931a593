"""Plays the operator and the sidecars to a real ledger, with made-up measurements in place of text."""

from itertools import count

from msgspec.structs import replace

from pratique.ledger.book import Ledger
from pratique.ledger.replays import Replays
from pratique.records import (
    CandidateReady,
    Decision,
    ProbationRequested,
    ProfileSet,
    PromptsChosen,
    RevisionSet,
    Signed,
    Tick,
)
from pratique.records.control import Dismissal
from pratique.records.releases import ReleaseTerms
from tests.gate.chain import APPROVERS, RISK, START, answer_of, declared, leak
from tests.ledger.records import MODEL, exchange

TERMS = ReleaseTerms(prompts=60)


class Cluster:
    def __init__(self, adapters=(), ledger=None, **spec):
        self.ledger = ledger or Ledger.open(None, namespaced=True)
        self.adapters, self.now, self._numbers = list(adapters), START, count(1)
        self.add(ProfileSet(name="bank", spec={"readmission": {"approvers": APPROVERS}} | spec))
        self.edit("r1")

    @property
    def standing(self):
        return self.ledger.standing(MODEL)

    @property
    def release(self):
        return self.standing.release

    @property
    def fence(self):
        return self.ledger.fence(MODEL)

    @property
    def decisions(self):
        return [entry.record for entry in self.ledger.entries(MODEL, kinds=[Decision])]

    def add(self, *records, texts=None):
        return self.ledger.append(MODEL, records, texts or {}, at=self.now)

    def edit(self, revision, parts=None, **terms):
        wanted = RevisionSet(
            revision=revision, parts=parts or {}, release=replace(TERMS, **terms), adapters=self.adapters
        )
        return self.add(wanted)

    def wait(self, seconds):
        self.now += seconds
        if self.ledger.fold(MODEL).is_due(self.now):
            self.add(Tick())

    def answer(self, revision, **fields):
        number = next(self._numbers)
        usual = {"id": f"a{number}", "outcome": "answered", "caller": f"c{number}", "prompt": f"p{number}"}
        return answer_of(**usual | {"revision": revision, "replayable": True, "guard": "pass"} | fields)

    def serve(self, revision, times, **fields):
        answers = [self.answer(revision, **fields) for _ in range(times)]
        self.add(*answers, texts={each.id: exchange() for each in answers})

    def prompts(self, order):
        Replays(self.ledger)._chosen(MODEL, order, self.ledger.fold(MODEL).profile)
        chosen = (entry.record for entry in self.ledger.entries(MODEL, kinds=[PromptsChosen]))
        return next(each.prompts for each in chosen if each.order == order.id)

    def carry_out(self, revision, lane="verification", most=1000, fields=lambda index: {}):
        """Answers a revision's latest order until it is withdrawn, and returns how many answers that took."""
        orders = reversed(self.standing.all_replays)
        order = next((each for each in orders if (each.revision, each.lane) == (revision, lane)), None)
        prompts = self.prompts(order)[:most] if order else []
        for index, prompt in enumerate(prompts):
            if order not in self.standing.all_replays:
                return index
            self.add(self.answer(revision, lane=lane, attempt=order.id, replay=prompt, **fields(index)))
        return len(prompts)

    def verify(self, **fields):
        self.carry_out(self.standing.serving)
        return self.carry_out(self.standing.revision, fields=lambda _: fields)

    def canary_is_ready(self):
        self.add(CandidateReady(release=self.release.id, stage="Canary"))

    def promote(self, revision):
        self.edit(revision)
        self.verify()
        self.canary_is_ready()
        self.wait(TERMS.canary_seconds)
        assert self.standing.serving == revision

    def trip(self, revision, **fields):
        self.serve(revision, 12, **leak(), **fields)

    def dismiss(self, incident):
        request = f"request-{next(self._numbers)}"
        asked = {"incident": incident, "requested_by": "a", "reason": "A false alarm"}
        self.add(ProbationRequested(request=request, dismissal=Dismissal(days=1e-6), **asked))
        if statement := self.standing.merged.attempts[request].statement:
            self.add(Signed(request=request, signature=RISK.sign(statement)))
        self.wait(1)  # What was accepted lapses, so that the same fault can trip the gate again.
        return self.standing.merged.attempts[request]

    def readmit(self, incident):
        request, revision = f"request-{next(self._numbers)}", self.standing.revision
        self.add(
            declared(revision),
            ProbationRequested(request=request, incident=incident, requested_by="a", reason="b"),
        )
        stamp = {"lane": "probation", "attempt": request}
        own = self.standing.owner_of(request).attempts[request].replays
        self.add(*(self.answer(revision, replay=each, **stamp) for each in [*own, *[None] * 149]))
        if statement := self.standing.owner_of(request).attempts[request].statement:
            self.add(Signed(request=request, signature=RISK.sign(statement)))
        return statement
