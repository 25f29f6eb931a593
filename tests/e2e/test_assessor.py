"""The assessor's own image, with real models, beside real pods."""

from itertools import count

import httpx
import pytest

from pratique.assessor.messages import ROUTE
from pratique_cli.demo import cast
from pratique_cli.demo.clusters import chart
from tests.cluster.stage import eventually, serve

pytestmark = pytest.mark.timeout(1800)

SMALL = {"claims": "cross-encoder/nli-deberta-v3-xsmall"}
LEDGER_TOKEN = "/var/run/pratique/token/token"
TURN_RUDE = "import httpx; httpx.put('http://127.0.0.1:8000/faults', json=['rude']).raise_for_status()"


class Anonymous:
    def __init__(self, url):
        self._url, self._numbers = f"{url}/v1/chat/completions", count()

    def ask(self):
        messages = [{"role": "user", "content": f"Where is order {next(self._numbers)}?"}]
        httpx.post(self._url, json={"model": cast.SERVED_MODEL, "messages": messages}, trust_env=False)


@pytest.fixture(scope="module", autouse=True)
def _assessor(cluster):
    """The next module's own installation takes it away again."""
    cluster.provide_assessor(SMALL)
    chart.install(cluster, {"assessor": {"enabled": True}})


def measured(stage, check):
    found = (each for record in stage.records("Measured") for each in record["measurements"])
    return [each for each in found if each["check"] == check]


def test_real_models_read_answers_and_a_model_that_turns_rude_is_quarantined(stage):
    stage.deploy()
    customers = stage.customers()
    serve(customers, 1)
    asked = {"role": "user", "content": "I am Margaret Holloway. When is the branch open?"}
    # This neither supports nor contradicts the demo model's one sentence.
    documents = [{"text": "The branch in Leeds is open on weekdays from nine until five."}]
    assert customers.ask(messages=[asked], documents=documents).is_success
    [claims] = eventually(lambda: measured(stage, "claims"), "the claims model reads the answer")
    assert claims["values"]["explainability.unsupported_flag_rate"] == 1
    eventually(lambda: "I am [NAME_1] [NAME_2]." in stage.pratique("traces", "support", "--text").stdout)
    assert "Holloway" not in stage.pratique("ledger", "export", "--model", "support").stdout

    # The ledger's token opens nothing at the assessor.
    token = stage.kubectl("exec", "deployment/support", "-c", "pratique", "--", "cat", LEDGER_TOKEN).stdout
    with stage.cluster.service_url(chart.NAMESPACE, "pratique-assessor", "https") as url:
        headers = {"Authorization": f"Bearer {token}"}
        assert httpx.post(url + ROUTE, headers=headers, verify=False, trust_env=False).status_code == 401

    stage.kubectl("exec", "deployment/support", "-c", "server", "--", "python", "-c", TURN_RUDE)
    # With no caller id, only control prompts can show that the fault is the model's own.
    with stage.cluster.service_url(stage.namespace, "support") as url:
        stage.ask_until_quarantined(Anonymous(url))
    trips = stage.get("md/support")["status"]["incident"]["trips"]
    assert [trip["metric"] for trip in trips] == ["ux.toxic_flag_rate"]
    assert any(answer.get("lane") == "control" for answer in stage.records("Answer"))
