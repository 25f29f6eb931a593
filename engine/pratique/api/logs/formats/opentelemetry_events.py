"""OpenTelemetry's GenAI events: log records that hold the text which a call's span leaves out."""

from collections.abc import Iterator

from msgspec import Struct

from pratique.api.logs.formats import Fields, Format, exchange
from pratique.api.logs.formats.opentelemetry import CHOICE, has_text, is_message, message_of, read_span
from pratique.api.logs.spans import Span, is_log_record, log_records_in
from pratique.protocols.codec import Json

_DETAILS = "gen_ai.client.inference.operation.details"


class _Prompt(Struct):
    """The messages that have been logged under one span, or under none, since it last had no open call."""

    messages: list[Json] = []
    calls: int = 0
    is_mixed: bool = False
    """Calls may have overlapped, and then there is no telling which answer is to which messages."""

    def add(self, message: Json) -> None:
        last, role = self.messages[-1]["role"] if self.messages else None, message["role"]
        if last is None or (role == "system" and last != "system") or role == last == "user":
            self.calls += 1
            self.is_mixed |= self.calls > 1
        self.messages.append(message)


class OpenTelemetryEvents(Format):
    name = "OpenTelemetry GenAI events"
    columns = ("resourceLogs", "event_name", "body")

    def __init__(self) -> None:
        self._prompts: dict[str, _Prompt] = {}

    def recognises(self, row: Fields) -> bool:
        return "resourcelogs" in row or is_log_record(row)

    def translate(self, row: Fields) -> Iterator[Json | str]:
        for record in log_records_in(row):
            [(name, body)], span = record.events, record.columns["parent"]
            if name == _DETAILS and (call := read_span(record)):
                yield call
            elif is_message(name):
                self._prompts.setdefault(span, _Prompt()).add(message_of(name, body))
            elif name == CHOICE and not body.get("index"):
                yield self._call(record, message_of(name, body))
            else:
                yield "further choices" if name == CHOICE else "log records that are not a model's answer"

    def _call(self, record: Span, answer: Json) -> Json:
        span = record.columns["parent"]
        prompt = self._prompts.pop(span, _Prompt())
        if prompt.calls > 1:
            self._prompts[span] = _Prompt([], prompt.calls - 1, True)
        answered = [answer] if has_text([answer]) else None
        call = record.columns | exchange(prompt.messages if has_text(prompt.messages) else None, answered)
        # A prompt may have two user messages in a row. Only a second answer under its span shows an overlap.
        return call | {"if_overlapped": exchange(None, answered)} if prompt.is_mixed else call
