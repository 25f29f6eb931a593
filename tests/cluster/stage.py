"""One test's namespace on a real cluster, and what its people would do there."""

import json
import secrets
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import httpx
import openai

from pratique_cli.demo import cast
from pratique_cli.demo.clusters.chart import NAMESPACE as SYSTEM
from pratique_operator import kinds
from tests.signing.signers import SshKey

PATIENCE_SECONDS = 150
AT_ONCE = {"skip": "Not what this test is about", "canarySeconds": 0}
POLLED = {
    "md": kinds.MODEL_DEPLOYMENT,
    "auditrun": kinds.AUDIT_RUN,
    "readmissionapproval": kinds.READMISSION_APPROVAL,
    "deployment": kinds.DEPLOYMENT,
}
"""These are read straight from the API server, since polling with kubectl takes a fifth of a core."""


def eventually(probe, what=""):
    """Returns the first true result."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := probe()):
        assert time.monotonic() < deadline, f"never came true: {what() if callable(what) else what}"
        time.sleep(0.25)
    return found


def conditions(resource):
    return {condition["type"]: condition for condition in resource["status"].get("conditions", [])}


@contextmanager
def staged(cluster, folder):
    stage = Stage(cluster, folder)
    with stage.stack:
        yield stage
    # A new cluster's garbage collector takes a while to meet the CRDs, so the workloads are named too.
    stage.kubectl("delete", "modeldeployments,auditruns,deployments,jobs", "--all", "--wait=false")


class Stage:
    def __init__(self, cluster, folder):
        self.cluster, self.folder, self.stack = cluster, folder, ExitStack()
        self.namespace = f"test-{secrets.token_hex(3)}"
        self.key = SshKey.generate(folder / "approver")
        self.profile = cast.profile(self.namespace, self.key.public)
        cluster.kubectl("create", "namespace", self.namespace)
        self.apply(self.profile)

    def kubectl(self, *args, **options):
        return self.cluster.kubectl("--namespace", self.namespace, *args, **options)

    def pratique(self, *args, check=True):
        return self.cluster.run(["pratique", *args, "--namespace", self.namespace], check=check)

    @contextmanager
    def running(self, *argv, **env):
        """Runs a command for the length of the block. Its errors join its output."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(argv, env=self.cluster.env | env, text=True, **pipes) as process:
            try:
                yield process
            finally:
                process.terminate()

    def apply(self, manifest, *flags, check=True):
        return self.kubectl("apply", "-f-", *flags, input=json.dumps(manifest), check=check)

    def patch(self, target, patch, *flags, check=True):
        return self.kubectl(
            "patch", target, "--type=merge", "--patch", json.dumps(patch), *flags, check=check
        )

    def get(self, target, *flags):
        kind, _, name = target.partition("/")
        if kind in POLLED and name and not flags:
            return self._read(POLLED[kind].path(self.namespace, name))
        found = self.kubectl("get", target, "--output=json", "--ignore-not-found", *flags).stdout
        return json.loads(found) if found else None

    def pods(self, model="support", role="production"):
        selector = f"pratique.dev/model={model},pratique.dev/role={role}"
        return self._read(kinds.POD.path(self.namespace), labelSelector=selector)["items"]

    def _read(self, path, **params):
        reply = self.cluster.api.get(path, params=params, timeout=PATIENCE_SECONDS)
        return None if reply.status_code == 404 else reply.raise_for_status().json()

    def manifest(self, name="support", command=cast.HEALTHY, replicas=1, **spec):
        manifest = cast.model(name, self.namespace, self.cluster.image, command, replicas)
        manifest["spec"] |= {"release": AT_ONCE, "builtInAudits": False} | spec
        return manifest

    def deploy(self, name="support", *args, **spec):
        self.apply(self.manifest(name, *args, **spec))
        return self.until(f"md/{name}", Ready="True")

    def until(self, target, phase=None, **wanted):
        """Waits for the current generation's status. A condition is given by its status or its reason."""

        def probe():
            resource = self.get(target)
            status, found = resource["status"], conditions(resource)
            holds = all(
                want in (found.get(t, {}).get("status"), found.get(t, {}).get("reason"))
                for t, want in wanted.items()
            )
            is_current = status["observedGeneration"] == resource["metadata"]["generation"]
            return resource if holds and is_current and phase in (None, status.get("phase")) else None

        return eventually(probe, lambda: f"{phase} {wanted}: {self.get(target)['status']}")

    def release(self, command, name="support"):
        """Changes the model's command, and waits until that revision alone serves."""
        self.kubectl("patch", f"md/{name}", *cast.rollout(command))
        self.until(f"md/{name}", Ready="True")
        eventually(lambda: len(self.revisions(name)) <= 1, "the old pods end")

    def revisions(self, name="support"):
        """The names of the pods of each revision."""
        found = {}
        for pod in self.pods(name):
            found.setdefault(pod["metadata"]["labels"]["pratique.dev/revision"], set()).add(
                pod["metadata"]["name"]
            )
        return found

    def events(self, name="support"):
        found = self.get(
            "events", f"--field-selector=involvedObject.kind=ModelDeployment,involvedObject.name={name}"
        )
        return [event["reason"] for event in found["items"]]

    def replicas(self, name="support"):
        return kinds.dig(self.get(f"deployment/{name}"), "spec", "replicas")

    def customers(self, name="support"):
        return cast.Customers(self.stack.enter_context(self.cluster.service_url(self.namespace, name)))

    @contextmanager
    def traffic(self, name="support", askers=1, **options):
        """Customers ask throughout the block. It gives their replies, and fails if a connection does."""
        replies, is_over = [], threading.Event()

        def keep_asking(customers):
            while not is_over.wait(0.05):
                replies.append(customers.ask(**options))

        with ThreadPoolExecutor(askers) as threads:
            asking = [threads.submit(keep_asking, self.customers(name)) for _ in range(askers)]
            try:
                yield replies
            finally:
                is_over.set()
            for asker in asking:
                asker.result()

    @contextmanager
    def openai_traffic(self, name="support", every=0.25):
        """The official client asks at a steady rate, with no retries. It gives the answers by their ids."""
        answers, asking, is_over = {}, [], threading.Event()

        def ask(number):
            turns = [{"role": "user", "content": f"How do I open my account number {number}?"}]
            made = client.chat.completions.with_raw_response.create(
                model=cast.SERVED_MODEL, messages=turns, stream=number % 2 == 1
            )
            parts = [each.choices[0].delta for each in made.parse() if each.choices] if number % 2 else None
            text = "".join(each.content or "" for each in parts or [made.parse().choices[0].message])
            answers[made.headers["X-Pratique-Id"]] = text

        def keep_asking():
            while not is_over.wait(every):
                asking.append(threads.submit(ask, len(asking)))

        url = self.stack.enter_context(self.cluster.service_url(self.namespace, name))
        with (
            openai.OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0) as client,
            ThreadPoolExecutor(1000) as threads,
        ):
            steady = threads.submit(keep_asking)
            try:
                yield answers
            finally:
                is_over.set()
            steady.result()
            assert [repr(each.exception()) for each in asking if each.exception()] == []

    def quarantine(self, name="support"):
        self.kubectl(
            "annotate", "--overwrite", f"md/{name}", f"pratique.dev/quarantine={secrets.token_hex(4)}"
        )
        return self.until(f"md/{name}", "Quarantined")["status"]["incident"]["id"]

    def ask_until_quarantined(self, customers, name="support"):
        """The pods may be gone before any of them has had a request to refuse, so status is what tells."""

        def is_quarantined():
            with suppress(httpx.TransportError):
                for _ in range(5):
                    customers.ask()
            return self.get(f"md/{name}")["status"]["phase"] == "Quarantined"

        eventually(is_quarantined, "the gate trips")

    def request(self, name="support"):
        """Returns the ReadmissionApproval as kubectl names it."""
        incident = self.get(f"md/{name}")["status"]["incident"]["id"]
        user = self.kubectl("auth", "whoami", "--output=jsonpath={.status.userInfo.username}").stdout
        spec = {"modelDeployment": name, "incident": incident, "reason": "Put right", "requestedBy": user}
        approval = f"request-{secrets.token_hex(2)}"
        self.apply(kinds.READMISSION_APPROVAL.new({"name": approval}, spec=spec))
        return f"readmissionapproval/{approval}"

    def statement(self, approval):
        return self.until(approval, "AwaitingSignature")["status"]["statement"]

    def sign(self, approval, signature):
        given = self.get(approval)["spec"].get("signatures", [])
        self.patch(approval, {"spec": {"signatures": [*given, signature]}})

    def readmit(self, name="support"):
        approval = self.request(name)
        self.sign(approval, self.key.sign(self.statement(approval)))
        return self.until(f"md/{name}", "Active")

    def records(self, kind, name="support"):
        lines = map(json.loads, self.pratique("ledger", "export", "--model", name).stdout.splitlines())
        return [line["record"] for line in lines if line.get("kind") == kind]

    @contextmanager
    def without(self, component):
        """While the operator or the ledger is not running."""
        target, chosen = f"deployment/pratique-{component}", f"app.kubernetes.io/component={component}"
        self.cluster.kubectl("scale", target, "--replicas=0", "-n", SYSTEM)
        try:
            eventually(
                lambda: not self.cluster.get("pods", "-n", SYSTEM, "-l", chosen)["items"], "its pod ends"
            )
            yield
        finally:
            self.cluster.kubectl("scale", target, "--replicas=1", "-n", SYSTEM)
            self.cluster.kubectl("rollout", "status", target, "-n", SYSTEM, "--timeout=3m")


def reply_when(customers, is_awaited):
    def probe():
        with suppress(httpx.TransportError):
            return is_awaited(reply := customers.ask()) and reply

    return eventually(probe, "the awaited reply")


def serve(customers, how_many):
    """Has that many distinct questions answered."""
    reply_when(customers, lambda reply: reply.is_success)
    for _ in range(how_many - 1):
        customers.ask().raise_for_status()
