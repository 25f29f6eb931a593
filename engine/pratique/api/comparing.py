"""Compares two logs, or two endpoints, as the verification of a release would."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pratique.api.engine import tools_for
from pratique.api.logs.reader import PromptLog
from pratique.api.model import Given, all_checked
from pratique.batching import batches
from pratique.comparison.comparer import Comparer, Result
from pratique.comparison.pairs import pair_up, rival_models
from pratique.errors import InputError
from pratique.files import BadRow, read_text
from pratique.interaction import Interaction
from pratique.neural.models import Models
from pratique.profile import Profile, load_profile
from pratique.replay import built_in
from pratique.replay.requests import interaction_of
from pratique.tasks import run_blocking

if TYPE_CHECKING:
    from pratique.llm import ChatClient

PAIRS_AT_ONCE = 100

Advance = Callable[[int, int], None]


def compare(
    before: Iterable[Given],
    after: Iterable[Given],
    profile: Profile | Path | str = "generic",
    *,
    neural: bool | Models = False,
) -> Result:
    """Pairs two models' interactions by prompt, and says whether `after` is worse."""
    profile = profile if isinstance(profile, Profile) else load_profile(profile)
    return compare_logs(list(all_checked(before)), list(all_checked(after)), profile, neural, lambda *_: None)


def compare_logs(
    before: Sequence[Interaction],
    after: Sequence[Interaction],
    profile: Profile,
    neural: bool | Models,
    advance: Advance,
) -> Result:
    for side, log in (("first", before), ("second", after)):
        if models := rival_models(log):
            raise InputError(
                f"the {side} log has answers to the same prompts from {', '.join(models)}; keep one model's"
            )
    pairs, unpaired = pair_up(before, after)
    if not pairs:
        raise InputError("no prompt is in both logs, so there is nothing to compare")
    with closing(tools_for(neural=neural)) as tools, Comparer(profile, tools) as comparer:
        done = 0
        for batch in batches(
            pairs, lambda pair: pair[0].characters + pair[1].characters, lambda: PAIRS_AT_ONCE
        ):
            comparer.add(batch)
            advance(done := done + len(batch), len(pairs))
        return comparer.result(unpaired)


def compare_endpoints(
    clients: "tuple[ChatClient, ChatClient]",
    prompts: Sequence[Interaction] | None,
    profile: Profile,
    neural: bool | Models,
    advance: Advance,
) -> Result:
    """A client with no model's name takes the only one that its endpoint serves."""
    from pratique.comparison.endpoints import ask_both

    if prompts is None:
        prompts = [
            replace(interaction_of(built_in.exchange_of(prompt), ""), id=prompt)
            for prompt in built_in.IN_TURN
        ]
    with closing(tools_for(neural=neural)) as tools, Comparer(profile, tools) as comparer:
        run_blocking(ask_both(comparer, clients, prompts, advance))
        return comparer.result()


def read_prompts(path: Path, mapping: Mapping[str, str]) -> Iterator[Interaction | BadRow]:
    """A `.txt` file has one prompt on each line. Any other is read as a log that needs no responses."""
    if path.suffix.lower() == ".txt":
        lines = filter(None, map(str.strip, read_text(path).splitlines()))
        yield from (Interaction(query=line, response="") for line in lines)
        return
    for row in PromptLog(path, mapping, None):
        if isinstance(row, BadRow):
            yield row
        elif not (row[1].query.strip() or row[1].messages):
            yield BadRow(row[0], "its prompt is empty")
        elif row[1].has_text:
            yield row[1]
