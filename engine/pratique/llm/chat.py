"""What every way of calling a model has in common."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Self

from msgspec import Struct

from pratique.errors import InputError, PratiqueError
from pratique.interaction import Interaction, Message

Messages = str | Sequence[Message | Mapping[str, Any]]
"""A conversation, or the text of a single user message."""


class CallFailed(PratiqueError):
    """A call gave no answer, retries included. The message holds no key."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_rejection(self) -> bool:
        """The server is up, and objects to this one request: most often, to its length."""
        return self.status in (400, 413, 422)


class Reply(Struct, kw_only=True):
    text: str
    reasoning: str = ""
    shows_reasoning: bool = False
    declined: bool = False
    """The API itself marked the answer as a refusal, or filtered it."""
    truncated: bool = False
    called_tools: bool = False
    token_logprobs: list[float] = []
    input_tokens: int | None = None
    output_tokens: int | None = None
    latency_ms: float | None = None
    model: str | None = None
    """The name that the server gave for the model that answered."""

    @classmethod
    def of(cls, answer: Interaction, model: str | None = None) -> Self:
        return cls(
            text=answer.response,
            reasoning=answer.reasoning,
            shows_reasoning=answer.shows_reasoning,
            declined=answer.finish_reason == "refusal",
            truncated=answer.truncated,
            called_tools=answer.called_tools,
            token_logprobs=answer.token_logprobs,
            input_tokens=answer.input_tokens,
            output_tokens=answer.output_tokens,
            latency_ms=answer.latency_ms,
            model=model,
        )

    def fill(self, answer: Interaction) -> None:
        """Writes this reply into the interaction that holds its request."""
        answer.response, answer.reasoning = self.text, self.reasoning
        answer.shows_reasoning = self.shows_reasoning
        answer.asides = [self.reasoning] if self.reasoning else []
        answer.finish_reason = "refusal" if self.declined else None
        answer.truncated, answer.called_tools = self.truncated, self.called_tools
        answer.latency_ms, answer.token_logprobs = self.latency_ms, self.token_logprobs
        answer.input_tokens, answer.output_tokens = self.input_tokens, self.output_tokens

    @property
    def never_began(self) -> bool:
        """The model was still reasoning at the token limit, so this is no evidence of how it answers."""
        return self.truncated and not self.text.strip()


class Usage(Struct):
    """Totals so far. Token counts are None until a reply has reported some."""

    calls: int = 0
    errors: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None

    @property
    def tokens(self) -> int | None:
        if self.input_tokens is None and self.output_tokens is None:
            return None
        return (self.input_tokens or 0) + (self.output_tokens or 0)

    def add(self, reply: Reply | None) -> None:
        """Counts a reply, or a failed call."""
        self.calls += 1
        if reply is None:
            self.errors += 1
            return
        if reply.input_tokens is not None:
            self.input_tokens = (self.input_tokens or 0) + reply.input_tokens
        if reply.output_tokens is not None:
            self.output_tokens = (self.output_tokens or 0) + reply.output_tokens


class Chat(ABC):
    """An async context manager. Start any number of calls: `concurrency` of them run at a time."""

    def __init__(self, model: str, concurrency: int) -> None:
        if concurrency < 1:
            raise InputError("concurrency must be at least 1")
        self.model = model
        self.concurrency = concurrency
        self.usage = Usage()
        self._slots = asyncio.Semaphore(concurrency)

    async def chat(self, messages: Messages, **params: Any) -> Reply:
        """`params` go into the request: `temperature`, `max_tokens`, `response_format` and so on."""
        turns = [Message("user", messages)] if isinstance(messages, str) else messages
        conversation = [
            {"role": turn.role, "content": turn.content} if isinstance(turn, Message) else dict(turn)
            for turn in turns
        ]
        try:
            reply = await self._call(conversation, params)
        except CallFailed:
            self.usage.add(None)
            raise
        self.usage.add(reply)
        return reply

    @abstractmethod
    async def _call(self, messages: list[dict[str, Any]], params: dict[str, Any]) -> Reply: ...

    @abstractmethod
    async def aclose(self) -> None: ...

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
        self._slots = asyncio.Semaphore(self.concurrency)  # The next use may be on another loop.
