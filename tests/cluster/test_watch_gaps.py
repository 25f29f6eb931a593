"""After a gap, a watch gives only each object as it now stands."""

from pratique_operator import kinds
from pratique_operator.kube import connect
from pratique_operator.runtime.cache import Cache, evict_deleted, trimmed
from pratique_operator.runtime.writes import Writes


async def test_an_object_deleted_in_the_gap_leaves_the_cache(stage):
    cache = Cache()
    for name in ("kept", "deleted"):
        stage.kubectl("create", "configmap", name)
        cache.put(kinds.CONFIG_MAP, stage.get(f"cm/{name}"))
    stage.kubectl("delete", "cm/deleted")
    async with connect(stage.cluster.kubeconfig) as kube:
        evicted = await evict_deleted(kube, cache, kinds.CONFIG_MAP)
    assert [
        [body["metadata"]["name"] for body in found] for found in (evicted, cache.all_of(kinds.CONFIG_MAP))
    ] == [["deleted"], ["kept"]]


async def test_a_change_just_before_a_status_write_is_not_taken_for_its_echo(stage):
    def seen():
        return trimmed(kinds.MODEL_DEPLOYMENT, stage.get("md/support"))

    with stage.without("operator"):
        stage.apply(stage.manifest(replicas=0))
        async with connect(stage.cluster.kubeconfig) as kube:
            writes = Writes(kube, Cache())
            await writes.set_status(seen(), {"replicas": 1})
            before = seen()
            assert writes.is_echo(before)
            stage.kubectl("annotate", "md/support", "pratique.dev/quarantine=now")
            await writes.set_status(before, {"replicas": 2})
            assert not writes.is_echo(seen())
