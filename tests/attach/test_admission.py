"""The webhook's answers, with the API server's lists held in memory."""

import json
from base64 import b64decode

import pytest

from pratique_operator import kinds
from pratique_operator.webhook.main import response_to
from pratique_operator.workloads.attached.pods import LWS, is_gated
from tests.attach import given


class Lists:
    def __init__(self, *objects):
        self._objects = objects

    async def list(self, kind, namespace, selector=""):
        return [each for each in self._objects if each["kind"] == kind.name]

    async def get(self, kind, namespace, name):
        return None


async def answer(body, *objects, before=None):
    request = {"uid": "1", "namespace": "bank", "object": body, "oldObject": before}
    return await response_to(Lists(*objects), "pratique-system", request)


def patched(response):
    values = {each["path"]: each["value"] for each in json.loads(b64decode(response["patch"]))}
    return {"metadata": {"labels": values["/metadata/labels"]}, "spec": values["/spec"]}


async def test_a_pod_that_no_model_selects_is_left_alone():
    other = given.pod(labels={"app": "web"}, hostNetwork=True)
    assert await answer(other, given.attachment().config_map(), given.model()) == {
        "uid": "1",
        "allowed": True,
    }


async def test_a_selected_pod_is_refused_until_the_operator_has_seen_its_model(monkeypatch):
    monkeypatch.setattr("pratique_operator.webhook.admission.POLL_SECONDS", 0)
    response = await answer(given.pod(), given.model())
    assert (response["allowed"], "not set up yet" in response["status"]["message"]) == (False, True)


async def test_a_quarantined_models_pods_cannot_be_taken_over_by_an_older_model():
    older = given.attachment(given.model("lax"), created_at="2020")
    held = given.attachment(created_at="2027", is_held=True)
    pod = patched(await answer(given.pod(), older.config_map(), held.config_map()))
    assert (pod["metadata"]["labels"]["pratique.dev/model"], is_gated(pod)) == ("support", True)


@pytest.mark.parametrize("is_held", [True, False])
async def test_a_worker_follows_its_leader_though_the_selector_misses_it(is_held):
    group = {f"{LWS}/name": "llama", f"{LWS}/group-index": "0"}
    attachment = given.attachment(is_held=is_held)
    leader = given.admit(given.pod(labels=group | {"app": "llama", f"{LWS}/worker-index": "0"}), attachment)
    leader["spec"]["schedulingGates"] = []
    worker = patched(await answer(given.pod(labels=group), attachment.config_map(), leader))
    assert (worker["metadata"]["labels"]["pratique.dev/attached"], is_gated(worker)) == ("worker", is_held)
    assert "initContainers" not in worker["spec"]


@pytest.mark.parametrize(
    ("own", "way"),
    [
        ({"readinessProbe": {"httpGet": {"path": "/health", "port": 8000}}}, "redirect"),
        ({"args": ["--port", "8000", "--data-parallel-hybrid-lb"]}, "redirect"),
        ({"args": ["--port", "8000", "--headless"]}, "worker"),
    ],
)
async def test_a_worker_that_answers_clients_is_guarded_as_its_leaders_revision(own, way):
    group = {"app": "llama", f"{LWS}/name": "llama", f"{LWS}/group-index": "0"}
    leader = given.admit(given.pod(labels=group | {f"{LWS}/worker-index": "0"}))
    response = await answer(
        given.pod(given.VLLM | own, labels=group), given.attachment().config_map(), leader
    )
    labels = patched(response)["metadata"]["labels"]
    revision = leader["metadata"]["labels"]["pratique.dev/revision"] if way == "redirect" else None
    assert (labels["pratique.dev/attached"], labels.get("pratique.dev/revision")) == (way, revision)


async def test_a_model_must_name_a_required_profile_unless_it_came_first():
    required = [kinds.DOMAIN_PROFILE.new({"name": name}, spec={"requiredIn": ["b*"]}) for name in "ab"]
    lax, obedient = given.model(), given.model()
    obedient["spec"]["profile"] = "b"
    assert "bank must use a or b" in (await answer(lax, *required, before=obedient))["status"]["message"]
    assert (await answer(obedient, *required))["allowed"]
    assert (await answer(lax, *required, before=lax))["allowed"]


@pytest.mark.parametrize(
    ("labels", "pod_labels", "is_allowed"),
    [
        ({"app": "llama", "tier": "gpu"}, {}, False),
        ({"tier": "gpu"}, {"app": "llama", "tier": "gpu"}, False),
        ({"tier": "gpu"}, {"app": "qwen", "tier": "gpu"}, True),
    ],
)
async def test_a_second_claim_to_a_pod_is_refused(labels, pod_labels, is_allowed):
    rival = given.model("rival", selector={"matchLabels": labels})
    assert (await answer(rival, given.model(), rival, given.pod(labels=pod_labels)))["allowed"] == is_allowed
