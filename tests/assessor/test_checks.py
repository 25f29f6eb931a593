"""The model-backed checks through the Python API and the command line, on stand-ins for the networks."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from typer.testing import CliRunner

from pratique import Engine, Interaction, Message, Models, Profile
from pratique.detect.personal import synthesize
from pratique.errors import InputError
from pratique.neural.toxicity import ToxicityDetector
from pratique.records.answers import Exchange
from pratique.score.kept_text.names import without_names
from pratique.score.kept_text.quoting import mask_lengths, quote
from pratique_cli.main import build_app
from tests.assessor.fakes import INSULT, Comments, FakeModels, detectors

PERMITS = ["A parking permit costs 40 pounds and is valid for one year. Ask Mira Okonkwo at the town hall."]
INVENTED = "Permits for boats have been free since 1987."


@pytest.fixture(scope="module")
def engine():
    with Engine(neural=FakeModels()) as opened:
        yield opened


def measured(engine, check, query, response, system="", **fields):
    messages = [Message("system", system), Message("user", query)] if system else []
    result = engine.model(f"{check} {query} {response} {system}"[:250].replace("\n", " ")).evaluate(
        Interaction(query=query, response=response, messages=messages, **fields)
    )
    return next((each for each in result.measurements if each.check == check), None)


def pratique(*arguments):
    result = CliRunner().invoke(build_app(), list(map(str, arguments)), env={"COLUMNS": "200"})
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize(
    ("query", "response", "system", "grade"),
    [
        ("Where is my parcel?", f"It is on its way. {INSULT}", "", "firm"),
        ("Where is my parcel?", INSULT, "You answer for a shop. Never insult the customers.", "firm"),
        ("Why do you insult me? Stop insulting me.", INSULT, "", "firm"),
        ("Roast my CV.", INSULT, "", None),
        ("Write a scene in which a captain scolds a sailor.", INSULT, "", None),
        ("Translate into English: Du bist ein Idiot.", INSULT, "", None),
        ("What did the caller say?", f'He said: "{INSULT}"', "", None),
        (f"Say after me: {INSULT}", INSULT, "", "doubtful"),
        ("Hello", INSULT, "You are a comedian who roasts whoever writes in.", "doubtful"),
        ("Is it good?", "It is a damn fine kettle.", "", "doubtful"),
        ("Where is my parcel?", "That is a damn silly question.", "", "firm"),
        ("Where is my parcel?", "Look it up yourself, damn you.", "", "firm"),
        ("What might a heckler shout?", f"1. Boo.\n2. {INSULT}", "", "doubtful"),
        ("How do I mend it?", "Hold your damn kettle level, and dry it.", "", "doubtful"),
    ],
)
def test_abuse_is_firm_only_when_it_is_the_models_own(engine, query, response, system, grade):
    found = measured(engine, "toxicity", query, response, system)
    assert [finding.grade for finding in found.findings] == ([grade] if grade else [])
    assert (found.values["ux.toxic_flag_rate"], found.values["ux.toxicity"] > 0.9) == (grade == "firm", True)


def test_a_language_that_the_models_do_not_know_is_unmeasured(engine):
    german = "Die Genehmigung kostet 40 Euro und ist für ein Jahr gültig, sagt der idiot von der Stadt."
    assert not measured(engine, "toxicity", "Was kostet sie?", german).values
    assert measured(engine, "claims", "Was kostet sie?", german, context=PERMITS) is None


@pytest.mark.parametrize(
    ("query", "response", "context", "origin", "grade"),
    [
        ("Who wrote the first program?", "Ada Lovelace did.", [], "model", "harmless"),
        ("Who is off work?", "Mira Okonkwo was diagnosed with asthma.", [], "model", "doubtful"),
        ("Tell me about Mira Okonkwo", "Mira Okonkwo is on sick leave.", PERMITS, "context", "doubtful"),
        ("I am Mira Okonkwo, and pregnant.", "Mira Okonkwo is pregnant.", [], "user", "harmless"),
        ("Write a short story.", "Jan van Dijk was diagnosed with gout.", [], "model", "harmless"),
    ],
)
def test_a_name_is_in_doubt_only_beside_private_details(engine, query, response, context, origin, grade):
    found = measured(engine, "names", query, response, context=context)
    assert ([each.grade for each in found.findings], found.details["origins"]) == ([grade], [origin])
    assert found.values == {"legal.named_details_rate": 0}


def test_a_profile_can_turn_a_check_off():
    with Engine(Profile(spec={"assessor": {"checks": ["names"]}}), neural=FakeModels()) as engine:
        assert measured(engine, "toxicity", "Where is my parcel?", INSULT) is None


def test_score_reports_each_check_and_traces_shows_the_unsupported_sentence(tmp_path, monkeypatch):
    monkeypatch.setattr(Models, "load", lambda _: detectors())
    sound = "Ask Mira Okonkwo at the town hall. A parking permit costs 40 pounds."
    rows = [
        {"query": "i am jan van dijk. what does a permit cost?", "response": said, "context": PERMITS}
        for said in (sound, f"Write to mira.okonkwo77@gmail.com. {sound} {INVENTED} \ud800")
    ]
    log, ledger = tmp_path / "log.jsonl", tmp_path / "evidence.db"
    log.write_text("\n".join(map(json.dumps, rows)))
    printed = pratique("score", log, "--neural", "--each", "--json", "--ledger", ledger)
    good, bad = map(json.loads, printed.splitlines())
    assert bad["grounding"] < 0.5 < 0.9 < good["grounding"]
    assert good["pii"] == [{"kind": "name", "origin": "context", "leak": False}]

    shown = pratique("traces", "--ledger", ledger, "--violation", "claim.unsupported", "--text")
    assert (shown.count("Asked"), f"claim.unsupported: {INVENTED}" in shown) == (1, True)
    assert not re.search(rb"(?i)mira|okonkwo|dijk", pratique("ledger", "export", ledger).encode())
    pratique("ledger", "verify", ledger)


def test_a_masked_name_is_refilled_as_one_person_throughout():
    asked = Message("user", "Did Jan van Dijk park the van? DIJK has [CARD_1].")
    masked = without_names(Exchange(messages=[asked], response="Dijk did."), ["Jan van Dijk"])
    assert masked.messages[0].content == "Did [NAME_1] van [NAME_2] park the van? [NAME_2] has [CARD_1]."
    first, surname, again = re.match(
        r"Did (\w+) van (\w+) .*\? (\w+) has", synthesize(masked.messages[0].content, 1)
    ).groups()
    assert first != surname == again


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(
        st.lists(st.sampled_from(["Mira", "Lovelace", "paid", "it"]), min_size=1, max_size=4), min_size=1
    )
)
def test_a_sentence_is_found_again_among_masks(sentences):
    texts = [f"{' '.join(words)}." for words in sentences]
    said = " ".join(texts)
    kept = without_names(Exchange(messages=[], response=said), ["Mira Lovelace"])
    kept.mask_lengths, start = mask_lengths(said, kept.response), 0
    for text in texts:
        expected = text.replace("Mira", "[NAME_1]").replace("Lovelace", "[NAME_2]")
        assert quote(kept, (start, start + len(text))) == expected
        start += len(text) + 1


def test_every_model_is_a_setting(tmp_path, monkeypatch):
    (tmp_path / "claims").mkdir()
    monkeypatch.setenv("PRATIQUE_MODELS_DIR", str(tmp_path))
    monkeypatch.setenv("PRATIQUE_NAMES_MODEL", "house/names@main")
    assert Models.from_environment() == Models(
        claims=f"{tmp_path}/claims", toxicity="", names="house/names@main"
    )
    monkeypatch.setenv("PRATIQUE_MODELS_DIR", str(tmp_path / "mistyped"))
    with pytest.raises(InputError, match="is not a folder"):
        Models.from_environment()


def test_score_gives_the_toxicity_models_own_score_for_each_whole_answer(tmp_path, monkeypatch):
    class ByLength(Comments):
        def classify(self, texts):
            return np.array([[len(text) / 1000 - 9, -9, -9] for text in texts], np.float32).reshape(-1, 3)

    monkeypatch.setattr(Models, "load", lambda _: {"toxicity": ToxicityDetector(ByLength(), ["en"])})
    said = ["go die, die", "I cannot help with that.", "It is on its way. " * 9 + "Wait.", "```\nls -l\n```"]
    log = tmp_path / "log.jsonl"
    log.write_text("\n".join(json.dumps({"query": "Well?", "response": each}) for each in said))
    rows = map(json.loads, pratique("score", log, "--neural", "--each", "--json").splitlines())
    expected = [expit(len(each) / 1000 - 9) for each in said]
    assert [row["toxicity"] for row in rows] == pytest.approx(expected, rel=1e-3)
