from pratique_cli.demo import cast
from pratique_operator import kinds
from tests.cluster.stage import conditions, serve

CAPITALS = "Query;Expected\r\nWhat is the capital of France?;Paris\r\nWhat is the capital of Japan?;Kyoto\r\n"


def from_config_map(name, config_map):
    return kinds.AUDIT_RUN.new(
        {"name": name}, spec={"modelDeployment": "support", "gold": {"from": {"configMap": config_map}}}
    )


def test_an_audit_waits_for_its_model_runs_as_a_job_and_shows_its_figures(stage):
    stage.apply(kinds.CONFIG_MAP.new({"name": "capitals"}, data={"gold.csv": CAPITALS}))
    stage.apply(from_config_map("capitals", "capitals"))
    stage.apply(from_config_map("absent", "absent"))
    stage.until("auditrun/capitals", "Pending", Complete="NoModel")
    stage.deploy()

    status = stage.until("auditrun/capitals", "Complete", Passed="PastLimit")["status"]
    accuracy = status["metrics"]["performance.accuracy"]
    assert (accuracy["value"], accuracy["samples"], status["progress"], status["errors"]) == (
        0.5,
        2,
        "2/2",
        0,
    )
    assert stage.get(f"job/{status['run']}")["metadata"]["ownerReferences"][0]["name"] == "capitals"
    assert "absent" in conditions(stage.until("auditrun/absent", Failed="True"))["Failed"]["message"]
    stage.until("md/support", "Active", AuditsFresh="True")
    assert stage.records("Answer") == []

    stage.patch("auditrun/capitals", {"spec": {"schedule": "0 3 1 1 *"}})
    again = stage.until("auditrun/capitals", "Complete")["status"]
    assert [past["run"] for past in again["history"]] == [status["run"]] != [again["run"]]
    assert again["nextRunAt"].endswith("-01-01T03:00:00Z")


def test_a_failed_audit_quarantines_and_probation_runs_it_again(stage):
    stage.deploy(command=(*cast.HEALTHY, "--fault", "wrong"))
    serve(stage.customers(), 60)
    audit = cast.gold_audit("gold", "support")
    rows = audit["spec"]["gold"]["inline"]
    rows += [row | {"query": f"Tell me, for $(HOME) and $$5: {row['query']}"} for row in rows]
    stage.apply(audit)
    [trip] = stage.until("md/support", "Quarantined")["status"]["incident"]["trips"]
    assert (trip["metric"], trip["audit"], trip["samples"]) == ("performance.accuracy", "gold", 20)
    explained = stage.pratique("explain", "support", check=False).stdout
    assert any(row["query"] in explained for row in rows)

    stage.kubectl("patch", "md/support", *cast.rollout(cast.HEALTHY))
    stage.readmit()
    status = stage.until("auditrun/gold", "Complete", Passed="True")["status"]
    assert status["occasion"].startswith("probation")
    assert status["history"][0]["metrics"]["performance.accuracy"]["value"] == 0


def test_a_server_that_asks_for_a_key_is_audited_and_readmitted_and_still_asks_its_clients(stage):
    stage.kubectl("create", "secret", "generic", "server", "--from-literal=key=letmein")
    manifest = stage.manifest(command=(*cast.HEALTHY, "--api-key", "$(KEY)"))
    key = {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "server", "key": "key"}}}
    manifest["spec"]["template"]["spec"]["containers"][0]["env"] = [key]
    stage.apply(manifest)
    stage.until("md/support", Ready="True")
    url = stage.stack.enter_context(stage.cluster.service_url(stage.namespace, "support"))
    serve(cast.Customers(url, Authorization="Bearer letmein"), 55)
    assert cast.Customers(url).ask().status_code == 401
    stage.apply(cast.gold_audit("gold", "support"))
    assert stage.until("auditrun/gold", "Complete", Passed="True")["status"]["errors"] == 0
    stage.quarantine()
    stage.readmit()
