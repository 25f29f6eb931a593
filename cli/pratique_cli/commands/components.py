"""`pratique operator`, `ledger-server` and `assessor-server`: what the chart runs."""

import json
from pathlib import Path
from typing import Annotated

import typer

from pratique_cli.options import ArchiveAfterDays, ArchiveUrl, Host, LedgerUrl, TokenFile

app = typer.Typer()

MetricsPort = Annotated[int, typer.Option(help="The port for Prometheus.")]


@app.command(hidden=True)
def operator(
    *,
    namespace: Annotated[str, typer.Option(help="Where Pratique is installed.")],
    identity: Annotated[str, typer.Option(help="This replica's name in the Lease.")],
    image: Annotated[str, typer.Option(help="The image for sidecars and audits.")],
    pull_policy: Annotated[str, typer.Option(help="That image's pull policy.")],
    ledger_url: LedgerUrl,
    assessor_url: Annotated[str | None, typer.Option(help="The assessor's service, if there is one.")] = None,
    sidecar_env: Annotated[str, typer.Option(help="Each sidecar's further env, as JSON.")] = "[]",
    platform: Annotated[str, typer.Option(help="How this cluster differs from others, as JSON.")] = "{}",
    webhook: Annotated[bool, typer.Option(help="Whether the chart runs the admission webhook.")] = False,
    token_file: TokenFile,
    host: Host,
    metrics_port: MetricsPort,
) -> None:
    """Run the operator."""
    import uvloop

    from pratique_operator.runtime.main import run_operator

    _log_to_stderr()
    uvloop.run(
        run_operator(
            namespace=namespace,
            identity=identity,
            image=image,
            pull_policy=pull_policy,
            ledger_url=ledger_url,
            assessor_url=assessor_url,
            sidecar_env=json.loads(sidecar_env),
            has_webhook=webhook,
            platform=json.loads(platform),
            token_file=token_file,
            host=host,
            metrics_port=metrics_port,
        )
    )


@app.command("ledger-server", hidden=True)
def ledger_server(
    *,
    database: Annotated[str, typer.Option(envvar="PRATIQUE_DATABASE", help="A file, or a PostgreSQL URL.")],
    key_file: Annotated[Path, typer.Option(help="The ledger's signing key.")],
    lost_key: Annotated[str, typer.Option(help="The public key that the one in --key-file replaces.")] = "",
    tls_dir: Annotated[Path, typer.Option(help="The folder with tls.crt and tls.key.")],
    namespace: Annotated[str, typer.Option(help="Where Pratique is installed.")],
    operator: Annotated[str, typer.Option(help="The operator's user name.")],
    pod_ip: Annotated[str, typer.Option(help="Where other replicas reach this one.")],
    capacity: Annotated[str, typer.Option(help="The room that PostgreSQL has, such as 100Gi.")] = "",
    archive: ArchiveUrl = None,
    archive_after_days: ArchiveAfterDays = 7,
    host: Host,
    port: Annotated[int, typer.Option(help="The port for the API.")],
    metrics_port: MetricsPort,
) -> None:
    """Run the ledger for a cluster."""
    given = dict(locals())
    from pratique_operator.ledger_service.main import LedgerSettings, run_ledger

    _log_to_stderr()
    run_ledger(LedgerSettings(**given))


@app.command("assessor-server", hidden=True)
def assessor_server(
    *,
    tls_dir: Annotated[Path, typer.Option(help="The folder with tls.crt and tls.key.")],
    budget: Annotated[float, typer.Option(min=0.01, max=1, help="The share of its time for production.")],
    host: Host,
    port: Annotated[int, typer.Option(help="The port for the API.")],
    metrics_port: MetricsPort,
) -> None:
    """Run the assessor for a cluster."""
    from pratique_operator.assessor_service.main import run_assessor

    _log_to_stderr()
    run_assessor(tls_dir=tls_dir, budget=budget, host=host, port=port, metrics_port=metrics_port)


@app.command("save-models", hidden=True)
def save_models(folder: Annotated[Path, typer.Argument(file_okay=False)]) -> None:
    """Download the assessor's models into a folder, for PRATIQUE_MODELS_DIR."""
    from pratique.neural.models import Models

    Models.from_environment().save(folder)


def _log_to_stderr() -> None:
    import logging

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
