"""`pratique compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pratique_cli.options import BAD_INPUT, CHECK_FAILED, Json, Neural, ProfileName

if TYPE_CHECKING:
    from collections.abc import Iterable

    from pratique.files import BadRow
    from pratique.interaction import Interaction
    from pratique.llm import ChatClient

app = typer.Typer()

CONCURRENCY = 4
ANSWER_SECONDS = 600


@app.command()
def compare(
    before: Annotated[str, typer.Argument(help="A log or a URL: what serves now.")],
    after: Annotated[str, typer.Argument(help="A log or a URL: the candidate.")],
    prompts: Annotated[
        Path | None,
        typer.Option(help="What to ask two URLs.  [default: the built-in prompts]", dir_okay=False),
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", help="The model's name at both URLs. Give it twice for one name at each."),
    ] = None,
    before_key: Annotated[str | None, typer.Option(envvar="PRATIQUE_BEFORE_KEY", help="Its API key.")] = None,
    after_key: Annotated[str | None, typer.Option(envvar="PRATIQUE_AFTER_KEY", help="Its API key.")] = None,
    profile: ProfileName = "generic",
    columns: Annotated[
        list[str] | None, typer.Option("--map", metavar="FIELD=COLUMN", help="A field that has another name.")
    ] = None,
    neural: Neural = False,
    html: Annotated[
        Path | None, typer.Option(help="Also write the result as a page.", dir_okay=False)
    ] = None,
    as_json: Json = False,
) -> None:
    """Say whether AFTER is worse than BEFORE on the same prompts.

    Exits with 1 if it is, and otherwise with 2 if a row could not be read.
    """
    from pratique.api import comparing
    from pratique.api.logs import read_log
    from pratique.comparison.page import page
    from pratique.errors import InputError
    from pratique.files import parse_mapping
    from pratique.profile import load_profile
    from pratique_cli.progress import bar
    from pratique_cli.views import releases, terminal

    mapping, rules, bad_rows = parse_mapping(columns or []), load_profile(profile), list[str]()
    if html and not html.parent.is_dir():
        raise InputError(f"--html {html}: there is no such folder")
    if html and html.resolve() in (Path(each).resolve() for each in (before, after, prompts) if each):
        raise InputError(f"--html {html}: that would overwrite an input")
    are_urls = [side.strip().startswith(("http://", "https://")) for side in (before, after)]
    if any(are_urls) != all(are_urls):
        raise InputError("give two logs, or two URLs that start with http:// or https://")
    if all(are_urls):
        clients = _clients((before, after), models or [""], (before_key, after_key))
        before, after = (client.url for client in clients)
        asked = _rows(prompts, comparing.read_prompts(prompts, mapping), bad_rows) if prompts else None
        with bar("Asking") as advance:
            result = comparing.compare_endpoints(clients, asked, rules, neural, advance)
    else:
        if prompts or models:
            raise InputError(
                "--prompts and --model are for two URLs; logs hold their own prompts and answers"
            )
        first, second = (_rows(Path(log), read_log(log, mapping), bad_rows) for log in (before, after))
        with bar("Scoring") as advance:
            result = comparing.compare_logs(first, second, rules, neural, advance)
    if html:
        html.write_text(page(result, before, after), encoding="utf-8")
    if as_json:
        terminal.print_json(result)
    else:
        releases.show_result(result)
    if result.verdict == "worse" or bad_rows:
        raise typer.Exit(CHECK_FAILED if result.verdict == "worse" else BAD_INPUT)


def _clients(
    urls: tuple[str, str], models: list[str], keys: tuple[str | None, str | None]
) -> "tuple[ChatClient, ChatClient]":
    from pratique.errors import InputError
    from pratique.llm import ChatClient

    if len(models) > len(urls):
        raise InputError("give --model once for both URLs, or twice for one name at each")
    first, second = (
        ChatClient(url, model, key, concurrency=CONCURRENCY, timeout=ANSWER_SECONDS, retries=0)
        for url, model, key in zip(urls, (models[0], models[-1]), keys, strict=True)
    )
    return first, second


def _rows(
    file: Path, rows: "Iterable[Interaction | tuple[int, Interaction] | BadRow]", bad_rows: list[str]
) -> "list[Interaction]":
    from pratique.errors import InputError
    from pratique.files import BadRow
    from pratique_cli.commands.score import MAP_HINT
    from pratique_cli.views.scoring import Progress

    found, progress = [], Progress(file)
    for row in rows:
        if isinstance(row, BadRow):
            progress.bad_row(row)
            bad_rows.append(row.cause)
        else:
            found.append(row[1] if isinstance(row, tuple) else row)
    progress.finish()
    if not found:
        raise InputError(f"{file}: no interactions{MAP_HINT if progress.bad_rows else ''}")
    return found
