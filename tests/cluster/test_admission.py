import re
from pathlib import Path

import pytest
import yaml

from pratique_cli.demo import cast
from pratique_operator import kinds
from pratique_operator.resources.crds import RESOURCES, definition
from tests.cluster.stage import conditions

ROOT = Path(__file__).parents[2]


def approval(user, **spec):
    given = {"modelDeployment": "support", "incident": "7f3a9c", "reason": "Fixed", "requestedBy": user}
    return kinds.READMISSION_APPROVAL.new({"name": "request"}, spec=given | spec)


def test_the_api_server_refuses_mistakes_in_a_model_by_name(stage):
    mistakes = {
        "either template or external": stage.manifest(external={"url": "https://api.example.com"}),
        "belong to the sidecar": stage.manifest(port=15080),
        "must suit a Service": stage.manifest("my.model"),
        "not end in -probation": stage.manifest("support-probation"),
        "spec.replicas": stage.manifest(replicas=-1),
        'unknown field "spec.fallback"': stage.manifest(fallback=["small"]),
    }
    for message, manifest in mistakes.items():
        assert message in stage.apply(manifest, check=False).stderr


def test_a_request_must_name_its_own_author_and_only_gains_signatures(stage):
    stage.kubectl("create", "rolebinding", "dev", "--clusterrole=pratique-editor", "--user=dev")
    refused = stage.apply(approval("someone-else"), "--as=dev", check=False)
    assert "must be your own user name, dev" in refused.stderr
    stage.apply(approval("dev", signatures=["first"]), "--as=dev")

    target = "readmissionapproval/request"
    for change in ({"reason": "x"}, {"incident": "x"}, {"requestedBy": "x"}, {"modelDeployment": "x"}):
        assert "cannot be changed" in stage.patch(target, {"spec": change}, check=False).stderr
    for signatures in (None, [], ["other"]):
        assert (
            "not changed or removed"
            in stage.patch(target, {"spec": {"signatures": signatures}}, check=False).stderr
        )
    slip = {"spec": {"signatures": [*stage.get(target)["spec"]["signatures"], stage.key.path.read_text()]}}
    assert "this is a private key" in stage.patch(target, slip, check=False).stderr
    stage.sign(target, "second")
    assert "no ModelDeployment 'support'" in stage.until(target, "Pending")["status"]["message"]


def test_an_enforcing_profile_with_no_approver_draws_a_warning(stage):
    def warned(**spec):
        return (
            "nobody could lift"
            in stage.apply(kinds.DOMAIN_PROFILE.new({"name": "p"}, **spec), "--dry-run=server").stderr
        )

    assert [warned(), warned(spec={"gate": {"mode": "Observe"}}), warned(spec=stage.profile["spec"])] == [
        True,
        False,
        False,
    ]


def test_an_invalid_profile_names_its_field_and_the_nearest_key(stage):
    stage.patch(f"dp/{stage.namespace}", {"spec": {"thresholds": {"fairness.sdp": 0.05}}})
    message = conditions(stage.until(f"dp/{stage.namespace}", Ready="Invalid"))["Ready"]["message"]
    assert re.search(r"thresholds.*did you mean 'fairness\.spd'", message)


def test_every_field_explains_itself(stage):
    def undescribed(schema, path):
        for name, field in schema.get("properties", {}).items():
            yield from [] if field.get("description") else [f"{path}.{name}"]
            for inner in (field, field.get("items", {}), field.get("additionalProperties", {})):
                yield from undescribed(inner, f"{path}.{name}")

    for resource in RESOURCES:
        schema = definition(resource)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
        assert list(undescribed(schema, resource.kind.name)) == []
    assert "Autoscalers act here" in stage.kubectl("explain", "md.spec.replicas").stdout


def test_an_upgrade_reaches_the_crds(stage):
    installed = stage.cluster.run(["helm", "get", "manifest", "pratique", "-n", "pratique-system"]).stdout
    managed = [
        found
        for found in yaml.safe_load_all(installed)
        if found and found["kind"] == "CustomResourceDefinition"
    ]
    printed = yaml.safe_load_all(stage.cluster.run(["pratique", "crds"]).stdout)
    assert sorted(managed, key=str) == sorted(printed, key=str)


def test_the_charts_pods_meet_the_restricted_standard(stage):
    level = "pod-security.kubernetes.io/enforce=restricted"
    assert stage.cluster.kubectl("label", "--dry-run=server", "namespace/pratique-system", level).stderr == ""


def shown_manifests():
    for path in sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")]):
        for block in re.findall(r"```yaml\n(.*?)```", path.read_text("utf-8"), re.DOTALL):
            yield from ((path, document) for document in yaml.safe_load_all(block))
    for path in sorted([*ROOT.glob("examples/**/*.yaml"), *ROOT.glob("engine/pratique/profile/**/*.yaml")]):
        yield from ((path, document) for document in yaml.safe_load_all(path.read_text("utf-8")))


def test_every_manifest_in_the_docs_and_examples_is_valid(stage):
    specs = {resource.kind.name: resource.spec for resource in RESOURCES}
    user = stage.kubectl("auth", "whoami", "--output=jsonpath={.status.userInfo.username}").stdout
    checked = set()
    for path, manifest in shown_manifests():
        # KServe and LeaderWorkerSet are not installed here.
        if (kind := kinds.dig(manifest, "kind")) and kind not in ("InferenceService", "LeaderWorkerSet"):
            manifest["metadata"].pop("namespace", None)
            if "requestedBy" in manifest.get("spec", {}):
                manifest["spec"]["requestedBy"] = user
            result = stage.apply(manifest, "--dry-run=server", check=False)
            assert result.returncode == 0, f"{path}: {result.stderr}"
            if kind in specs:
                specs[kind].model_validate(manifest.get("spec", {}))
            if template := kind == "ModelDeployment" and manifest["spec"].get("template"):
                stage.apply(
                    {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": template["spec"]},
                    "--dry-run=server",
                )
            checked.add(kind)
    assert checked >= specs.keys()


def test_nobody_else_can_write_a_fence_for_a_sidecar_to_mount(stage):
    def refusal(**data):
        return stage.apply(kinds.CONFIG_MAP.new({"name": "support-pratique"}, **data), check=False).stderr

    assert refusal(data={"notes.txt": "mine"}) == ""
    assert "only the Pratique operator" in refusal(binaryData={"fence.json": "e30="})


@pytest.mark.parametrize("kind", ["Pod", "Deployment", "Job"])
def test_nobody_else_can_label_a_workload_as_a_models(stage, kind):
    labels = {"pratique.dev/model": "support", "pratique.dev/role": "production"}
    pod = stage.manifest(command=cast.HEALTHY)["spec"]["template"] | {"metadata": {"labels": labels}}
    forged = {
        "Pod": kinds.POD.new({"name": "forged", "labels": labels}, spec=pod["spec"]),
        "Deployment": kinds.DEPLOYMENT.new(
            {"name": "forged"}, spec={"selector": {"matchLabels": labels}, "template": pod}
        ),
        "Job": kinds.JOB.new(
            {"name": "forged"}, spec={"template": pod | {"spec": pod["spec"] | {"restartPolicy": "Never"}}}
        ),
    }
    assert "only the Pratique operator" in stage.apply(forged[kind], check=False).stderr
