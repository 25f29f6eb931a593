"""A dismissal has no probation, so it must not be a way round verification."""

import pytest

from pratique.records import Hold
from tests.gate.chain import leak


@pytest.mark.parametrize("other", ["held", "quarantined as the canary", "never tried"])
def test_it_brings_back_only_the_revision_that_was_stopped(cluster, other):
    if other == "held":
        cluster.edit("r2")
        cluster.verify(**leak())
    elif other == "quarantined as the canary":
        cluster.edit("r2", verify=False)
        cluster.trip("r2")
    cluster.add(Hold(cause="manual", reason="To be safe"))
    cluster.edit("r2")

    refused = cluster.dismiss(cluster.standing.incident.id)
    assert (refused.stage, cluster.standing.phase) == ("Refused", "Quarantined")
    assert "Change back to r1" in refused.message

    cluster.edit("r1")
    assert cluster.dismiss(cluster.standing.incident.id).stage == "Readmitted"
    assert (cluster.standing.serving, "r1" in cluster.fence.barred) == ("r1", False)
    assert ("r2" in cluster.fence.barred) == (other == "quarantined as the canary")
