"""No tenant's object stops the operator or a command, and what the operator owns comes back."""

import json
from contextlib import contextmanager

import pytest

from pratique_cli.demo import cast
from pratique_cli.demo.clusters.chart import NAMESPACE as SYSTEM
from pratique_operator import kinds, names
from tests.cluster.stage import conditions, eventually

HOLE = "NESTED"


def create(stage, manifest, depth, *flags):
    """Fills each hole with objects nested `depth` deep, which this process could not itself encode."""
    text = json.dumps(manifest).replace(f'"{HOLE}"', '{"f:a":' * depth + "{}" + "}" * depth)
    path = kinds.BY_NAME[manifest["kind"]].path(stage.namespace)
    return stage.kubectl("create", "--raw", path + "".join(flags), "-f-", input=text, check=False)


def deep_audit():
    audit = cast.gold_audit("deep", "support")
    audit["spec"]["params"] = HOLE
    return audit


@contextmanager
def without_policy(stage):
    binding = "validatingadmissionpolicybinding/pratique-nesting"
    stage.patch(binding, {"spec": {"validationActions": ["Audit"]}})
    try:
        yield
    finally:
        stage.patch(binding, {"spec": {"validationActions": ["Deny"]}})


@pytest.mark.parametrize(("depth", "is_refused"), [(62, False), (63, True), (1100, True)])
def test_admission_refuses_a_spec_more_than_64_levels_deep(stage, depth, is_refused):
    for manifest in (stage.manifest(strategy=HOLE), deep_audit()):
        made = create(stage, manifest, depth, "?dryRun=All")
        assert (bool(made.returncode), "more than 64 levels" in made.stderr) == (is_refused, is_refused)


def test_padding_does_not_bring_in_a_spec_that_the_api_server_cannot_read_back(stage):
    padded = stage.manifest(strategy={"padding": [0] * 100_000, "z": HOLE})
    assert "more than 64 levels" in create(stage, padded, 9_995, "?dryRun=All").stderr


def test_the_largest_inline_audit_is_not_too_costly_to_admit(stage):
    audit = cast.gold_audit("large", "support")
    row = {"query": "Why?", "facts": ["one", "two", "three"], "system": "Be brief.", "id": 1, "group": "a"}
    audit["spec"]["gold"]["inline"] = [row] * 10_000
    assert create(stage, audit, 0, "?dryRun=All").stderr == ""


def test_deep_objects_that_exist_stop_nothing(stage):
    stage.deploy(replicas=0)
    owned = {"manager": "x", "operation": "Apply", "apiVersion": "v1", "fieldsType": "FieldsV1"}
    config = kinds.CONFIG_MAP.new({"name": "deep", "managedFields": [owned | {"fieldsV1": HOLE}]})
    with without_policy(stage):
        for manifest in (stage.manifest("deep", strategy=HOLE, model="deep"), deep_audit()):
            eventually(lambda manifest=manifest: create(stage, manifest, 1100).returncode == 0)
    assert create(stage, config, 9_995).stderr == ""
    with stage.without("operator"):
        pass  # A list is read apart from a watch.

    assert "is quarantined" in stage.pratique("quarantine", "support", "--reason=A complaint").stdout
    assert "is quarantined" in stage.pratique("quarantine", "deep", "--reason=A complaint").stdout
    assert "deep" in stage.pratique("status", check=False).stdout
    stage.kubectl("wait", "auditrun/deep", "--for=condition=Failed")
    assert "64 levels" in stage.kubectl("get", "auditrun/deep", "-o=jsonpath={..message}").stdout
    stage.kubectl("delete", "configmap/deep")


def test_whatever_the_operator_owns_comes_back(stage):
    stage.deploy(replicas=0)
    owned = [
        "deployment/support",
        "service/support",
        "configmap/support-pratique",
        "networkpolicy/support-pratique",
        f"serviceaccount/{names.READER_ACCOUNT}",
        f"serviceaccount/{names.ERASER_ACCOUNT}",
    ]
    certificate = ("secret/pratique-ledger-tls", "-n", SYSTEM)
    before = stage.get(*certificate)["data"]
    eventually(lambda: all(map(stage.get, owned)))
    stage.kubectl("delete", *certificate)
    stage.kubectl("delete", *owned, "--wait=false")
    eventually(lambda: all(map(stage.get, owned)))
    assert eventually(lambda: stage.get(*certificate))["data"] == before
    assert conditions(stage.until("md/support", Ready="True"))["LedgerIntact"]["status"] == "True"


def test_a_command_says_that_it_cannot_read_evidence_and_what_it_waits_for(stage):
    stage.deploy(replicas=0)
    with stage.without("operator"):
        stage.kubectl("delete", "serviceaccount", names.READER_ACCOUNT)
        failed = stage.pratique("traces", check=False)
        assert (failed.returncode, "no evidence" in failed.stderr) == (2, False)
        assert names.READER_ACCOUNT in failed.stderr
        with stage.running(
            "pratique", "quarantine", "support", "--reason=Now", "-n", stage.namespace
        ) as asked:
            assert "Waiting for the operator" in asked.stdout.readline()
    stage.until("md/support", "Quarantined")
