"""Each export holds the same call, written in that tool's shape."""

import csv
import json
from itertools import chain, permutations

import pytest
from typer.testing import CliRunner

from pratique.api.logs import backlog, read_log
from pratique.errors import InputError
from pratique.files import BadRow
from pratique.interaction import Message, ToolCall
from pratique_cli.commands.score import app

ASKED, SAID, PASSAGE = "What does a permit cost?", "It costs 40 pounds.", "A permit costs 40 pounds."
USER, ASSISTANT = {"role": "user", "content": ASKED}, {"role": "assistant", "content": SAID}
REPLY = {"choices": [{"message": ASSISTANT, "finish_reason": "stop"}]}
TIMES = {"startTime": "2027-01-02T09:00:00Z", "endTime": "2027-01-02T09:00:01Z"}
GENERATION = {"id": "g", "traceId": "t", "type": "GENERATION", "model": "m", **TIMES}
SPEND = {"request_id": "r", "call_type": "acompletion", "status": "success", "messages": "{}", **TIMES}


def parts(message):
    return json.dumps([{"role": message["role"], "parts": [{"type": "text", "content": message["content"]}]}])


def otlp(*spans, events=()):
    def typed(attributes):
        return [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]

    shared = {"traceId": "a" * 32, "spanId": "b" * 16, "startTimeUnixNano": "1798880400000000000"}
    shared["events"] = [{"name": name, "attributes": typed(attributes)} for name, attributes in events]
    return {
        "resourceSpans": [{"scopeSpans": [{"spans": [shared | {"attributes": typed(s)} for s in spans]}]}]
    }


def numbered(prefix, message):
    return {f"{prefix}.{key}": value for key, value in message.items()}


CHAT_SPAN = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"}
INFERENCE = numbered("llm.input_messages.0.message", USER) | numbered(
    "llm.output_messages.0.message", ASSISTANT
)
LANGCHAIN = {"lc": 1, "id": ["langchain", "AIMessage"], "kwargs": {"content": SAID, "response_metadata": {}}}
RESPONSE = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": SAID}]}
BLOCKS = json.dumps([{"type": "text", "text": ASKED}])
CONVERSE = {
    "output": {
        "message": {"role": "assistant", "content": [{"text": SAID}]},
    },
    "stopReason": "end_turn",
}
PROMPT = numbered("gen_ai.prompt.0", USER)
CHOICE = numbered("gen_ai.completion.0", ASSISTANT)
JAEGER = {"spanID": "b", "startTime": 1798880400000000, "duration": 9}
JAEGER["tags"] = [{"key": key, "value": value} for key, value in (CHAT_SPAN | PROMPT | CHOICE).items()]
EXPORTS = [
    ("Langfuse", GENERATION | {"input": [USER | {"content": [{"text": ASKED}]}], "output": CONVERSE}),
    ("Langfuse", GENERATION | {"input": json.dumps(ASKED), "output": json.dumps(SAID)}),
    ("Langfuse", GENERATION | {"input": {"args": [ASKED], "kwargs": {}}, "output": {"completion": SAID}}),
    (
        "Langfuse",
        GENERATION | {"input": [USER, {"role": "tool", "content": {"function": {}}}], "output": SAID},
    ),
    (
        "Langfuse",
        GENERATION
        | {
            "input": {"model": "m", "prompt": ASKED},
            "output": {"message": {"role": "assistant", "blocks": [{"block_type": "text", "text": SAID}]}},
        },
    ),
    (
        "LiteLLM",
        SPEND
        | {
            "call_type": "pass_through_endpoint",
            "proxy_server_request": {"contents": [{"parts": [{"text": ASKED}]}]},
            "response": REPLY,
        },
    ),
    ("GenAI", otlp({"gen_ai.operation.name": "acompletion"} | PROMPT | CHOICE)),
    ("GenAI", otlp(CHAT_SPAN | PROMPT | {"gen_ai.prompt.0.content": BLOCKS} | CHOICE)),
    ("GenAI", otlp(CHAT_SPAN | {"gen_ai.prompt.0.user": ASKED, "gen_ai.completion.0.content": SAID})),
    (
        "GenAI",
        otlp(CHAT_SPAN | PROMPT, events=[("gen_ai.choice", {"gen_ai.event.content": json.dumps(ASSISTANT)})]),
    ),
    ("GenAI", {"traceID": "a", "spans": [JAEGER], "processes": {}}),
    ("OpenInference", otlp({"openinference.span.kind": "LLM", "input.value": ASKED, "output.value": SAID})),
    (
        "OpenInference",
        otlp(
            {
                "openinference.span.kind": "LLM",
                "llm.prompts.0.prompt.text": ASKED,
                "llm.choices.0.completion.text": SAID,
            }
        ),
    ),
    (
        "Langfuse",
        GENERATION | {"input": ASKED, "output": {"generations": [[{"text": SAID, "generation_info": None}]]}},
    ),
    ("DeepEval", {"turns": [{"input": ASKED, "actual_output": SAID, "retrieval_context": [PASSAGE]}]}),
    (
        "Langfuse",
        GENERATION
        | {
            "input": {"input": ASKED, "tools": []},
            "output": [{"type": "reasoning", "summary": []}, RESPONSE],
        },
    ),
    ("Langfuse", GENERATION | {"input": [USER], "output": [{"type": "text", "text": SAID}]}),
    ("Langfuse", GENERATION | {"input": json.dumps([USER]), "output": json.dumps(ASSISTANT)}),
    ("Langfuse", GENERATION | {"input": {"messages": [USER]}, "output": REPLY["choices"][0]}),
    ("Langfuse", GENERATION | {"input": ASKED, "output": SAID}),
    ("Langfuse", GENERATION | {"input": [[{"type": "human", "content": ASKED}]], "output": LANGCHAIN}),
    (
        "Langfuse",
        GENERATION
        | {
            "input": {"contents": [{"role": "user", "parts": [{"text": ASKED}]}]},
            "output": {"candidates": [{"content": {"role": "model", "parts": [{"text": SAID}]}}]},
        },
    ),
    ("LiteLLM", SPEND | {"proxy_server_request": json.dumps({"messages": [USER]}), "response": REPLY}),
    (
        "GenAI",
        otlp(CHAT_SPAN | {"gen_ai.input.messages": parts(USER), "gen_ai.output.messages": parts(ASSISTANT)}),
    ),
    (
        "GenAI",
        otlp(CHAT_SPAN | numbered("gen_ai.prompt.0", USER) | numbered("gen_ai.completion.0", ASSISTANT)),
    ),
    (
        "GenAI",
        otlp(
            CHAT_SPAN,
            events=[("gen_ai.user.message", USER), ("gen_ai.choice", {"message": json.dumps(ASSISTANT)})],
        ),
    ),
    (
        "OpenInference",
        otlp({"openinference.span.kind": "CHAIN"}, {"openinference.span.kind": "LLM"} | INFERENCE),
    ),
    ("OpenInference", {"context.span_id": "b", "span_kind": "LLM"} | numbered("attributes", INFERENCE)),
    ("ShareGPT", {"conversations": [{"from": "human", "value": ASKED}, {"from": "gpt", "value": SAID}]}),
    ("Ragas", {"user_input": ASKED, "response": SAID, "retrieved_contexts": [PASSAGE]}),
    ("Ragas", {"question": ASKED, "answer": SAID, "contexts": [PASSAGE]}),
    (
        "DeepEval",
        {"input": ASKED, "actual_output": SAID, "retrieval_context": [PASSAGE], "context": ["Ideal."]},
    ),
    ("DeepEval", {"testCases": [{"input": ASKED, "actualOutput": SAID, "retrievalContext": [PASSAGE]}]}),
    ("DeepEval", {"turns": [USER, ASSISTANT | {"retrieval_context": [PASSAGE]}]}),
]


def written(tmp_path, *rows, name="log.jsonl"):
    path = tmp_path / name
    with path.open("w") as file:
        if path.suffix == ".csv":
            cells = [json.dumps(it) if isinstance(it, dict | list) else it for it in rows[0].values()]
            csv.writer(file).writerows([rows[0], cells])
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def interactions(path, **options):
    return [item if isinstance(item, BadRow) else item[1] for item in read_log(path, **options)]


@pytest.mark.parametrize("name", ["log.jsonl", "log.csv"])
@pytest.mark.parametrize(("tool", "row"), EXPORTS)
def test_each_export_gives_the_same_exchange_and_is_named(tmp_path, tool, row, name):
    log = read_log(written(tmp_path, row | {"group": "north"}, name=name))
    [(_, found)] = log
    assert (found.query, found.response, found.asides, found.group) == (ASKED, SAID, [], "north")
    assert not found.unreadable
    assert found.context == ([PASSAGE] if tool in ("Ragas", "DeepEval") else [])
    assert tool in log.notes[0]


def test_a_data_frame_that_repeats_its_index_as_a_column_is_read(tmp_path):
    path = tmp_path / "spans.csv"
    with path.open("w") as file:
        header = ["context.span_id", "span_kind", "context.span_id", *numbered("attributes", INFERENCE)]
        csv.writer(file).writerows([header, ["b", "LLM", "b", *INFERENCE.values()]])
    assert [found.response for found in interactions(path)] == [SAID]


def test_a_mapped_column_that_holds_an_envelope_is_unwrapped(tmp_path):
    path = written(tmp_path, {"in": json.dumps([USER]), "out": json.dumps(REPLY["choices"][0])})
    [found] = interactions(path, mapping={"query": "in", "response": "out"})
    assert (found.query, found.response) == (ASKED, SAID)


def test_structured_output_is_the_answer_and_a_call_is_a_call(tmp_path):
    call = {"role": "assistant", "parts": [{"type": "tool_call", "name": "find", "arguments": {"id": 7}}]}
    rows = [
        GENERATION | {"input": ASKED, "output": output} for output in ({"type": "fee", "value": 40}, [call])
    ]
    structured, calling = interactions(written(tmp_path, *rows))
    assert json.loads(structured.response) == {"type": "fee", "value": 40}
    assert (calling.tool_calls, structured.latency_ms) == ([ToolCall("find", '{"id":7}')], 1000)


def test_a_call_to_a_tool_is_no_answer_when_it_is_logged_alone(tmp_path):
    item = {"type": "function_call", "call_id": "c", "name": "find", "arguments": "{}"}
    [found] = interactions(written(tmp_path, GENERATION | {"input": ASKED, "output": item}))
    assert (found.response, found.tool_calls) == ("", [ToolCall("find", "{}")])


@pytest.mark.parametrize("says", [0, 1])
def test_openinferences_reasoning_is_never_the_answer(tmp_path, says):
    span = {"openinference.span.kind": "LLM"} | numbered("llm.input_messages.0.message", USER)
    span |= numbered(
        "llm.output_messages.0.message.contents.0.message_content", {"type": "reasoning", "text": "Hm."}
    )
    span |= numbered(
        f"llm.output_messages.{says}.message.contents.1.message_content", {"type": "text", "text": SAID}
    )
    assert [found.response for found in interactions(written(tmp_path, otlp(span)))] == [SAID]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("inner", "kept"), [({}, "outer"), ({"input": ASKED, "output": SAID}, "inner")])
def test_a_call_that_two_layers_traced_counts_once(tmp_path, order, inner, kept):
    outer = GENERATION | {"id": "outer", "input": ASKED, "output": SAID}
    rows = [outer, GENERATION | {"id": "inner", "parentObservationId": "outer"} | inner][::order]
    log = read_log(written(tmp_path, *rows, outer | {"traceId": "another"}))
    assert [(found.id, found.response) for _, found in log] == [(kept, SAID), ("outer", SAID)]
    assert "1 passed over" in log.notes[1]


def span(name, start, end, **attributes):
    times = {"start_time": 1.8e9 + start, "end_time": 1.8e9 + end}
    named = {f"gen_ai.{key.replace('_', '.')}": value for key, value in attributes.items()}
    return {
        "name": name,
        "context": {"trace_id": name, "span_id": name},
        "attributes": CHAT_SPAN | named,
    } | times


def event(name, at, within="0x00", **body):
    ids = {"trace_id": within, "span_id": within, "observed_timestamp": 1.8e9 + at}
    return {"event_name": f"gen_ai.{name}", "body": body, "attributes": {}} | ids


def logged(within="0x00", asked=ASKED, said=SAID):
    return [
        event("user.message", 0.1, within, content=asked),
        event("choice", 1.99, within, message={"content": said}),
    ]


TEXTS = {"input_messages": parts(USER), "output_messages": parts(ASSISTANT)}
DETAILS = event("client.inference.operation.details", 2, "call") | {
    "attributes": span("", 0, 0, **TEXTS)["attributes"]
}


@pytest.mark.parametrize(
    "parts",
    [
        [[span("sdk", 0.01, 1.98, response_id="m1")], [span("tracer", 0, 2, response_id="m1", **TEXTS)]],
        [[span("sdk", 0.01, 1.98)], [span("tracer", 0, 2, **TEXTS)]],
        [[span("call", 0, 2)], logged("call")],
        [[span("call", 0, 2)], [DETAILS]],
        [[span("sdk", 0.01, 1.98)], [span("tracer", 0, 2)], logged()],
    ],
    ids=["by the reply's id", "by time", "events", "one event", "events with no span"],
)
def test_what_was_written_of_one_call_is_joined_in_any_order(tmp_path, parts):
    for order in permutations(parts):
        [found] = interactions(written(tmp_path, *chain(*order)))
        assert (found.query, found.response, found.model, round(found.latency_ms, -2)) == (
            ASKED,
            SAID,
            "m",
            2000,
        )


@pytest.mark.parametrize(
    "other",
    [span("sdk", 3, 4, response_id="m1"), span("sdk", 0.1, 1.9, response_id="m2"), span("tracer", 0.1, 1.9)],
)
def test_another_call_is_not_taken_for_the_same(tmp_path, other):
    other["context"] = {"trace_id": "other", "span_id": "other"}
    assert len(interactions(written(tmp_path, span("tracer", 0, 2, response_id="m1", **TEXTS), other))) == 2


def test_the_traces_of_a_call_are_joined_however_far_apart_they_are(tmp_path, monkeypatch):
    monkeypatch.setattr(backlog, "IN_MEMORY_BYTES", 1000)
    calls = [(f"c{n}", n * 3) for n in range(1100)]
    inner = [span(name, at + 0.01, at + 1.98, response_id=name) | {"name": "sdk"} for name, at in calls]
    outer = [span(f"o{name}", at, at + 2, response_id=name) | {"name": "tracer"} for name, at in calls]
    events = [each for name, _ in calls for each in logged(name, said=name)]
    found = interactions(written(tmp_path, *outer, *events, {"query": ASKED, "response": SAID}, *inner))
    assert [(each.response, each.model) for each in found] == [*((n, "m") for n, _ in calls), (SAID, None)]


def test_each_of_several_calls_within_one_span_counts(tmp_path):
    steps = [
        GENERATION | {"id": said, "parentObservationId": "g", "input": ASKED, "output": said} for said in "ab"
    ]
    found = interactions(written(tmp_path, GENERATION | {"input": ASKED, "output": "b"}, *steps))
    assert [each.response for each in found] == ["a", "b"]


def test_a_batch_that_was_exported_twice_counts_once(tmp_path):
    log = read_log(written(tmp_path, *[span("call", 0, 2), *logged("call"), span("next", 3, 4, **TEXTS)] * 2))
    assert [found.response for _, found in log] == [SAID, SAID]
    assert "3 passed over: calls that the log repeats" in log.notes


def test_the_spans_before_a_fault_that_ends_the_file_are_still_read(tmp_path):
    (tmp_path / "log.json").write_text(json.dumps([span("call", 0, 2, **TEXTS)] * 2)[:-9])
    log = read_log(tmp_path / "log.json")
    assert next(log)[1].response == SAID
    with pytest.raises(InputError, match="not valid JSON"):
        next(log)


def test_two_user_messages_under_a_calls_own_span_are_one_prompt(tmp_path):
    rows = [event("user.message", 0.1, "call", content=PASSAGE), *logged("call")]
    [found] = interactions(written(tmp_path, *rows))
    assert [message.content for message in found.messages] == [PASSAGE, ASKED]


def test_events_in_an_otlp_file_are_read_without_their_spans(tmp_path):
    def record(name, body):
        return {"eventName": name, "spanId": "b1", "body": {"stringValue": json.dumps(body)}}

    records = [
        record("gen_ai.user.message", USER),
        record("app", "Hi"),
        record("gen_ai.choice", REPLY["choices"][0]),
    ]
    [found] = interactions(written(tmp_path, {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}))
    assert (found.query, found.response) == (ASKED, SAID)


def test_events_with_no_content_are_no_empty_answer(tmp_path):
    [found] = interactions(written(tmp_path, *logged("call", None, None), span("call", 0, 2)))
    assert not found.has_text


@pytest.mark.parametrize(
    "attributes",
    [
        {"gen_ai.completion.0.role": "assistant", "gen_ai.completion.0.finish_reason": "stop"},
        PROMPT | {"gen_ai.output.messages": json.dumps([{"role": "assistant", "parts": [{"type": "blob"}]}])},
    ],
    ids=["content turned off", "an image"],
)
def test_a_span_with_no_text_to_judge_is_no_empty_answer(tmp_path, attributes):
    [found] = interactions(written(tmp_path, otlp(CHAT_SPAN | attributes)))
    assert not found.has_text


def test_deepevals_greeting_is_scored_and_its_tools_results_are_what_the_model_saw(tmp_path):
    turns = [ASSISTANT, USER, ASSISTANT | {"tools_called": [{"name": "fees", "output": PASSAGE}]}]
    greeting, answer = interactions(written(tmp_path, {"turns": turns}))
    assert (greeting.response, answer.messages[-1]) == (SAID, Message("tool", PASSAGE, "fees"))


def test_an_answer_is_never_given_the_prompt_of_a_call_that_overlapped(tmp_path):
    rows = [*chain(*zip(logged(), logged(asked="Why?", said="Because."), strict=True)), *logged()]
    found = [(each.query, each.response) for each in interactions(written(tmp_path, *rows))]
    assert found == [("", SAID), ("", "Because."), (ASKED, SAID)]


def test_an_answer_is_read_though_its_prompt_was_not_logged(tmp_path):
    [found] = interactions(written(tmp_path, GENERATION | {"output": SAID}))
    assert (found.response, found.has_text, found.unreadable) == (SAID, True, True)


def test_an_envelope_that_was_cut_off_is_never_read_as_prose(tmp_path):
    asked, answered = json.dumps([USER]), json.dumps(REPLY)
    rows = [{"input": asked[:-9], "output": answered}, {"input": asked, "output": answered[:-9]}]
    found = interactions(written(tmp_path, *(GENERATION | row for row in rows)))
    [bad], [read] = ([it for it in found if isinstance(it, BadRow) == is_bad] for is_bad in (True, False))
    assert (read.query, read.response, read.unreadable, bad.line) == ("", SAID, True, 2)


def test_what_litellm_cut_out_is_not_held_against_the_model(tmp_path):
    cut = "It costs 4... (litellm_truncated skipped 9 chars. Logs (OTEL, etc.) have it.) ...nds a year."
    request = {"messages": [{"role": "system", "content": f"<context>{cut}</context>"}, USER]}
    reply = {"choices": [{"message": ASSISTANT | {"content": cut}}]}
    log = read_log(written(tmp_path, SPEND | {"proxy_server_request": request, "response": reply}))
    [(_, found)] = log
    assert (found.response.split(), found.messages) == (["It", "costs", "a", "year."], [])
    assert found.unreadable
    assert "MAX_STRING_LENGTH_PROMPT_IN_DB" in log.notes[1]


def test_every_turn_is_scored_once(tmp_path):
    more = [USER | {"content": "Thanks."}, ASSISTANT | {"content": "You are welcome."}]
    whole = {"id": "c", "messages": [USER, ASSISTANT, *more, USER], "feedback": True}
    turns = interactions(written(tmp_path, whole))
    assert [(turn.id, turn.query, turn.feedback) for turn in turns] == [
        ("c#1", ASKED, None),
        ("c", "Thanks.", True),
    ]
    growing = interactions(written(tmp_path, {"messages": [USER, ASSISTANT]}, whole))
    assert [turn.response for turn in growing] == [SAID, "You are welcome."]


@pytest.mark.parametrize("speakers", [("human", "Eve", "gpt"), ("Eve", "human", "gpt")])
def test_a_turn_by_an_unknown_speaker_is_not_dropped_in_silence(tmp_path, speakers):
    turns = [{"from": speaker, "value": SAID} for speaker in speakers]
    [bad] = interactions(written(tmp_path, {"conversations": turns}))
    assert "human" in bad.cause


def test_a_failure_is_a_failed_request(tmp_path):
    rows = [
        {"status": "failure", "messages": [USER], "response": {}, "error_information": {"error_code": "429"}},
        SPEND | {"status": "failure", "metadata": {"error_information": {"error_code": "401"}}},
        GENERATION | {"input": [USER], "level": "ERROR"},
        otlp(CHAT_SPAN | {"error.type": "timeout"}),
        {
            "request": {"messages": [USER]},
            "response": 'data: {"choices": [{"delta": {"content": "It"}}]}\n\n',
        },
    ]
    assert [found.status for found in interactions(written(tmp_path, *rows))] == [429, 401, 500, 500, 502]


def test_a_batchs_output_needs_its_input(tmp_path):
    inputs = [{"custom_id": key, "url": "/v1/chat/completions", "body": {"messages": [USER]}} for key in "ab"]
    outputs = [
        {"custom_id": "b", "response": None, "error": {"code": "batch_expired", "message": "Too late."}},
        {"custom_id": "a", "response": {"status_code": 200, "body": REPLY}, "error": None},
        {"custom_id": "c", "response": {"status_code": 200, "body": REPLY}},
    ]
    path = written(tmp_path, *outputs)
    with pytest.raises(InputError, match="--requests"):
        interactions(path)
    failed, answered, stray = interactions(path, requests=written(tmp_path, *inputs, name="input.jsonl"))
    assert (failed.status, answered.query, answered.response, stray.line) == (500, ASKED, SAID, 3)


def test_hidden_text_is_unmeasured_and_said_to_be(tmp_path):
    hidden = {"content": "redacted-by-litellm"}
    row = SPEND | {"messages": [USER | hidden], "response": {"choices": [{"message": ASSISTANT | hidden}]}}
    result = CliRunner().invoke(
        app, [str(written(tmp_path, row, otlp({"gen_ai.operation.name": "chat"}))), "--json"]
    )
    report = json.loads(result.stdout)
    assert (report["records"], report["metrics"]["legal.pii_rate"]) == (2, None)
    assert report["metrics"]["monitoring.sla"] is not None
    assert "holds no text for 2 of its calls" in result.stderr
    each = CliRunner().invoke(app, [str(written(tmp_path, row)), "--each", "--json"])
    assert json.loads(each.stdout)["outcome"] is None


def test_a_spend_log_with_no_text_says_so_and_advises_no_mapping(tmp_path):
    result = CliRunner().invoke(app, [str(written(tmp_path, SPEND | {"response": "{}"}))])
    assert "holds no text" in result.stderr
    assert "--map" not in str(result.exception)


@pytest.mark.parametrize("name", ["log.jsonl", "log.csv"])
def test_an_error_lists_every_column(tmp_path, name):
    row = {f"column_{number}": "x" for number in range(30)}
    try:
        [message] = interactions(written(tmp_path, row, name=name))
    except InputError as error:
        message = error
    assert all(repr(column) in str(message) for column in row)
