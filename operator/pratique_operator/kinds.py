"""The kinds of object that Pratique reads or writes, and how their fields are spelt."""

from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import quote

Object = dict[str, Any]

GROUP = "pratique.dev"
VERSION = "v1alpha1"


class Kind(NamedTuple):
    api_version: str
    name: str
    plural: str

    def path(
        self, namespace: str | None = None, name: str | None = None, subresource: str | None = None
    ) -> str:
        root = "/apis" if "/" in self.api_version else "/api"
        scope = ["namespaces", namespace] if namespace else []
        parts = [quote(part, safe=":") for part in (*scope, self.plural, name, subresource) if part]
        return "/".join([root, self.api_version, *parts])

    def new(self, metadata: Object, **fields: Any) -> Object:
        return {"apiVersion": self.api_version, "kind": self.name, "metadata": metadata, **fields}


DOMAIN_PROFILE = Kind(f"{GROUP}/{VERSION}", "DomainProfile", "domainprofiles")
MODEL_DEPLOYMENT = Kind(f"{GROUP}/{VERSION}", "ModelDeployment", "modeldeployments")
AUDIT_RUN = Kind(f"{GROUP}/{VERSION}", "AuditRun", "auditruns")
READMISSION_APPROVAL = Kind(f"{GROUP}/{VERSION}", "ReadmissionApproval", "readmissionapprovals")
GATE_DECISION = Kind(f"{GROUP}/{VERSION}", "GateDecision", "gatedecisions")

CLAIM_TEMPLATE = Kind("resource.k8s.io/v1", "ResourceClaimTemplate", "resourceclaimtemplates")
CONFIG_MAP = Kind("v1", "ConfigMap", "configmaps")
DEPLOYMENT = Kind("apps/v1", "Deployment", "deployments")
DEVICE_CLASS = Kind("resource.k8s.io/v1", "DeviceClass", "deviceclasses")
EVENT = Kind("v1", "Event", "events")
JOB = Kind("batch/v1", "Job", "jobs")
LEASE = Kind("coordination.k8s.io/v1", "Lease", "leases")
NAMESPACE = Kind("v1", "Namespace", "namespaces")
NETWORK_POLICY = Kind("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies")
POD = Kind("v1", "Pod", "pods")
REPLICA_SET = Kind("apps/v1", "ReplicaSet", "replicasets")
SECRET = Kind("v1", "Secret", "secrets")
SELF_SUBJECT_REVIEW = Kind("authentication.k8s.io/v1", "SelfSubjectReview", "selfsubjectreviews")
SERVICE = Kind("v1", "Service", "services")
SERVICE_ACCOUNT = Kind("v1", "ServiceAccount", "serviceaccounts")
STATEFUL_SET = Kind("apps/v1", "StatefulSet", "statefulsets")
TOKEN_REVIEW = Kind("authentication.k8s.io/v1", "TokenReview", "tokenreviews")
WEBHOOK_CONFIGURATION = Kind(
    "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations"
)

BY_NAME = {kind.name: kind for kind in list(globals().values()) if isinstance(kind, Kind)}


def dig(of: Any, *path: str, default: Any = None) -> Any:
    """The value at `path`, where any step on the way may be absent."""
    for key in path:
        of = of.get(key) if isinstance(of, dict) else None
    return default if of is None else of


def controller_of(body: Object) -> Object:
    """Returns the reference to the object that manages this one, or an empty one."""
    owners = dig(body, "metadata", "ownerReferences", default=[])
    return next((owner for owner in owners if owner.get("controller")), {})


def seconds_of(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


def timestamp(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
