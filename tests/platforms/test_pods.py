from dataclasses import replace
from types import SimpleNamespace

import pytest

from pratique_operator.manifests.audit import Run, job
from pratique_operator.manifests.common import Platform, ProfileKeys
from pratique_operator.manifests.gpus import NO_DEVICES, Devices
from pratique_operator.manifests.pod import pod_template
from pratique_operator.resources.audit_run import AuditRunSpec
from tests.platforms.rendered import installation_of, render
from tests.reconcile.scene import INSTALLATION
from tests.reconcile.test_manifests import OWNER, spec

ONE_GPU = {"resources": {"limits": {"nvidia.com/gpu": 1}}}


def built(given, devices=NO_DEVICES, **platform):
    installation = replace(INSTALLATION, platform=Platform(**platform))
    return pod_template(installation, OWNER, given, "r1", "production", ProfileKeys(), devices)["spec"]


def variables(container):
    return {each["name"]: each.get("value") for each in container.get("env", [])}


def gpus(sidecar):
    return sidecar["args"][sidecar["args"].index("--gpus") + 1]


def test_the_charts_settings_reach_sidecars_and_jobs():
    egress = {"proxy": "http://proxy:3128", "noProxy": ["judge.corp"], "caBundle": "-----BEGIN\nX\n"}
    objects = render("security.openshift.io/v1", egress=egress, image={"pullSecrets": ["registry"]})
    installation = installation_of(objects)
    assert installation.platform.trusted_ca == egress["caBundle"]
    ledger = objects["Deployment", "pratique-ledger"]["spec"]["template"]["spec"]
    [trust], given = ledger["initContainers"], variables(ledger["containers"][0])
    assert (variables(trust), given["HTTPS_PROXY"]) == ({"CA": egress["caBundle"]}, egress["proxy"])
    assert [given["SSL_CERT_FILE"]] == [given["REQUESTS_CA_BUNDLE"]] == trust["args"]
    audit = {"apiVersion": "v1", "kind": "AuditRun", "metadata": OWNER["metadata"] | {"uid": "u"}}
    suites = AuditRunSpec.model_validate({"modelDeployment": "support", "security": {}})
    fence = SimpleNamespace(profile={})
    made = job(installation, Run(audit, "once", "r1"), suites, OWNER | {"spec": {"port": 80}}, "llama", fence)
    own = spec(imagePullSecrets=[{"name": "weights"}])
    model = pod_template(installation, OWNER, own, "r1", "production", ProfileKeys())
    assert model["spec"]["imagePullSecrets"] == [{"name": "weights"}, {"name": "registry"}]
    for template, part in ((model, "initContainers"), (made["spec"]["template"], "containers")):
        [ours] = template["spec"][part]
        assert variables(ours) == {
            "HTTPS_PROXY": "http://proxy:3128",
            "HTTP_PROXY": "http://proxy:3128",
            "NO_PROXY": "localhost,127.0.0.1,.svc,.cluster.local,judge.corp",
            "SSL_CERT_FILE": "/var/run/pratique/config/trusted-ca.crt",
        }
        assert "runAsUser" not in ours["securityContext"]
        assert ours["resources"]["limits"]["cpu"] == "1"
        assert {"name": "registry"} in template["spec"]["imagePullSecrets"]
        assert template["metadata"]["annotations"] == {"sidecar.istio.io/nativeSidecar": "true"}


@pytest.mark.parametrize(
    ("requests", "is_guaranteed"),
    [({}, True), ({"cpu": "8000m"}, True), ({"cpu": 4}, False), ({"cpu": "?"}, False)],
)
def test_a_guaranteed_pod_stays_so(requests, is_guaranteed):
    resources = {"limits": {"cpu": 8, "memory": "32Gi", "nvidia.com/gpu": 1}, "requests": requests}
    added = built(spec({"resources": resources}), exposes_all_gpus=True)["initContainers"]
    found = [each["resources"]["requests"].items() <= each["resources"]["limits"].items() for each in added]
    assert found == [is_guaranteed] * 2


def test_services_set_no_variables_unless_the_template_wants_them():
    given = [spec(), spec(enableServiceLinks=True), spec({"args": ["--cache=$(REDIS_SERVICE_HOST)"]})]
    assert [built(each)["enableServiceLinks"] for each in given] == [False, True, True]


@pytest.mark.parametrize(
    ("url", "option"), [("", "none:the device plugin's"), ("http://dcgm/metrics", "dcgm")]
)
def test_by_default_the_sidecar_can_reach_no_gpu_of_the_device_plugins(url, option):
    [sidecar] = built(spec(ONE_GPU), dcgm_url=url)["initContainers"]
    assert gpus(sidecar).startswith(option)
    assert "NVIDIA_VISIBLE_DEVICES" not in variables(sidecar)


def test_where_all_gpus_are_exposed_the_pods_own_are_identified_without_taking_another():
    identify, sidecar = built(spec(ONE_GPU), exposes_all_gpus=True)["initContainers"]
    assert (identify["resources"]["limits"]["nvidia.com/gpu"], "restartPolicy" in identify) == (1, False)
    assert "nvidia.com/gpu" not in sidecar["resources"]["limits"]
    assert gpus(sidecar) == identify["command"][-1]


def claim_template(name, **classes):
    requests = [{"name": request, "exactly": {"deviceClassName": each}} for request, each in classes.items()]
    return {"metadata": {"name": name}, "spec": {"spec": {"devices": {"requests": requests}}}}


def device_class(name, type_):
    rule = f"device.driver == 'gpu.nvidia.com' && device.attributes['gpu.nvidia.com'].type == '{type_}'"
    return {"metadata": {"name": name}, "spec": {"selectors": [{"cel": {"expression": rule}}]}}


DEVICES = Devices(
    [
        claim_template("pair", card="gpu.nvidia.com", link="dranet"),
        claim_template("pairs", first="h100", second="h100", link="dranet"),
        claim_template("large", first="h100", second="h100"),
        claim_template("gpu-slice", gpu="slice"),
        claim_template("nvidia-gpu-fabric", gpu="rdma.example.com"),
    ],
    [device_class("h100", "gpu"), device_class("slice", "mig")],
    shared=[{"name": "a", "request": "old"}],
)


@pytest.mark.parametrize(
    ("source", "shared"),
    [
        ({"resourceClaimTemplateName": "pair"}, [{"name": "a", "request": "card"}]),
        ({"resourceClaimTemplateName": "pairs"}, None),
        ({"resourceClaimTemplateName": "large"}, [{"name": "a"}]),
        ({"resourceClaimTemplateName": "being-replaced"}, [{"name": "a", "request": "old"}]),
        ({"resourceClaimTemplateName": "gpu-slice"}, None),
        ({"resourceClaimTemplateName": "nvidia-gpu-fabric"}, None),
        ({"resourceClaimName": "gpu"}, None),
    ],
)
def test_the_sidecar_shares_only_the_requests_whose_device_class_gives_gpus(source, shared):
    given = spec({"resources": {"claims": [{"name": "a"}]}}, resourceClaims=[{"name": "a"} | source])
    [sidecar] = built(given, DEVICES)["initContainers"]
    assert sidecar["resources"].get("claims") == shared
    assert (gpus(sidecar) == "all") == bool(shared)
