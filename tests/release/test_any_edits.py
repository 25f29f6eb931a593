"""Hypothesis edits a model's spec in any order, among trips and signatures, to get a bad revision served."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from pratique.gate.lifecycle import LIFECYCLE
from pratique.gate.release.fold import ModelFold
from pratique.records import CandidateFailed, Decision, Hold
from pratique.sidecar.fence import adapter_closure, closure
from tests.gate.chain import leak
from tests.ledger.records import MODEL
from tests.release.rollout import Cluster

REVISIONS = ["r1", "r2", "r3"]
revisions = st.sampled_from(REVISIONS)


class Releases(RuleBasedStateMachine):
    """It keeps its own account of what has tripped and has not been signed for."""

    def __init__(self):
        super().__init__()
        self.cluster = Cluster(adapters=["tuned"])
        self.bad_revisions, self.bad_adapters, self.is_down = set(), set(), False
        self.twin, self.checked = ModelFold(MODEL, self.cluster.ledger.fold(MODEL).installation), 0

    def takes_traffic(self, revision):
        fence = self.cluster.fence
        is_live = revision in self.cluster.standing.live_revisions
        return is_live and revision not in fence.withheld and not closure(fence, None, "production", revision)

    @rule(revision=revisions, verify=st.booleans(), key=st.sampled_from("ab"), alone=st.booleans())
    def edit(self, revision, verify, key, alone):
        self.cluster.edit(revision, verify=verify, key=key, alone=alone, prompts=12)

    @rule(adapters=st.sampled_from([[], ["tuned"]]))
    def list_adapters(self, adapters):
        self.cluster.adapters = adapters
        self.cluster.edit(self.cluster.standing.revision, prompts=12)

    @precondition(lambda self: self.cluster.release)
    @rule(step=st.sampled_from(["good", "good", "bad", "crash"]), seconds=st.sampled_from([0, 300, 2000]))
    def go_on(self, step, seconds):
        cluster = self.cluster
        if step == "crash":
            cluster.add(CandidateFailed(release=cluster.release.id, reason="Crashed"))
        else:
            cluster.verify(**leak() if step == "bad" else {})
            cluster.canary_is_ready()
        cluster.wait(seconds)

    @rule(revision=revisions, names_adapter=st.booleans())
    def leak_in_production(self, revision, names_adapter):
        cluster = self.cluster
        if not self.takes_traffic(revision):
            return
        is_serving, is_adapter = (
            revision == cluster.standing.serving,
            names_adapter and bool(cluster.adapters),
        )
        if is_adapter and adapter_closure(cluster.fence, None, revision, "tuned"):
            return
        cluster.trip(revision, adapter="tuned" if is_adapter else None)
        (self.bad_adapters if is_adapter and is_serving else self.bad_revisions).add(revision)
        self.is_down = is_serving and not is_adapter
        assert self.is_down == (cluster.standing.phase != "Active")

    @rule()
    def quarantine_by_hand(self):
        if self.cluster.standing.phase == "Active":
            self.bad_revisions.add(self.cluster.standing.serving)
        self.cluster.add(Hold(cause="manual", reason=str(self.checked)))
        self.is_down = True

    @precondition(lambda self: self.cluster.standing.in_question.incident)
    @rule(data=st.data(), is_dismissal=st.booleans())
    def sign_for_one(self, data, is_dismissal):
        standing = self.cluster.standing
        incidents = {name: part.incident for name, part in ({"model": standing} | standing.parts).items()}
        name = data.draw(st.sampled_from([name for name in incidents if incidents[name]]))
        incident = incidents[name]
        if is_dismissal:
            # With no probation, it speaks only for the revision that tripped.
            cleared = self.cluster.dismiss(incident.id).stage == "Readmitted" and incident.revision
            assert not (cleared and name == "model") or self.cluster.standing.serving == cleared
        else:
            cleared = self.cluster.readmit(incident.id) and standing.revision
        if cleared:
            (self.bad_adapters if name == "adapter tuned" else self.bad_revisions).discard(cleared)
            self.is_down &= name != "model"

    @rule()
    def restart_the_twin(self):
        self.twin = ModelFold(MODEL, self.twin.installation, self.twin.snapshot())

    @invariant()
    def nothing_that_tripped_is_served_unsigned(self):
        standing, fence = self.cluster.standing, self.cluster.fence
        served = set(filter(self.takes_traffic, REVISIONS))
        assert not served & self.bad_revisions
        assert all(adapter_closure(fence, None, each, "tuned") for each in self.bad_adapters)
        assert not (self.is_down and served)
        assert (standing.serving in served) == (standing.phase == "Active")
        is_canary = standing.release and standing.release.stage == "Canary"
        assert is_canary or served <= {standing.serving}

    @invariant()
    def a_replay_agrees(self):
        proposed = []
        for entry in self.cluster.ledger.entries(MODEL, after=self.checked):
            if isinstance(record := entry.record, Decision):
                assert record == proposed.pop(0)
                is_new = record.part and record.part not in self.twin.standing.parts
                before = "Active" if is_new else self.twin.standing.decided_on(record).phase
                assert LIFECYCLE[before, record.event].phase == record.phase
            proposed[:0] = self.twin.step(entry)
            self.checked = entry.seq
        assert (proposed, self.twin.standing) == ([], self.cluster.standing)

    def teardown(self):
        self.cluster.ledger.close()


TestReleases = Releases.TestCase
TestReleases.settings = settings(
    max_examples=30,
    stateful_step_count=20,
    deadline=None,
    derandomize=True,
    suppress_health_check=list(HealthCheck),
)
