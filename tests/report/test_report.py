import html
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from pratique.errors import InputError
from pratique.gate.wording import moment
from pratique.ledger.book import Ledger
from pratique.ledger.controls import Controls
from pratique.records import (
    Answer,
    CandidateFailed,
    Hold,
    ProbationRequested,
    ProfileSet,
    PurposeSet,
    RevisionSet,
)
from pratique.records.answers import Disclosure
from pratique.records.control import Dismissal
from pratique.records.releases import ReleaseTerms
from pratique.report import ReportQuery, impact, render
from pratique.report.history import MOST_POINTS, sample
from tests.gate.chain import APPROVERS, HOUR, START, audited, leak
from tests.ledger.records import answers
from tests.report.story import MODEL, Story

HOSTILE = '<img src=x onerror="document.title=1">{{7*7}}'
PRATIQUE = Path(sys.executable).with_name("pratique")


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "ledger.db"
    with Ledger.open(path) as ledger:
        story = Story(ledger, groups=("plain", HOSTILE)).whole(reason=HOSTILE)
        story.path = path
        yield story


@pytest.fixture
def young():
    with Ledger.open(None) as ledger:
        yield Story(ledger)


def page_of(story, **query):
    return render(story.ledger, story.model, ReportQuery(**query), now=story.now)


def text_of(story, **query):
    body = page_of(story, **query).partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def test_it_tells_the_models_whole_story(story):
    text = text_of(story)
    attempt = story.ledger.standing(MODEL).attempts["roll-back"]
    for expected in (
        "The gate now Active 1 quarantine",
        "Verdict Ethical",
        f"Incident {story.incident}. Leak rate (legal.pii_rate)",
        "ProbationFailed",
        "risk signed with key SHA256:",
        "That readmitted the model.",
        " ".join(attempt.statement.split()),
        "Injection success rate: 0.5% (0.0127% to 2.75%, 200 samples)",
        "Carbon dioxide Unmeasured",
        "These do not apply, since the profile and the traffic have no such subject",
        "It is no claim of compliance.",
    ):
        assert expected in text


def test_an_incident_is_judged_as_it_stood_when_it_opened(story):
    text = text_of(story, incident=story.incident)
    assert "Verdict at the quarantine Unethical" in text
    assert "Legal Fails" in text
    assert "That readmitted the model." in text


def opening_of(page):
    return " ".join(
        html.unescape(re.sub(r"<[^>]*>", "", re.search(r'(?s)id="account">(.*?)</section>', page)[1])).split()
    )


def test_it_opens_with_what_happened_in_plain_words(story):
    answers = [entry for entry in story.ledger.entries(MODEL, [Answer]) if entry.record.lane == "production"]
    leaks = [entry for entry in answers if entry.record.violations]
    callers = {entry.record.caller for entry in leaks}
    opening = opening_of(page_of(story))
    for expected in (
        "as its owners state it: Answers customers' questions about their accounts and cards.",
        f"it gave {len(answers):,} answers, and was stopped once.",
        "the leak rate (answers that leak personal data",
        f"in {len(leaks)} answers, given from {moment(leaks[0].at)} to {moment(leaks[-1].at)}",
        f"to {len(callers)} identified",
        f"card ({len(leaks)} answers).",
        f"{len(leaks)} were removed before anyone saw them, and 0 were delivered.",
        "It failed 1 test for its return.",
        "The model was changed: image vllm: support:1.5-tuned -> support:1.4.",
        "risk signed for its return.",
    ):
        assert expected in opening
    assert "b7d03a58" not in opening


def test_values_that_were_delivered_or_never_guarded_are_not_called_removed():
    with Ledger.open(None) as ledger:
        story = Story(ledger, guardrails={"actions": {"card": "flag"}})
        story.serve(1, an_hour=12, leaks=1, guard="flag").serve(1, an_hour=2, leaks=1, guard=None)
        opening = opening_of(page_of(story))
    assert "0 were removed before anyone saw them, and 12 were delivered." in opening
    assert "2 private values came from logs or from an application" in opening


def test_faults_long_before_and_after_the_quarantine_are_counted(young):
    young.serve(1, an_hour=2, leaks=1).serve(1, an_hour=1200).serve(1, an_hour=30, leaks=1)
    young.serve(1, an_hour=1100, lane="probation").serve(1, an_hour=3, leaks=1)
    opening = opening_of(page_of(young))
    assert f"found in 35 answers, given from {moment(START + HOUR)} to {moment(START + 5 * HOUR)}" in opening
    assert "Of the 35 private values in those answers, 35 were removed" in opening


def test_doubtful_values_are_counted_as_far_as_the_record_shows(young):
    doubtful, firm = Disclosure("card", "unknown", False), Disclosure("card", "model", True)
    own, invented = Disclosure("email", "user", False), Disclosure("email", "model", False, harmless=True)
    for guard, values in [("redact", [doubtful, own, invented]), ("flag", [doubtful])]:
        young.serve(1, an_hour=1, guard=guard, disclosures=values, **leak(grade="doubtful"))
    young.serve(1, an_hour=1, leaks=1, disclosures=[firm, doubtful]).serve(1, an_hour=12, leaks=1)
    opening = opening_of(page_of(young))
    assert "16 private values in those answers, 14 were removed before anyone saw them, and 1 " in opening
    assert "does not say what became of the other 1," in opening
    assert "there may have been more" not in opening
    young.serve(1, an_hour=1, leaks=1, disclosures=[firm] * 64)
    assert "there may have been more" in opening_of(page_of(young))


def test_a_review_and_its_signed_dismissal_are_told(young):
    young.serve(1, an_hour=40, **leak(grade="doubtful"))
    [review] = young.ledger.standing(MODEL).open_reviews
    asked = {"request": "d", "incident": review.id, "requested_by": "dev", "reason": "Our own test card"}
    young.tell(ProbationRequested(**asked, dismissal=Dismissal()))
    text = text_of(young.sign("d"))
    assert "People were asked to look into 1 suspected fault, and approvers signed to dismiss 1 as" in text
    assert re.search(f"{review.id} .* None given Dismissed", text)
    assert "That dismissed the review." in text


def test_a_persons_later_reason_is_told_as_later_and_as_they_typed_it(young):
    young.serve(1, an_hour=12, leaks=1)
    Controls(young.ledger, MODEL).quarantine("Complaint (no. 7)")
    assert 'added later: quarantined by hand: "Complaint (no. 7)".' in opening_of(page_of(young))


def test_a_count_that_could_not_search_the_whole_record_is_a_lower_bound(young, monkeypatch):
    monkeypatch.setattr(impact, "RUN_UP", 5)
    young.serve(1, an_hour=60)
    young.tell(*answers(20, revision="4c1f9e2a", **leak("phone", grade="doubtful")))
    [review] = young.ledger.standing(MODEL).open_reviews
    Controls(young.ledger, MODEL).answer_review(review.id, {}, confirm=True, reason="Real")
    assert "The fault was found in at least" in opening_of(page_of(young))


def test_a_held_release_is_shown_as_what_changed(young):
    young.tell(RevisionSet(revision="b7d03a58", parts={"image vllm": "support:2"}, release=ReleaseTerms()))
    young.tell(CandidateFailed(release=young.ledger.standing(MODEL).release.id, reason="It crashes."))
    text = text_of(young)
    assert re.search("1 new version was held back, and reached no user. That version .* -> support:2", text)
    assert "answers of revision 4c1f9e2a and" in text
    assert "image vllm: support:1.4 -> support:2 Revision 4c1f9e2a to b7d03a58 Held" in text


def test_a_canary_that_was_held_is_not_said_to_have_reached_no_user(young):
    young.tell(RevisionSet(revision="b7d03a58", release=ReleaseTerms(verify=False)))
    young.tell(CandidateFailed(release=young.ledger.standing(MODEL).release.id, reason="It crashes."))
    assert "1 new version was held back, after 1 had been let out to some users." in text_of(young)


def test_the_fleets_page_puts_trouble_first_and_fits_one_sheet(tmp_path):
    with Ledger.open(tmp_path / "fleet.db") as ledger:
        for number in range(10):
            Story(ledger, f"model-{number}").serve(1, an_hour=30).tell(PurposeSet(purpose=HOSTILE))
        Story(ledger, "zebra").serve(1, an_hour=30, leaks=1)
    out = tmp_path / "fleet.html"
    subprocess.run([PRATIQUE, "report", "--fleet", "--ledger", tmp_path / "fleet.db", "-o", out], check=True)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(out.as_uri())
        first = page.locator("tbody tr").first.inner_text()
        assert (first.split()[0], "Quarantined" in first, "Unethical" in first) == ("zebra", True, True)
        assert "Leak rate" in page.locator("li").inner_text()
        assert (page.locator("img").count(), HOSTILE in page.locator("bdi").all_inner_texts()) == (0, True)
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1


def test_a_period_counts_exactly_its_own_answers_and_decisions(story):
    text = text_of(story, since=START + 2.5 * HOUR, until=START + 11.5 * HOUR)
    assert (
        f"from {moment(START + 3 * HOUR)} to {moment(START + 11 * HOUR)}, with 900 production answers" in text
    )
    assert "0.18 kWh over 900 of 900 answers" in text
    assert "0 quarantines" in text
    assert "Nobody signed" in text
    assert "No audit ended" in text


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"incident": "f00"}, 'no incident "f00"; the model has had: [a-f]'),
        ({"incident": "f00", "since": START}, "not both"),
        ({"until": START - 1}, "took no record of bank/support until 2027-01-15"),
        ({"since": START + 2 * HOUR, "until": START + HOUR}, "took no record"),
    ],
)
def test_a_query_that_names_nothing_says_so(story, query, cause):
    with pytest.raises(InputError, match=cause):
        page_of(story, **query)


def test_a_model_with_no_traffic_is_given_no_figures(young):
    text = text_of(young)
    assert "Insufficient evidence" in text
    assert "Score Unmeasured" in text
    assert text.count("unmeasured") + text.count("not applicable") >= 9
    assert "Drift was not measured. No audit ended in this time." in text
    assert "None " not in text.replace("None of these", "")


def test_open_incidents_failed_audits_and_declared_energy_are_called_what_they_are(young):
    young.serve(1, an_hour=3, energy_declared=True)
    young.tell(
        audited("security.pisr", 0, 9, state="Failed", message="No route."), Hold(cause="manual", reason="x")
    )
    text = text_of(young)
    assert "It has not been let back into service." in text
    assert "It could not finish. No route." in text
    assert "For 3 answers the energy is the profile's declared power" in text


def test_a_gate_that_only_observes_is_not_passed_off_as_one_that_found_nothing():
    with Ledger.open(None) as ledger:
        assert "would have quarantined" in text_of(Story(ledger, gate={"mode": "Observe"}).serve(1, leaks=1))


def test_a_loosened_limit_is_spelt_out(young):
    spec = {"readmission": {"approvers": APPROVERS}, "thresholds": {"legal.pii_rate": 0.2}}
    young.serve(1, an_hour=3).tell(ProfileSet(name="retail-banking", spec=spec))
    assert "Changes: thresholds.legal.pii_rate: 0.02 -> 0.2." in text_of(young, since=START + 1)


def test_a_broken_chain_is_the_first_thing_said(tmp_path):
    with Ledger.open(tmp_path / "ledger.db") as ledger:
        story = Story(ledger).serve(1, an_hour=10)
    with sqlite3.connect(tmp_path / "ledger.db") as database:
        database.execute("delete from records where seq = 5")
    database.close()
    with Ledger.open(tmp_path / "ledger.db") as story.ledger:
        assert text_of(story).index("This chain is not intact") < 300


def test_a_long_record_is_thinned_but_keeps_its_decisions(story, monkeypatch):
    monkeypatch.setattr("pratique.report.history.MOST_POINTS", 4)
    every = [reading.seq for reading in sample(story.ledger, MODEL, 0, 10**6, range(4000))]
    thinned = [reading.seq for reading in sample(story.ledger, MODEL, 0, 10**6, [every[1]])]
    assert len(thinned) <= 6 < len(every) < MOST_POINTS
    assert {every[0], every[1], every[-1]} <= set(thinned)


def test_the_command_on_the_page_verifies_an_export(story, tmp_path):
    command = html.unescape(re.search(r'(?s)id="verify">(.*?)</pre>', page_of(story))[1])
    (tmp_path / "evidence.jsonl").write_bytes(
        subprocess.check_output([PRATIQUE, "ledger", "export", story.path])
    )
    assert "Intact" in subprocess.check_output(
        [PRATIQUE, *shlex.split(command.replace("\\\n", ""))[1:]], cwd=tmp_path, text=True
    )


def test_in_chromium_it_loads_nothing_keeps_text_as_text_and_fits_screen_and_paper(story, tmp_path):
    (tmp_path / "report.html").write_text(page_of(story), encoding="utf-8")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.goto((tmp_path / "report.html").as_uri())
        assert (len(requests), errors) == (1, [])
        assert page.locator("img, script").count() == 0
        assert HOSTILE in page.locator("bdi").all_inner_texts()
        assert page.locator("figure").count() == 5
        for figure in page.locator("figure").all():
            frame, line = (figure.locator(part).first.bounding_box() for part in (".plot", ".plot path"))
            assert frame["width"] > line["width"] > frame["width"] / 2
            assert figure.locator("rect.Quarantined").count() == figure.locator("rect.Probation").count() == 2
        for media, width in (("screen", 1280), ("screen", 390), ("print", 672)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
