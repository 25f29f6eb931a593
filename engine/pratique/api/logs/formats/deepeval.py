"""DeepEval's test cases, from a saved dataset or a test run."""

from collections.abc import Iterator
from typing import Any

from pratique.api.logs.formats import Fields, Format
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
        run = Fields(row["testrundata"]) if "testrundata" in row else row
        for case in [Fields(each) for key in _RUN for each in from_cell(run.get(key, ()))] or [row]:
            if "turns" in case:
                yield from _conversation([Fields(turn) for turn in from_cell(case["turns"])])
            elif "actualoutput" in case:
                texts = {"query": as_text(case["input"]), "response": case["actualoutput"]}
                latency = float(case.get("completiontime", 0)) * 1000 or None
                yield texts | {"context": _passages(case), "latency_ms": latency}
            else:
                yield "test cases with no actual_output"


def _conversation(turns: list[Fields]) -> Iterator[Json]:
    history: list[Json] = []
    for turn in turns:
        if turn["role"] not in ("user", "assistant"):
            raise InputError("a turn's role is neither user nor assistant")
        if turn["role"] == "assistant" and history:
            yield {"messages": [*history], "response": turn.get("content", ""), "context": _passages(turn)}
        history.append({"role": turn["role"], "content": turn.get("content")})


def _passages(case: Fields) -> Any:
    """`context` is the ideal text, which the model may never have seen. A CSV puts `|` between passages."""
    passages = from_cell(case.get("retrievalcontext"))
    return passages.split("|") if isinstance(passages, str) else passages
