"""The labels, annotations, ports and object names that the parts of Pratique agree on."""

from collections.abc import Mapping
from typing import Any, Literal

from pratique.records.base import Lane

Role = Lane | Literal["audit", "queue"]

MODEL_LABEL = "pratique.dev/model"
ROLE_LABEL = "pratique.dev/role"
LANE_LABEL = "pratique.dev/lane"
REVISION_LABEL = "pratique.dev/revision"
ATTACH_LABEL = "pratique.dev/attach"
"""A namespace opts in to the webhook with this."""
ATTACHED_LABEL = "pratique.dev/attached"
ATTACHED_IN_LABEL = "pratique.dev/attached-in"
MANAGED_BY = {"app.kubernetes.io/managed-by": "pratique"}

QUARANTINE_ANNOTATION = "pratique.dev/quarantine"
BASELINE_ANNOTATION = "pratique.dev/baseline"
BORROWED_ANNOTATION = "pratique.dev/borrowed-at"
LOAD_ANNOTATION = "pratique.dev/load-seconds"
NUDGE_ANNOTATION = "pratique.dev/nudge"
TEMPLATE_ANNOTATION = "pratique.dev/template"
QUEUED_ANNOTATION = "pratique.dev/queued"
"""On a Service, it names the model to whose queue that leads."""
RETRY_ANNOTATION = "pratique.dev/retry-release"
LEDGER_LOSS_ANNOTATION = "pratique.dev/accept-ledger-loss"
SETTINGS_ANNOTATION = "pratique.dev/settings"
AMBIENT_ANNOTATION = "ambient.istio.io/redirection"
SCHEDULING_GATE = "pratique.dev/admitted"

SIDECAR = "pratique"
SIDECAR_PORT = 15080
ADMIN_PORT = 15081
MOVED_PORT = 15082
REDIRECTED_PORT = 15083
REDIRECT_CONTAINER = "pratique-redirect"
WEBHOOK = "pratique-webhook"
TOKEN_AUDIENCE = "pratique-ledger"
ASSESSOR = "pratique-assessor"
"""Its Service, and the audience of the tokens that it accepts."""

CA_FILE = "ledger-ca.crt"
ASSESSOR_CA_FILE = "assessor-ca.crt"
TRUSTED_CA_FILE = "trusted-ca.crt"
INCIDENT_FILE = "incident.json"
ROLES_FILE = "roles.json"
REVISIONS_FILE = "revisions.json"

# Whoever may make a token for one of these accounts may do that to the namespace's evidence.
READER_ACCOUNT = "pratique-evidence-reader"
ERASER_ACCOUNT = "pratique-evidence-eraser"


def as_selector(labels: dict[str, str]) -> str:
    return ",".join(f"{key}={value}" for key, value in labels.items())


def ledger_name(namespace: str, model: str) -> str:
    return f"{namespace}/{model}"


def workload_name(model: str, lane: Lane) -> str:
    """Returns the name of the lane's Service, and of its Deployment if it has one."""
    return {"probation": f"{model}-probation", "verification": f"{model}-candidate"}.get(lane, model)


def service_name(model: Mapping[str, Any], lane: Lane) -> str:
    """An attached model's owner has a Service already, and very likely of the same name."""
    name = model["metadata"]["name"]
    is_attached = lane == "production" and "attach" in model["spec"]
    return config_name(name) if is_attached else workload_name(name, lane)


def queue_name(model: str) -> str:
    return f"{model}-pratique-queue"


def queue_policy_names(model: str) -> tuple[str, str]:
    """Returns the names of the NetworkPolicies for traffic to the queue, and from it to the model."""
    return queue_name(model), f"{queue_name(model)}-onwards"


def is_queue(body: Mapping[str, Any]) -> bool:
    return bool((body["metadata"].get("labels") or {}).get(ROLE_LABEL) == "queue")


def built_in_audit_name(model: str) -> str:
    return f"{model}-built-in"


def config_name(model: str) -> str:
    return f"{model}-pratique"
