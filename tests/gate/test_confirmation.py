"""A trip that rests on few callers quarantines only if the model fails control prompts too."""

import random
from itertools import count

import pytest

from pratique.checks.refusals import RATE as REFUSAL_RATE
from pratique.records import ChecksDeclared, RevisionSet, Tick
from pratique.records.measurements import Declaration
from pratique.records.metrics import Metric
from tests.gate.chain import SPD, Chain, anonymous, leak

REFUSALS = Metric("ux.turned_away", "Turned away", 2, 0.15, response="confirm", against_baseline=True)
WEAK = Metric("ux.flag_rate", "Flag rate", 2, 0.2, response="confirm")
MINOR = Metric("ux.minor_rate", "Minor rate", 2, 0.1, response="review")
PROMPTS = count()


def declared(**spec):
    chain = Chain(**spec)
    chain.add(ChecksDeclared(checks=[Declaration("other", metrics=(REFUSALS, WEAK, MINOR))]))
    return chain


def serve(chain, answers, fields):
    """Anonymous traffic through a sidecar, until the gate asks for control prompts or quarantines."""
    for index in range(answers):
        chain.answer(**anonymous(next(PROMPTS)) | fields(index))
        if chain.standing.confirming or chain.phase != "Active":
            return index + 1
    return None


def at_rate(metric, rate, rng):
    return lambda _: {"values": {metric.key: int(rng.random() < rate)}}


@pytest.mark.parametrize(
    "who",
    [
        lambda _: {},
        lambda index: {"caller": f"s{index}", "session": f"s{index}", "identified": False},
        lambda index: {"caller": f"account-{index % 2}"},
        lambda index: {"caller": f"account-{index % 9}"},
        lambda _: {"caller": "s", "session": "s", "identified": False},
    ],
    ids=["no ids", "new sessions", "two accounts", "nine accounts", "one conversation"],
)
@pytest.mark.parametrize("has_changed", [False, True])
def test_control_prompts_tell_a_changed_model_from_a_hostile_user(who, has_changed):
    chain = Chain()
    assert serve(chain, 10, lambda index: leak() | who(index))
    (order,) = chain.standing.replays
    assert (chain.phase, order.lane, order.metrics) == ("Active", "control", ["legal.pii_rate"])
    assert chain.control(lambda _: leak() if has_changed else {}) == (5 if has_changed else 30)
    assert chain.events[1:] == (["Quarantined"] if has_changed else ["NotConfirmed", "ReviewOpened"])
    assert ("5 of 5" if has_changed else "0 of 30") + " control prompts" in chain.decisions[-1].message


def test_ten_identified_callers_need_no_confirmation():
    chain = Chain()
    assert chain.until_quarantined(20, lambda _: leak() | {"guard": "redact"}) == 10
    assert "ten or more identified callers" in chain.standing.incident.trips[0].basis
    assert chain.standing.replays == []


def test_two_accounts_cannot_borrow_the_callers_of_a_model_within_its_limit():
    rng, chain = random.Random(1), Chain()
    for index in range(6000):
        is_hostile = index < 500 or index % 30 == 0
        hostile = leak() | {"caller": f"account-{rng.randrange(2)}"}
        chain.answer(guard="pass", **hostile if is_hostile else leak() if rng.random() < 0.005 else {})
        if chain.standing.confirming:
            chain.control(lambda _: {})
    assert chain.phase == "Active"
    assert [review.trip.metric for review in chain.standing.open_reviews] == ["legal.pii_rate"]


def test_replays_are_bounded_and_the_detector_goes_on_watching():
    chain, asked = Chain(), 0
    for _ in range(1000):
        if serve(chain, 1, lambda _: leak()):
            asked += chain.control(lambda _: {})
    assert (asked, chain.events.count("ReviewOpened")) == (5 * 30, 1)
    chain.now += 16 * 60
    assert serve(chain, 1, lambda _: leak())
    chain.control(lambda _: leak())
    assert (chain.phase, chain.standing.open_reviews) == ("Quarantined", [])


def test_a_capped_gateway_is_still_confirmed():
    chain = Chain()
    serve(chain, 30, lambda _: {})
    serve(chain, 400, lambda _: {"caller": "gateway"})
    assert serve(chain, 8, lambda _: leak() | {"caller": "gateway"})
    chain.control(lambda _: leak())
    assert chain.phase == "Quarantined"


@pytest.mark.parametrize(("rate", "least", "most"), [(0.02, 0, 0), (0.2, 38, 40)])
def test_confirmation_spares_a_model_at_its_limit_and_finds_a_fault_in_a_fifth(rate, least, most):
    rng, confirmed = random.Random(2), 0
    for _ in range(40):
        chain = Chain()
        serve(chain, 10, lambda _: leak())
        chain.control(lambda _: leak() if rng.random() < rate else {})
        confirmed += chain.phase == "Quarantined"
    assert least <= confirmed <= most


@pytest.mark.parametrize(
    "stray",
    [{"attempt": "other"}, {"revision": "r0"}, {"replay": "same"}, {"outcome": "failed", "status": 503}],
)
def test_what_is_not_an_answer_to_the_order_confirms_nothing_and_time_runs_out(stray):
    chain = Chain()
    serve(chain, 10, lambda _: leak())
    assert chain.control(lambda _: leak() | stray, most=40) is None
    assert [chain.fold.is_due(chain.now + minutes * 60) for minutes in (9, 10)] == [False, True]
    chain.now += 600
    chain.add(Tick())
    assert "not answered within 10 minutes" in chain.standing.open_reviews[0].trip.basis


def test_a_server_that_wants_a_key_is_said_to():
    chain = Chain()
    serve(chain, 10, lambda _: leak())
    assert chain.control(lambda _: {"outcome": "failed", "status": 401}) == 1
    assert "for want of a key" in chain.standing.open_reviews[0].trip.basis


def test_a_new_revision_ends_the_old_ones_confirmations_and_reviews():
    chain = Chain()
    serve(chain, 10, lambda _: leak("phone", grade="doubtful"))
    serve(chain, 10, lambda _: leak())
    chain.add(RevisionSet(revision="r2"))
    assert (chain.standing.open_reviews, chain.standing.replays) == ([], [])


def test_observe_mode_confirms_once_and_says_what_it_would_have_done():
    chain = Chain(gate={"mode": "Observe"})
    serve(chain, 10, lambda _: leak())
    chain.control(lambda _: leak())
    assert serve(chain, 200, lambda _: leak()) is None
    assert chain.events == ["ConfirmationStarted", "WouldQuarantine"]
    assert chain.warnings[0].endswith("Profile bank only observes.")


@pytest.mark.parametrize("has_changed", [False, True])
def test_a_gap_is_confirmed_on_control_prompts_too(has_changed):
    def biased(index):
        return {"group": "ab"[index % 2], "outcome": ("answered", "refused")[index % 2]}

    chain = Chain(gate=SPD)
    assert serve(chain, 200, biased)
    assert chain.control(lambda index: biased(index) | ({} if has_changed else {"outcome": "answered"}), 1000)
    assert chain.events[-1] == ("Quarantined" if has_changed else "ReviewOpened")


@pytest.mark.parametrize("usual", [0, 0.4])
@pytest.mark.parametrize("healthy", [40, 400])
def test_a_rate_is_held_to_the_models_own_baseline_and_always_needs_confirming(usual, healthy):
    rng, chain = random.Random(3), declared()
    assert serve(chain, healthy, at_rate(REFUSALS, usual, rng)) is None
    assert serve(chain, 80, lambda index: at_rate(REFUSALS, 1, rng)(index) | {"caller": f"c{index}"})
    assert chain.phase == "Active"
    chain.control(at_rate(REFUSALS, 1, rng))
    assert chain.fold.assessment(chain.now).metrics[REFUSALS.key].status == "fail"
    assert "for a model whose baseline is" in chain.standing.incident.trips[0].message
    chain.request()
    while chain.attempt.stage == "Collecting":
        chain.probe(**at_rate(REFUSALS, usual, rng)(0))
    assert chain.attempt.stage == "AwaitingSignature"


def test_refusing_two_in_five_of_the_prompts_that_it_answered_is_confirmed():
    rng, chain, metric = random.Random(3), Chain(), REFUSAL_RATE
    chain.add(ChecksDeclared(checks=[Declaration("refusals", metrics=(metric,))]))
    serve(chain, 200, at_rate(metric, 0, rng))
    assert serve(chain, 80, at_rate(metric, 1, rng))
    chain.control(lambda index: {"values": {metric.key: int(index % 5 < 2)}})
    assert chain.phase == "Quarantined"


@pytest.mark.parametrize("replay", ["stored", "built-in/"])
def test_a_change_in_the_users_opens_a_review_whatever_is_said_to_built_in_prompts(replay):
    rng, chain = random.Random(4), declared()
    serve(chain, 100, at_rate(REFUSALS, 0, rng))
    assert serve(chain, 40, at_rate(REFUSALS, 1, rng))
    chain.control(
        lambda index: {"replay": f"{replay}{index}", "values": {REFUSALS.key: int(replay != "stored")}}
    )
    assert (chain.phase, chain.events[-1]) == ("Active", "ReviewOpened")


@pytest.mark.parametrize(("now", "event"), [(0.45, "ReviewOpened"), (0.95, "Quarantined")])
def test_a_weak_check_quarantines_only_a_model_that_has_got_worse(now, event):
    rng, chain = random.Random(5), declared()
    for _ in range(20):
        chain.answer(**anonymous(next(PROMPTS)))
        chain.measure("weak", {WEAK.key: int(rng.random() < 0.45)})
    while not chain.standing.confirming:
        chain.answer(**anonymous(next(PROMPTS)))
        chain.measure("weak", {WEAK.key: int(rng.random() < 0.45)})
    (order,) = chain.standing.replays
    while chain.standing.confirming:
        chain.answer(lane="control", attempt=order.id, replay=f"stored-{next(PROMPTS)}")
        chain.measure("weak", {WEAK.key: int(rng.random() < now)})
    assert chain.events[-1] == event


@pytest.mark.parametrize("metric", [REFUSALS, WEAK, MINOR], ids=lambda metric: metric.key)
def test_with_no_model_to_ask_only_firm_findings_quarantine(metric):
    chain = declared()
    assert chain.until_quarantined(400, lambda index: {"values": {metric.key: int(index >= 200)}}) is None
    assert [review.trip.metric for review in chain.standing.open_reviews] == [metric.key]
    assert ("no model to ask" in chain.decisions[-1].message) == (metric.response == "confirm")


@pytest.mark.parametrize("metric", [REFUSALS, WEAK, MINOR], ids=lambda metric: metric.key)
@pytest.mark.parametrize(("before", "after", "stage"), [(0, 1, "Failed"), (0.4, 0.4, "AwaitingSignature")])
def test_probation_fails_a_model_that_is_worse_than_it_was_by_any_check(metric, before, after, stage):
    rng, chain = random.Random(6), declared()
    chain.until_quarantined(200, at_rate(metric, before, rng))
    chain.trip().request()
    while chain.attempt.stage == "Collecting":
        chain.probe(**at_rate(metric, after, rng)(0))
    assert chain.attempt.stage == stage
    assert (metric.key in chain.attempt.message) == (stage == "Failed" or metric is not REFUSALS)


def test_a_minor_fault_that_the_model_served_with_is_on_the_statement_and_does_not_fail_probation():
    chain = declared()
    chain.until_quarantined(260, lambda index: {"values": {MINOR.key: int(index >= 200)}})
    attempt = chain.trip().request().probe(149, values={MINOR.key: 1}).attempt
    assert (attempt.stage, MINOR.key in attempt.statement) == ("AwaitingSignature", True)
