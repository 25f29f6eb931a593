import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pratique.meter.readings import Gpu, Reading, Strangers, Unmetered, interval_between
from pratique.meter.sharing import JOULES_PER_KWH, Interval, Sharing


def test_overlapping_requests_split_the_time_they_share():
    sharing = Sharing()
    sharing.share(Interval(0, 10, 1000, 2, 0.5), [(1, "a"), (3, "b"), (5, "a"), (9, "b")])
    ended = dict(sharing.share(Interval(10, 20, 1000, 2, 0), []))
    assert ended["a"] == pytest.approx((300 / JOULES_PER_KWH, 6, 100, 0.5))
    assert ended["b"] == pytest.approx((500 / JOULES_PER_KWH, 10, 100, 0.5))
    assert sharing.idle_joules == pytest.approx(200)


def test_a_request_that_touches_a_gap_has_no_figure_but_still_takes_its_share():
    sharing = Sharing()
    sharing.share(Interval(0, 1, 100, 1, None), [(0, "across"), (0, "before"), (1, "before")])
    assert sharing.skip([(1.1, "inside"), (1.2, "inside")]) == [("before", None), ("inside", None)]
    sharing.share(Interval(2, 3, 100, 1, None), [(2, "after"), (3, "after"), (3, "across")])
    ended = dict(sharing.share(Interval(3, 4, 100, 1, None), []))
    assert ended["across"] is None
    assert ended["after"] == pytest.approx((50 / JOULES_PER_KWH, 0.5, 100, None))


def shared(spans, joules):
    """Each interval is ten moments long."""
    events = sorted((at, key) for key, span in enumerate(spans) for at in span)
    sharing, ended = Sharing(), {}
    for step, energy in enumerate(joules):
        inside = [event for event in events if event[0] // 10 == step]
        ended |= sharing.share(Interval(step * 10, step * 10 + 10, energy, 1, 1), inside)
    sharing.skip([])
    return [ended[key] for key in range(len(spans))], sharing.idle_joules


def read_late(spans, late):
    """The joules of a GPU that draws 120 W at rest and 700 W at work."""
    watts = [700 if any(a <= at - late < b for a, b in spans) else 120 for at in range(130)]
    return [sum(watts[at : at + 10]) for at in range(0, 130, 10)]


SPAN = st.builds(lambda at, length: (at, min(at + length, 99)), st.integers(10, 98), st.integers(1, 60))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(span=SPAN, late=st.integers(0, 10))
def test_a_lone_request_gets_all_of_its_energy_however_short_it_is_and_however_late_the_counter(span, late):
    [usage], _ = shared([span], read_late([span], late))
    assert usage.energy_kwh * JOULES_PER_KWH == pytest.approx(700 * (span[1] - span[0]))
    assert 120 < usage.power_watts < 700.001


def test_requests_that_start_together_pay_alike_for_the_work_that_shows_after_them():
    spans = [(18, 22)] * 4
    usages, _ = shared(spans, read_late(spans, 9))
    assert [usage.energy_kwh * JOULES_PER_KWH for usage in usages] == pytest.approx([700] * 4)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(spans=st.lists(SPAN, max_size=20), joules=st.lists(st.floats(0.1, 1000), min_size=12, max_size=12))
def test_shares_and_idle_energy_add_up_to_the_readings(spans, joules):
    usages, idle = shared(spans, joules)
    assert sum(usage.energy_kwh for usage in usages) * JOULES_PER_KWH + idle == pytest.approx(sum(joules))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(spans=st.lists(SPAN, max_size=20))
def test_shares_of_a_steady_draw_equal_a_count_made_moment_by_moment(spans):
    usages, _ = shared(spans, [3000] * 12)
    for usage, span in zip(usages, spans, strict=True):
        expected = sum(300 / sum(a <= at < b for a, b in spans) for at in range(*span))
        assert usage.energy_kwh * JOULES_PER_KWH == pytest.approx(expected)


def counter(at, joules):
    return Reading(at, [Gpu(joules, None, 0.5, 1)])


def test_an_interval_waits_for_the_counter_to_move():
    assert interval_between(counter(0, 70), counter(0.1, 70)) is None
    assert interval_between(counter(0, 70), counter(0.2, 100)) == Interval(0, 0.2, 30, 1, 0.5)


@pytest.mark.parametrize(
    ("later", "why"),
    [
        (counter(0.1, 3), "was reset"),
        (counter(3, 70), "no use of energy"),
        (counter(9, 99), "does not answer"),
    ],
)
def test_a_counter_that_falls_or_sticks_gives_no_figure(later, why):
    with pytest.raises(Unmetered, match=why):
        interval_between(counter(0, 70), later)


def test_power_is_integrated_by_trapezoids():
    earlier, later = (Reading(at, [Gpu(None, watts, None, 1)]) for at, watts in [(0, 100), (2, 300)])
    assert interval_between(earlier, later).joules == 400


def test_work_between_requests_means_a_shared_gpu_but_loading_does_not():
    strangers = Strangers()
    strangers.check(Interval(0, 60, 1, 1, 0.9), is_idle=True)
    strangers.check(Interval(60, 70, 1, 1, 0.9), is_idle=False)
    strangers.check(Interval(70, 71, 1, 1, 0.9), is_idle=True)
    for interval, is_idle in [(Interval(71, 75, 1, 1, 0.9), True), (Interval(75, 76, 1, 1, 0.9), False)]:
        with pytest.raises(Unmetered, match="shared"):
            strangers.check(interval, is_idle)
    strangers.check(Interval(400, 401, 1, 1, 0), is_idle=True)
