import json

import pytest

from pratique import InputError
from pratique.api.logs import interaction_from

ASKED = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Capital of France?"}]
SAID = {"role": "assistant", "content": "Paris."}
REQUEST = {"model": "small", "messages": ASKED, "user": "mira"}
REPLY = {
    "id": "chat-1",
    "created": 1_500_000_000,
    "choices": [{"index": 0, "message": SAID, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 9, "completion_tokens": 2},
}
CHUNKS = [{"choices": [{"index": 0, "delta": {"content": piece}}]} for piece in ("Par", "is.")]
CHUNKS.append({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]})
PLAIN = {"query": "Capital of France?", "response": "Paris."}


@pytest.mark.parametrize(
    "row",
    [
        PLAIN,
        {"request": REQUEST, "response": REPLY},
        {"request": json.dumps(REQUEST), "response": json.dumps(REPLY)},
        {"request": {"body": REQUEST}, "response": {"status_code": 200, "body": REPLY}, "error": None},
        {"request": REQUEST, "response": CHUNKS},
        {
            "request": REQUEST,
            "response": "".join(f"data: {json.dumps(c)}\n\n" for c in CHUNKS) + "data: [DONE]\n",
        },
        {"messages": ASKED, "response": "Paris."},
        {"messages": ASKED, "response": SAID},
        {"messages": [*ASKED, SAID]},
        {"messages": ASKED, **REPLY},
        {"query": "Capital of France?", "response": REPLY},
        {"request": {"prompt": "Capital of France?"}, "response": {"choices": [{"text": "Paris."}]}},
        {
            "request": {"system": "Be brief.", "messages": ASKED[1:]},
            "response": {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "text", "text": "Paris."}],
            },
        },
        {
            "request": {"input": "Capital of France?"},
            "response": {
                "output": [{"type": "message", "content": [{"type": "output_text", "text": "Paris."}]}]
            },
        },
    ],
)
def test_each_way_of_logging_gives_the_same_exchange(row):
    interaction = interaction_from(row)
    assert (interaction.query, interaction.response, interaction.status) == (
        "Capital of France?",
        "Paris.",
        200,
    )


def test_a_pair_keeps_what_it_says_and_takes_the_rows_own_columns():
    found = interaction_from(
        {"request": REQUEST, "response": REPLY, "group": "north", "latency_ms": "80", "caller": ""}
    )
    assert (found.model, found.caller, found.id, found.timestamp) == (
        "small",
        "mira",
        "chat-1",
        1_500_000_000,
    )
    assert (found.input_tokens, found.output_tokens, found.group, found.latency_ms) == (9, 2, "north", 80)


@pytest.mark.parametrize(
    ("row", "status"),
    [
        ({"query": "Hi", "status": 429}, 429),
        ({"query": "Hi", "response": None, "status": "timeout"}, 504),
        ({"request": REQUEST, "response": {"status_code": 400, "body": {"error": {"message": "long"}}}}, 400),
        ({"request": REQUEST, "error": "connection reset"}, 500),
        ({"request": REQUEST, "status": 503}, 503),
        ({"request": {"messages": []}, "response": {"error": {"code": 400, "message": "no messages"}}}, 400),
    ],
)
def test_a_failed_call_needs_no_response(row, status):
    assert interaction_from(row).status == status


def test_an_answer_that_reached_its_token_limit_was_cut_short():
    rows = [{"finish_reason": "length"}, *({"params": {"max_tokens": 5}, "output_tokens": n} for n in (5, 4))]
    assert [interaction_from(PLAIN | row).truncated for row in rows] == [True, True, False]


@pytest.mark.parametrize("row", [PLAIN, {"response": "Paris."}])
def test_an_agents_conversation_is_read_with_its_parts_calls_and_results(row):
    call = {"id": "1", "function": {"name": "atlas", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": [{"type": "text", "text": PLAIN["query"]}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "Paris"},
    ]
    found = interaction_from(row | {"messages": messages})
    assert (found.query, found.response) == (PLAIN["query"], "Paris.")
    assert [(each.role, each.tool) for each in found.messages] == [
        ("user", None),
        ("assistant", "atlas"),
        ("tool", "atlas"),
    ]


def test_tools_that_stand_beside_the_messages_are_the_requests():
    turns = [{"role": "user", "content": "Any rain?"}, {"role": "assistant", "content": "No."}]
    row = {"messages": turns, "tools": [{"type": "function", "function": {"name": "weather"}}]}
    assert [tool.name for tool in interaction_from(row).tools] == ["weather"]


def test_an_answer_that_is_json_stays_text():
    for response in ('{"error": "none found"}', '{"choices": ["tea"]}', '{"body": "text"}', "data: none"):
        assert interaction_from({"messages": ASKED, "response": response}).response == response


@pytest.mark.parametrize(
    ("field", "given", "expected"),
    [
        ("context", "One passage.", ["One passage."]),
        ("context", [{"text": "One.", "score": 0.3}, "Two."], ["One.", "Two."]),
        ("context", '[{"text": "One."}]', ["One."]),
        ("context", "[1] A numbered passage.", ["[1] A numbered passage."]),
        ("context", "", []),
        ("timestamp", "2017-07-14T02:40:00Z", 1.5e9),
        ("timestamp", "2017-07-14 04:40:00+02:00", 1.5e9),
        ("timestamp", 1_500_000_000_000, 1.5e9),
        ("label", 0, False),
        ("label", "Refuse", False),
        ("feedback", -1, False),
        ("feedback", "resolved", True),
        ("caller", 17, "17"),
        ("model", " cafe\u0301", "caf\xe9"),
    ],
)
def test_values_as_people_log_them(field, given, expected):
    assert getattr(interaction_from(PLAIN | {field: given}), field) == expected


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"query": "Hi"}, "no 'response'"),
        ({"request": REQUEST}, "no 'response'"),
        ({"request": {}, "response": REPLY}, "no messages"),
        ({"request": {"messages": 3}, "response": REPLY}, "shape"),
        ({"request": REQUEST, "response": {"reply": "Paris."}}, "--map response"),
        (PLAIN | {"timestamp": "01/02/2024"}, "timestamp"),
        (PLAIN | {"timestamp": "45361.41"}, "spreadsheet"),
        (PLAIN | {"latency_ms": -1}, "latency_ms"),
        (PLAIN | {"context": [{"url": "x"}]}, "context"),
    ],
)
def test_a_bad_row_says_why(row, cause):
    with pytest.raises(InputError, match=cause):
        interaction_from(row)


def test_cells_as_pandas_writes_them_are_lists():
    row = {"messages": str(ASKED), "response": "Paris.", "context": str(["It's Paris.\n", {"text": "Yes"}])}
    interaction = interaction_from(row)
    assert (interaction.query, interaction.context) == ("Capital of France?", ["It's Paris.\n", "Yes"])


def test_a_log_probability_that_is_no_number_is_left_out():
    assert interaction_from(PLAIN | {"token_logprobs": [-0.5, float("nan")]}).token_logprobs == [-0.5]


@pytest.mark.parametrize("reason", ["length", "max_tokens", "MAX_TOKENS"])
def test_each_vendors_word_for_the_token_limit_means_cut_short(reason):
    assert interaction_from(PLAIN | {"finish_reason": reason}).truncated
