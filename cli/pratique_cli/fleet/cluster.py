"""The models of a cluster. It does only what kubectl could, with the same permissions."""

import os
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from shlex import join
from typing import TYPE_CHECKING

import aiohttp
import msgspec

from pratique.errors import InputError, PratiqueError
from pratique.ledger.controls import dated
from pratique.ledger.service.messages import TOKEN_HEADER
from pratique_cli.connection import connect
from pratique_cli.fleet.base import WOULD_QUARANTINE, Fleet, NoEvidence, Request, Summary
from pratique_cli.options import DEFAULT_NAMESPACE
from pratique_cli.progress import waiting
from pratique_operator import kinds, names
from pratique_operator.kinds import Object, dig
from pratique_operator.kube import Kube, KubeError

if TYPE_CHECKING:
    from pratique.ledger.queries import Asked, Query, Reply
    from pratique.records.control import Dismissal

NAMESPACE_VARIABLE = "PRATIQUE_NAMESPACE"
LEDGER_SERVICE = "pratique-ledger"
LEDGER_PROXY = f"https:{LEDGER_SERVICE}:8443"
EVIDENCE_SECONDS = 6 * 3600
TOKEN_SECONDS = 600
_AS_KUBECTL_NAMES_IT = ("", "md", "modeldeployment", "modeldeployments")
_WARNING_CONDITIONS = {
    "ProfileCurrent": "False",
    "LedgerIntact": "False",
    "LedgerHasRoom": "False",
    "ReviewOpen": "True",
    "GateEffective": "False",
    "ApproversListed": "False",
    "PartsAdmitted": "False",
    "Guarded": "False",
}


@asynccontextmanager
async def open_cluster(
    namespace: str | None, context: str | None, kubeconfig: Path | None
) -> AsyncIterator[Fleet]:
    given = {"-n": namespace, "--context": context, "--kubeconfig": kubeconfig}
    flags = join(str(word) for flag, value in given.items() if value for word in (flag, value))
    async with connect(kubeconfig, context) as kube:
        yield ClusterFleet(kube, namespace or kube.namespace, flags)


class ClusterFleet(Fleet):
    def __init__(self, kube: Kube, namespace: str, flags: str) -> None:
        self._kube = kube
        self._namespace = namespace
        self._tokens: dict[tuple[str, str | None], tuple[str, float]] = {}
        self.place = f"the namespace {namespace}"
        self.flags = flags

    def within(self, namespace: str | None) -> Fleet:
        is_own = not namespace or namespace == self._namespace
        return self if is_own else ClusterFleet(self._kube, str(namespace), self.flags)

    async def models(self) -> list[str]:
        return [summary.model for summary in await self.summaries()]

    async def resolve_all(self, model: str | None) -> list[str]:
        """A name is not looked up, since a deleted model's evidence can still be asked for."""
        if model is None:
            return await super().resolve_all(None)
        kind, _, name = model.rpartition("/")
        if kind.lower().removesuffix(f".{kinds.GROUP}") not in _AS_KUBECTL_NAMES_IT or not name.strip("."):
            raise await self.absence(model)
        return [name]

    async def erasable(self) -> list[str]:
        from pratique.ledger.queries import NEIGHBOURS, Nothing

        if recorded := await self.ask(NEIGHBOURS, "", Nothing()):
            return [name.partition("/")[2] for name in recorded]
        raise await self.absence(None)

    async def absence(self, model: str | None) -> InputError:
        error = await super().absence(model)
        with suppress(KubeError):  # Not everyone may look in other namespaces.
            homes = {
                f"-n {each.namespace}"
                for each in await self.summaries(everywhere=True)
                if model in (None, each.model, names.ledger_name(str(each.namespace), each.model))
            }
            if homes:
                return InputError(f"{error}. Try {' or '.join(sorted(homes)[:5])}")
        return error

    async def summary(self, model: str) -> Summary:
        found = await self._kube.get(kinds.MODEL_DEPLOYMENT, self._namespace, model)
        if found is None:
            raise await self.absence(model)
        return _summary(found)

    async def summaries(self, *, everywhere: bool = False) -> list[Summary]:
        try:
            models = await self._kube.list(kinds.MODEL_DEPLOYMENT, None if everywhere else self._namespace)
        except KubeError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            raise InputError(
                "Pratique is not installed in this cluster; install it, or give --context"
            ) from None
        return [_summary(model) for model in models]

    async def unguarded_pods(self, *, everywhere: bool) -> list[Object]:
        from pratique_operator.convert.attached import is_unguarded_server

        pods = await self._kube.list(kinds.POD, None if everywhere else self._namespace)
        return list(filter(is_unguarded_server, pods))

    async def requests(self, model: str) -> list[Request]:
        approvals = await self._kube.list(kinds.READMISSION_APPROVAL, self._namespace)
        approvals.sort(key=lambda approval: approval["metadata"]["creationTimestamp"])
        return [_request(approval) for approval in approvals if approval["spec"]["modelDeployment"] == model]

    async def quarantine(self, model: str, reason: str) -> None:
        try:
            await self._annotate(model, names.QUARANTINE_ANNOTATION, dated(reason))
        except KubeError as error:
            if error.status != HTTPStatus.FORBIDDEN:
                raise
            # An approver may not edit the model.
            await self._create(kinds.GATE_DECISION, model, action="Quarantine", reason=reason)

    async def freeze_baseline(self, model: str) -> None:
        await self._annotate(model, names.BASELINE_ANNOTATION, dated("by hand"))

    async def request_readmission(self, model: str, incident: str, reason: str) -> str:
        return await self._create(kinds.READMISSION_APPROVAL, model, incident=incident, reason=reason)

    async def request_dismissal(self, model: str, subject: str, reason: str, dismissal: "Dismissal") -> str:
        terms = msgspec.to_builtins(dismissal)
        return await self._create(
            kinds.READMISSION_APPROVAL, model, incident=subject, reason=reason, dismiss=terms
        )

    async def reject(self, model: str, request: str, reason: str) -> None:
        await self._create(kinds.GATE_DECISION, model, action="Reject", subject=request, reason=reason)

    async def answer_review(
        self, model: str, review: str, labels: dict[str, bool], confirm: bool, reason: str
    ) -> None:
        action = "Confirm" if confirm else "Label"
        await self._create(
            kinds.GATE_DECISION, model, action=action, subject=review, labels=labels, reason=reason or None
        )

    async def add_signature(self, model: str, request: str, signature: str) -> bool:
        approval = await self._kube.call("GET", kinds.READMISSION_APPROVAL.path(self._namespace, request))
        given = approval["spec"].get("signatures", [])
        if signature not in given:
            await self._kube.merge(approval, {"spec": {"signatures": [*given, signature]}})
        return signature not in given

    async def ask(self, query: "Query[Asked, Reply]", model: str, asked: "Asked") -> "Reply":
        account = names.ERASER_ACCOUNT if query.action == "erase" else names.READER_ACCOUNT
        chunks = self._from_ledger(account, "POST", query.route, msgspec.to_builtins(asked), model)
        return msgspec.json.decode(b"".join([chunk async for chunk in chunks]), type=query.reply)

    async def export(self, model: str | None, *, with_text: bool) -> AsyncIterator[bytes]:
        model, text = await self.resolve(model, "give --model"), str(with_text).lower()
        async for chunk in self._from_ledger(names.READER_ACCOUNT, "GET", "export", None, model, text=text):
            yield chunk

    async def _create(self, kind: kinds.Kind, model: str, **spec: object) -> str:
        """Makes a resource in the user's name, and returns its own."""
        user = (await self._kube.create(kinds.SELF_SUBJECT_REVIEW.new({})))["status"]["userInfo"]["username"]
        metadata = {"generateName": f"{model}-", "namespace": self._namespace}
        made = await self._kube.create(
            kind.new(metadata, spec={"modelDeployment": model, "requestedBy": user, **spec})
        )
        return str(made["metadata"]["name"])

    async def _annotate(self, model: str, key: str, value: str) -> None:
        await self.summary(model)
        target = kinds.MODEL_DEPLOYMENT.new({"namespace": self._namespace, "name": model})
        await self._kube.merge(target, {"metadata": {"annotations": {key: value}}})

    async def _from_ledger(
        self, account: str, method: str, route: str, body: object, model: str, **options: str
    ) -> AsyncIterator[bytes]:
        """Through the API server's proxy, so that the ledger needs no way in from outside."""
        installed_in = os.environ.get(NAMESPACE_VARIABLE, DEFAULT_NAMESPACE)
        path = f"{kinds.SERVICE.path(installed_in, LEDGER_PROXY, 'proxy')}/v1/{route}"
        query = {"model": names.ledger_name(self._namespace, model), **options}
        headers = {TOKEN_HEADER: await self._token(account)}
        async with AsyncExitStack() as stack:
            try:
                with waiting(f"the ledger in {installed_in}"):
                    try:
                        response = await self._kube.send(method, path, body, headers, query, EVIDENCE_SECONDS)
                    except KubeError as error:
                        if error.status != HTTPStatus.FORBIDDEN or "services/proxy" not in str(error):
                            raise
                        # The chart opens the proxy to service accounts, and not to every user.
                        token = await self._token(account, audience=None)
                        kube = await stack.enter_async_context(self._kube.as_account(token))
                        response = await kube.send(method, path, body, headers, query, EVIDENCE_SECONDS)
            except KubeError as error:
                raise await self._explained(error, model, installed_in) from None
            try:
                async for chunk in response.content.iter_any():
                    yield chunk
            except aiohttp.ClientError as error:
                raise PratiqueError(f"the ledger's answer was cut short: {error}") from error

    async def _explained(self, error: KubeError, model: str, installed_in: str) -> PratiqueError:
        if error.status == HTTPStatus.SERVICE_UNAVAILABLE:
            return PratiqueError(
                f"the ledger does not answer ({error}); see `kubectl get pods -n {installed_in}`"
            )
        if error.status == HTTPStatus.UNAUTHORIZED and str(error) == "Unauthorized":
            return PratiqueError(
                "the cluster did not accept a service account's token; add a group of yours to the chart's "
                "ledger.proxyGroups"
            )
        if f'"{LEDGER_SERVICE}"' in str(error) or f'"{LEDGER_PROXY}"' in str(error):
            return InputError(
                f"there is no ledger in {installed_in}; set {NAMESPACE_VARIABLE} to Pratique's namespace"
            )
        if error.status != HTTPStatus.NOT_FOUND:
            return error
        # A proxy on the way, or a ledger too old for this command, answers 404 too.
        if names.ledger_name(self._namespace, model) not in str(error):
            return PratiqueError(f"the evidence could not be read: {error}")
        if (await self.summary(model)).state is not None:
            return PratiqueError(f"the ledger has lost its evidence on {model}; see `pratique status`")
        return NoEvidence(f"the ledger has no evidence on {model} yet")

    async def _token(self, account: str, audience: str | None = names.TOKEN_AUDIENCE) -> str:
        """With no audience, it is for the API server."""
        token, renew_at = self._tokens.get((account, audience), ("", 0))
        if time.monotonic() >= renew_at:
            path = kinds.SERVICE_ACCOUNT.path(self._namespace, account, "token")
            spec = {"audiences": [audience] if audience else [], "expirationSeconds": TOKEN_SECONDS}
            try:
                token = (await self._kube.call("POST", path, {"spec": spec}))["status"]["token"]
            except KubeError as error:
                raise (
                    await self._without(account) if error.status == HTTPStatus.NOT_FOUND else error
                ) from None
            self._tokens[account, audience] = token, time.monotonic() + TOKEN_SECONDS / 2
        return token

    async def _without(self, account: str) -> PratiqueError:
        lack = f"evidence cannot be read without the service account {account}"
        if await self.models():
            return PratiqueError(f"{lack}, which {self.place} lacks; check that the operator is running")
        return InputError(f"{await self.absence(None)}; {lack}, which comes with the first model")


def _summary(model: Object) -> Summary:
    status = model.get("status", {})
    conditions = {condition["type"]: condition for condition in status.get("conditions", [])}
    ready, admitted = conditions.get("Ready", {}), conditions.get("Admitted", {})
    why = [] if ready.get("status") == "True" else [ready.get("message", "Waiting for the operator.")]
    if admitted.get("reason") == "WouldQuarantine":
        why += [WOULD_QUARANTINE, admitted["message"]]
    serving = conditions.get("Serving", {})
    if serving.get("reason") == "Queueing" and serving["message"] not in " ".join(why):
        why.append(serving["message"])
    if fallback := status.get("servedBy"):
        why.insert(0, f"The fallback {fallback} answers in its place.")
    unwell = (
        conditions[each]["message"]
        for each, unwell in _WARNING_CONDITIONS.items()
        if dig(conditions, each, "status") == unwell
    )
    wanted = model["spec"]["replicas"]
    if "attach" in model["spec"]:
        wanted = status.get("replicas", 0) + dig(status, "attached", "gated", default=0)
    return Summary(
        model=model["metadata"]["name"],
        namespace=model["metadata"]["namespace"],
        state=status.get("phase"),
        ready=f"{status.get('readyReplicas', 0)}/{wanted}",
        verdict=status.get("verdict"),
        score=status.get("score"),
        coverage=status.get("coverage"),
        incident=dig(status, "incident", "id"),
        part_incidents=[part["incident"] for part in status.get("quarantinedParts", [])],
        serving=status.get("servingRevision"),
        release=dig(status, "release", "stage"),
        message=" ".join(why),
        warnings=[message for message in unwell if message not in why],
        reviews=[review["id"] for review in status.get("reviews", [])],
    )


def _request(approval: Object) -> Request:
    status = approval.get("status", {})
    return Request(
        name=approval["metadata"]["name"],
        subject=approval["spec"]["incident"],
        is_dismissal="dismiss" in approval["spec"],
        stage=status.get("phase", "Pending"),
        message=status.get("message", "Waiting for the operator."),
        statement=status.get("statement"),
        signers=status.get("signers", []),
        rejections=status.get("rejections", []),
    )
