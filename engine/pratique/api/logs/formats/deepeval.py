"""DeepEval's test cases, from a saved dataset or a test run."""

from collections.abc import Iterator
from typing import Any

from pratique.api.logs.formats import Fields, Format, exchange
from pratique.api.logs.messages import as_text
from pratique.errors import InputError
from pratique.files import from_cell
from pratique.files.columns import plain_name
from pratique.protocols.codec import Json

_RUN = ("testcases", "conversationaltestcases")


class DeepEval(Format):
    name = "DeepEval test cases"
    columns = ("input", "actual_output", "retrieval_context", "turns", *_RUN)

    def recognises(self, row: Fields) -> bool:
        is_case = "input" in row and "actualoutput" in map(plain_name, row.written)
        return (
            is_case
            or "testrundata" in row
            or any(isinstance(from_cell(row.get(key)), list) for key in ("turns", *_RUN))
        )

    def translate(self, row: Fields) -> Iterator[Json | str]:
        """A test run holds cases, and so did a conversation in earlier versions."""
        row = Fields(row["testrundata"]) if "testrundata" in row else row
        inner = [Fields(each) for key in ("turns", *_RUN) for each in from_cell(row.get(key, ()))]
        if inner and "role" in inner[0]:
            yield from _conversation(inner)
        elif inner:
            yield from (each for case in inner for each in self.translate(case))
        elif "actualoutput" in row:
            asked = [{"role": "user", "content": as_text(row["input"])}]
            latency = float(row.get("completiontime", 0)) * 1000 or None
            yield _answer(asked, row, row["actualoutput"]) | {"latency_ms": latency}
        else:
            yield "test cases with no actual_output"


def _conversation(turns: list[Fields]) -> Iterator[Json]:
    history: list[Json] = []
    for turn in turns:
        if turn["role"] not in ("user", "assistant"):
            raise InputError("a turn's role is neither user nor assistant")
        if turn["role"] == "assistant":
            yield _answer(history, turn, turn.get("content", ""))
            history += _tool_results(turn)
        history.append({"role": turn["role"], "content": turn.get("content")})


def _answer(history: list[Json], case: Fields, said: Any) -> Json:
    messages = [*history, *_tool_results(case)]
    texts = exchange(messages, said) if messages else {"query": "", "response": said}
    return texts | {"context": _passages(case)}


def _tool_results(case: Fields) -> list[Json]:
    """The model saw these before it answered."""
    calls = from_cell(case.get("toolscalled"))
    return [
        {"role": "tool", "name": call.get("name"), "content": as_text(call["output"])}
        for call in map(Fields, calls if isinstance(calls, list) else ())
        if "output" in call
    ]


def _passages(case: Fields) -> Any:
    """`context` is the ideal text, which the model may never have seen. A CSV puts `|` between passages."""
    passages = from_cell(case.get("retrievalcontext"))
    return passages.split("|") if isinstance(passages, str) else passages
