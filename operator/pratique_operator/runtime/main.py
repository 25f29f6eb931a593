"""The operator's process: it waits for the Lease, and ends if it loses it."""

import gc
import logging
from functools import partial
from pathlib import Path

from prometheus_client import Gauge

from pratique.ledger.service.client import LedgerClient
from pratique.tasks import Supervisor
from pratique_operator import kube, names
from pratique_operator.kinds import Object
from pratique_operator.ledger_service.credentials import ensure_certificate, ensure_credentials
from pratique_operator.manifests.common import Installation, Platform
from pratique_operator.runtime.controller import Controller
from pratique_operator.runtime.health import serving_health
from pratique_operator.runtime.lease import Lease
from pratique_operator.runtime.secrets import CHECK_SECONDS, SecretCopies
from pratique_operator.webhook.trust import keep_trusted

LEADER = Gauge("pratique_operator_leader", "Whether this replica holds the Lease.")


async def run_operator(
    *,
    namespace: str,
    identity: str,
    image: str,
    pull_policy: str,
    ledger_url: str,
    assessor_url: str | None,
    sidecar_env: list[Object],
    has_webhook: bool,
    platform: Object,
    token_file: Path,
    host: str,
    metrics_port: int,
) -> None:
    logging.getLogger("kopf").setLevel(logging.WARNING)
    async with kube.connect() as cluster:
        certificate = await ensure_credentials(cluster, namespace)
        tasks = Supervisor()
        installation = Installation(
            image=image,
            pull_policy=pull_policy,
            ledger_url=ledger_url,
            ledger_ca=certificate,
            sidecar_env=sidecar_env,
            namespace=namespace,
            has_webhook=has_webhook,
            platform=Platform(**platform),
            assessor_url=assessor_url,
            assessor_ca=assessor_url and await ensure_certificate(cluster, namespace, names.ASSESSOR),
        )
        trusted = await ensure_certificate(cluster, namespace, names.WEBHOOK) if has_webhook else None
        async with (
            LedgerClient(ledger_url, token_file.read_text, certificate) as ledger,
            serving_health(tasks, host, metrics_port),
            Lease(cluster, namespace, identity).held(),
            tasks,
        ):
            LEADER.set(1)
            # Parsing a watch's events would otherwise set off collections that walk every module.
            gc.freeze()
            gc.set_threshold(10_000)
            tasks.every("keeping the ledger's Secrets", CHECK_SECONDS, SecretCopies(cluster, namespace).check)
            if trusted:
                tasks.every("trusting the webhook", CHECK_SECONDS, partial(keep_trusted, cluster, trusted))
            await Controller(cluster, ledger, installation).run(tasks)
