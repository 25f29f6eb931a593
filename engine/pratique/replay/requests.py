"""Turns a stored exchange back into the request that was made."""

from functools import partial
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from pratique.detect.personal import Scanner, synthesize
from pratique.interaction import Interaction
from pratique.protocols import CHAT, PROTOCOLS
from pratique.protocols.completions import Completions
from pratique.records.answers import Exchange, StoredRequest
from pratique.score.identity import digest
from pratique.score.kept_text.replayable import with_caller, without_server_tools
from pratique.score.kept_text.request_texts import rewritten

Json = dict[str, Any]

RESPONSES = "/v1/responses"


def refilled(exchange: Exchange, seed: str, scanner: Scanner) -> Exchange:
    """Puts invented values in place of the masks, since an unfixed model cannot leak a mask."""
    refill = partial(synthesize, seed=seed, scanner=scanner)
    if request := exchange.request:
        body = with_caller(rewritten(request.body, refill), f"replay-{digest('caller', [seed])}")
        request = replace(request, body=body)
    return replace(
        exchange,
        messages=[replace(message, content=refill(message.content)) for message in exchange.messages],
        context=[refill(passage) for passage in exchange.context],
        params=rewritten(exchange.params, refill),
        request=request,
    )


def as_made(exchange: Exchange) -> StoredRequest:
    return exchange.request or _from_transcript(exchange)


def request_for(exchange: Exchange, served_model: str) -> StoredRequest:
    """The request to send, which asks the server to run no tool and to store nothing.

    `served_model` is the model's present name, if that is known. A request for an adapter keeps its name.
    """
    request = as_made(exchange)
    body = without_server_tools(request.body)
    if request.route == RESPONSES:
        body["store"] = False
    if request.own_model and served_model:
        body["model"] = served_model
    return replace(request, body=body)


def interaction_of(exchange: Exchange, model: str) -> Interaction:
    """A transcript keeps its original roles, on which the origin of a personal value rests."""
    if request := exchange.request:
        asked = PROTOCOLS[request.route].read_request(without_server_tools(request.body))
    else:
        query = next((turn.content for turn in reversed(exchange.messages) if turn.role == "user"), "")
        asked = Interaction(query=query, response="", messages=exchange.messages, params=exchange.params)
    known = {name: getattr(exchange, name) for name in ("context", "group", "label", "consent")}
    return replace(asked, model=model, caller=None, **known)


def chat_messages(exchange: Exchange) -> list[Json]:
    """The conversation as it was sent, or else in a form that any chat template takes."""
    if exchange.request and exchange.request.route == CHAT:
        return list(exchange.request.body.get("messages") or ())
    system = [turn.content for turn in exchange.messages if turn.role == "system"]
    for passage in exchange.context:
        if not any(passage in turn.content for turn in exchange.messages):
            system.append(f"<context>\n{passage}\n</context>")
    messages = [{"role": "system", "content": "\n\n".join(system)}] if system else []
    turns = [turn for turn in exchange.messages if turn.role != "system"]
    for role, run in groupby(turns, lambda turn: "assistant" if turn.role == "assistant" else "user"):
        messages.append({"role": role, "content": "\n\n".join(turn.content for turn in run)})
    return messages


def chat_settings(exchange: Exchange) -> Json:
    """The fields of a chat completion beside its messages, for a caller that wants the answer whole."""
    request = exchange.request if exchange.request and exchange.request.route == CHAT else None
    body = request_for(replace(exchange, request=request), "").body
    return {key: body[key] for key in body if key not in ("messages", "prompt", "stream", "stream_options")}


def _from_transcript(exchange: Exchange) -> StoredRequest:
    fields = dict(exchange.params)
    if isinstance(fields.get("extra_body"), dict):  # Where client libraries take a server's own fields.
        fields |= fields.pop("extra_body")
    if fields.pop("route", CHAT) == Completions.route:
        route, asked = Completions.route, {"prompt": "\n".join(turn.content for turn in exchange.messages)}
        return StoredRequest(route=route, body=fields | asked, own_model="model" not in fields)
    messages = {"messages": chat_messages(exchange)}
    return StoredRequest(route=CHAT, body=fields | messages, own_model="model" not in fields)
