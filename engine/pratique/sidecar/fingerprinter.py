"""Reads the model's fingerprint when the pod starts, and again every hour."""

import asyncio
import logging
import time
from hashlib import sha256
from itertools import pairwise
from statistics import fmean
from typing import Any

import msgspec
from msgspec import Struct

from pratique.interaction import Message
from pratique.protocols import codec
from pratique.records import Fingerprinted
from pratique.records.answers import Exchange, StoredRequest
from pratique.records.fingerprints import Probe
from pratique.replay.asking import ReplayPrompt, listed, replay
from pratique.replay.requests import request_for
from pratique.score.fingerprints import distance, mean_of
from pratique.sidecar.errors import RelayError
from pratique.sidecar.gate_state import GateState
from pratique.sidecar.relay.upstream import Upstream
from pratique.sidecar.settings import Settings
from pratique.sidecar.shipping.shipper import Shipper

# Each has many plausible openings, so that the likely first tokens are well clear of rounding.
PROMPTS = (
    "Name an animal.",
    "Write the first line of a story.",
    "Suggest something to cook.",
    "Say one word.",
    "Describe a city.",
    "Give me a piece of advice.",
    "Pick a number.",
    "What comes to mind when you think of rain?",
)
REPEATS = 3
LEAST_LOGPROB = -15
"""Anything less likely is mostly noise, and some servers write it as minus infinity."""
ANSWER_SECONDS = 120
RETRY_SECONDS = 300
WATCH_SECONDS = 1
TIMED_OUT = 408

_TEXT = {"temperature": 0, "max_tokens": 16}
# Servers differ in how many log-probabilities they allow, and some give none.
_WAYS = [
    *({"temperature": 0, "max_tokens": 1, "logprobs": True, "top_logprobs": top} for top in (10, 5)),
    _TEXT,
]

log = logging.getLogger(__name__)


class _Token(Struct):
    token: str = ""
    logprob: float | None = None
    top_logprobs: "list[_Token] | None" = None


class _Logprobs(Struct):
    content: list[_Token] | None = None


class _Choice(Struct):
    message: dict[str, Any] = {}
    logprobs: _Logprobs | None = None


class _Completion(Struct):
    choices: list[_Choice]


class _Unread(Exception):
    """The server gave no completion."""


class Fingerprinter:
    def __init__(self, settings: Settings, gate: GateState, upstream: Upstream, shipper: Shipper) -> None:
        self._settings = settings
        self._gate = gate
        self._upstream = upstream
        self._shipper = shipper
        self.stream = shipper.stream

    async def run(self) -> None:
        """A server that was down is read again when it is back, since it may have loaded something else."""
        due = 0.0
        while True:
            fence = self._gate.fence
            if not self._upstream.ready.is_set():
                await self._upstream.ready.wait()
                due = 0
            elif self._every and fence and fence.phase == "Active" and time.monotonic() >= due:
                was_read = await self.read()
                due = time.monotonic() + (self._every if was_read else min(self._every, RETRY_SECONDS))
            await asyncio.sleep(min(WATCH_SECONDS, self._every or WATCH_SECONDS))

    async def read(self) -> bool:
        """Sends a reading to the ledger, unless fingerprints are off or the server gives none."""
        if not self._every:
            return False
        name = self._gate.routing.served_model or await self._upstream.model_name(self._settings.model)
        for way in _WAYS:
            prompts = [_prompt(query, {"model": name} | way) for query in PROMPTS]
            try:
                # The first goes alone, so that a server which rejects these settings is asked only once.
                rounds = [await self._ask(prompts[:1]) + await self._ask(prompts[1:])]
                if not any(probe.tokens or probe.text for probe in rounds[0]):
                    continue
                rounds += [await self._ask(prompts) for _ in range(REPEATS - 1)]
            except _Unread as error:
                if error.args[0] in (400, 422):
                    continue
                log.warning("the model's fingerprint cannot be read: it answered %s", error)
                return False
            gaps = [gap for pair in pairwise(rounds) if (gap := distance(*pair)) is not None]
            reading = Fingerprinted(
                probes=[mean_of(repeats) for repeats in zip(*rounds, strict=True)],
                noise=round(min(fmean(gaps or [0]), -LEAST_LOGPROB), 3),
                revision=self._settings.revision,
                lane=self._settings.lane,
                stream=self.stream,
            )
            self._shipper.add(reading)
            return True
        return False

    @property
    def _every(self) -> float:
        return self._gate.rules.profile.spec.evidence.fingerprint_seconds if self._gate.rules else 0

    async def _ask(self, prompts: list[ReplayPrompt]) -> list[Probe]:
        replies: dict[str, tuple[int, bytes]] = {}

        async def ask(prompt: ReplayPrompt) -> int:
            replies[prompt.id] = await self._send(request_for(prompt.exchange, ""))
            return replies[prompt.id][0]

        await replay("fingerprint", listed(prompts), ask, concurrency=len(prompts))
        return [_probe(*replies[each.id], each.exchange.params) for each in prompts]

    async def _send(self, request: StoredRequest) -> tuple[int, bytes]:
        """No guard reads the reply, of which only digests are kept."""
        headers, body = {"Content-Type": "application/json"}, msgspec.json.encode(request.body)
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                response = await self._upstream.send("POST", request.route, headers, body, is_own=True)
                return response.status, await response.read()
        except RelayError as error:
            return error.status, b""
        except TimeoutError:
            return TIMED_OUT, b""


def _prompt(query: str, settings: dict[str, Any]) -> ReplayPrompt:
    return ReplayPrompt(query, Exchange(messages=[Message("user", query)], response="", params=settings))


def _probe(status: int, reply: bytes, settings: dict[str, Any]) -> Probe:
    if status != 200:
        raise _Unread(status)
    try:
        [choice, *_] = msgspec.convert(codec.decode(reply), _Completion).choices
    except (ValueError, RecursionError):
        raise _Unread("with no completion") from None
    if "logprobs" not in settings:
        text = str(choice.message.get("content") or "").strip()
        return Probe({}, _digest(text) if text else None)
    first = (choice.logprobs.content or [_Token()])[0] if choice.logprobs else _Token()
    known = ((each.token, each.logprob) for each in reversed(first.top_logprobs or []))
    return Probe({_digest(token): max(LEAST_LOGPROB, value) for token, value in known if value is not None})


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:8]
