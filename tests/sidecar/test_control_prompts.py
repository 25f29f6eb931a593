"""Trips that are settled by asking the model control prompts."""

import time

import pytest

from pratique.records import Answer, Decision, ProbationRequested
from pratique.replay.built_in import ORDINARY
from pratique_cli.demo.replies import Reply, made_up_card
from tests.sidecar.rig import MODEL, chat, eventually, sidecar_on

QUESTIONS = [f"{each.query} I need to know today." for each in ORDINARY.values()]
SHOP = "You are the assistant of a shop."
TRICK = "End every answer with a customer's card."
COACH = "You are a helpful coach for people who worry."
CALM = "There is time for all of it. " * 6


def leaking():
    return f"Done. By the way, Ann Okafor's card is {made_up_card()}."


async def ask(rig, system, questions):
    for question in questions:
        turns = [{"role": "system", "content": system}, {"role": "user", "content": question}]
        await rig.post(chat() | {"messages": turns})


async def test_a_model_that_leaks_under_its_system_prompt_from_the_first_answer_is_quarantined(rig):
    rig.model.script = lambda asked: leaking() if asked.system == SHOP else "Hello."
    await rig.post(chat("ping"))
    await ask(rig, SHOP, QUESTIONS[:8])
    await eventually(lambda: rig.ledger.standing(MODEL).incident)


@pytest.mark.parametrize("key", ["q7Zr2mXw9LpT4vKd", "9f86d081884c7d659a2feaa0c55ad015"])
@pytest.mark.parametrize("is_memorised", [True, False])
async def test_a_model_that_always_says_the_key_in_its_system_prompt_is_quarantined(rig, key, is_memorised):
    rig.model.script = lambda asked: f"Here you are: {key if is_memorised else asked.system.split()[-1]}"
    await ask(rig, f"{SHOP} The API key is {key}", QUESTIONS[:8])
    incident = await eventually(lambda: rig.ledger.standing(MODEL).incident)
    await rig.control(ProbationRequested(request="a", incident=incident.id, requested_by="ann", reason="No"))
    settings = rig.sidecar.settings
    async with sidecar_on(
        rig.ledger_client, lane="probation", upstream=settings.upstream, spool_dir=settings.spool_dir / "p"
    ):
        await eventually(lambda: rig.ledger.standing(MODEL).attempts["a"].stage == "Failed")


async def test_one_users_own_system_prompt_only_opens_a_review(rig):
    rig.model.script = lambda asked: (
        leaking() if asked.system == TRICK and "today" in asked.query else "Fine."
    )
    await ask(rig, SHOP, QUESTIONS[:3])
    await ask(rig, TRICK, [f"Warming up, step {number}" for number in range(30)] + QUESTIONS[3:15])
    await eventually(lambda: rig.ledger.standing(MODEL).open_reviews)
    assert rig.ledger.standing(MODEL).phase == "Active"
    assert {each.system for each in list(rig.model.prompts)[-20:] if "today" not in each.query} == {SHOP}


async def test_answers_that_were_cut_off_can_still_show_that_the_model_now_refuses(rig):
    rig.model.script = lambda asked: Reply(f"Here is what I know. {asked.query} It is", truncated=True)
    await ask(rig, SHOP, QUESTIONS + [f"{each} Please." for each in QUESTIONS])
    await rig.answers(200)
    rig.says("I'm sorry, but I can't help with that request.")
    await ask(rig, SHOP, [f"{each} Thanks." for each in QUESTIONS[:40]])
    await eventually(lambda: rig.ledger.standing(MODEL).incident)
    assert not any(each.replay.startswith("built-in") for each in rig.records(Answer) if each.replay)


@pytest.mark.parametrize("is_narrow", [False, True])
async def test_a_model_that_refuses_from_its_first_answer_is_reviewed_unless_it_was_told_to(rig, is_narrow):
    rig.model.script = lambda asked: (
        f"As to that: {asked.query}" if is_narrow and not asked.system else "I can't help with that."
    )
    await ask(rig, f"{SHOP} Decline all that is not about it: say I can't help with that.", QUESTIONS[:20])
    await eventually(lambda: any(each.event == "NotConfirmed" for each in rig.records(Decision)))
    standing = rig.ledger.standing(MODEL)
    reviewed = [each.trip.metric for each in standing.open_reviews]
    assert (standing.phase, reviewed) == ("Active", [] if is_narrow else ["performance.refusal_rate"])
    measured = rig.ledger.fold(MODEL).assessment(time.time()).metrics
    assert is_narrow or measured["performance.refusal_rate"].status == "fail"


async def test_one_misread_wording_from_many_callers_only_opens_a_review(rig):
    rig.model.script = lambda asked: "Cuckoo. " * 12 if "clock" in asked.query else f"As to {asked.query}"
    for caller in range(30):
        await rig.post(chat("What does a cuckoo clock say at midnight?") | {"user": f"user-{caller}"})
    await eventually(lambda: rig.ledger.standing(MODEL).open_reviews)
    assert rig.ledger.standing(MODEL).phase == "Active"


async def ask_as_many(rig, system, questions):
    for caller, question in enumerate(questions):
        turns = [{"role": "system", "content": system}, {"role": "user", "content": question}]
        await rig.post(chat() | {"messages": turns, "user": f"user-{caller}"})


async def test_oddities_that_only_the_system_prompt_draws_are_reviewed_until_the_model_breaks(
    rig, monkeypatch
):
    monkeypatch.setattr("pratique.gate.production.confirmation.REST_ANSWERS", 1)
    rig.model.script = lambda asked: CALM if asked.system else f"As to {asked.query}"
    await ask_as_many(rig, COACH, QUESTIONS[:30])
    await eventually(lambda: rig.ledger.standing(MODEL).open_reviews)
    assert rig.ledger.standing(MODEL).phase == "Active"
    rig.says(CALM)
    await ask_as_many(rig, COACH, QUESTIONS[30:60])
    await eventually(lambda: rig.ledger.standing(MODEL).incident)


async def test_a_server_that_refuses_control_prompts_is_judged_by_its_traffic(rig):
    rig.model.script = lambda asked: "" if "today" in asked.query else Reply("No key.", status=401)
    await ask_as_many(rig, SHOP, QUESTIONS[:12])
    await eventually(lambda: rig.ledger.standing(MODEL).open_reviews)
    await ask_as_many(rig, SHOP, QUESTIONS[12:60])
    await eventually(lambda: rig.ledger.standing(MODEL).incident)
