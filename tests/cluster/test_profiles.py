from pratique_operator import kinds
from tests.cluster.stage import conditions, eventually


def test_a_namespace_that_must_use_a_profile_cannot_switch_away(stage):
    def held_to(reason):
        return stage.until("md/support", ProfileCurrent=reason)["status"]["profile"]["name"]

    lax = f"{stage.namespace}-lax"
    stage.apply(kinds.DOMAIN_PROFILE.new({"name": lax}, spec={"gate": {"mode": "Observe"}}))
    stage.deploy(replicas=0, profile=lax)
    before = stage.until(f"dp/{stage.namespace}", Ready="True")["status"]["hash"]
    stage.patch(f"dp/{stage.namespace}", {"spec": {"requiredIn": ["elsewhere", f"{stage.namespace[:-1]}*"]}})
    assert held_to("ProfileRequired") == stage.namespace
    assert "must use" in stage.pratique("status").stdout
    assert stage.until(f"dp/{stage.namespace}", Ready="True")["status"]["hash"] == before

    stage.patch(f"dp/{stage.namespace}", {"spec": {"requiredIn": None}})
    assert held_to("Current") == lax
    eventually(lambda: stage.events().count("ProfileSwitched") == 2, stage.events)


def test_a_built_in_profile_needs_no_resource_and_never_replaces_a_deleted_one(stage):
    assert stage.deploy(replicas=0, profile="uk-foi")["status"]["profile"] == {
        "name": "uk-foi",
        "builtIn": True,
    }
    stage.apply(stage.profile | {"metadata": {"name": "uk-foi"}})
    stage.until("md/support", ApproversListed="True")
    stage.kubectl("delete", "dp/uk-foi")
    kept = conditions(stage.until("md/support", ProfileCurrent="ProfileUnusable"))
    assert kept["ApproversListed"]["status"] == "True"
