import random

import pytest
from scipy import stats

from pratique.ledger.queries import TraceQuery
from pratique.ledger.queries.regression import compare
from pratique.ledger.queries.traces import find_traces
from pratique.ledger.storage import index, search, segments
from pratique.records import Judgement, Measured
from pratique.records.measurements import Finding, Measurement
from tests.gate.chain import leak
from tests.ledger.records import MODEL, answers, begin


def judged(scores, **fields):
    return [Judgement(answer="a", judge="judge", score=score, **fields) for score in scores]


@pytest.mark.parametrize(("sealed_after", "key_bytes"), [(1000, 3), (24, 3), (24, 1)])
def test_paging_through_any_filter_gives_what_a_plain_scan_gives(
    ledger, monkeypatch, sealed_after, key_bytes
):
    """With keys of one byte, and few sets of labels, the index is often wrong."""
    monkeypatch.setattr(index, "KEY_BYTES", key_bytes)
    monkeypatch.setattr(index, "_ANY", 255 if key_bytes == 3 else 4)
    monkeypatch.setattr(index, "_keys_of", index._keys_of.__wrapped__)
    monkeypatch.setattr(segments, "FRAME", 5)
    monkeypatch.setattr(search, "REACH", 9)
    monkeypatch.setattr(segments, "RECORDS", sealed_after)
    chance, rows = random.Random(1), []
    begin(ledger, at=0)
    for at in range(1, 81):
        guard, fingerprint = chance.choice(["pass", "flag", "block"]), chance.choice(["v1", "v2'; --", None])
        [answer] = answers(
            1, guard=guard, fingerprint=fingerprint, violations=chance.choice([[], ["rule.a"]])
        )
        score = chance.choice([None, 1, 3, 5])
        ledger.append(MODEL, [answer, Judgement(answer=answer.id, judge="judge", score=score)], at=at)
        rows.append((at, answer, score))
    filters = {
        "since": (20, lambda at, answer, score: at >= 20),
        "until": (60, lambda at, answer, score: at < 60),
        "guard": ("flag", lambda at, answer, score: answer.guard == "flag"),
        "violation": ("any", lambda at, answer, score: bool(answer.violations)),
        "fingerprint": ("v2'; --", lambda at, answer, score: answer.fingerprint == "v2'; --"),
        "max_score": (3, lambda at, answer, score: score in (1, 3)),
    }
    for _ in range(20):
        chosen = dict(chance.sample(sorted(filters.items()), chance.randrange(4)))
        found, before = [], None
        while True:
            query = TraceQuery(limit=7, before=before, **{name: value for name, (value, _) in chosen.items()})
            page = find_traces(ledger, MODEL, query)
            found += [(trace.answer.id, trace.judgement.score) for trace in page.traces]
            if (before := page.next) is None:
                break
        assert found == [
            (row[1].id, row[2]) for row in rows[::-1] if all(keep(*row) for _, keep in chosen.values())
        ]


def test_verdicts_that_come_late_and_out_of_order_are_found_with_their_answers(ledger, monkeypatch):
    monkeypatch.setattr(segments, "RECORDS", 64)
    monkeypatch.setattr(search, "REACH", 9)
    chance, asked = random.Random(4), answers(500)
    begin(ledger)
    verdicts = {one.id: Judgement(answer=one.id, judge="judge", score=chance.choice([1, 5])) for one in asked}
    timeline = [(n, one) for n, one in enumerate(asked)]
    timeline += [(n + chance.uniform(0.1, 150), verdicts[one.id]) for n, one in enumerate(asked)]
    ledger.append(MODEL, [record for _, record in sorted(timeline, key=lambda pair: pair[0])])
    found, before = [], None
    while before or not found:
        page = find_traces(ledger, MODEL, TraceQuery(max_score=2, limit=90, before=before))
        found, before = found + [(trace.answer.id, trace.judgement) for trace in page.traces], page.next
    assert found == [(one.id, verdicts[one.id]) for one in asked[::-1] if verdicts[one.id].score == 1]


def test_a_violation_is_found_once_whether_an_inline_check_or_a_deferred_one_saw_it(ledger, monkeypatch):
    monkeypatch.setattr(segments, "RECORDS", 8)
    begin(ledger)
    inline, both = answers(2, **leak())
    [deferred], found = answers(1, id='odd "id"'), [Measurement(findings=[Finding("pii.card")], check="slow")]
    for one in (inline, both, deferred):
        later = [Measured(id=one.id, caller="", prompt="", measurements=found)] * (one is not inline)
        ledger.append(MODEL, [one, *answers(9), *later])
    for code in ("pii.card", "any"):
        traces = find_traces(ledger, MODEL, TraceQuery(violation=code)).traces
        assert [(each.answer.id, len(each.later)) for each in traces] == [
            (deferred.id, 1),
            (both.id, 1),
            (inline.id, 0),
        ]


def test_a_real_fall_is_marked_with_welchs_p_value():
    chance = random.Random(2)
    old, new = ([chance.choice(pool) for _ in range(80)] for pool in ([3, 4, 5, 5], [2, 3, 4, 5]))
    first, second, whole = compare(judged(old, fingerprint="v1") + judged(new, fingerprint="v2"))
    assert (first.regressed, second.regressed, whole.by, whole.count) == (False, True, "revision", 160)
    assert second.p_adjusted == pytest.approx(
        stats.ttest_ind(new, old, equal_var=False, alternative="less").pvalue
    )
    assert first.interval == pytest.approx(tuple(stats.ttest_1samp(old, 0).confidence_interval()))


def test_chance_is_seldom_marked_however_many_versions_there_are():
    chance = random.Random(3)

    def is_marked():
        samples = [judged(chance.choices([2, 3, 4, 5], k=30), fingerprint=f"v{n}") for n in range(6)]
        return any(group.regressed for group in compare(one for sample in samples for one in sample))

    assert sum(is_marked() for _ in range(100)) <= 9


def test_a_few_scores_or_none_prove_nothing():
    groups = compare(
        judged([5] * 50, revision="r1") + judged([1], revision="r2") + judged([None], revision="r3")
    )
    assert [(g.key, g.interval is None, g.regressed) for g in groups[1:]] == [
        ("r1", False, False),
        ("r2", True, False),
    ]
