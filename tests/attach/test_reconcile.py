"""An attached model's reconcile against a real ledger, with the test in the place of the pods' owner."""

import pytest

from pratique_operator import kinds
from pratique_operator.reconcile.observed import observe
from pratique_operator.webhook.verdict import release_verdict
from pratique_operator.workloads.attached.attachment import claimant, read_attachments
from pratique_operator.workloads.attached.state import Surroundings
from tests.attach import given
from tests.reconcile.scene import Scene


class Attached(Scene):
    installation = given.INSTALLATION

    def __init__(self):
        super().__init__()
        self.model["spec"] = given.model()["spec"]
        self.around = Surroundings()

    def observed(self):
        resource = self.cache.get(kinds.MODEL_DEPLOYMENT, "bank", "support")
        return observe(self.cache, given.INSTALLATION, resource, resource["status"], self.now, self.around)

    @property
    def attachment(self):
        [found] = read_attachments(self.objects.values())
        return found

    def create(self, name, server=given.VLLM):
        self.now += 1
        pod = given.admit(given.pod(server, name=name), self.attachment)
        pod["metadata"]["creationTimestamp"] = kinds.timestamp(self.now)
        self.put(pod)

    def settle(self, ready=True):
        for pod, patch in self.reconcile().patch:
            stored = self.get("Pod", pod["metadata"]["name"])
            stored["spec"] |= patch["spec"]
            stored["metadata"]["labels"] |= patch["metadata"]["labels"]
            stored["status"] = {"conditions": [{"type": "Ready", "status": str(ready)}]}
        return self.reconcile()


@pytest.fixture
def scene():
    scene = Attached()
    scene.reconcile()
    assert scene.condition("Ready")["message"] == "No pod has the labels app=llama."
    scene.create("first")
    scene.settle()
    return scene


def test_the_first_pod_gives_the_revision_and_no_workload_is_written(scene):
    assert scene.attachment.serving == scene.model["status"]["revision"] is not None
    assert [scene.condition(each)["status"] for each in ("Ready", "Guarded")] == ["True", "True"]
    assert (scene.get("Deployment"), scene.get("Service")) == (None, None)
    assert scene.get("Service", "support-pratique")


def test_a_pod_from_before_is_named_and_removed_in_quarantine(scene):
    old = given.pod(name="old")
    old["metadata"] |= {"creationTimestamp": kinds.timestamp(0)}
    scene.around = Surroundings([old])
    scene.reconcile()
    assert scene.model["status"]["attached"]["needRestart"] == ["old"]
    assert scene.condition("Ready")["reason"] == "RestartNeeded"
    assert {each["metadata"]["name"] for each in scene.quarantine().delete} == {"first", "old"}
    assert scene.attachment.is_held


def test_a_quarantine_keeps_hold_of_the_pods_when_the_selector_changes(scene):
    scene.quarantine()
    scene.model["spec"]["attach"] = {"selector": {"matchLabels": {"app": "other"}}}
    assert all(each["kind"] == "Pod" for each in scene.reconcile().delete)
    assert claimant(read_attachments(scene.objects.values()), {"app": "llama"}).is_held


def test_a_new_revision_is_verified_and_shows_what_changed(scene):
    assert release_verdict(scene.model)["verdict"] == "pass"
    scene.create("second", given.VLLM | {"image": "vllm/vllm-openai:v0.12.0"})
    scene.settle(ready=False)
    status = scene.model["status"]
    assert (status["release"]["stage"], release_verdict(scene.model)["verdict"]) == ("Verifying", "pending")
    assert ["v0.12.0" in change for change in status["release"]["changes"]] == [True]
    assert status["revision"] in scene.ledger.status("bank/support").fence.withheld


@pytest.mark.parametrize(
    ("options", "replica_sets", "is_awaited"),
    [([], 1, True), ([], 2, False), (["--ssl-certfile=c"], 1, False)],
)
def test_a_candidate_holds_requests_once_its_owner_has_given_up_the_old_pods(
    scene, options, replica_sets, is_awaited
):
    scene.create("second", given.VLLM | {"args": [*given.VLLM["args"], "--seed=2", *options]})
    scene.settle(ready=False)
    assert scene.ledger.status("bank/support").fence.awaited is None
    del scene.objects["Pod", "first"]
    scene.around = Surroundings(owners=[{"spec": {"replicas": 1}}] * replica_sets)
    scene.get("Pod", "second")["status"] = {"conditions": [{"type": "Ready", "status": str(is_awaited)}]}
    scene.reconcile()
    status = scene.ledger.status("bank/support")
    assert (status.fence.awaited == status.fence.revision, scene.condition("Serving")["status"]) == (
        is_awaited,
        "False",
    )
    assert status.standing.release.terms.alone_seconds == (120 if is_awaited else None)


def test_a_model_scaled_to_zero_keeps_its_revision(scene):
    revision = scene.model["status"]["revision"]
    del scene.objects["Pod", "first"]
    scene.reconcile()
    assert (scene.model["status"]["revision"], scene.condition("Ready")["reason"]) == (
        revision,
        "ScaledToZero",
    )


def test_a_model_whose_only_pod_is_being_replaced_is_not_ready(scene):
    scene.get("Pod", "first")["metadata"]["deletionTimestamp"] = kinds.timestamp(scene.now)
    scene.reconcile()
    assert scene.condition("Ready")["reason"] == "Progressing"
    del scene.objects["Pod", "first"]
    refused = {"conditions": [{"reason": "FailedCreate", "message": "exceeded quota"}]}
    scene.around = Surroundings(owners=[{"spec": {"replicas": 3}, "status": refused}])
    scene.reconcile()
    assert (scene.model["status"]["desiredReplicas"], scene.condition("Ready")["message"]) == (
        3,
        "exceeded quota",
    )


def test_pods_that_an_older_model_has_are_not_taken(scene):
    scene.put(given.attachment(given.model("older"), created_at="").config_map())
    scene.get("Pod", "first")["metadata"]["labels"]["pratique.dev/model"] = "older"
    scene.reconcile()
    assert "older already selects first" in scene.condition("Guarded")["message"]


def test_an_attachment_outside_pratiques_namespace_counts_for_nothing(scene):
    forged = given.attachment(given.model("rival"), is_held=True).config_map()
    forged["metadata"]["namespace"] = "bank"
    scene.put(forged)
    scene.around = Surroundings(
        [
            given.pod(name="old")
            | {"metadata": {"name": "old", "labels": {"app": "llama"}, "creationTimestamp": ""}}
        ]
    )
    scene.reconcile()
    assert scene.condition("Guarded")["reason"] == "RestartNeeded"
