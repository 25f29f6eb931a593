"""Whether a model's tool calls are ones that the application can run."""

import re
from collections.abc import Iterable, Sequence

from pratique.interaction import Interaction, Tool, ToolCall
from pratique.records.measurements import Finding, Measurement
from pratique.records.metrics import Metric
from pratique.score.check import Case, Check
from pratique.score.structured import breaks_schema

RATE = Metric(
    "performance.invalid_tool_call_rate",
    "Invalid tool call rate",
    2,
    0.1,
    definition="Of answers that call tools, those that name an undeclared tool, break its schema, or write "
    "the call as text",
    needs="answers that call tools",
    response="review",
    margin=0.1,
    optional=True,
)
# How models write a call, which reaches the client as it is when the server has no parser for it.
CALL_AS_TEXT = re.compile(
    r'(?:<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>|\A)[\s\[]{0,16}\{[^{}]{0,40}?"name": ?"([\w.-]{1,64})",'
    r'\s*"(?:arguments|parameters)"|<function=([\w.-]{1,64})>'
)


class ToolCalls(Check):
    name = "tool_calls"
    version = 2
    metrics = (RATE,)

    def measure(self, cases: Sequence[Case]) -> Iterable[Measurement | None]:
        return [_measure(case.interaction, is_paired=case.answer.lane == "verification") for case in cases]


def _measure(interaction: Interaction, *, is_paired: bool) -> Measurement | None:
    if not (interaction.tools or interaction.tool_calls) or interaction.truncated or interaction.cancelled:
        return None
    tools = {tool.name: tool for tool in interaction.tools}
    if interaction.tool_calls:
        is_all_known = bool(tools) and not interaction.uses_server_tools
        faults = {_fault(call, tools.get(call.name), is_all_known) for call in interaction.tool_calls}
    elif (written := CALL_AS_TEXT.search(interaction.said)) and (written[1] or written[2]) in tools:
        faults = {"as_text"}
    elif is_paired:  # A release may make bad calls where the serving revision made none.
        faults = set()
    else:
        return None
    return Measurement.plainly(
        [Finding(f"tool_call.{fault}") for fault in sorted(filter(None, faults))], RATE.key
    )


def _fault(call: ToolCall, tool: Tool | None, is_all_known: bool) -> str | None:
    if tool is None and is_all_known:
        return "undeclared"
    # A tool with no schema may take free text.
    if (tool is None or tool.parameters is None) and not call.arguments.lstrip().startswith('{"'):
        return None
    schema = (tool and tool.parameters) or {"type": "object"}
    return "arguments" if breaks_schema(call.arguments.strip() or "{}", schema) else None
