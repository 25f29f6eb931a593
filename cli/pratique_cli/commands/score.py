"""`pratique score`."""

import gc
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from pratique_cli.options import BAD_INPUT, CHECK_FAILED, Json, Neural

app = typer.Typer()

MAP_HINT = "; name other columns with --map query=COLUMN --map response=COLUMN"


@app.command()
def score(
    file: Annotated[Path, typer.Argument(help="JSON Lines, JSON, CSV or YAML; - is standard input.")],
    profile: Annotated[
        str | None,
        typer.Option(help="A DomainProfile file or a built-in name.  [default: the ledger's, or generic]"),
    ] = None,
    ledger: Annotated[
        Path | None, typer.Option(help="A ledger file to add the evidence to.", dir_okay=False)
    ] = None,
    each: Annotated[bool, typer.Option("--each", help="Report each interaction, not each model.")] = False,
    model: Annotated[str, typer.Option(help="The model of rows that name none.")] = "default",
    revision: Annotated[str | None, typer.Option(help="The revision that gave these answers.")] = None,
    columns: Annotated[
        list[str] | None, typer.Option("--map", metavar="FIELD=COLUMN", help="A field that has another name.")
    ] = None,
    neural: Neural = False,
    requests: Annotated[
        Path | None, typer.Option(help="A batch API's input file, when FILE is its output.", dir_okay=False)
    ] = None,
    as_json: Json = False,
) -> None:
    """Run logged interactions through the engine and the gate.

    Exits with 1 if a model is quarantined, and otherwise with 2 if a row could not be read.
    """
    # Imports and batches make many objects and few cycles; looking for those took a twentieth of the time.
    gc.set_threshold(1_000_000)

    from pratique.api.engine import Engine
    from pratique.api.log_run import LogRun
    from pratique.api.logs import read_log
    from pratique.errors import InputError
    from pratique.files import parse_mapping
    from pratique_cli.imports import load_statistics
    from pratique_cli.views import scoring

    load_statistics()
    log = read_log(file, parse_mapping(columns or []), requests)
    opening = list(islice(log, 1))  # A file that cannot be read must not leave a ledger behind.
    with Engine(profile, ledger, neural=neural) as engine, scoring.Progress(file) as progress:
        run = LogRun(engine, model, revision, progress.bad_row)
        for rows, results in run.record(chain(opening, log), each=each):
            progress.advance(rows, clear=each)
            scoring.show_each(results, as_json)
        progress.finish(log.notes)
        if not run.tallies:
            hint = MAP_HINT if progress.bad_rows and not log.notes else ""
            raise InputError(f"{file}: no interactions{hint}")
        if not (each and as_json):
            scoring.show_models(run.tallies.values(), progress.bad_rows, as_json)
        if not all(tally.model.is_admitted for tally in run.tallies.values()):
            raise typer.Exit(CHECK_FAILED)
    if progress.bad_rows:
        raise typer.Exit(BAD_INPUT)
