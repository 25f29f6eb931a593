import asyncio
import random
import threading

from pratique import Check, Engine, Finding, Interaction, Measurement, Profile
from pratique.recording import deferred
from pratique.recording.pipeline import Pipeline
from pratique.records.judgements import judgements_in
from pratique.score.check import Tools
from pratique.score.scorer import Stamp, Unscored
from tests.judge.verdicts import exchange_in, verdict

JUDGE = {"url": "http://judge.invalid/v1", "model": "grader"}


def pipeline_of(function=lambda messages: verdict(), **settings):
    profile = Profile("judged", {"judge": JUDGE | {"sampleRate": 1} | settings})
    return Pipeline(profile, Tools(judge=function, is_live=True))


def offer(pipeline, number, lane="production", **fields):
    fields = {"query": f"Question {number}", "response": "It costs 40.", "context": ["It costs 40."]} | fields
    [scored] = pipeline.score([Unscored(Interaction(id=f"a{number}", **fields), Stamp("r1", lane))])
    return next(iter(scored.later), None)


def judgement(later):
    [only] = judgements_in([later.result(60)[0]])
    return only


def test_a_measurement_is_stamped_like_its_answer():
    later = offer(pipeline_of(), 1, "probation", caller="mira")
    measured, found = later.result(60)[0], judgement(later)
    assert (measured.id, measured.revision, measured.lane, measured.identified) == (
        "a1",
        "r1",
        "probation",
        True,
    )
    assert (found.answer, found.score, found.supported, found.unscored) == ("a1", 5, 2, None)


def test_offering_never_waits_and_closing_drains():
    release = threading.Event()
    pipeline = pipeline_of(lambda messages: release.wait(60) and verdict())
    offered = [offer(pipeline, number) for number in range(5)]
    assert not any(later.done() for later in offered)
    release.set()
    pipeline.close(60)
    assert all(later.done() for later in offered)
    assert [judgement(later).score for later in offered] == [5] * 5


def test_what_does_not_fit_or_finish_is_unscored_and_not_lost(monkeypatch):
    monkeypatch.setattr(deferred, "MOST_WAITING", 10)
    release = threading.Event()
    pipeline = pipeline_of(lambda messages: release.wait(60) and verdict())
    offered = [offer(pipeline, number) for number in range(12)]
    assert ["too many" in judgement(later).unscored for later in offered[10:]] == [True, True]
    pipeline.close(0)
    release.set()
    assert ["stopped" in judgement(later).unscored for later in offered[:10]] == [True] * 10


def test_calls_in_flight_are_bounded():
    in_flight, seen = set(), []

    async def slow(messages):
        in_flight.add(query := exchange_in(messages)["query"])
        seen.append(len(in_flight))
        await asyncio.sleep(0)
        in_flight.remove(query)
        return verdict()

    pipeline = pipeline_of(slow, concurrency=1)
    assert all(judgement(later).score for later in [offer(pipeline, number) for number in range(12)])
    assert max(seen) <= 4


def test_production_is_sampled_and_other_lanes_are_measured_in_full():
    random.seed(1)
    pipeline = pipeline_of(sampleRate=0.1)
    assert 25 <= sum(offer(pipeline, number) is not None for number in range(500)) <= 75
    assert all(offer(pipeline, number, "probation") for number in range(20))
    assert offer(pipeline, 20, "probation", response="").result(60)[0].measurements[0].values == {}
    pipeline.close(60)


def test_the_model_is_graded_only_on_what_it_had_the_chance_to_do():
    pipeline = pipeline_of()
    unheard = [{"status": 500}, {"response": ""}, {"called_tools": True}]
    assert [offer(pipeline, 1, **fields) for fields in unheard] == [None] * 3
    assert judgement(offer(pipeline, 4, response="I can't help with that.")).claims is None
    assert judgement(offer(pipeline, 5, truncated=True)).addressed is None


class Picky(Check):
    name = "picky"

    def measure(self, cases):
        found = [
            [Finding("picky")] * (1 // len(case.interaction.response.replace("!", ""))) for case in cases
        ]
        return [Measurement.of(findings, "monitoring.pvr") for findings in found]


class SlowPicky(Picky):
    deferred = True


def test_a_check_that_fails_loses_no_answer_and_no_other_measurement():
    pipeline = Pipeline(Profile(checks=[Picky()]), Tools(is_live=True))
    batch = [Unscored(Interaction(query="Hi", response=text)) for text in ("Hello", "!", "x")]
    answers = [scored.answer for scored in pipeline.score(batch)]
    assert [answer.violations for answer in answers] == [[], [], ["picky"]]
    unscored = {each.check: each.unscored for each in answers[1].measurements if each.unscored}
    assert unscored == {"picky": "the check failed with ZeroDivisionError"}


def test_the_text_is_kept_of_an_answer_that_only_a_deferred_check_goes_against():
    pipeline = Pipeline(Profile(checks=[SlowPicky()]), Tools())
    batch = [Unscored(Interaction(query="Hi", response=text)) for text in ("Hello", "Hello", "x")]
    _, repeat, faulty = pipeline.score(batch)
    assert (repeat.exchange, repeat.later[0].result(60)[1], faulty.exchange) == (None, None, None)
    assert faulty.later[0].result(60)[1].response == "x"


def test_a_check_that_scores_nothing_is_a_warning_until_it_scores_again():
    class Misconfigured(SlowPicky):
        def measure(self, cases):
            return [
                Measurement(unscored=None if each.interaction.said == "x" else "no field") for each in cases
            ]

    with Engine(Profile(checks=[Misconfigured()])) as engine:
        model = engine.model("support")
        model.record({"query": f"Number {n}?", "response": f"It is {n}."} for n in range(12))
        assert model.warnings() == ["Check picky has scored none of its last 12 answers: no field."]
        model.record([{"query": "And now?", "response": "x"}])
        assert model.warnings() == []
