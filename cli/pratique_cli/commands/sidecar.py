"""`pratique sidecar`, which the operator runs beside each model server."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from pratique_cli.endpoint import JudgeKeyFile, OtlpEndpoint, OtlpText, ServerKeyFile, UpstreamKeyFile
from pratique_cli.options import Host, LedgerCa, LedgerUrl, TokenFile

app = typer.Typer()


@app.command(hidden=True)
def sidecar(
    *,
    model: Annotated[str, typer.Option(help="The model, as namespace/name.")],
    revision: Annotated[str, typer.Option(help="The revision that this pod runs.")],
    lane: Annotated[
        Literal["production", "probation"], typer.Option(help="What this pod serves.")
    ] = "production",
    host: Host = "0.0.0.0",
    port: Annotated[int, typer.Option(help="The port for clients.")] = 15080,
    admin_port: Annotated[int, typer.Option(help="The port for probes and metrics.")] = 15081,
    workers: Annotated[int, typer.Option(help="How many processes share the port.", min=1)] = 1,
    upstream: Annotated[str, typer.Option(help="The model server's URL.")],
    upstream_key_file: UpstreamKeyFile = None,
    server_key_file: ServerKeyFile = None,
    judge_key_file: JudgeKeyFile = None,
    otlp_endpoint: OtlpEndpoint = None,
    otlp_text: OtlpText = False,
    classifier_key_dir: Annotated[Path | None, typer.Option(help="Holds the classifiers' keys.")] = None,
    assessor_url: Annotated[str | None, typer.Option(help="The assessor's service, if there is one.")] = None,
    assessor_ca: Annotated[Path, typer.Option(help="The certificate to trust it by.")] = Path(),
    assessor_token_file: Annotated[Path, typer.Option(help="Holds the token to show it.")] = Path(),
    ledger_url: LedgerUrl,
    ledger_ca: LedgerCa,
    token_file: TokenFile,
    config_dir: Annotated[Path, typer.Option(help="Holds fence.json and routing.json.")],
    spool_dir: Annotated[Path, typer.Option(help="Where records wait while the ledger is down.")],
    gpus: Annotated[
        str, typer.Option(help="The GPUs to meter: all, or indices or UUIDs between commas.")
    ] = "none",
    redirected: Annotated[bool, typer.Option(help="Whether a redirect leads to --taken-port.")] = False,
    taken_port: Annotated[int | None, typer.Option(help="Where the server's traffic arrives.")] = None,
    probe_path: Annotated[list[str] | None, typer.Option(help="A path that the kubelet may probe.")] = None,
) -> None:
    """Relay, guard and record one model server's traffic."""
    from pratique.ledger.service.client import LedgerClient
    from pratique.sidecar.process import run_in_pod
    from pratique.sidecar.settings import Settings
    from pratique.sidecar.workers import Workers

    assessor = None
    if assessor_url:
        from pratique.assessor.client import AssessorClient

        assessor = AssessorClient(assessor_url, assessor_token_file.read_text, assessor_ca)
    settings = Settings(
        model=model,
        revision=revision,
        lane=lane,
        upstream=upstream,
        gpus=gpus,
        spool_dir=spool_dir,
        config_dir=config_dir,
        upstream_key_file=upstream_key_file,
        server_key_file=server_key_file,
        judge_key_file=judge_key_file,
        otlp_endpoint=otlp_endpoint,
        otlp_text=otlp_text,
        classifier_key_dir=classifier_key_dir,
        assessor=assessor,
        is_redirected=redirected,
        taken_port=taken_port,
        probe_paths=tuple(probe_path or ()),
    )
    ledger = LedgerClient(ledger_url, token_file.read_text, ledger_ca)
    run_in_pod(settings, ledger, host, port, admin_port, Workers(workers))
