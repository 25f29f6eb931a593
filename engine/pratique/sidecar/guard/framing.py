"""Splits a stream into its events, wherever the network has cut it, and writes events back."""

from abc import ABC, abstractmethod
from typing import ClassVar

from pratique.sidecar.errors import RelayError, unreadable

MAX_EVENT_BYTES = 16 << 20


class Framing(ABC):
    end: ClassVar[bytes]
    """What follows each event."""

    def __init__(self) -> None:
        self._rest = bytearray()
        self._after_return = False
        self.is_between_events = True

    @abstractmethod
    def parse(self, event: bytes) -> tuple[bytes, bytes]:
        """Returns what stands before an event's data, and the data."""

    @abstractmethod
    def error(self, error: RelayError) -> bytes:
        """Returns the event that ends a stream with an error."""

    def feed(self, chunk: bytes) -> list[bytes]:
        """Returns the events that are now complete, without their endings."""
        if self._after_return or b"\r" in chunk:
            chunk = self._with_line_feeds(chunk)
        if self._rest:
            if self.end not in self._rest[-1:] + chunk:
                self._keep(chunk)
                return []
            chunk = bytes(self._rest) + chunk
            self._rest.clear()
        events = chunk.split(self.end)
        if rest := events.pop():
            self._keep(rest)
        self.is_between_events = not (rest or self._after_return)
        return events

    def close(self) -> list[bytes]:
        return [bytes(self._rest.rstrip(b"\n"))] if self._rest.strip() else []

    def _keep(self, chunk: bytes) -> None:
        self._rest += chunk
        if len(self._rest) > MAX_EVENT_BYTES:
            raise unreadable(f"an event is over {MAX_EVENT_BYTES >> 20} MiB")

    def _with_line_feeds(self, chunk: bytes) -> bytes:
        start = 1 if self._after_return and chunk.startswith(b"\n") else 0
        self._after_return = chunk.endswith(b"\r")
        return chunk[start:].replace(b"\r\n", b"\n").replace(b"\r", b"\n")


class ServerSentEvents(Framing):
    end = b"\n\n"

    def parse(self, event: bytes) -> tuple[bytes, bytes]:
        if event.startswith(b"data: ") and b"\n" not in event:
            return b"data: ", event[6:]
        head, data = b"", []
        for line in event.removeprefix(b"\xef\xbb\xbf").splitlines():
            if line.startswith(b"data:"):
                data.append(line[5:].removeprefix(b" "))
            elif line.startswith((b"event:", b"id:", b"retry:", b":")):
                head += line + b"\n"
            elif line:
                raise unreadable("it is not an event stream")
        return head + b"data: ", b"\n".join(data)

    def error(self, error: RelayError) -> bytes:
        return b"event: error\ndata: %b\n\n" % error.body(code=error.code, message=str(error), param=None)


class JsonLines(Framing):
    """Ollama's streams."""

    end = b"\n"

    def parse(self, event: bytes) -> tuple[bytes, bytes]:
        return b"", event.strip()

    def error(self, error: RelayError) -> bytes:
        return error.flat_body() + self.end


FRAMINGS: dict[str, type[Framing]] = {
    "text/event-stream": ServerSentEvents,
    "application/x-ndjson": JsonLines,
}
"""By the content type of a reply."""
