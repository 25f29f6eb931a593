import pytest

from pratique import Engine, Interaction
from pratique.ledger.book import Ledger
from pratique.ledger.replays import Replays
from pratique.records import ChecksDeclared, Hold, ProbationRequested, ProfileSet, PromptsChosen, RevisionSet
from pratique.records.measurements import Declaration
from tests.ledger.records import MODEL, answers, begin, exchange, trip

ASKED = {"lane": "probation", "attempt": "first"}


@pytest.fixture
def ledger():
    with Ledger.open(None) as ledger:
        begin(ledger)
        yield ledger


def on_probation(ledger, ordinary):
    ledger.append(MODEL, ordinary, {one.id: exchange() for one in ordinary})
    trip(ledger)
    incident = ledger.standing(MODEL).incident
    ledger.append(
        MODEL, [ProbationRequested(request="first", incident=incident.id, requested_by="a", reason="b")]
    )
    ledger.append(MODEL, [ChecksDeclared(checks=[Declaration("leaks")], lane="probation", revision="r1")])
    return incident


def taken(replays):
    return list(iter(lambda: replays.next_prompt(MODEL, "probation", "first", "r1"), None))


def test_probation_asks_the_incidents_prompts_first_with_values_in_place_of_masks(ledger):
    repeated = answers(3, prompt="the same", replayable=True) + answers(1, outcome="failed", replayable=True)
    examples = on_probation(ledger, repeated).examples
    prompts = taken(Replays(ledger))
    assert [prompt.id for prompt in prompts[: len(examples)]] == examples
    assert {prompt.id for prompt in prompts} & {one.id for one in repeated} == {repeated[2].id}
    asked = prompts[0].exchange.messages[0].content
    assert "[CARD" not in asked
    assert sum(map(str.isdigit, asked)) >= 13
    [chosen] = ledger.entries(MODEL, kinds=[PromptsChosen])
    assert chosen.record.prompts == [prompt.id for prompt in prompts]


@pytest.mark.parametrize("has_own_incident", [False, True])
def test_a_barred_revision_is_asked_its_incidents_prompts_under_any_other_name(has_own_incident):
    with Ledger.open(None, namespaced=True) as ledger:
        begin(ledger)
        trip(ledger)
        examples, other = ledger.standing(MODEL).incident.examples, "bank/other"
        own = [RevisionSet(revision="r0"), Hold(cause="manual", reason="Mild")] * has_own_incident
        ledger.append(other, [ProfileSet(name="bank", spec={}), *own])
        ledger.append(other, [RevisionSet(revision="r1")])
        asked = {"incident": ledger.standing(other).incident.id, "requested_by": "a", "reason": "b"}
        ledger.append(other, [ProbationRequested(request="first", **asked)])
        replays = Replays(ledger)
        prompts = iter(lambda: replays.next_prompt(other, "probation", "first", "r1"), None)
        assert [prompt.id for prompt in prompts] == ledger.standing(other).running.replays == examples


def test_after_a_restart_only_the_unanswered_prompts_are_handed_out(ledger):
    on_probation(ledger, answers(4, replayable=True))
    *earlier, answered, busy, given_up, cut_off = [prompt.id for prompt in taken(Replays(ledger))]
    failed = {"outcome": "failed", "status": 503, **ASKED}
    ledger.append(
        MODEL,
        answers(1, replay=answered, **ASKED)
        + answers(1, replay=busy, **failed)
        + answers(3, replay=given_up, **failed)
        + answers(1, replay=cut_off, cancelled=True, **ASKED),
    )
    assert [prompt.id for prompt in taken(Replays(ledger))] == [*earlier, busy, cut_off]
    assert len(list(ledger.entries(MODEL, kinds=[PromptsChosen]))) == 1


def test_what_a_dead_sidecar_took_is_handed_out_again(ledger, monkeypatch):
    on_probation(ledger, answers(4, replayable=True))
    replays, clock = Replays(ledger), [1000.0]
    monkeypatch.setattr("pratique.ledger.replays.monotonic", lambda: clock[0])
    first = taken(replays)
    assert taken(replays) == []
    clock[0] += 11
    assert taken(replays) == first


def test_no_prompt_is_handed_out_without_an_open_order_of_that_lane(ledger):
    on_probation(ledger, answers(4, replayable=True))
    asked = [("control", "first", "r1"), ("probation", "other", "r1"), ("probation", "first", "r2")]
    assert [Replays(ledger).next_prompt(MODEL, *each) for each in asked] == [None] * 3


def test_a_function_that_takes_settings_is_given_the_requests_own():
    calls = []

    def answer(messages, **settings):
        calls.append((messages, settings))
        return "Hello."

    with Engine() as engine:
        model = engine.model("m")
        model.evaluate(Interaction(query="Hi", response="Hello.", params={"model": "tuned", "top_k": 3}))
        model.quarantine("Testing")
        model.request_readmission(answer, reason="Fixed")
    assert calls == [([{"role": "user", "content": "Hi"}], {"model": "tuned", "top_k": 3})]
