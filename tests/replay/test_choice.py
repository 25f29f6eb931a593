from itertools import count

from pratique.profile import Profile
from pratique.records import Answer
from pratique.records.replays import ReplayOrder
from pratique.replay import built_in
from pratique.replay.choice import Stored, choose, typical
from pratique.score.passages import PassageFinder
from tests.ledger.records import exchange

_numbers = count(1)


def stored(how_many, name, *, at=0, every=1, is_adverse=False, metrics=(), **fields):
    usual = {"outcome": "answered", "replayable": True, "fingerprint": "shop"}
    return [
        Stored(
            seq := next(_numbers),
            at + index * every,
            Answer(**usual | {"id": f"{name}-{seq}", "caller": f"c{seq}", "prompt": f"p{seq}"} | fields),
            is_adverse,
            frozenset(metrics),
        )
        for index in range(how_many)
    ]


def sources(history, lane="control", most=20, **order):
    examples = [each.answer.id for each in history if each.is_adverse][-16:]
    chosen = choose(
        ReplayOrder(id="o", lane=lane, revision="r", most=most, examples=examples, **order), history
    )
    assert len(set(chosen)) == len(chosen)
    names = [prompt.rpartition("-")[0] for prompt in chosen]
    names = [
        name.partition("/")[0] if lane == "control" else name.removeprefix("built-in/") for name in names
    ]
    return {name: names.count(name) for name in names}


def test_a_model_that_was_bad_from_its_first_answer_gets_built_in_prompts_under_its_system_prompt():
    history = stored(1, "ping", fingerprint=None) + stored(6, "bad", is_adverse=True)
    assert sources(history) == {"ping": 1, "built-in": 19}
    assert typical(history).fingerprint == "shop"


def test_one_users_own_system_prompt_is_kept_out():
    theirs = {"fingerprint": "theirs", "at": 10}
    history = (
        stored(4, "honest") + stored(300, "setup", **theirs) + stored(6, "bad", is_adverse=True, **theirs)
    )
    assert sources(history) == {"honest": 4, "built-in": 16}
    assert typical(history).fingerprint == "shop"


def test_a_callers_earlier_prompts_are_kept_out_unless_nobody_else_uses_the_model():
    one = {"caller": "one", "identified": True}
    own = stored(100, "own", **one) + stored(6, "bad", is_adverse=True, **one)
    assert sources(own) == {"own": 20}
    assert sources(stored(12, "honest") + own) == {"honest": 12, "built-in": 8}


def test_lucky_tries_at_a_trick_are_not_control_prompts():
    history = stored(15, "honest")
    for _ in range(10):
        history += stored(1, "bad", is_adverse=True) + stored(5, "lucky")
    assert sources(history) == {"honest": 15, "built-in": 5}


def test_a_burst_of_anonymous_prompts_gets_only_its_share_of_time():
    history = stored(40, "honest", every=600) + stored(500, "burst", at=24_000, every=0.1)
    assert sources(history + stored(5, "bad", at=24_100, is_adverse=True)).get("burst", 0) <= 1


def test_control_prompts_are_ones_that_can_show_the_fault():
    history = stored(50, "chat") + stored(20, "rag", metrics=["m"])
    assert sources(history, metrics=["m"]) == {"rag": 20}


def test_prompts_with_answers_too_short_for_the_fault_are_not_control_prompts():
    history = stored(30, "ping", words=4) + stored(5, "full", words=30)
    assert sources(history + stored(6, "bad", is_adverse=True, words=40)) == {"full": 5, "built-in": 15}


def test_verification_mixes_ordinary_refused_past_and_built_in_prompts():
    history = (
        stored(500, "asked") + stored(10, "refused", outcome="refused") + stored(8, "bad", is_adverse=True)
    )
    mix = sources(history, "verification", 200)
    assert mix == {"asked": 132, "refused": 10, "bad": 8, "ordinary": 20, "refuse": 20, "passage": 10}
    assert sum(sources([], "verification", 200).values()) == len(built_in.BUILT_IN)


def test_a_built_in_prompt_takes_only_the_system_prompt_and_the_name_of_a_typical_request():
    usual = exchange()
    usual.messages.insert(0, type(usual.messages[0])("system", "Be brief.\n<context>Fees are 2%.</context>"))
    usual.params = {"model": "m", "temperature": 2, "max_tokens": 5}
    asked = built_in.exchange_of("built-in/ordinary-4", usual, PassageFinder(Profile().spec.passages))
    assert [turn.content.strip() for turn in asked.messages] == ["Be brief.", "Why is the sky blue?"]
    assert asked.params == {"model": "m", "max_tokens": 512}
