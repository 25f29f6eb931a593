"""Ollama's own chat and generate APIs."""

from pratique.interaction import Interaction
from pratique.protocols.base import (
    ECHOES,
    ApiProtocol,
    Json,
    Part,
    count,
    note_finish,
    note_logprobs,
    slots_in,
)
from pratique.protocols.conversation import Conversation, as_response_format

_NOT_TEXT = ("created_at", "done_reason", "remote_model", "remote_host", "context", "image")
_ANSWER = (("message", "content"), ("response",))
_LOADING = ("load", "unload")


class OllamaChat(ApiProtocol):
    route = "/api/chat"
    input_field = "messages"
    echoes = ECHOES | {"context"}  # The tokens of the prompt and the answer.
    stream_type = "application/x-ndjson"

    def read_request(self, body: Json) -> Interaction:
        conversation = Conversation(self.route, body)
        self._add_input(body, conversation)
        options, format = body.get("options") or {}, body.get("format")
        limit = options.get("num_predict")
        renamed = options | {"max_tokens": limit if isinstance(limit, int) and limit > 0 else None}
        wanted = (
            {"type": "json_schema", "schema": format} if isinstance(format, dict) else {"type": "json_object"}
        )
        return conversation.interaction(body | renamed, as_response_format(wanted if format else None))

    def is_reply(self, fields: Json) -> bool:
        return isinstance(fields.get("done"), bool) and "message" in fields

    def read_whole(self, reply: Json, interaction: Interaction) -> Part:
        part = self.read_event(reply, interaction)
        if reply.get("done") is False:
            note_finish("failed", interaction)
        return part

    def read_event(self, event: Json, interaction: Interaction) -> Part:
        part = Part(has_tokens=bool(event.get("logprobs")), ends=bool(event.get("done")))
        for slot in slots_in(event, 0):
            if slot.path in _ANSWER:
                slot.role = "answer"
            elif slot.role != "reasoning":
                slot.is_whole = True
            if "tool_calls" in slot.path:
                # Each call comes whole, and older servers give every one the same index.
                slot.call = (event.get("created_at"), *slot.path[:-1])
            if slot.path[0] not in _NOT_TEXT:
                part.slots.append(slot)
        note_logprobs([token.get("logprob") for token in event.get("logprobs") or ()], interaction)
        if reason := event.get("done_reason"):
            note_finish(reason, interaction)
            interaction.has_text = reason not in _LOADING
            interaction.input_tokens = count(event, "prompt_eval_count")
            interaction.output_tokens = count(event, "eval_count")
        return part

    def _add_input(self, body: Json, conversation: Conversation) -> None:
        turns = body.get("messages") or []
        conversation.add_turns(turns)
        conversation.unreadable |= any(turn.get("images") for turn in turns)


class OllamaGenerate(OllamaChat):
    route = "/api/generate"
    input_field = "prompt"

    def is_reply(self, fields: Json) -> bool:
        return isinstance(fields.get("done"), bool) and isinstance(fields.get("response"), str)

    def _add_input(self, body: Json, conversation: Conversation) -> None:
        conversation.add("system", [body.get("system"), body.get("template")])
        conversation.add("user", [body.get("prompt"), body.get("suffix")])
        conversation.unreadable |= bool(body.get("images") or body.get("context"))
