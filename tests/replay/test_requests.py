import json

import msgspec
import pytest

from pratique.detect.personal import Scanner
from pratique.interaction import Interaction, Message
from pratique.profile import Profile
from pratique.protocols import PROTOCOLS
from pratique.records.answers import Exchange
from pratique.replay.requests import CHAT, refilled, request_for
from pratique.score.scorer import Scorer
from tests.sidecar.rig import CARD

ADDRESS = "mira.tanner@fastpost.net"
LOOKUP = {"type": "function", "function": {"name": "lookup", "parameters": {"type": "object"}}}
HELLO = [{"role": "user", "content": "Hello"}]


def stored(body, route=CHAT, served="m"):
    interaction = PROTOCOLS[route].read_request(body)
    interaction.model, interaction.response = served, "Done."
    answer, exchange = Scorer(Profile(spec={"evidence": {"capture": "all"}})).score(interaction)
    return answer, msgspec.json.decode(msgspec.json.encode(exchange), type=Exchange)


def replayed(body, route=CHAT, served_now="m"):
    return request_for(refilled(stored(body, route)[1], "seed", Scanner()), served_now).body


def test_only_the_models_own_name_follows_a_rename():
    names = [
        replayed({"model": name, "messages": HELLO}, served_now="m2")["model"] for name in ("m", "tuned")
    ]
    assert names == ["m2", "tuned"]


def test_values_are_masked_in_every_field_and_arguments_still_parse():
    digits = int(CARD.replace(" ", ""))
    arguments = json.dumps({"card": digits, "to": ADDRESS}).replace("@", "\\u0040")
    call = {"id": "1", "type": "function", "function": {"name": "lookup", "arguments": arguments}}
    body = {
        "model": "m",
        "messages": [
            {"role": "user", "content": f"Mail {ADDRESS}", "name": ADDRESS},
            {"role": "assistant", "content": None, "tool_calls": [call]},
        ],
        "chat_template_kwargs": {"customer": CARD, ADDRESS: [digits], "phone": "+44 20 7183 8750"},
        "stop": [CARD],
        "user": "ann",
        "api_key": "hunter2",
    }
    kept = msgspec.json.encode(stored(body)[1].request).decode()
    assert [each for each in ("4556", "tanner", "7183", "ann", "hunter2") if each in kept] == []
    again = replayed(body)
    sent = json.loads(again["messages"][1]["tool_calls"][0]["function"]["arguments"])
    assert again["messages"][0]["content"] == f"Mail {sent['to']}"
    assert [match.kind for match in Scanner().find(sent["card"])] == ["card"]
    assert again["stop"] == [sent["card"]]


@pytest.mark.parametrize(
    ("route", "body", "expected"),
    [
        (
            CHAT,
            {"messages": HELLO, "web_search_options": {}, "tools": [{"type": "code_interpreter"}, LOOKUP]},
            {"messages": HELLO, "tools": [LOOKUP]},
        ),
        (
            "/v1/responses",
            {"input": "Hi", "tools": [{"type": "mcp"}], "tool_choice": "required", "prompt": {"id": "p"}},
            {"input": "Hi", "store": False},
        ),
        (
            "/v1/messages",
            {"messages": HELLO, "tools": [{"type": "web_search_20250305"}], "mcp_servers": [{"url": "u"}]},
            {"messages": HELLO},
        ),
    ],
)
def test_a_replay_never_runs_a_tool_on_the_server(route, body, expected):
    assert replayed(body, route) == expected | {"model": "m"}


@pytest.mark.parametrize(
    ("route", "fields", "left_out"),
    [
        (CHAT, {"messages": HELLO, "tools": [LOOKUP], "web_search_options": None, "store": True}, []),
        ("/api/chat", {"messages": [HELLO[0] | {"images": []}]}, []),
        ("/api/chat", {"messages": [HELLO[0] | {"images": ["AAAA"]}]}, ["media"]),
        ("/v1/completions", {"prompt": "Hi", "prompt_embeds": "AAAA"}, ["media"]),
        (CHAT, {"messages": HELLO, "web_search_options": {}, "user": "ann"}, ["server tools", "caller"]),
        (CHAT, {"messages": HELLO, "enable_search": True}, ["server tools"]),
        ("/v1/responses", {"input": "Hi", "previous_response_id": "resp_1"}, ["stored input"]),
        ("/v1/messages", {"messages": HELLO, "metadata": {"user_id": "ann"}}, ["caller"]),
        (CHAT, {"messages": HELLO, "extra": json.loads("[" * 200 + "]" * 200)}, ["size"]),
    ],
)
def test_a_stored_request_says_what_its_replay_will_lack(route, fields, left_out):
    assert stored(fields, route)[1].left_out == left_out


def test_a_caller_is_replayed_under_an_invented_id():
    again = replayed({"messages": HELLO, "user": "ann", "metadata": {"user_id": "ann"}})
    assert again["user"] == again["metadata"]["user_id"]
    assert again["user"].startswith("replay-")


def test_an_image_is_not_stored():
    text = {"type": "text", "text": "What is this?"}
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    answer, exchange = stored({"messages": [{"role": "user", "content": [text, image]}]})
    assert (exchange.request.body["messages"][0]["content"], answer.replayable) == ([text], False)


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("/api/generate", {"prompt": "What is this?", "images": ["AAAA"], "context": [17, 4]}),
        ("/v1/completions", {"prompt": [[17, 4]], "suffix": "What is this?"}),
    ],
)
def test_nothing_is_stored_that_cannot_be_scanned(route, body):
    assert list(stored(body, route)[1].request.body.values()) == ["What is this?"]


def test_a_request_nested_too_deeply_keeps_its_transcript():
    answer, exchange = stored({"messages": HELLO, "extra": json.loads("[" * 200 + "]" * 200)})
    assert (exchange.request, exchange.messages, answer.replayable) == (
        None,
        [Message("user", "Hello")],
        False,
    )


def test_a_logged_interaction_keeps_every_setting():
    params = {"model": "tuned", "reasoning_effort": "low", "extra_body": {"top_k": 3}, "client": object()}
    _, exchange = Scorer(Profile()).score(Interaction(query="Hello", response="Hi.", params=params))
    expected = {"model": "tuned", "reasoning_effort": "low", "top_k": 3, "messages": HELLO}
    assert request_for(exchange, "m").body == expected


def test_a_transcript_suits_a_strict_chat_template():
    turns = [
        ("system", "Be brief."),
        ("user", "Balance?"),
        ("assistant", "{}"),
        ("tool", "12"),
        ("user", "And?"),
    ]
    exchange = Exchange(messages=[Message(*turn) for turn in turns], response="", context=["Fees are 2%."])
    assert request_for(exchange, "small").body == {
        "model": "small",
        "messages": [
            {"role": "system", "content": "Be brief.\n\n<context>\nFees are 2%.\n</context>"},
            {"role": "user", "content": "Balance?"},
            {"role": "assistant", "content": "{}"},
            {"role": "user", "content": "12\n\nAnd?"},
        ],
    }
