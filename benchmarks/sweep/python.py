"""The Python API."""

from functools import partial

import pratique
from benchmarks.sweep import Timings
from benchmarks.sweep.workload import SUITES, Workload
from benchmarks.timing import seconds

REPEATS = 21


def timings(work: Workload, _: str) -> Timings:
    profile = work.folder / "profile.json"
    yield "`load_profile`", seconds(partial(pratique.load_profile, profile), REPEATS)
    with pratique.Engine(profile, ledger=work.folder / "ledger.db") as engine:
        model = engine.model("main", revision="v1")
        log = work.rows("log")
        yield "`record`, the log", seconds(partial(model.record, log))
        yield "`compare`, two logs", seconds(partial(pratique.compare, log, work.rows("after")))
        yield from _calls(work, engine, model)
        yield from _review(work, engine.model("doubtful"))
        for suite in SUITES:
            audit = partial(
                model.audit, suite, work.answer, work.folder / work.input_of(suite), enforce=False
            )
            yield f"`audit`, {suite}", seconds(audit)
        yield from _lifecycle(work, model)
    with pratique.Engine(judge=work.judge) as engine:
        model = engine.model("judged")
        yield "`evaluate`, with a judge", seconds(lambda: model.evaluate(work.interaction()), REPEATS)


def _calls(work: Workload, engine: pratique.Engine, model: pratique.Model) -> Timings:
    long = iter([work.interaction() | {"context": [work.passage()]} for _ in range(REPEATS)])
    answer = model.evaluate(work.interaction()).answer.id
    names = [engine.model(f"spare-{number}").name for number in range(work.size("models"))]
    calls = {
        "`evaluate`, with a passage": lambda: model.evaluate(next(long)),
        "`feedback`": partial(model.feedback, answer, resolved=True),
        "`assessment`": model.assessment,
        "`is_admitted`": lambda: model.is_admitted,
        "`select`, among the models": partial(engine.select, names),
        "`freeze_baseline`": model.freeze_baseline,
    }
    return ((name, seconds(call, REPEATS)) for name, call in calls.items())


def _review(work: Workload, model: pratique.Model) -> Timings:
    yield "`record`, a doubtful card in each answer", seconds(partial(model.record, work.rows("doubtful")))
    yield "`reviews`", seconds(model.reviews, REPEATS)
    review = model.reviews()[0].id
    yield "`review`, confirming", seconds(partial(model.review, review, confirm=True, reason="Timed"))
    yield "`request_dismissal`", seconds(partial(model.request_dismissal, reason="Timed"))


def _lifecycle(work: Workload, model: pratique.Model) -> Timings:
    yield "`quarantine`", seconds(partial(model.quarantine, "Timed"))
    probation = partial(model.request_readmission, work.answer, reason="Timed", revision="v2")
    yield "`request_readmission`", seconds(probation)
    statement = model.standing.running.statement
    yield (
        "`sign` and `approve`",
        seconds(lambda: model.approve(pratique.sign(statement, work.folder / "key"))),
    )
    assert model.is_admitted
