"""The models that a command works on: those of a cluster, or of one ledger file."""

import gc
from collections.abc import Awaitable, Callable
from functools import wraps
from inspect import Parameter, signature
from typing import TYPE_CHECKING, Any

from pratique_cli.imports import leaving_out
from pratique_cli.options import Context, Kubeconfig, LedgerFile, Namespace

if TYPE_CHECKING:
    from contextlib import AbstractAsyncContextManager
    from pathlib import Path

    from pratique_cli.fleet.base import Fleet

WHERE = {"ledger": LedgerFile, "namespace": Namespace, "context": Context, "kubeconfig": Kubeconfig}


def open_fleet(
    ledger: "Path | None", namespace: str | None, context: str | None, kubeconfig: "Path | None"
) -> "AbstractAsyncContextManager[Fleet]":
    if ledger is not None:
        from pratique_cli.fleet.file import open_file

        return open_file(ledger)
    with leaving_out("kubernetes", "kubernetes.aio", "kubernetes.aio.utils"):  # They load two more clients.
        from pratique_cli.fleet.cluster import open_cluster

    return open_cluster(namespace, context, kubeconfig)


def on_fleet(command: Callable[..., Awaitable[None]]) -> Callable[..., None]:
    """Gives a command the options that say where its models are, and a `Fleet` as its first argument.

    A command may declare `ledger` itself, to take it as an argument.
    """
    _, *own = signature(command).parameters.values()
    added = [name for name in WHERE if name not in (parameter.name for parameter in own)]

    @wraps(command)
    def run(**given: Any) -> None:
        gc.set_threshold(200_000)  # Imports are most of the work, and make many objects that all stay.
        import asyncio

        async def within_fleet() -> None:
            async with open_fleet(**{name: given[name] for name in WHERE}) as fleet:
                await command(fleet, **{name: value for name, value in given.items() if name not in added})

        asyncio.run(within_fleet())

    where = [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=WHERE[name]) for name in added]
    run.__signature__ = signature(command).replace(parameters=[*own, *where])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *where)}
    del run.__wrapped__
    return run
