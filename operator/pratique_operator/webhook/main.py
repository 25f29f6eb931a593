"""The webhook's process. It serves the API server over TLS, and delivery tools over plain HTTP."""

from base64 import b64encode
from http import HTTPStatus
from pathlib import Path

import msgspec
from aiohttp import web

from pratique.addresses import for_asyncio
from pratique.errors import InputError
from pratique_operator import kinds, kube
from pratique_operator.kinds import Object, dig
from pratique_operator.serving import serve_until_stopped, server_tls
from pratique_operator.webhook.admission import Admission
from pratique_operator.webhook.refusals import check_model, check_opting_out
from pratique_operator.webhook.verdict import release_verdict

LARGEST_REVIEW = 8 << 20


async def response_to(cluster: kube.Kube, home: str, request: Object) -> Object:
    """Answers the request of an AdmissionReview."""
    response: Object = {"uid": request["uid"], "allowed": True}
    namespace, body = request.get("namespace", ""), request["object"]
    try:
        if body["kind"] == kinds.NAMESPACE.name:
            await check_opting_out(cluster, home, body["metadata"]["name"])
        elif body["kind"] == kinds.MODEL_DEPLOYMENT.name:
            await check_model(cluster, namespace, body, request.get("oldObject"))
        elif pod := await Admission(cluster, home).admitted(namespace, body):
            paths = (("metadata", "labels"), ("metadata", "annotations"), ("spec",))
            patch = [{"op": "add", "path": "/" + "/".join(path), "value": dig(pod, *path)} for path in paths]
            response |= {"patchType": "JSONPatch", "patch": b64encode(msgspec.json.encode(patch)).decode()}
    except (InputError, kube.KubeError) as error:
        response |= {"allowed": False, "status": {"code": 403, "message": str(error)}}
    return response


def admission_app(cluster: kube.Kube, home: str) -> web.Application:
    async def admit(request: web.Request) -> web.Response:
        try:
            review = await request.json()
            response = await response_to(cluster, home, review.pop("request"))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise web.HTTPBadRequest(text="expected an AdmissionReview of a valid object") from None
        return web.json_response(review | {"response": response})

    async def live(_: web.Request) -> web.Response:
        return web.Response(text="ok")

    app = web.Application(client_max_size=LARGEST_REVIEW)
    app.add_routes([web.post("/admit", admit), web.get("/livez", live)])
    return app


def verdict_app(cluster: kube.Kube) -> web.Application:
    async def answer(request: web.Request) -> web.Response:
        tool, namespace, name = (request.match_info[part] for part in ("tool", "namespace", "name"))
        try:
            model = await cluster.get(kinds.MODEL_DEPLOYMENT, namespace, name)
        except kube.KubeError:
            raise web.HTTPServiceUnavailable(text="the API server cannot be asked") from None
        if model is None:
            raise web.HTTPNotFound(text=f"there is no ModelDeployment {name} in {namespace}")
        verdict = release_verdict(model)
        # Flagger reads only the status. Argo Rollouts takes any status but 2xx for a fault of its own.
        is_refused = tool == "flagger" and verdict["verdict"] != "pass"
        return web.json_response(
            verdict, status=HTTPStatus.PRECONDITION_FAILED if is_refused else HTTPStatus.OK
        )

    path = "/{tool:flagger|argo}/{namespace:[-a-z0-9]+}/{name:[-a-z0-9]+}"
    app = web.Application()
    app.add_routes([web.get(path, answer), web.post(path, answer)])
    return app


async def run_webhook(*, namespace: str, tls_dir: Path, host: str, port: int, verdict_port: int) -> None:
    async with kube.connect() as cluster:
        verdicts = web.AppRunner(verdict_app(cluster), access_log=None, shutdown_timeout=1)
        await verdicts.setup()
        try:
            await web.TCPSite(verdicts, for_asyncio(host), verdict_port).start()
            await serve_until_stopped(admission_app(cluster, namespace), host, port, server_tls(tls_dir))
        finally:
            await verdicts.cleanup()
