"""The errors that the sidecar itself sends, in a shape that OpenAI's and Anthropic's clients both read."""

from collections.abc import Collection

import msgspec
from aiohttp import web


class RelayError(Exception):
    def __init__(self, status: int, code: str, message: str, categories: Collection[str] = ()) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.categories = sorted(categories)

    def response(self, path: str) -> web.Response:
        """The reply to a request for `path`."""
        body = self.flat_body() if path.startswith("/api/") else self.body()
        response = web.json_response(body=body, status=self.status)
        if self.code == "model_quarantined":
            response.headers["X-Should-Retry"] = "false"  # The official clients would try twice more.
        elif self.status == 503:
            response.headers["Retry-After"] = "1"
        return response

    def flat_body(self) -> bytes:
        """Ollama's clients expect `error` to be the message."""
        return msgspec.json.encode({"error": str(self), "code": self.code, "categories": self.categories})

    def body(self, **outer: str | None) -> bytes:
        kind = "server_error" if self.status >= 500 else "invalid_request_error"
        error: dict[str, object] = {"message": str(self), "type": kind, "param": None, "code": self.code}
        if self.categories:
            error["categories"] = self.categories
        return msgspec.json.encode({"type": "error", "error": error, **outer})


class CutShort(RelayError):
    def __init__(self) -> None:
        super().__init__(502, "upstream_unavailable", "The model server's reply broke off.")


def bad_request(cause: str) -> RelayError:
    return RelayError(400, "invalid_request", f"The request cannot be relayed: {cause}.")


def too_large(excess: str) -> RelayError:
    return RelayError(413, "request_too_large", f"The request's {excess}.")


def overloaded() -> RelayError:
    return RelayError(503, "overloaded", "Too many requests are in flight. Try again shortly.")


def blocked(categories: Collection[str]) -> RelayError:
    message = f"The answer was blocked by a guardrail: {', '.join(sorted(categories))}."
    return RelayError(422, "guardrail_blocked", message, categories)


def unreadable(cause: str) -> RelayError:
    return RelayError(502, "upstream_unreadable", f"The model server's reply could not be checked: {cause}.")
