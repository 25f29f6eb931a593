"""Counts a call once where two layers have traced it, such as a framework and the SDK that it calls."""

from collections import Counter, deque
from collections.abc import Iterator

from pratique.protocols.codec import Json

WINDOW = 200
"""Both spans end together, so an exporter writes them close to each other."""


class NestedCalls:
    """Of a call and one within it, the inner is kept unless only the outer has the text.

    It takes rows with Pratique's own columns, and the `parent` of each one's span.
    """

    def __init__(self, skipped: Counter[str]) -> None:
        self._skipped = skipped
        self.waiting: deque[tuple[int, Json]] = deque()
        self._by_trace: dict[str, list[Json]] = {}

    def add(self, line: int, call: Json) -> Iterator[tuple[int, Json]]:
        """Yields the calls that can no longer meet their other half, each with its line."""
        others = self._by_trace.setdefault(str(call.get("trace_id")), [])
        for other in others:
            for outer, inner in ((call, other), (other, call)):
                if inner["parent"] and inner["parent"] == outer.get("id"):
                    only_outer_has_text = outer.get("has_text", True) and not inner.get("has_text", True)
                    (inner if only_outer_has_text else outer)["is_repeat"] = True
        others.append(call)
        self.waiting.append((line, call))
        return self.take(leaving=WINDOW)

    def take(self, leaving: int = 0) -> Iterator[tuple[int, Json]]:
        while len(self.waiting) > leaving:
            line, call = self.waiting.popleft()
            trace = str(call.get("trace_id"))
            del self._by_trace[trace][0]
            if not self._by_trace[trace]:
                del self._by_trace[trace]
            if "is_repeat" in call:
                self._skipped["spans of a call that another span has traced too"] += 1
            else:
                yield line, call
