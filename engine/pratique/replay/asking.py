"""The one routine that asks a revision a set of prompts."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable

from msgspec import Struct

from pratique.records.answers import Exchange
from pratique.records.base import Lane
from pratique.records.replays import TRIES, is_worth_retrying

RETRY_SECONDS = 1.0


class ReplayPrompt(Struct):
    """A prompt to ask, with invented values in place of its masks."""

    id: str
    """The id of the stored answer that it comes from, or of a built-in prompt."""
    exchange: Exchange
    wait: float = 0
    """The seconds to wait first, which keeps all the sidecars together within the order's rate."""


def listed(prompts: Iterable[ReplayPrompt]) -> Callable[[], Awaitable[ReplayPrompt | None]]:
    """A source for `replay`, of prompts that no ledger hands out."""
    waiting = iter(prompts)

    async def next_prompt() -> ReplayPrompt | None:
        return next(waiting, None)

    return next_prompt


async def replay(
    lane: Lane,
    next_prompt: Callable[[], Awaitable[ReplayPrompt | None]],
    ask: Callable[[ReplayPrompt], Awaitable[int]],
    *,
    concurrency: int = 1,
    tries: int = TRIES,
) -> None:
    """Asks prompts until there are none left. `ask` records the answer and gives its status."""
    in_hand: set[str] = set()

    async def work() -> None:
        while prompt := await next_prompt():
            if prompt.id in in_hand:  # The answer is slow, so the ledger has taken it for lost.
                continue
            in_hand.add(prompt.id)
            await asyncio.sleep(prompt.wait)
            for tried in range(1, tries + 1):
                if not is_worth_retrying(lane, await ask(prompt)) or tried == tries:
                    break
                await asyncio.sleep(RETRY_SECONDS * tried)
            in_hand.remove(prompt.id)

    async with asyncio.TaskGroup() as workers:
        for _ in range(concurrency):
            workers.create_task(work())
