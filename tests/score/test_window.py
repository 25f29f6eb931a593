import random

import msgspec
import pytest

from pratique.profile import Profile
from pratique.records import Feedback, Ingress
from pratique.score.totals.window import Window
from pratique.score.verdicts.assessment import assess
from pratique.score.verdicts.comparisons import RecentComparisons, compare
from tests.score.answers import GENERIC, NOW, answer, assessed, window_of


def traffic(rng, count, *, slower=1.0, refusing=0.1, groups="abcd"):
    for _ in range(count):
        yield answer(
            "refused" if rng.random() < refusing else "answered",
            group=rng.choice(groups),
            label=rng.random() < 0.8,
            grounding=rng.betavariate(5, 2),
            words=int(rng.lognormvariate(4, 1)),
            latency_ms=rng.lognormvariate(6, 0.5) * slower,
        )


def numbered(*numbers, stream="pod"):
    return [answer(stream=stream, number=number) for number in numbers]


def test_the_window_slides_and_forgets():
    window = window_of([answer(violations=["pii.card"])] * 1000)
    assert assess(window, GENERIC, NOW).answers == 1000
    found = assess(window_of([answer()] * 1000, window=window), GENERIC, NOW)
    assert (found.values()["legal.pii_rate"], found.metrics["legal.pii_rate"].examples) == (0, [])


def test_a_smaller_window_takes_effect_at_once():
    small = Profile("small", {"scoring": {"windowSize": 50}})
    window = window_of([answer()] * 10, small, window_of([answer()] * 990))
    assert assess(window, small, NOW).answers <= 50


def test_a_restored_window_goes_on_as_if_it_had_never_stopped():
    records = [*traffic(random.Random(0), 1500), *numbered(1, 2, 4), Ingress(stream="pod", seen=5, pending=0)]
    records[::7] = [answer(session=str(n % 40), rephrased=n % 3 == 0) for n in range(len(records[::7]))]
    saved = msgspec.msgpack.encode(window_of(records[:777]))
    restored = window_of(records[777:], window=msgspec.msgpack.decode(saved, type=Window))
    assert assess(restored, GENERIC, NOW) == assessed(records)


def test_state_does_not_grow_with_distinct_callers_sessions_groups_or_streams():
    window, sizes = Window(), []
    for start in (100_000, 110_000):
        for number in range(start, start + 10_000):
            name = str(number)
            window.add(answer(id=name, session=name, group=name, stream=name, number=1), GENERIC, NOW)
            window.add(Feedback(answer=f"unknown {name}", resolved=False), GENERIC, NOW)
        sizes.append(len(msgspec.msgpack.encode(window)))
    assert sizes[1] <= sizes[0] < 300_000


@pytest.mark.parametrize(("groups", "refusing"), [("ab", 0.5), ("abcd", 0.1), ("abcdefghijkl", 0.3)])
def test_healthy_streams_fail_drift_or_fairness_in_at_most_one_assessment_in_a_hundred(groups, refusing):
    failed = []
    for seed in range(8):
        rng, window = random.Random(seed), Window()
        for _ in range(30):
            found = assess(
                window_of(traffic(rng, 40, groups=groups, refusing=refusing), window=window), GENERIC, NOW
            )
            failed.append(any(key.startswith(("drift", "fairness")) for key in found.failures))
        assert found.drifted is False
    assert sum(failed) <= len(failed) / 100


def test_a_real_gap_fails():
    rng = random.Random(0)
    found = assessed([*traffic(rng, 300, groups="a"), *traffic(rng, 300, groups="b", refusing=0.4)])
    assert {"fairness.spd", "fairness.di", "fairness.eop", "fairness.aod"} <= set(found.failures)
    assert "from b at" in found.metrics["fairness.spd"].method


def test_drift_is_unmeasured_until_there_is_traffic_after_the_baseline():
    found = assessed(traffic(random.Random(0), 210))
    assert (found.baseline_frozen_at, found.drifted) == (NOW, None)


def test_drift_lasts_through_a_new_revision_until_the_baseline_is_frozen_again():
    rng = random.Random(0)
    window = window_of(traffic(rng, 200)).restarted()
    found = assess(window_of(traffic(rng, 1500, slower=2, refusing=0.4), window=window), GENERIC, NOW)
    assert {"drift.psi", "drift.ks"} <= set(found.failures)
    assert found.metrics["drift.psi"].method.startswith("latency")
    assert found.values()["drift.pred_drift"] == pytest.approx(0.3, abs=0.06)
    window.refreeze(GENERIC, NOW + 1)
    found = assess(window_of(traffic(rng, 300, slower=2, refusing=0.4), window=window), GENERIC, NOW)
    assert (found.drifted, found.baseline_frozen_at) == (False, NOW + 1)


def test_a_constant_stream_drifts_only_when_it_changes():
    same = [answer(words=10, confidence=0.9, embedding=bytes([127, 0]))] * 200
    assert all(value < 1e-12 for key, value in assessed(same * 2).values().items() if key.startswith("drift"))
    found = assessed(same + [answer(words=90, confidence=0.6, embedding=bytes([0, 127]))] * 200)
    assert found.failures == ["drift.psi", "drift.ks"]
    assert found.values()["drift.conf_drift"] == pytest.approx(0.3)
    assert found.values()["drift.emb_drift"] == pytest.approx(2**0.5)


def test_a_lost_record_shows_and_a_late_one_makes_it_good():
    window = window_of([*numbered(1, 2, 5), Ingress(stream="pod", seen=5, pending=1)])
    found = assess(window, GENERIC, NOW)
    assert (found.values()["monitoring.alc"], found.lost_records, found.failures) == (
        0.75,
        1,
        ["monitoring.alc"],
    )
    found = assess(window_of(numbered(3, 4), window=window), GENERIC, NOW)
    assert (found.values()["monitoring.alc"], found.lost_records) == (1, 0)


def test_what_a_dead_stream_owed_is_lost():
    records = [*numbered(1), Ingress(stream="pod", seen=4, pending=3, gpu_unmetered="no driver")]
    assert assessed(records).lost_records == 0
    found = assessed(records, now=NOW + 3600)
    assert (found.lost_records, found.values()["monitoring.alc"], found.gpu_unmetered) == (
        3,
        0.25,
        "no driver",
    )


def test_another_revisions_answers_count_only_as_received():
    window = window_of(
        [answer(revision="old", violations=["pii.card"], stream="pod", number=1)], window=Window("new")
    )
    assert assess(window, GENERIC, NOW).metrics.keys() == {"monitoring.alc"}


def test_sessions_and_feedback_measure_tasks():
    done = [answer(session="done"), answer(session="done", rephrased=True), answer(session="done")]
    given_up = [answer("refused", session="given up")]
    lone = answer(id="lone")
    feedback = [Feedback(answer="lone", resolved=False)] * 3
    values = assessed([*done, *given_up, lone, *feedback]).values()
    assert (values["ux.tcr"], values["ux.ftr"], values["ux.dtc"]) == (1 / 3, 2 / 5, 3)


def test_feedback_counts_the_same_when_it_comes_before_its_answer():
    first, last = answer(id="a", session="s"), answer(id="b", session="s")
    feedback = Feedback(answer="b", resolved=False)
    for records in ([first, last, feedback], [first, feedback, last], [feedback, first, last]):
        values = assessed(records).values()
        assert (values["ux.tcr"], values["ux.ftr"]) == (0, 0.5)


def test_the_latest_feedback_on_an_answer_stands():
    changed_mind = [Feedback(answer="x", resolved=resolved) for resolved in (False, True)]
    values = assessed([answer("refused", id="x", session="s"), *changed_mind]).values()
    assert (values["ux.tcr"], values["ux.ftr"]) == (1, 0)


def test_old_sessions_leave_with_their_answers():
    assert "ux.tcr" in assessed([answer(session="s"), *[answer()] * 1000]).unmeasured


def test_a_single_answers_comparisons_are_at_most_a_hundredth_of_the_window_old():
    window, recent, history = Window(), RecentComparisons(), []
    for record in traffic(random.Random(0), 450):
        window.add(record, GENERIC, NOW)
        history.append(compare(window, window.total(), GENERIC))
        assert recent(window, window.total(), GENERIC) in history[-1 - window.answers // 100 :]
    assert "drift.psi" in history[-1]
    window.refreeze(GENERIC, NOW)
    assert "drift.psi" not in recent(window, window.total(), GENERIC)
