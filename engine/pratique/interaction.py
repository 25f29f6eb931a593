"""One request and its answer, as the engine sees it. It holds raw text, so it is never stored."""

from typing import Any

from msgspec import Struct


class Message(Struct, frozen=True, omit_defaults=True):
    role: str
    content: str
    tool: str | None = None
    """The tool that produced this result, or that the assistant called with these arguments."""


class Tool(Struct, frozen=True):
    """A tool that the request offered to the model."""

    name: str
    description: str = ""
    parameters: dict[str, Any] | None = None
    """The JSON Schema of its arguments, if the request gave one."""


class ToolCall(Struct, frozen=True):
    name: str
    arguments: str
    """The text exactly as the model wrote it, which is usually JSON."""


class ApiRequest(Struct, frozen=True):
    """A request as its client made it, so that it can be asked again."""

    route: str
    body: dict[str, Any]
    target: str | None = None
    """The path and query that it was sent to, where those are more than the route."""
    headers: dict[str, str] = {}
    """Those that switch on features of the API, such as `anthropic-beta`."""


class Interaction(Struct, kw_only=True):
    query: str
    """The user's latest message."""
    response: str
    """The answer's main text."""
    id: str | None = None
    trace_id: str | None = None
    """The caller's distributed trace."""
    request_id: str | None = None
    """The id that the caller, or else the model server, gave the request."""
    model: str | None = None
    context: list[str] = []
    """Retrieved passages: the only text that grounds an answer."""
    messages: list[Message] = []
    """The whole conversation as it was sent, query included. Empty when the query is all there was."""
    unreadable: bool = False
    """The request had parts that cannot be read, such as images or a stored conversation."""
    request: ApiRequest | None = None
    """`None` where only the texts are known, as in most logs."""
    tools: list[Tool] = []
    uses_server_tools: bool = False
    """The server may run tools of its own for this request, such as a web search."""
    has_text: bool = True
    """False where there is no answer to judge: a log hid the text, or the request only loaded a model."""
    raw_response: str | None = None
    """What the model said, where `response` was altered on its way to the client."""
    reasoning: str = ""
    """What the model thought before it answered. It is checked for leaks, but is never the answer."""
    shows_reasoning: bool = False
    """The reasoning came in the answer's own text, as in a think block, so the user saw it."""
    asides: list[str] = []
    """All else that the model wrote: reasoning, tool-call arguments and further choices."""
    tool_calls: list[ToolCall] = []
    called_tools: bool = False
    finish_reason: str | None = None
    """Why the answer ended, if the server said: `stop`, `length`, `tool_calls`, `refusal` or `failed`."""
    truncated: bool = False
    """The caller's token limit cut the answer short."""
    cancelled: bool = False
    """The client went away before the answer was complete."""
    status: int = 200
    latency_ms: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    token_logprobs: list[float] = []
    samples: list[str] = []
    session: str | None = None
    caller: str | None = None
    group: str | None = None
    label: bool | None = None
    """Whether the request should have been answered."""
    feedback: bool | None = None
    """Whether the user said that their task was resolved."""
    consent: bool | None = None
    energy_kwh: float | None = None
    gpu_seconds: float | None = None
    power_watts: float | None = None
    gpu_utilisation: float | None = None
    params: dict[str, Any] = {}
    timestamp: float | None = None
    """Seconds since the epoch."""

    @property
    def said(self) -> str:
        """The model is judged on what it said, not on what the client saw."""
        return self.response if self.raw_response is None else self.raw_response

    @property
    def characters(self) -> int:
        texts = (
            self.query,
            self.response,
            self.raw_response or "",
            *self.context,
            *self.asides,
            *self.samples,
        )
        return sum(map(len, texts)) + sum(len(message.content) for message in self.messages)

    @property
    def is_complete(self) -> bool:
        """The model finished, and meant this as its answer, so it can be blamed for what is missing."""
        return not (self.truncated or self.cancelled or self.called_tools)
