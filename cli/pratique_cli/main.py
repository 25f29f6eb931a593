"""The entry point: gathers the commands, and turns errors into messages."""

import atexit
import gc
import os
import shlex
import sys
from importlib import import_module
from io import TextIOWrapper
from pkgutil import iter_modules
from typing import Annotated, cast

import typer

from pratique.errors import PratiqueError
from pratique.server_logs import keep_requests_out_of_logs
from pratique_cli import commands
from pratique_cli.options import BAD_INPUT, Context, Kubeconfig, Namespace

# The help lists these modules' commands first, in the order of an incident.
_DAILY = {
    "status": ("status", "explain"),
    "traces": ("traces", "regression"),
    "review": ("review",),
    "lifecycle": ("quarantine", "readmit", "approve", "reject", "baseline"),
    "report": ("report",),
    "ledger": ("ledger",),
    "manifests": (),
    "score": ("score",),
}


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"pratique {version('pratique')}")
        raise typer.Exit


def _before_any_command(
    invocation: typer.Context,
    namespace: Namespace = None,
    context: Context = None,
    kubeconfig: Kubeconfig = None,
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    # As with kubectl, these may come before the command as well as after it.
    where = {"namespace": namespace, "context": context, "kubeconfig": kubeconfig}
    given = {name: value for name, value in where.items() if value is not None}
    invocation.default_map = {
        name: given | dict.fromkeys(getattr(command, "commands", ()), given)
        for name, command in getattr(invocation.command, "commands", {}).items()
    }


def build_app(command: str | None = None) -> typer.Typer:
    """A daily `command` is given only its own module, since the others would double its start."""
    app = typer.Typer(
        name="pratique",
        help="Quarantine language models on evidence, and readmit them on a signature.",
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(_before_any_command)
    own = [module for module, names in _DAILY.items() if command in names]
    for name in own or dict.fromkeys([*_DAILY, *(each.name for each in iter_modules(commands.__path__))]):
        app.add_typer(import_module(f"{commands.__name__}.{name}").app)
    return app


def main() -> None:
    # A last search of all that was imported for garbage takes a tenth of a second.
    atexit.register(gc.freeze)
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8", errors="backslashreplace")
    keep_requests_out_of_logs()
    try:
        build_app(next(iter(sys.argv[1:]), None))()
    except (PratiqueError, OSError) as error:
        about_file = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}"
        print(f"pratique: {about_file or error}", file=sys.stderr)
        sys.exit(BAD_INPUT)


def for_kubectl() -> None:
    """The program `kubectl_complete-pratique`, which kubectl runs with the words typed so far."""
    words = sys.argv[1:]
    # Like bash, kubectl takes one candidate a line.
    os.environ.update(
        _PRATIQUE_COMPLETE="complete_bash",
        COMP_WORDS=shlex.join(["pratique", *words]),
        COMP_CWORD=str(len(words)),
    )
    build_app()(prog_name="pratique")
