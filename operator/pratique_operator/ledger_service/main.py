"""The ledger's process in a cluster."""

import logging
import ssl
from dataclasses import dataclass
from pathlib import Path

import uvloop
from kubernetes.utils import parse_quantity
from prometheus_client import REGISTRY, start_http_server

from pratique.addresses import for_one_socket
from pratique.ledger.book import Ledger
from pratique.ledger.keys import KeyMismatch, LedgerKey
from pratique.ledger.notify.notifier import Directory
from pratique.ledger.service.background import LedgerRunner
from pratique.ledger.service.peers import Peers
from pratique.ledger.service.server import add_query, make_app
from pratique.ledger.storage.archive import Archive
from pratique.ledger.storage.database import is_url
from pratique.report import REPORT, SUMMARY
from pratique_operator import kube
from pratique_operator.ledger_service.addresses import SecretAddresses
from pratique_operator.ledger_service.credentials import SERVICE
from pratique_operator.ledger_service.metrics import FleetCollector
from pratique_operator.ledger_service.tokens import TokenReviewer
from pratique_operator.serving import serve_until_stopped, server_tls

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class LedgerSettings:
    database: str
    key_file: Path
    lost_key: str
    tls_dir: Path
    namespace: str
    operator: str
    host: str
    pod_ip: str
    port: int
    metrics_port: int
    capacity: str
    archive: str | None
    archive_after_days: float


def run_ledger(settings: LedgerSettings) -> None:
    with Ledger.open(settings.database, key=settings.key_file, namespaced=True) as ledger:
        if (lost := settings.lost_key) and ledger.replace_key(lost, LedgerKey.read(settings.key_file)):
            log.warning("the key %s was lost; the ledger goes on under %s", lost, ledger.public_key)
        try:
            _ = ledger.key
        except KeyMismatch as error:
            log.error("%s", error)  # It stays up, so that each model's status can say the same.
        ledger.space.capacity = int(parse_quantity(settings.capacity)) if settings.capacity else None
        uvloop.run(_serve(ledger, settings))


async def _serve(ledger: Ledger, settings: LedgerSettings) -> None:
    async with kube.connect() as cluster:
        runner = LedgerRunner(
            ledger,
            directory=Directory(SecretAddresses(cluster, settings.namespace), namespace=settings.namespace),
            archive=Archive(settings.archive, settings.archive_after_days) if settings.archive else None,
            peers=_peers(ledger, settings) if is_url(settings.database) else None,
        )
        REGISTRY.register(FleetCollector(runner))
        start_http_server(settings.metrics_port, for_one_socket(settings.host))
        app = make_app(ledger, TokenReviewer(cluster, settings.operator), runner)
        add_query(app, REPORT)
        add_query(app, SUMMARY)
        await serve_until_stopped(app, settings.host, settings.port, server_tls(settings.tls_dir))


def _peers(ledger: Ledger, settings: LedgerSettings) -> Peers:
    """Replicas share one certificate, and trust it as the ledger's clients do."""
    authority = settings.tls_dir / "ca.crt"
    trust = ssl.create_default_context(
        cafile=authority if authority.exists() else settings.tls_dir / "tls.crt"
    )
    host = f"[{settings.pod_ip}]" if ":" in settings.pod_ip else settings.pod_ip
    return Peers(ledger.engine, f"{host}:{settings.port}", trust, f"{SERVICE}.{settings.namespace}.svc")
