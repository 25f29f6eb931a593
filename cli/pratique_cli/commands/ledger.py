"""`pratique ledger export`, `verify`, `erase`, `replace-key` and `import`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pratique_cli.completion import model_names
from pratique_cli.fleet import on_fleet
from pratique_cli.options import CHECK_FAILED, Json

if TYPE_CHECKING:
    from pratique.ledger.verify.verifier import ChainReport
    from pratique_cli.fleet.base import Fleet

app = typer.Typer()
group = typer.Typer(help="Export, verify, erase and import evidence.", no_args_is_help=True)
app.add_typer(group, name="ledger")


def _existing(ledger: Path | None) -> Path | None:
    if ledger and not ledger.exists():
        raise typer.BadParameter(f"{ledger}: no such ledger. To name a model, write --model {ledger}")
    return ledger


LedgerArgument = Annotated[
    Path | None,
    typer.Argument(help="A ledger file. Without one, the cluster's.", dir_okay=False, callback=_existing),
]
ModelOption = Annotated[str | None, typer.Option("--model", help="One model.", autocompletion=model_names)]


@group.command()
@on_fleet
async def export(
    fleet: "Fleet",
    ledger: LedgerArgument = None,
    model: ModelOption = None,
    text: Annotated[bool, typer.Option("--text", help="Include the masked text that is still kept.")] = False,
) -> None:
    """Write the records as JSON Lines, ending in a signed checkpoint."""
    import sys

    async for chunk in fleet.export(model and await fleet.resolve(model), with_text=text):
        sys.stdout.buffer.write(chunk)
    sys.stdout.flush()


@group.command()
def verify(
    source: Annotated[str, typer.Argument(help="An export, a ledger file or a PostgreSQL URL.")],
    checkpoint: Annotated[
        list[str] | None, typer.Option(help="A checkpoint seen earlier, which must still be there.")
    ] = None,
    key: Annotated[str | None, typer.Option(help="The ledger's public key, as status shows it.")] = None,
    replay: Annotated[bool, typer.Option(help="Also replay the gate and check each signature.")] = True,
    as_json: Json = False,
) -> None:
    """Check that no record was changed, and that the decisions follow from them. Exits 1 if not."""
    from pratique.ledger.checkpoints import Checkpoint
    from pratique.ledger.verify.sources import verify_source
    from pratique_cli.views.terminal import busy, print_json, say, table

    pins = [Checkpoint.parse(text) for text in checkpoint or []]
    with busy("Reading every record"):
        result = verify_source(source, key, pins, replay=replay)
    if as_json:
        print_json(result)
    elif result.intact:
        rows = [
            (c.model, c.records, c.expired, c.decisions_replayed, c.signatures_checked) for c in result.chains
        ]
        table(("model", "records", "expired", "decisions replayed", "signatures checked"), rows)
        say(f"Intact, under the key {result.public_key}", "green")
        for chain in result.chains:
            for remark in _remarks(chain):
                say(f"{chain.model}: {remark}")
        if not (key or checkpoint):
            say("To rule out a ledger rewritten whole, give --key or --checkpoint as you saw them earlier.")
    else:
        for fault in result.faults:
            say(f"Not intact: {fault}", "red")
    if not result.intact:
        raise typer.Exit(CHECK_FAILED)


def _remarks(chain: "ChainReport") -> Iterator[str]:
    for lost, last in chain.lost_keys.items():
        yield f"the key {lost} signed up to record {last}, and was then replaced."
    if chain.dropped:
        counts = ", ".join(f"{count} {kind}" for kind, count in chain.dropped.items())
        yield f"the volume was full, and these were counted but not kept: {counts}."
    if chain.unchecked_checkpoints:
        yield "a given checkpoint's record has expired, so only its signature could be checked."
    for seq in chain.resumed_at:
        yield f"replay went on from the gate's state as record {seq} notes it, and not from earlier traffic."
    if chain.decisions_not_replayed:
        span = chain.replayed_records
        replayed = (
            f"decisions were replayed in records {span[0]} to {span[1]}"
            if span
            else "no decision was replayed"
        )
        yield (
            f"{replayed}. {chain.decisions_not_replayed} were made under earlier rules, or from "
            "evidence that has gone; their hashes and signatures were checked."
        )


@group.command()
@on_fleet
async def erase(
    fleet: "Fleet",
    ledger: LedgerArgument = None,
    model: ModelOption = None,
    caller: Annotated[str | None, typer.Option(help="Everything asked by this caller.")] = None,
    record: Annotated[
        list[str] | None, typer.Option(help="An answer's id, or an audit's RUN/SUITE. May be repeated.")
    ] = None,
    unmatched: Annotated[
        bool, typer.Option("--unmatched", help="All text kept under a lost key, whose callers are unknown.")
    ] = False,
) -> None:
    """Erase kept text. The records stay, and still verify."""
    from pratique.ledger.queries import ERASE, Erasure
    from pratique.score.identity import caller_digest
    from pratique_cli.views.terminal import say

    if not (caller or record or unmatched):
        raise typer.BadParameter("give --caller or --record")
    erasure = Erasure(
        answers=record or [], caller=caller_digest(caller) if caller else None, unmatched=unmatched
    )
    for name in await (fleet.resolve_all(model) if model else fleet.erasable()):
        say(f"{name}: records whose text was erased: {await fleet.ask(ERASE, name, erasure)}")


@group.command()
def replace_key(
    ledger: Annotated[Path, typer.Argument(help="A ledger file whose key file is lost.", dir_okay=False)],
    lost: Annotated[str, typer.Argument(help="The old public key, as a report or `verify` showed it.")],
) -> None:
    """Let a new key continue a ledger, on record. Old records still verify, and quarantines stay."""
    from pratique.errors import InputError
    from pratique.ledger.book import Ledger
    from pratique.ledger.keys import LedgerKey
    from pratique_cli.views.terminal import say

    with Ledger.open(ledger, create=False) as opened:
        if opened.public_key != lost:
            raise InputError(f"{ledger} was not written with that key, but with {opened.public_key}")
        if not opened.replace_key(lost, LedgerKey.read_or_create(Path(f"{ledger}.key"))):
            raise InputError(f"that key is not lost: it is in {ledger}.key")
        say(f"The ledger goes on under the key {opened.public_key}. Back up {ledger}.key now.")


@group.command("import")
def import_(
    source: Annotated[str, typer.Argument(help="A whole ledger's export, or a ledger file.")],
    into: Annotated[
        str, typer.Argument(help="A new file, or an empty database's URL.", envvar="PRATIQUE_DATABASE")
    ],
) -> None:
    """Verify a ledger and copy it into an empty one, which the same key can then extend."""
    from pratique.ledger.verify.sources import import_source
    from pratique_cli.views.terminal import busy, say

    with busy("Verifying, then copying"):
        imported = import_source(source, into)
    for chain in imported.chains:
        say(f"{chain.model}: {chain.records} records")
