from pratique.ledger import retention
from pratique.ledger.book import Ledger
from pratique.ledger.erasure import erase
from pratique.ledger.queries import Erasure, TraceQuery
from pratique.ledger.queries.traces import find_traces
from pratique.ledger.retention import DAY
from pratique.ledger.verify.sources import verify_source
from pratique.records import Answer, AuditResult, ProbationRequested
from tests.gate.chain import START
from tests.ledger.records import MODEL, answers, begin, exchange, trip, whole_life


def test_erasure_takes_only_the_named_text_and_the_rest_verifies(ledger, where):
    begin(ledger)
    hers, named, kept = answers(2, caller="her"), *answers(2)
    ledger.append(MODEL, [*hers, named, kept], {one.id: exchange() for one in (*hers, named, kept)})
    assert erase(ledger, MODEL, Erasure(caller="her", answers=[named.id])) == 3
    assert [ledger.text(MODEL, one.id) for one in (*hers, named, kept)] == [None, None, None, exchange()]
    assert verify_source(where).intact


def test_erased_text_is_gone_from_the_disk(tmp_path):
    def on_disk():
        return any(b"a private matter" in file.read_bytes() for file in tmp_path.iterdir())

    with Ledger.open(tmp_path / "ledger.db") as ledger:
        begin(ledger)
        [answer] = answers(1)
        ledger.append(MODEL, [answer], {answer.id: exchange("About a private matter")})
        assert on_disk()
        erase(ledger, MODEL, Erasure(answers=[answer.id]))
        assert not on_disk()


def test_text_goes_after_30_days_and_traffic_after_190_while_signatures_still_verify(ledger, reopen, where):
    whole_life(ledger, at=START)
    recent = answers(4, revision="r2")
    ledger.append(MODEL, recent, at=START + 100 * DAY)
    first = next(ledger.entries(MODEL, kinds=[Answer])).record

    retention.apply_retention(ledger, MODEL, START + 29 * DAY)
    assert ledger.text(MODEL, first.id) == exchange()
    retention.apply_retention(ledger, MODEL, START + 31 * DAY)
    assert ledger.text(MODEL, first.id) is None
    assert verify_source(where).chains[0].expired == 0

    retention.apply_retention(ledger, MODEL, START + 191 * DAY)
    left = find_traces(ledger, MODEL, TraceQuery()).traces
    assert [trace.answer.id for trace in left] == [answer.id for answer in reversed(recent)]
    result = verify_source(where)
    assert (result.faults, result.chains[0].signatures_checked) == ([], 1)
    assert reopen().fence(MODEL) == ledger.fence(MODEL)


def test_a_quarantine_outlasts_the_retention_of_its_evidence(ledger, reopen):
    begin(ledger, at=START)
    trip(ledger, at=START)
    retention.apply_retention(ledger, MODEL, START + 400 * DAY)
    assert list(ledger.entries(MODEL, kinds=[Answer])) == []
    assert reopen().standing(MODEL).incident == ledger.standing(MODEL).incident
    assert reopen().current_reading(MODEL, START).totals.answers == 12


def test_a_request_expires_with_no_traffic_to_prompt_it(ledger):
    begin(ledger, at=START)
    trip(ledger, at=START)
    incident = ledger.standing(MODEL).incident.id
    ledger.append(
        MODEL, [ProbationRequested(request="r", incident=incident, requested_by="dev", reason="x")], at=START
    )
    ledger.tick(MODEL, START + 3600)
    assert ledger.standing(MODEL).phase == "Probation"
    ledger.tick(MODEL, START + 2 * DAY)
    assert ledger.standing(MODEL).attempts["r"].stage == "Expired"


def test_an_audits_excerpts_are_kept_apart_and_can_be_erased(ledger, where):
    begin(ledger)
    result = AuditResult(run="one", audit="nightly", suite="gold", state="Complete", text="claimed")
    ledger.append(MODEL, [result], {result.id: exchange()})
    assert ledger.text(MODEL, "one/gold") == exchange()
    assert verify_source(where).intact
    assert erase(ledger, MODEL, Erasure(answers=["one/gold"])) == 1
    assert (ledger.text(MODEL, "one/gold"), verify_source(where).intact) == (None, True)
