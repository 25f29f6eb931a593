"""Counts each sidecar's records against the requests that it saw, so that a lost one shows."""

from msgspec import Struct

from pratique.records.answers import Ingress

MOST_STREAMS = 1024
SILENCE_SECONDS = 300
"""What a stream still owes after this long a silence is taken to be lost."""


class Stream(Struct, omit_defaults=True, gc=False):
    heard_at: float = 0
    seen: int = 0
    received: int = 0
    lost: int = 0
    gpu_unmetered: str | None = None
    exposed: str | None = None

    def is_silent(self, now: float) -> bool:
        return now - self.heard_at > SILENCE_SECONDS

    @property
    def owed(self) -> int:
        return max(0, self.seen - self.received - self.lost)


class Streams(Struct, omit_defaults=True):
    by_name: dict[str, Stream] = {}
    """Least recently heard first."""
    lost: int = 0
    """Over the model's whole life."""

    def add_answer(self, name: str, number: int, at: float) -> int:
        """Like the other methods, returns the change in lost records: -1 if this one had been given up."""
        stream = self._hear(name, at)
        stream.received += 1
        stream.seen = max(stream.seen, number)
        return self._settle(stream, min(stream.lost, stream.seen - stream.received))

    def add_ingress(self, ingress: Ingress, at: float) -> int:
        stream = self._hear(ingress.stream, at)
        stream.seen = max(stream.seen, ingress.seen)
        stream.gpu_unmetered, stream.exposed = ingress.gpu_unmetered, ingress.exposed
        return self._settle(stream, ingress.seen - ingress.pending - stream.received)

    def give_up_on_silent(self, now: float) -> int:
        return sum(self._settle(stream, stream.lost + stream.owed) for stream in self._silent(now))

    def resume(self, lost: int) -> None:
        """Records that are on file but were not read are not lost."""
        self.lost = lost
        for stream in self.by_name.values():
            stream.received, stream.lost = stream.seen, 0

    def overdue(self, now: float) -> int:
        return sum(stream.owed for stream in self._silent(now))

    def latest(self) -> list[Stream]:
        """An idle sidecar says nothing, so the streams that spoke last stand for the model."""
        latest = max((stream.heard_at for stream in self.by_name.values()), default=0)
        return [stream for stream in self.by_name.values() if not stream.is_silent(latest)]

    def _silent(self, now: float) -> list[Stream]:
        return [stream for stream in self.by_name.values() if stream.is_silent(now)]

    def _hear(self, name: str, at: float) -> Stream:
        stream = self.by_name.pop(name, None) or Stream()
        self.by_name[name] = stream
        stream.heard_at = at
        if len(self.by_name) > MOST_STREAMS:
            del self.by_name[next(iter(self.by_name))]
        return stream

    def _settle(self, stream: Stream, lost: int) -> int:
        change = max(0, lost) - stream.lost
        stream.lost += change
        self.lost += change
        return change
