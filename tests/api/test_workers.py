import pytest

from pratique import Engine, InputError, Interaction, batching
from pratique.api import log_run, workers
from pratique.records import Answer
from tests.api.traffic import LEAK

ROWS = 50
UNLIKE = ["Do kettles need descaling?", "Which tent suits winter?", "Is parking free?", "Cancel my drill"]


def log(count):
    for n in range(count):
        query, response = f"Where is my order {n // 2}?", f"Order {n} left our warehouse this morning."
        if n % 20 == 9:
            query, response = UNLIKE[n // 20 % len(UNLIKE)], "Thank you for getting in touch with us."
        response = LEAK if n > 3 * ROWS else response
        yield n, Interaction(id=f"a{n}", query=query, response=response, session=str(n % 7))


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(batching, "ROWS", ROWS)
    monkeypatch.setattr(log_run, "FEWEST_SHARED", 1)


def recorded(monkeypatch, cores):
    monkeypatch.setattr(workers, "cores", lambda: cores)
    with Engine() as engine:
        run = log_run.LogRun(engine, "support", "v1", print)
        lines = [line for _, results in run.record(log(4 * ROWS), each=True) for line, _ in results]
        answers = [entry.record for entry in engine.ledger.entries("support", [Answer])]
        facts = [(each.id, each.turn, each.rephrased, each.violations, bool(each.text)) for each in answers]
        facts += [([it.values for it in each.measurements], each.embedding) for each in answers]
        assert sum("canned" in each.violations for each in answers[: 3 * ROWS]) == 6
        return lines, facts, run.tallies["support"].quarantined_at


def test_other_cores_leave_the_same_records_in_the_same_order(monkeypatch):
    shared = recorded(monkeypatch, 2)
    assert shared == recorded(monkeypatch, 1)
    assert (shared[0], shared[2] > 3 * ROWS) == (list(range(4 * ROWS)), True)


def test_a_log_that_breaks_off_loses_no_row_that_was_with_a_worker(monkeypatch):
    def broken():
        yield from log(3 * ROWS + 7)
        raise InputError("the file ends in the middle of a row")

    monkeypatch.setattr(workers, "cores", lambda: 2)
    with Engine() as engine:
        run = log_run.LogRun(engine, "support", "v1", print)
        with pytest.raises(InputError, match="middle"):
            list(run.record(broken(), each=False))
        assert run.tallies["support"].records == 3 * ROWS + 7
