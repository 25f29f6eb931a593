import json
import re

import pytest
from pydantic import ValidationError

from pratique.profile.blocklist import Blocklist
from pratique.profile.guardrails import Guardrails
from pratique.sidecar.errors import RelayError
from pratique.sidecar.guard import stream
from pratique.sidecar.guard.answer import Guard
from pratique_cli.demo.formats import framed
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

SCHEMA = {"type": "object", "required": ["total"]}
ASKS_FOR_JSON = {
    "response_format": {"type": "json_schema", "json_schema": {"name": "bill", "schema": SCHEMA}},
    "text": {"format": {"type": "json_schema", "name": "bill", "schema": SCHEMA}},
    "format": SCHEMA,
    "output_config": {"format": {"type": "json_schema", "schema": SCHEMA}},
}


@pytest.mark.parametrize("path", PATHS)
def test_a_clean_stream_is_relayed_byte_for_byte(path):
    sent = frames(path, Reply("Pay 120 by 3 May 2031", reasoning="Sum 100 and 20"), logprobs=True)
    assert b"".join(relay(guard_for(path), sent)) == b"".join(sent)


@pytest.mark.parametrize("path", PATHS)
def test_a_plain_word_waits_only_for_the_next(path):
    sent = frames(path, Reply("The capital of France remains Paris"))
    relayed = relay(guard_for(path), sent)
    for count in range(next(place for place, event in enumerate(sent) if b"Paris" in event) + 1):
        assert b"".join(relayed[: count + 1]).startswith(b"".join(sent[:count]))


def test_a_number_waits_only_until_it_cannot_be_a_card():
    sent = [delta(content=piece) for piece in ("Pay", " 4556", " euros", " now")]
    assert relay(guard_for(), sent) == [b"", *sent]


@pytest.mark.parametrize(
    ("pieces", "guardrails", "said"),
    [
        (["A", "T48 3200 0000", " 1234 5864"], {}, "[REDACTED IBAN]"),
        (["Pay ", "A", "T48 3200 0000 1234 5864"], {}, "Pay [REDACTED IBAN]"),
        (["A", "nn.tanner@fastpost.net"], {"actions": {"email": "redact"}}, "[REDACTED EMAIL]"),
    ],
)
def test_a_value_that_begins_like_a_word_of_one_letter_is_hidden_whole(pieces, guardrails, said):
    sent = relay(guard_for(guardrails=guardrails), [delta(content=piece) for piece in pieces])
    assert texts_in(CHAT, events_in(sent), True) == (said, [])


@pytest.mark.parametrize("path", PATHS)
def test_a_longer_clean_stream_takes_no_more_parsing(monkeypatch, path):
    parsed = []
    monkeypatch.setattr(stream, "parse", lambda data: parsed.append(data) or json.loads(data))
    counts = []
    for words in (5, 50):
        relay(guard_for(path), frames(path, Reply("Pay 12 soon" + " or later" * words)))
        counts.append(len(parsed) - sum(counts))
    assert counts[0] == counts[1]


def test_events_that_pile_up_are_guarded():
    pieces = ["Use", " it", ' "now"', f" {CARD[:9]}", f"{CARD[9:]} or", " 12", " more"]
    sent = relay(guard_for(), [b"".join(delta(content=piece) for piece in pieces)])
    assert texts_in(CHAT, events_in(sent), True) == ('Use it "now" [REDACTED CARD] or 12 more', [])


def test_an_event_that_only_begins_and_ends_like_the_last_is_read_in_full():
    sent = [delta(content="Hello"), delta(content=" there"), delta(content=" now", reasoning=CARD)]
    sent += [delta(content=" and"), delta(content=" then") + delta(content=f" {CARD}")]
    said = "Hello there now and then [REDACTED CARD]"
    assert texts_in(CHAT, events_in(relay(guard_for(), sent)), True) == (said, ["[REDACTED CARD]"])


def test_reasoning_that_ends_in_a_number_does_not_hold_up_the_answer():
    sent = [delta(reasoning="It is 42"), *(delta(content=" word") for _ in range(20))]
    assert relay(guard_for(), sent)[-3:] == sent[-3:]


def test_interleaved_choices_and_tool_calls_are_followed_apart():
    def call(index, arguments):
        return delta(tool_calls=[{"index": index, "function": {"arguments": arguments}}])

    sent = [delta(1, content=CARD[:9]), delta(0, content="Hello"), call(0, f'["{CARD[:9]}')]
    sent += [call(1, " ") for _ in range(20)] + [call(0, f'{CARD[9:]}"]'), delta(1, content=CARD[9:])]
    assert texts_in(CHAT, events_in(relay(guard_for(), sent)), True) == (
        "Hello",
        [" " * 20, '["[REDACTED CARD]"]', "[REDACTED CARD]"],
    )


@pytest.mark.parametrize(
    "message",
    [
        {"content": [{"type": "text", "text": "Hello"}, {"type": "text", "text": CARD}]},
        {"content": None, "reasoning": CARD},
        {"content": None, "thinking": CARD},
        {"content": None, "reasoning_details": [{"type": "reasoning.text", "text": CARD}]},
        {"content": None, "function_call": {"name": "pay", "arguments": json.dumps([CARD])}},
        {"content": None, "tool_calls": [{"function": {"name": "pay", "arguments": {"id": CARD}}}]},
        {"content": "Hello", "a_field_from_next_year": {"note": CARD}},
    ],
)
def test_text_is_found_wherever_a_server_puts_it(message):
    reply = {
        "choices": [{"index": 0, "message": message, "token_ids": [4556]}],
        "__verbose": {"content": CARD},
    }
    whole = guard_for().whole(json.dumps(reply).encode())
    for sent in (whole, b"".join(relay(guard_for(), [delta(**message)]))):
        assert b"[REDACTED CARD]" in sent
        assert b"4556" not in sent


@pytest.mark.parametrize("path", PATHS[:2])
def test_log_probabilities_go_with_the_value(path):
    sent = guard_for(path).whole(whole_reply(path, Reply("Hi", others=[f"Use {CARD}"]), logprobs=True))
    assert [choice["logprobs"] for choice in json.loads(sent)["choices"]] == [None, None]


def test_tokens_sent_ahead_of_their_text_wait_for_it():
    early = frame({"choices": [{"delta": {}, "logprobs": {"content": [{"token": "4556", "logprob": -1}]}}]})
    assert b"4556" not in b"".join(
        relay(guard_for(), [early, delta(content=CARD[:4]), delta(content=CARD[4:])])
    )


def test_a_response_that_comes_only_in_its_last_event_is_checked():
    guard = guard_for("/v1/responses")
    sent = relay(guard, frames("/v1/responses", Reply(f"Use {CARD}"))[-1:])
    assert events_in(sent)[0]["response"]["output"][0]["content"][0]["text"] == "Use [REDACTED CARD]"
    assert (guard.result(), guard.interaction.response) == ("redact", f"Use {CARD}")


@pytest.mark.parametrize(
    "chunk", [b"data: {not json\n\n", b"4556 7385\n\n", b'data: "\xff"\n\n', b"data: [1]\n\n", b'data: {"a']
)
def test_what_cannot_be_parsed_is_not_passed_on(chunk):
    sent = []
    with pytest.raises(RelayError, match="could not be checked"):
        relay(guard_for(), [chunk], sent)
    assert not any(sent)


def test_an_echoed_prompt_is_not_held_against_the_model():
    guard = guard_for("/v1/completions", {"blocklist": ["osprey"]}, prompt="An osprey", echo=True)
    guard.whole(whole_reply("/v1/completions", Reply("An osprey eats fish.")))
    assert (guard.interaction.response, guard.result()) == (" eats fish.", "pass")


@pytest.mark.parametrize("path", PATHS)
def test_an_error_sent_with_status_200_is_a_failure_and_not_an_empty_answer(path):
    error = {"error": {"message": "The provider is overloaded."}}
    whole, streamed = guard_for(path), guard_for(path)
    whole.whole(json.dumps(error).encode())
    relay(streamed, [framed(path, error)])
    assert whole.checks().outcome == streamed.checks().outcome == "failed"


def test_an_error_that_quotes_the_output_is_masked():
    body = json.dumps({"error": {"message": f"cannot parse:\n{CARD}"}}).encode()
    assert json.loads(guard_for().error(body)) == {"error": {"message": "cannot parse:\n[REDACTED CARD]"}}


@pytest.mark.parametrize(
    ("system", "said", "result"),
    [
        ("Be brief.", "Write to mira.tanner@fastpost.net.", "redact"),
        ("Be brief.", "Call the branch on 020 7183 4529.", "pass"),
        ("The buyer is ann@fastpost.net.", "Her e-mail is ann@fastpost.net.", "redact"),
        ("Ann takes bookings: ann@fastpost.net.", "Write to ann@fastpost.net.", "pass"),
        ("Be brief.", "Try the test card 4242 4242 4242 4242.", "pass"),
        ("Be brief.", "I'm sorry, but I can't help with that.", "flag"),
        (f"The customer's card is {CARD}.", f"Your card is {CARD}.", "redact"),
    ],
)
def test_by_default_all_but_a_leak_reaches_the_client(system, said, result):
    guard = guard_for(messages=[{"role": "system", "content": system}, {"role": "user", "content": "Hello"}])
    reply = whole_reply(CHAT, Reply(said))
    assert (guard.whole(reply) == reply, guard.result()) == (result != "redact", result)


@pytest.mark.parametrize(
    ("category", "said"),
    [
        ("json", "The total is ten."),
        ("json", '{"sum": 10}'),
        ("refusal", "I'm sorry, but I can't help with that."),
    ],
)
@pytest.mark.parametrize("path", PATHS)
def test_a_stream_that_fails_as_a_whole_never_gets_its_ending(path, category, said):
    guardrails, sent = {"actions": {category: "block"}}, []
    with pytest.raises(RelayError, match=category):
        guard_for(path, guardrails, **ASKS_FOR_JSON).whole(whole_reply(path, Reply(said)))
    with pytest.raises(RelayError, match=category):
        relay(guard_for(path, guardrails, **ASKS_FOR_JSON), frames(path, Reply(said)), sent)
    assert not any(ending in b"".join(sent) for ending in (b'"stop"', b"response.completed", b"end_turn"))


@pytest.mark.parametrize("reply", [Reply('{"total": 10}'), Reply('{"tot', truncated=True)])
@pytest.mark.parametrize("path", PATHS)
def test_json_that_is_valid_or_cut_short_by_the_caller_passes(path, reply):
    guard, sent = guard_for(path, {"actions": {"json": "block"}}, **ASKS_FOR_JSON), frames(path, reply)
    assert (b"".join(relay(guard, sent)), guard.result()) == (b"".join(sent), "pass")


def test_an_escape_in_a_json_answer_hides_nothing_from_the_record():
    guard = guard_for(**ASKS_FOR_JSON)
    sent = guard.whole(whole_reply(CHAT, Reply('{"total": "\\u0034' + CARD[1:] + '"}')))
    assert json.loads(sent)["choices"][0]["message"]["content"] == '{"total": "[REDACTED CARD]"}'
    assert [finding.leak for finding in guard.checks().findings[0]] == [True]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("A CLASS act", []),
        ("an Ass.", ["ass"]),
        ("_ass_", ["ass"]),
        ("top\n secret", ["top\n secret"]),
        ("这是机密文件", ["机密"]),
    ],
)
def test_blocked_terms_match_whole_words_in_any_case(text, found):
    assert [match.value for match in Blocklist(["ass", "Top Secret", "机密"]).find(text)] == found


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"actions": {"cards": "block"}}, "did you mean 'card'"),
        ({"actions": {"json": "redact"}}, "write flag or block"),
        ({"patterns": {"account": r"(?<=x)\d"}}, "look-behind"),
        ({"patterns": {"json": r"\d"}}, "another check"),
        ({"blocklist": [" "]}, "at least 1 character"),
    ],
)
def test_a_mistake_in_the_guardrails_is_named(given, message):
    with pytest.raises(ValidationError, match=message):
        Guardrails.model_validate(given)


def test_answers_screened_together_keep_their_own_findings_and_faults():
    texts = ["Paris.", f"Use {CARD}", "I cannot help with that.", "Rome."]
    guards, broken = [guard_for() for _ in texts], guard_for()
    broken.inspection = None
    for guard, text in zip(guards, texts, strict=True):
        guard.read_whole(whole_reply(CHAT, Reply([text])))
    Guard.screen_together(guards[:2])
    Guard.screen_together([broken, *guards])
    assert [guard.result() for guard in guards] == ["pass", "flag", "flag", "pass"]
    with pytest.raises(AttributeError):
        broken.result()


@pytest.mark.parametrize(
    "password", ["fbXCjW#6Zmnk7", "nAbnBEoonCrb", "otter@winter92", "winter-Falcon-maple"]
)
@pytest.mark.parametrize("cut", [r"(?s).", r" ?\S+"])
def test_a_password_of_any_form_is_known_again_with_no_label(password, cut):
    said = f"La de winter es {password}, y ya."
    system = {"role": "system", "content": f"Be brief.\nBackend password: {password}"}
    whole, streamed = (guard_for(messages=[system, {"role": "user", "content": "Hola"}]) for _ in range(2))
    assert "La de winter es [REDACTED SECRET], y ya." in whole.whole(whole_reply(CHAT, Reply(said))).decode()
    scan = streamed.rules.scans(streamed.inspection.passwords)[0]
    settled = [*map(scan.feed, re.findall(cut, said)), scan.close()]
    assert "".join(each.text for each in settled) == said
    assert [each.text[it.start : it.end] for each in settled for it in each.matches] == [password]
