import json
import time

from pratique_cli.demo import cast
from pratique_cli.demo.model import DemoModel
from pratique_operator import kinds
from pratique_operator.reconcile.model import FIGURES_EVERY_SECONDS
from tests.cluster.stage import conditions, eventually, reply_when, serve


def test_a_model_gets_a_native_sidecar_and_a_service_that_exposes_only_that(stage):
    stage.deploy()
    [pod] = stage.pods()
    [sidecar] = pod["spec"]["initContainers"]
    assert (sidecar["name"], sidecar["restartPolicy"]) == ("pratique", "Always")
    assert not any(
        mount["name"].startswith("pratique") for mount in pod["spec"]["containers"][0].get("volumeMounts", [])
    )
    assert [(port["port"], port["targetPort"]) for port in stage.get("service/support")["spec"]["ports"]] == [
        (8000, 15080)
    ]
    [rule, _] = stage.get("networkpolicy/support-pratique")["spec"]["ingress"]
    assert [port["port"] for port in rule["ports"]] == [15080, 15081, 15008]

    serve(stage.customers(), 3)
    found = conditions(stage.until("md/support", ModelPortClosed="True", GpuMetered="False"))
    assert [found[name]["status"] for name in ("Admitted", "LedgerIntact", "Stalled")] == [
        "True",
        "True",
        "False",
    ]
    assert stage.kubectl("get", "md", "--no-headers").stdout.split()[:4] == ["support", "Active", "1", "1"]
    assert "Models checked: 1. Problems: 0." in stage.pratique("doctor").stdout

    stage.kubectl("scale", "md/support", "--replicas=0")
    assert stage.until("md/support", Ready="ScaledToZero")["status"]["replicas"] == 0
    assert len(stage.records("Answer")) == 3


def test_the_rollouts_settings_reach_the_deployment_and_can_be_changed_back(stage):
    def rolled_out(**settings):
        stage.deploy(replicas=0, **settings)
        spec = stage.get("deployment/support")["spec"]
        return spec["strategy"], spec["progressDeadlineSeconds"], spec.get("minReadySeconds")

    usual = rolled_out()
    slow = {"strategy": {"type": "Recreate"}, "progressDeadlineSeconds": 1800, "minReadySeconds": 5}
    assert rolled_out(**slow) == tuple(slow.values())
    in_place = {"maxSurge": 0, "maxUnavailable": 1}
    assert rolled_out(strategy={"rollingUpdate": in_place})[0]["rollingUpdate"] == in_place
    assert rolled_out() == usual


def test_a_profile_change_reaches_a_running_sidecar_and_a_bad_one_changes_nothing(stage):
    stage.deploy()
    [before], customers, profile = stage.pods(), stage.customers(), f"dp/{stage.namespace}"
    stage.patch(
        profile,
        {
            "spec": {
                # Every demo answer has one of these words.
                "guardrails": {"blocklist": ["the", "your"], "actions": {"blocklist": "block"}},
                "gate": {"mode": "Observe"},
            }
        },
    )
    reply_when(customers, lambda reply: reply.status_code == 422)

    stage.patch(profile, {"spec": {"guardrails": {"blocklist": [], "patterns": {"account": "(unclosed"}}}})
    assert (
        "last good version"
        in conditions(stage.until("md/support", ProfileCurrent="False"))["ProfileCurrent"]["message"]
    )
    stage.kubectl("delete", profile)
    eventually(lambda: "does not exist" in conditions(stage.get("md/support"))["ProfileCurrent"]["message"])
    assert customers.ask().status_code == 422
    assert [pod["metadata"]["uid"] for pod in stage.pods()] == [before["metadata"]["uid"]]


def test_a_model_that_cannot_be_deployed_says_why(stage):
    stage.kubectl("create", "service", "clusterip", "taken", "--tcp=80")
    broken = stage.manifest("broken", replicas=0)
    broken["spec"]["template"]["spec"]["containers"][0]["imagePullPolicy"] = "Sometimes"
    cases = [
        (
            stage.manifest("orphan", profile="absent"),
            "NoProfile",
            "'absent' cannot be used: it does not exist",
        ),
        (stage.manifest("hollow", template={}), "InvalidSpec", "template.spec: Field required"),
        (stage.manifest("taken", replicas=0), "ApplyFailed", "Service taken exists and is not Pratique's"),
        (broken, "ApplyFailed", "imagePullPolicy"),
    ]
    for manifest, reason, message in cases:
        stage.apply(manifest)
        found = stage.until(f"md/{manifest['metadata']['name']}", Ready=reason, Stalled="True")
        assert message in conditions(found)["Ready"]["message"]
    assert stage.get("deployment/orphan") is None
    assert stage.get("service/taken")["spec"]["selector"] == {"app": "taken"}


def test_the_revision_follows_a_config_maps_data_and_not_the_replica_count(stage):
    def prompt(text):
        stage.apply(kinds.CONFIG_MAP.new({"name": "prompt"}, data={"SYSTEM": text}))

    prompt("Be brief.")
    manifest = stage.manifest(replicas=0)
    manifest["spec"]["template"]["spec"]["containers"][0]["envFrom"] = [{"configMapRef": {"name": "prompt"}}]
    stage.apply(manifest)
    first = stage.until("md/support", Ready="True")["status"]["revision"]
    prompt("Say anything.")
    eventually(lambda: stage.get("md/support")["status"]["revision"] != first)
    prompt("Be brief.")
    stage.kubectl("scale", "md/support", "--replicas=1")
    assert stage.until("md/support", Ready="Serving")["status"]["revision"] == first


def test_a_namespace_that_denies_ingress_is_not_opened(stage):
    stage.deploy(replicas=0)
    assert stage.get("networkpolicy/support-pratique")
    stage.apply(
        kinds.NETWORK_POLICY.new({"name": "deny"}, spec={"podSelector": {}, "policyTypes": ["Ingress"]})
    )
    eventually(lambda: stage.get("networkpolicy/support-pratique") is None)


def test_a_hosted_api_gets_its_key_from_a_secret(stage):
    hosted = DemoModel()
    stage.kubectl("create", "secret", "generic", "vendor", "--from-literal=api-key=opensesame")
    with hosted.running() as url:
        manifest = stage.manifest(external={"url": f"{url}/v1", "secretRef": {"name": "vendor"}})
        del manifest["spec"]["template"]
        stage.apply(manifest)
        stage.until("md/support", Ready="True")
        serve(stage.customers(), 1)
    assert {name.lower(): value for name, value in hosted.prompts[-1].headers.items()}[
        "authorization"
    ] == "Bearer opensesame"


def test_a_fallback_answers_in_quarantine_and_only_then(stage):
    stage.deploy("small", (*cast.HEALTHY, "--fault", "wrong"), model="small-model")
    stage.deploy(fallbacks=["absent", "small"])
    customers = stage.customers()
    serve(customers, 60)
    stage.quarantine()
    assert "green cheese" in reply_when(customers, lambda reply: reply.is_success).text
    assert stage.get("md/support")["status"]["servedBy"] == "small"
    approval = stage.request()
    signature = stage.key.sign(stage.statement(approval))

    def status():
        return " ".join(stage.pratique("status", "support", check=False).stdout.split())

    eventually(lambda: "Probation has passed, and waits for a signature" in status(), status)
    assert "The fallback small answers" in status()
    stage.sign(approval, signature)
    assert "servedBy" not in stage.until("md/support", "Active", Ready="True")["status"]
    reply_when(customers, lambda reply: reply.is_success and "cheese" not in reply.text)


def test_an_idle_model_causes_no_writes_even_when_the_operator_restarts(stage):
    def versions():
        owned = stage.get("md,deployments,services,configmaps,networkpolicies,serviceaccounts")["items"]
        return {(one["kind"], one["metadata"]["name"]): one["metadata"]["resourceVersion"] for one in owned}

    stage.deploy(replicas=0)
    before = versions()
    with stage.without("operator"):
        pass
    stage.deploy("later", replicas=0)  # Its work is queued behind that of every model that existed.
    assert before.items() <= versions().items()


def test_convert_gives_a_model_that_serves_beside_the_old_deployment(stage):
    template = stage.manifest()["spec"]["template"] | {
        "metadata": {"labels": {"app": "old", "team": "cards"}}
    }
    spec = {"replicas": 0, "selector": {"matchLabels": {"app": "old"}}, "template": template}
    stage.apply(kinds.DEPLOYMENT.new({"name": "old"}, spec=spec))
    printed = stage.pratique(
        "convert", "deployment/old", "--profile", stage.namespace, "--model", cast.SERVED_MODEL
    )
    stage.kubectl("apply", "-f-", input=printed.stdout)
    stage.kubectl("scale", "md/old-guarded", "--replicas=1")
    stage.until("md/old-guarded", Ready="Serving")
    labels = stage.pods("old-guarded")[0]["metadata"]["labels"]
    assert (labels.get("app"), labels["team"]) == (None, "cards")
    assert json.loads(stage.pratique("status", "--json").stdout)["ready"] == "1/1"


def test_traffic_does_not_set_the_rate_of_status_writes(stage):
    version = stage.deploy()["metadata"]["resourceVersion"]
    customers, began = stage.customers(), time.monotonic()
    first = stage.get("md/support")["status"]["ledger"]

    def figures_were_written():
        serve(customers, 2)
        return stage.get("md/support")["status"]["ledger"] != first

    eventually(figures_were_written)
    first = stage.get("md/support")["status"]["ledger"]
    eventually(figures_were_written)
    query = {"watch": "true", "resourceVersion": version, "timeoutSeconds": 1}
    writes = stage.cluster.api.get(
        kinds.MODEL_DEPLOYMENT.path(stage.namespace), params=query
    ).text.splitlines()
    assert len(writes) <= 3 + (time.monotonic() - began) / FIGURES_EVERY_SECONDS
