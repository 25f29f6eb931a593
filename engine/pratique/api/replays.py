"""Carries out a replay order on a Python function."""

import inspect
import logging
from functools import partial

from pratique.api.recorder import Recorder
from pratique.interaction import Interaction
from pratique.ledger.replays import Replays
from pratique.llm import CallableChat, CallFailed, ModelFunction
from pratique.records.answers import Exchange
from pratique.records.replays import ReplayOrder
from pratique.replay.asking import ReplayPrompt, replay
from pratique.replay.requests import chat_messages, chat_settings, interaction_of
from pratique.score.scorer import Stamp
from pratique.tasks import run_blocking

FAILED = 500

log = logging.getLogger(__name__)


def carry_out(recorder: Recorder, model: ModelFunction, order_id: str) -> None:
    """Does nothing if the gate has no such order, as when it refused the request for probation."""
    for order in recorder.ledger.standing(recorder.name).replays:
        if order.id == order_id:
            recorder.declare_checks(order.revision, order.lane)
            run_blocking(_carry_out(recorder, model, order))


async def _carry_out(recorder: Recorder, model: ModelFunction, order: ReplayOrder) -> None:
    replays, asked = Replays(recorder.ledger), set()

    async def next_prompt() -> ReplayPrompt | None:
        prompt = replays.next_prompt(recorder.name, order.lane, order.id, order.revision)
        return None if prompt is None or prompt.id in asked else prompt

    async def ask(prompt: ReplayPrompt) -> int:
        asked.add(prompt.id)
        interaction = await _ask(model, prompt.exchange, recorder.name)
        recorder.write(
            recorder.score([interaction], Stamp(lane=order.lane, attempt=order.id, replay=prompt.id))
        )
        return interaction.status

    await replay(order.lane, next_prompt, ask, tries=1)


async def _ask(model: ModelFunction, exchange: Exchange, name: str) -> Interaction:
    interaction = interaction_of(exchange, name)
    function = partial(model, **chat_settings(exchange)) if _takes_settings(model) else model
    try:
        async with CallableChat(function) as chat:
            (await chat.chat(chat_messages(exchange))).fill(interaction)
    except CallFailed as failure:
        log.warning("probation of %s: %s", name, failure)
        interaction.status = FAILED
    return interaction


def _takes_settings(model: ModelFunction) -> bool:
    try:
        return any(each.kind is each.VAR_KEYWORD for each in inspect.signature(model).parameters.values())
    except ValueError:
        return False
