"""Asks two endpoints the same prompts."""

import asyncio
from collections.abc import Callable, Sequence

from pratique.comparison.comparer import Comparer
from pratique.errors import InputError
from pratique.interaction import Interaction, Message
from pratique.llm import CallFailed, ChatClient
from pratique.records.answers import Exchange, StoredRequest
from pratique.replay.asking import ReplayPrompt, listed, replay
from pratique.replay.requests import chat_messages, chat_settings

AT_ONCE = 15
"""The verdict is looked at after each batch of this size, so a plainly bad model is asked 30 at most."""
UNREACHABLE = 502

_WRONG_SETUP = (401, 403, 404, 429)


async def ask_both(
    comparer: Comparer,
    clients: tuple[ChatClient, ChatClient],
    prompts: Sequence[Interaction],
    advance: Callable[[int, int], None],
) -> None:
    """Stops early once the second is proved worse."""
    async with clients[0], clients[1]:
        for client in clients:
            client.model = client.model or await _only_model(client)
        for start in range(0, len(prompts), AT_ONCE):
            batch = prompts[start : start + AT_ONCE]
            results = await asyncio.gather(*(_ask_all(client, batch) for client in clients))
            # The second may fail later on, which is a result. Without the first there is nothing to compare.
            for answers, failures in results if start == 0 else results[:1]:
                _require_contact(answers, failures)
            if start == 0 and len(errors := results[0][1]) == len(batch):
                raise next(iter(errors.values()))
            await asyncio.to_thread(comparer.add, list(zip(results[0][0], results[1][0], strict=True)))
            advance(start + len(batch), len(prompts))
            if comparer.is_worse_already():
                return


async def _only_model(client: ChatClient) -> str:
    names = await client.models()
    if len(names) != 1:
        raise InputError(f"{client.url} serves {len(names)} models; name one with --model")
    return names[0]


def _require_contact(answers: list[Interaction], failures: dict[str, CallFailed]) -> None:
    """A wrong URL, key or name, or a spent quota, says nothing of a model, so it gives no verdict."""
    unheard = [each for each in failures.values() if each.status is None or each.status in _WRONG_SETUP]
    if len(unheard) == len(answers):
        raise unheard[0]


async def _ask_all(
    client: ChatClient, prompts: Sequence[Interaction]
) -> tuple[list[Interaction], dict[str, CallFailed]]:
    answers, failures = list(prompts), {}
    waiting = listed(ReplayPrompt(str(row), _exchange(each)) for row, each in enumerate(prompts))

    async def ask(prompt: ReplayPrompt) -> int:
        row, settings = int(prompt.id), chat_settings(prompt.exchange) | {"model": client.model}
        answers[row] = answer = _unanswered(prompts[row])
        try:
            (await client.chat(chat_messages(prompt.exchange), **settings)).fill(answer)
        except CallFailed as failure:
            failures[prompt.id], answer.status = failure, failure.status or UNREACHABLE
        else:
            failures.pop(prompt.id, None)
        return answer.status

    await replay("verification", waiting, ask, concurrency=client.concurrency)
    return answers, failures


def _exchange(prompt: Interaction) -> Exchange:
    sent = prompt.request
    return Exchange(
        messages=prompt.messages or [Message("user", prompt.query)],
        response="",
        context=prompt.context,
        params=prompt.params,
        request=StoredRequest(route=sent.route, body=sent.body) if sent else None,
    )


def _unanswered(prompt: Interaction) -> Interaction:
    """A file of prompts may be a whole log, whose answers and timings must not be carried over."""
    asked = (
        "id",
        "query",
        "messages",
        "context",
        "params",
        "request",
        "tools",
        "unreadable",
        "group",
        "label",
        "consent",
    )
    return Interaction(response="", **{name: getattr(prompt, name) for name in asked})
