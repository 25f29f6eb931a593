"""`pratique queue`, which the operator runs while a candidate has the only replica's place."""

from pathlib import Path
from typing import Annotated

import typer

from pratique_cli.options import Host, LedgerCa, LedgerUrl, TokenFile

app = typer.Typer()


@app.command(hidden=True)
def queue(
    *,
    model: Annotated[str, typer.Option(help="The model, as namespace/name.")],
    host: Host,
    port: Annotated[int, typer.Option(help="The port for clients.")],
    admin_port: Annotated[int, typer.Option(help="The port for probes.")],
    upstream: Annotated[str, typer.Option(help="The URL of a Service that leads to the model's ready pods.")],
    ledger_url: LedgerUrl,
    ledger_ca: LedgerCa,
    token_file: TokenFile,
    config_dir: Annotated[Path, typer.Option(help="Holds fence.json.")],
) -> None:
    """Hold a model's requests until one of its pods may serve."""
    from pratique.ledger.service.client import LedgerClient
    from pratique.sidecar.process import run
    from pratique.sidecar.queue import serving
    from pratique.sidecar.settings import Settings

    settings = Settings(model=model, revision="", upstream=upstream, spool_dir=Path(), config_dir=config_dir)
    run(serving(settings, LedgerClient(ledger_url, token_file.read_text, ledger_ca), host, port, admin_port))
