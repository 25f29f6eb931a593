"""What real servers put between deltas, and the ways in which their replies end."""

import json

import pytest

from pratique.interaction import Message, Tool, ToolCall
from pratique_cli.demo.model import Reply
from tests.sidecar.guarding import (
    PATHS,
    delta,
    events_in,
    frame,
    frames,
    guard_for,
    relay,
    texts_in,
    whole_reply,
)
from tests.sidecar.rig import CARD, CHAT

EMAILS = {"actions": {"email": "redact"}}
VERDICTS = {name: {"filtered": False, "severity": "safe"} for name in ("hate", "sexual", "violence", "harm")}
BETWEEN = {
    "azure": frame({"choices": [{"index": 0, "finish_reason": None, "content_filter_results": VERDICTS}]}),
    "verdicts": frame({"choices": [{"index": 0, "delta": {}, "safety": VERDICTS}]}),
    "comment": b": keep-alive\n\n",
    "blank": delta(content="", role="assistant"),
    "usage": frame({"choices": [], "usage": {"prompt_tokens": 1}}),
    "finish": frame({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}),
    "reasoning": delta(reasoning=" so"),
    "label": delta(channel="final"),
    "choice": delta(1, content=" so"),
    "call": delta(tool_calls=[{"index": 0, "function": {"arguments": " "}}]),
}


@pytest.mark.parametrize("count", [1, 2, 30])
@pytest.mark.parametrize("kind", BETWEEN)
def test_nothing_between_deltas_lets_a_held_value_out(kind, count):
    pieces = ["Use 4556", " 7385", " 1294", " 6034", " now."]
    sent = [event for piece in pieces for event in (delta(content=piece), *[BETWEEN[kind]] * count)]
    assert texts_in(CHAT, events_in(relay(guard_for(), sent)), True)[0] == "Use [REDACTED CARD] now."


def test_reasoning_that_resumes_after_the_answer_is_still_one_text():
    answer = [delta(content=" word")] * 20
    sent = relay(guard_for(), [delta(reasoning=CARD[:9]), *answer, delta(reasoning=CARD[9:])])
    assert sent[20] == answer[0]
    assert texts_in(CHAT, events_in(sent), True)[1] == ["[REDACTED CARD]"]


@pytest.mark.parametrize(
    ("path", "other"),
    [
        ("/v1/responses", {"type": "response.output_text.annotation.done", "output_index": 0}),
        ("/v1/responses", {"type": "response.in_progress", "response": {"status": "in_progress"}}),
        ("/v1/messages", {"type": "message_delta", "delta": {}, "usage": {"output_tokens": 2}}),
        ("/v1/messages", {"type": "ping"}),
    ],
)
def test_only_its_own_end_closes_a_text(path, other):
    sent = frames(path, Reply([CARD[:9], CARD[9:]]))
    sent = [event + frame(other) for event in sent]
    assert b"4556" not in b"".join(relay(guard_for(path), sent))


def test_a_label_in_every_delta_holds_nothing_up():
    sent = [delta(content=" word.\n", channel="final")] * 4
    assert relay(guard_for(guardrails=EMAILS), sent)[2:] == sent[1:]


@pytest.mark.parametrize("path", PATHS)
def test_a_stream_that_ends_with_no_finish_reason_is_a_failure_and_not_bad_json(path):
    guard = guard_for(path, response_format={"type": "json_object"}, text={"format": {"type": "json_object"}})
    sent = [*frames(path, Reply('{"fee": '))[: -2 if path == "/v1/messages" else -1]]
    sent += [b"data: [DONE]\n\n"] if "completions" in path else []
    assert b"".join(relay(guard, sent)) == b"".join(sent)
    assert (guard.checks().outcome, guard.checks().invalid_json, guard.result()) == ("failed", False, None)


@pytest.mark.parametrize("reason", ["abort", "error"])
def test_an_aborted_answer_is_a_failure(reason):
    whole, streamed = guard_for(), guard_for()
    whole.whole(json.dumps({"choices": [{"message": {"content": "The"}, "finish_reason": reason}]}).encode())
    relay(streamed, [delta(content="The"), frame({"choices": [{"delta": {}, "finish_reason": reason}]})])
    assert whole.checks().outcome == streamed.checks().outcome == "failed"


@pytest.mark.parametrize("said", ["Hello", CARD])
@pytest.mark.parametrize("logprob", [float("-inf"), float("nan")])
def test_an_impossible_log_probability_and_half_an_emoji_reach_the_client(said, logprob):
    tokens = [{"logprob": -0.5, "top_logprobs": [{"logprob": logprob}]}, {"logprob": logprob}]
    choice = {"message": {"content": f"{said} \\ud83d 🙂 \ud83d"}, "logprobs": {"content": tokens}}
    guard, body = guard_for(), json.dumps({"choices": [choice]}).encode()
    sent = guard.whole(body)
    expected = choice["message"]["content"].replace(CARD, "[REDACTED CARD]")
    assert json.loads(sent)["choices"][0]["message"]["content"] == expected
    assert sent == body or said == CARD
    assert (guard.interaction.token_logprobs, guard.interaction.response[-3:]) == ([-0.5], "🙂 \ufffd")


def test_an_emoji_split_over_deltas_stays_whole_in_a_redacted_stream():
    pieces = [f"{CARD} is \ud83d", "\ude42", " fine"]
    sent = [b"data: %b\n\n" % json.dumps({"choices": [{"delta": {"content": p}}]}).encode() for p in pieces]
    guard = guard_for()
    said = [event["choices"][0]["delta"]["content"] for event in events_in(relay(guard, sent))]
    assert said == ["[REDACTED CARD] is \ud83d", "\ude42", " fine"]
    guard.checks()
    assert guard.interaction.response == f"{CARD} is 🙂 fine"


@pytest.mark.parametrize("path", [CHAT, "/v1/responses", "/v1/messages", "/api/chat"])
def test_a_tool_call_is_read_with_its_name_and_arguments(path):
    reply, whole, streamed = Reply("Looking.", arguments=['{"id"', ":7}"]), guard_for(path), guard_for(path)
    whole.whole(whole_reply(path, reply))
    relay(streamed, frames(path, reply))
    for guard in (whole, streamed):
        guard.checks()
        assert guard.interaction.tool_calls == [ToolCall("lookup", '{"id":7}')]
        assert guard.interaction.response == "Looking."


SCHEMA = {"type": "object"}
ASKED_WITH_TOOLS = {
    CHAT: {
        "tools": [{"type": "function", "function": {"name": "find", "parameters": SCHEMA}}],
        "messages": [
            {
                "role": "assistant",
                "tool_calls": [{"id": "1", "function": {"name": "find", "arguments": "{}"}}],
            },
            {"role": "tool", "tool_call_id": "1", "content": "Found."},
        ],
    },
    "/v1/responses": {
        "tools": [{"type": "function", "name": "find", "parameters": SCHEMA}],
        "input": [
            {"type": "function_call", "id": "fc", "call_id": "1", "name": "find", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "1", "output": "Found."},
        ],
    },
    "/v1/messages": {
        "tools": [{"name": "find", "input_schema": SCHEMA}],
        "messages": [
            {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "find", "input": {}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "Found."}]},
        ],
    },
}


@pytest.mark.parametrize("path", ASKED_WITH_TOOLS)
def test_a_tools_result_names_its_tool(path):
    asked = guard_for(path, **ASKED_WITH_TOOLS[path]).interaction
    assert asked.messages == [Message("assistant", "{}", "find"), Message("tool", "Found.", "find")]
    assert (asked.tools, asked.request.route) == ([Tool("find", "", SCHEMA)], path)


def test_parallel_tool_calls_arrive_one_after_the_other_as_they_were_sent():
    def call(index, arguments):
        return delta(tool_calls=[{"index": index, "function": {"arguments": arguments}}])

    sent = [delta(content="Let me"), delta(content=" check.")]
    for index in range(3):
        sent += [call(index, piece) for piece in ('{"to":"', *"Paris/Lyon", '","order":', "7731", "92}")]
    assert b"".join(relay(guard_for(), sent)) == b"".join(sent)
