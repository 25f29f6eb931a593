"""Calls a model that reads answers, in a form that it accepts, and not while it is failing."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any, TypeVar

from pratique.interaction import Message
from pratique.llm import CallFailed, Chat, ChatClient, Reply
from pratique.llm.vendors import connect
from pratique.profile.judge import Endpoint

FAILURES_BEFORE_COOL_DOWN = 3

Result = TypeVar("Result")


def client_for(settings: Endpoint, model: str, key: str | None, *, is_base: bool = True) -> ChatClient:
    return connect(
        settings.url,
        model,
        key,
        concurrency=settings.concurrency,
        timeout=settings.timeout_seconds,
        retries=1,
        is_base=is_base,
    )


class Caller:
    """Use it from one event loop."""

    def __init__(self, chat: Chat, title: str, cool_down_seconds: float) -> None:
        self._chat = chat
        self._title = title
        self._cool_down_seconds = cool_down_seconds
        self._slots = asyncio.Semaphore(chat.concurrency)
        self._failures = 0
        self._resumes_at = 0.0
        self._takes_schema = self._takes_system = True

    async def call(self, call: Callable[[], Awaitable[Result]]) -> Result:
        async with self._slots:
            if monotonic() < self._resumes_at:
                raise CallFailed(f"{self._title} is cooling down after failed calls")
            try:
                result = await call()
            except CallFailed as failure:
                self._failures += not failure.is_rejection
                if self._failures >= FAILURES_BEFORE_COOL_DOWN:
                    self._resumes_at = monotonic() + self._cool_down_seconds
                raise
            self._failures = 0
            return result

    async def ask(
        self,
        messages: list[Message],
        response_format: dict[str, Any] | None = None,
        max_tokens: int | None = None,
    ) -> Reply:
        """A schema or a system message that the server rejects, as for some reasoning models, is dropped."""
        return await self.call(lambda: self._ask(messages, response_format, max_tokens))

    async def aclose(self) -> None:
        await self._chat.aclose()

    async def _ask(
        self, messages: list[Message], response_format: dict[str, Any] | None, max_tokens: int | None
    ) -> Reply:
        schema = response_format if self._takes_schema else None
        has_system = messages[0].role == "system"
        if has_system and not self._takes_system:
            messages, has_system = [Message("user", "\n\n".join(each.content for each in messages))], False
        try:
            return await self._chat.chat(
                messages, temperature=0, response_format=schema, max_tokens=max_tokens
            )
        except CallFailed as failure:
            cause = str(failure).lower() if failure.is_rejection else ""
            if schema and ("response_format" in cause or "schema" in cause):
                self._takes_schema = False
            elif has_system and "role" in cause:
                self._takes_system = False
            else:
                raise
        return await self._ask(messages, schema, max_tokens)
