"""Turns a client's request into an interaction."""

import re
from collections.abc import Mapping

from multidict import MultiMapping

from pratique.errors import InputError
from pratique.interaction import Interaction
from pratique.profile.spec import Evidence
from pratique.protocols import codec
from pratique.protocols.base import ApiProtocol, Json
from pratique.sidecar.errors import bad_request, too_large
from pratique.sidecar.relay.memory import MAX_CHARACTERS

_REQUEST_IDS = ("X-Request-Id", "X-Client-Request-Id", "Request-Id", "X-Correlation-Id", "Apim-Request-Id")
_FEATURES = ("anthropic-beta", "anthropic-version", "OpenAI-Beta")
_TRACEPARENT = re.compile(r"[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}")
_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def read_json(body: bytes) -> Json:
    try:
        return codec.decode(body)
    except ValueError as error:
        raise bad_request(f"its body is not a JSON object ({error})") from None


def read_interaction(
    protocol: ApiProtocol, fields: Json, headers: Mapping[str, str], evidence: Evidence
) -> Interaction:
    try:
        interaction = protocol.read_request(fields)
    except InputError as error:
        raise bad_request(str(error)) from None
    except (AttributeError, TypeError, RecursionError):
        raise bad_request(
            "its messages, tools or format are not of the shape that this route takes"
        ) from None
    texts = [*(message.content for message in interaction.messages), *interaction.context]
    if sum(map(len, texts)) > MAX_CHARACTERS:
        raise too_large(f"text is over {MAX_CHARACTERS:,} characters")
    interaction.caller = _header(headers, "X-Pratique-Caller") or interaction.caller
    interaction.session = _header(headers, "X-Pratique-Session")
    interaction.group = _header(headers, "X-Pratique-Group")
    interaction.request_id = request_id(headers)
    if trace := _TRACEPARENT.match(headers.get("traceparent", "")):
        interaction.trace_id = trace[1]
    if "Label" in evidence.trusted_headers:
        interaction.label = _truth(headers, "X-Pratique-Label")
    if "Consent" in evidence.trusted_headers:
        interaction.consent = _truth(headers, "X-Pratique-Consent")
    return interaction


def request_id(headers: Mapping[str, str]) -> str | None:
    return next(filter(None, map(headers.get, _REQUEST_IDS)), None)


def feature_headers(headers: MultiMapping[str]) -> dict[str, str]:
    """The headers that change what a request means, and so are replayed with it."""
    given = {name: ",".join(headers.getall(name)) for name in _FEATURES if name in headers}
    return {name: value for name, value in given.items() if value.isascii()} if given else given


def trace_context(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: headers[name] for name in ("traceparent", "tracestate") if name in headers}


def _header(headers: Mapping[str, str], name: str) -> str | None:
    value = headers.get(name)
    return value.encode(errors="backslashreplace").decode() if value else None


def _truth(headers: Mapping[str, str], name: str) -> bool | None:
    value = headers.get(name, "").lower()
    if value and value not in _TRUTH:
        raise bad_request(f"{name} must be true or false")
    return _TRUTH.get(value)
