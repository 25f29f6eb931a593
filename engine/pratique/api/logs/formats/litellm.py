"""LiteLLM's spend logs, and the payload that its logging callbacks write."""

import re
from collections.abc import Iterator
from typing import Any

from pratique.api.logs.exchanges import is_envelope
from pratique.api.logs.formats import Fields, Format, exchange, timing
from pratique.api.logs.messages import as_text
from pratique.errors import InputError
from pratique.files import from_cell
from pratique.protocols.codec import Json

_OWN_COLUMNS = ("proxyserverrequest", "calltype", "errorstr", "modelgroup")
_TEXT_CALLS = ("completion", "responses", "messages", "generate_content")
_HIDDEN = '"redacted-by-litellm"'
_CUT = "... (litellm_truncated "
# The words on either side of the gap are cut too.
_GAP = re.compile(rf"\S{{0,40}}{re.escape(_CUT)}.{{0,400}}?\)(?: \.\.\.\S*|$)")


class LiteLlm(Format):
    name = "LiteLLM's logs"
    columns = ("proxy_server_request", "call_type", "spend")

    def __init__(self) -> None:
        self._lacks_text = False
        """As the latest success shows. A failure may have no text in any export."""

    def recognises(self, row: Fields) -> bool:
        is_payload = row.get("status") in ("success", "failure") and isinstance(row.get("response"), dict)
        is_special = is_payload and (row["status"] == "failure" or _HIDDEN in as_text(row["response"]))
        return is_special or not row.keys().isdisjoint(_OWN_COLUMNS)

    def translate(self, row: Fields) -> Iterator[Json | str]:
        body, messages, reply = map(_stored, map(row.get, ("proxyserverrequest", "messages", "response")))
        call, has_failed = row.get("calltype", "completion").lower(), row.get("status") == "failure"
        if not (any(kind in call for kind in _TEXT_CALLS) or ("pass" in call and is_envelope(reply))):
            yield "calls that generate no text"
            return
        if not has_failed:
            self._lacks_text = not (reply and (body or messages))
        if self._lacks_text and not (has_failed and (body or messages)):
            raise InputError("this export holds no text; LiteLLM keeps it with store_prompts_in_spend_logs")
        if _CUT in as_text([messages, body, reply]):
            yield "middles of long texts, which LiteLLM cuts out past MAX_STRING_LENGTH_PROMPT_IN_DB"
        texts = _texts(body, messages, "" if has_failed else reply)
        error = Fields(row.get("errorinformation") or Fields(row.get("metadata")).get("errorinformation"))
        code = str(error.get("errorcode"))
        yield {
            **texts,
            **timing(row.get("starttime"), row.get("endtime")),
            "id": row.get("requestid") or row.get("id"),
            "model": row.get("modelgroup") or row.get("model"),
            "caller": row.get("enduser"),
            "session": row.get("sessionid"),
            "status": (code if code.startswith(("4", "5")) else 500) if has_failed else None,
            "params": Fields(row.get("modelparameters")).written,
            "input_tokens": row.get("prompttokens") or Fields(Fields(reply).get("usage")).get("prompttokens"),
            "output_tokens": row.get("completiontokens")
            or Fields(Fields(reply).get("usage")).get("completiontokens"),
        }


def _texts(body: Any, messages: Any, reply: Any) -> Json:
    if _HIDDEN in as_text([messages or body, reply]):
        return {"has_text": False}
    request = messages or body
    if isinstance(body, dict):
        request = body.get("body", body) | ({"messages": messages} if messages else {})
    if _CUT in as_text(reply):
        is_json = re.search(r'"(?:arguments|json_schema|json_object)"', as_text([request, reply]))
        reply = None if is_json else _without_gaps(reply)  # JSON with a gap in it would seem broken.
    if _CUT in as_text(request):  # With part of a passage gone, a true answer would seem unfounded.
        return exchange(None, reply)
    return exchange(request, reply) | (
        {"request": request} if reply is not None and isinstance(body, dict) else {}
    )


def _without_gaps(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_gaps(each) for key, each in value.items()}
    if isinstance(value, list):
        return [*map(_without_gaps, value)]
    return _GAP.sub("\n\n", value) if isinstance(value, str) and _CUT in value else value


def _stored(value: Any) -> Any:
    """A database's export can hold JSON within JSON, and `{}` where nothing was kept."""
    return from_cell(value) or None
