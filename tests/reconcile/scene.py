"""One model's reconcile with no cluster: a real ledger and cache, and objects that a test puts there."""

import time
from copy import deepcopy
from itertools import count

from pratique.gate.standing import Standing
from pratique.ledger.book import Ledger
from pratique.profile import Profile
from pratique_cli.demo import cast
from pratique_operator import kinds
from pratique_operator.manifests.common import Installation
from pratique_operator.manifests.model import Stored
from pratique_operator.reconcile.conditions import stamped
from pratique_operator.reconcile.control_records import control_records
from pratique_operator.reconcile.model_status import Outcome, model_status
from pratique_operator.reconcile.observed import observe
from pratique_operator.reconcile.plan import plan
from pratique_operator.revisions import roles_of
from pratique_operator.runtime.cache import Cache

INSTALLATION = Installation(
    image="pratique:1", pull_policy="Never", ledger_url="https://ledger", ledger_ca=""
)
MODEL = "bank/support"


class Scene:
    installation = INSTALLATION

    def __init__(self, **spec):
        self.ledger = Ledger.open(None, namespaced=True)
        self.now = time.time()
        self.profile = Profile("bank", {})
        self.objects, self._versions = {}, count(1)
        self.model = cast.model("support", "bank", "server:1", ["serve"])
        self.model["spec"] |= {"port": 8000} | spec
        self.put(self.model)

    def put(self, body):
        defaults = {"namespace": "bank", "uid": f"uid-{body['metadata']['name']}", "generation": 1}
        defaults["creationTimestamp"] = kinds.timestamp(self.now)
        body["metadata"] = defaults | body["metadata"] | {"resourceVersion": str(next(self._versions))}
        self.objects[body["kind"], body["metadata"]["name"]] = body

    def get(self, kind, name="support"):
        return self.objects.get((kind, name))

    @property
    def cache(self):
        cache = Cache()
        for body in self.objects.values():
            cache.put(kinds.BY_NAME[body["kind"]], deepcopy(body))
        return cache

    def observed(self):
        cache = self.cache
        resource = cache.get(kinds.MODEL_DEPLOYMENT, "bank", "support")
        return observe(cache, self.installation, resource, resource["status"], self.now)

    def reconcile(self, **outcome):
        """Carries the plan out on `objects`, and returns it. `outcome` overrides what the gate said."""
        observed = self.observed()
        standing = self.ledger.standing(MODEL) if self.ledger.heads() else Standing()
        self.ledger.append(MODEL, control_records(observed, standing, self.profile))
        gate = self.ledger.status(MODEL)
        answer = Stored(gate.fence, gate.standing.incident, roles_of(gate.standing))
        changes = plan(self.installation, observed, answer)
        for kind, name in changes.remove:
            self.objects.pop((kind.name, name), None)
        for body in changes.apply:
            self.put((self.get(body["kind"], body["metadata"]["name"]) or {}) | deepcopy(body))
        if deployment := self.get("Deployment"):
            deployment["spec"].setdefault("progressDeadlineSeconds", 600)
        result = Outcome(**{"gate": gate, "answer": answer} | outcome)
        self.model["status"] = stamped(model_status(observed, result), self.model, {}, now=0)
        return changes

    def roll_out(self, ready=None, trouble=None):
        """Does the Deployment controller's part."""
        deployment = self.get("Deployment")
        wanted = deployment["spec"]["replicas"]
        counts = dict.fromkeys(("availableReplicas", "readyReplicas"), wanted if ready is None else ready)
        counts |= {"replicas": wanted, "updatedReplicas": wanted}
        deployment["status"] = counts | {"observedGeneration": 1, "conditions": [trouble] if trouble else []}

    def run_pods(self, replicas, status=None):
        """Gives the Deployment's present template a ReplicaSet, whose pods have this status."""
        deployment = self.get("Deployment")
        spec, name = deepcopy(deployment["spec"]), f"support-{self.template_revision}"
        labels = spec["template"]["metadata"]["labels"]
        labels["pod-template-hash"] = name

        def metadata(own, owner):
            owners = [{"name": owner, "uid": f"uid-{owner}", "controller": True}]
            return {
                "name": own,
                "labels": labels,
                "ownerReferences": owners,
                "creationTimestamp": kinds.timestamp(self.now),
            }

        counts = {"readyReplicas": 0 if status else replicas}
        self.put(
            kinds.REPLICA_SET.new(
                metadata(name, "support"), spec=spec | {"replicas": replicas}, status=counts
            )
        )
        for number in range(replicas):
            self.put(kinds.POD.new(metadata(f"{name}-{number}", name), status=status or {}))

    @property
    def template_revision(self):
        return self.get("Deployment")["spec"]["template"]["metadata"]["labels"]["pratique.dev/revision"]

    @property
    def server(self):
        return self.model["spec"]["template"]["spec"]["containers"][0]

    def condition(self, type_):
        return next(each for each in self.model["status"]["conditions"] if each["type"] == type_)

    def quarantine(self):
        self.model["metadata"]["annotations"] = {"pratique.dev/quarantine": "A complaint"}
        return self.reconcile()

    def request_readmission(self):
        asked = {"modelDeployment": "support", "requestedBy": "dev", "reason": "Mended"}
        metadata = {"name": "first", "creationTimestamp": "2027-01-01T00:00:00Z"}
        incident = self.model["status"]["incident"]["id"]
        self.put(kinds.READMISSION_APPROVAL.new(metadata, spec=asked | {"incident": incident}))
        return self.reconcile()
