"""`pratique crds` and `pratique convert`."""

from pathlib import Path
from typing import Annotated

import typer

from pratique_cli.options import Context, Kubeconfig, Namespace

COMMENT_WIDTH = 110

app = typer.Typer()


@app.command()
def convert(
    source: Annotated[
        str | None,
        typer.Argument(metavar="KIND/NAME", help="Or a file that holds one workload."),
    ] = None,
    files: Annotated[
        list[Path] | None,
        typer.Option(
            "--filename",
            "-f",
            help="A file or folder to look in, and not the cluster; - is standard input. Repeatable.",
        ),
    ] = None,
    profile: Annotated[str, typer.Option(help="The name of the DomainProfile to hold it to.")] = "generic",
    name: Annotated[str | None, typer.Option(help="The ModelDeployment's. Default: NAME-guarded.")] = None,
    model: Annotated[str | None, typer.Option(help="The served name. Default: from the arguments.")] = None,
    port: Annotated[int | None, typer.Option(help="The server's port. Default: from the container.")] = None,
    attach: Annotated[bool, typer.Option("--attach", help="Leave a Deployment its pods.")] = False,
    namespace: Namespace = None,
    context: Context = None,
    kubeconfig: Kubeconfig = None,
) -> None:
    """Print a ModelDeployment for an existing workload.

    It runs beside a Deployment, and can take over from it. It attaches to the pods of a StatefulSet,
    LeaderWorkerSet, InferenceService, LLMInferenceService, Rollout or Pod.
    The comments at its top say what to see to.
    """
    import asyncio
    import textwrap

    from pratique_cli import workloads
    from pratique_operator.convert.attached import convert_attached
    from pratique_operator.convert.containers import mapping
    from pratique_operator.convert.deployment import convert_deployment
    from pratique_operator.yaml_text import as_yaml

    wanted = workloads.workload_named(source)
    if source and not wanted:
        if files or not (source == "-" or Path(source).exists()):
            raise typer.BadParameter(f"{source} is neither deployment/NAME nor the one file to read")
        files = [Path(source)]
    if files:
        found = workloads.in_files(files, wanted)
    elif wanted:
        found = asyncio.run(workloads.in_cluster(wanted, namespace, context, kubeconfig))
    else:
        raise typer.BadParameter("give deployment/NAME, or a file")
    converter = convert_attached if attach or found.body["kind"] != "Deployment" else convert_deployment
    if namespace:
        found.body["metadata"] = mapping(found.body, "metadata") | {"namespace": namespace}
    manifest, notes = converter(*found, profile=profile, name=name, model=model, port=port)
    for note in notes:
        typer.echo(
            textwrap.fill(
                " ".join(note.split()), COMMENT_WIDTH, initial_indent="# - ", subsequent_indent="#   "
            )
        )
    typer.echo(as_yaml(manifest), nl=False)


@app.command()
def crds() -> None:
    """Print the CustomResourceDefinitions."""
    from pratique_operator.resources.crds import RESOURCES, definition
    from pratique_operator.yaml_text import as_yaml

    typer.echo("---\n".join(as_yaml(definition(resource)) for resource in RESOURCES), nl=False)
