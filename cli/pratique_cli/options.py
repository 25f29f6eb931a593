"""Options that several commands share."""

import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

CHECK_FAILED = 1
BAD_INPUT = 2

DEFAULT_NAMESPACE = "pratique-system"
"""Where Pratique is installed, unless PRATIQUE_NAMESPACE says otherwise."""

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ProfileName = Annotated[
    str, typer.Option("--profile", help="A DomainProfile file, or the name of a built-in profile.")
]
LedgerFile = Annotated[
    Path | None, typer.Option("--ledger", help="A ledger file, in place of the cluster.", dir_okay=False)
]
Namespace = Annotated[str | None, typer.Option("--namespace", "-n", help="Defaults to the context's.")]
Context = Annotated[str | None, typer.Option("--context", help="The kubeconfig context to use.")]
Kubeconfig = Annotated[Path | None, typer.Option("--kubeconfig", help="The kubeconfig file to use.")]


def parse_time(text: str) -> float:
    """An age such as `36h`, or a date or time in ISO form, which is in UTC unless it says otherwise."""
    units = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
    if text[:-1].isdecimal() and text[-1] in units:
        return time.time() - min(int(text[:-1]) * units[text[-1]], int(time.time()))
    try:
        given = datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        raise typer.BadParameter(
            "write an age such as 36h or 7d, or a time such as 2027-01-31T09:00"
        ) from None
    return given.replace(tzinfo=given.tzinfo or UTC).timestamp()


Since = Annotated[
    float | None,
    typer.Option(parser=parse_time, metavar="TIME", help="An age such as 7d, or 2027-01-31T09:00 in UTC."),
]
Until = Annotated[
    float | None,
    typer.Option(
        parser=parse_time, metavar="TIME", help="As for --since. A date alone means its first moment."
    ),
]

ArchiveUrl = Annotated[
    str | None,
    typer.Option("--archive", help="s3://BUCKET/PREFIX for older records. AWS_* variables give the rest."),
]
ArchiveAfterDays = Annotated[
    float, typer.Option("--archive-after-days", min=0, help="When records move there.")
]
WebhookSecretFile = Annotated[
    Path | None,
    typer.Option("--webhook-secret-file", help="A secret with which webhooks are signed.", dir_okay=False),
]

# The operator passes these to the containers that it starts.
Host = Annotated[str, typer.Option(help="The address to listen on; :: is all of them, in both families.")]
LedgerUrl = Annotated[str, typer.Option("--ledger-url", help="The ledger service.")]
LedgerCa = Annotated[Path, typer.Option("--ledger-ca", help="The certificate that the ledger's must match.")]
TokenFile = Annotated[Path, typer.Option("--token-file", help="A token for the ledger, read at each call.")]
Neural = Annotated[
    bool, typer.Option("--neural", help="Run the model-backed checks too. It needs the neural extra.")
]
