from itertools import count

import pytest

from pratique_operator import kinds
from pratique_operator.kube import KubeError
from pratique_operator.runtime import writes as module
from pratique_operator.runtime.writes import Changes, Writes
from tests.reconcile.scene import Scene


class RecordingKube:
    def __init__(self):
        self.calls, self._versions = [], count(100)

    async def apply(self, body):
        self.calls.append(("apply", body["metadata"]["name"]))
        if body["metadata"]["name"] == "refused":
            raise KubeError(422, "it is invalid")
        stamp = {"resourceVersion": next(self._versions), "uid": f"uid-{body['metadata']['name']}"}
        return body | {"metadata": body["metadata"] | stamp}

    async def delete(self, body):
        self.calls.append(("delete", body["metadata"]["name"]))


def service(name="support", port=80, labels=(("pratique.dev/model", "support"),)):
    return kinds.SERVICE.new({"name": name, "namespace": "bank", "labels": dict(labels)}, spec={"port": port})


def writing(*existing):
    scene, kube = Scene(), RecordingKube()
    for body in existing:
        scene.put(body)
    return Writes(kube, scene.cache), kube.calls


async def test_an_object_is_written_again_only_if_it_should_change_or_was_deleted():
    writes, calls = writing(service())
    for body in (service(), service(), service(port=81), service(port=81)):
        await writes.apply(body)
    assert len(calls) == 2
    writes.forget(service())
    await writes.apply(service(port=81))
    assert len(calls) == 3


async def test_the_next_plan_sees_a_write_even_while_the_watch_reports_older_versions():
    before, queued = service(), service(labels={"pratique.dev/model": "support", "queued": "true"})
    writes, _ = writing(before)
    await writes.apply(queued)
    writes._cache.put(kinds.SERVICE, before)
    assert "queued" in writes._cache.get(kinds.SERVICE, "bank", "support")["metadata"]["labels"]
    writes._cache.drop(kinds.SERVICE, before)
    await writes.apply(service(port=81))
    assert writes._cache.get(kinds.SERVICE, "bank", "support") is None


async def test_someone_elses_edit_is_undone():
    edited = service()
    writes, calls = writing(edited)
    await writes.apply(service())
    edited["metadata"] |= {"resourceVersion": "1000", "generation": 1000}
    writes._cache.put(kinds.SERVICE, edited)
    await writes.apply(service())
    assert len(calls) == 2


async def test_an_object_that_never_reaches_the_cache_is_written_again(monkeypatch):
    writes, calls = writing()
    await writes.apply(service())
    monkeypatch.setattr(module, "CACHE_LAG_SECONDS", -1)
    await writes.apply(service())
    assert len(calls) == 2


async def test_another_persons_object_is_neither_taken_over_nor_deleted():
    writes, calls = writing(service(labels=()))
    with pytest.raises(KubeError, match="is not Pratique's"):
        await writes.apply(service())
    await writes.remove(kinds.SERVICE, "bank", "support", "support")
    assert calls == []


async def test_one_refusal_holds_up_no_other_change():
    writes, calls = writing(service("old"))
    changes = Changes(
        remove=[(kinds.SERVICE, "old"), (kinds.SERVICE, "absent")], apply=[service("refused"), service()]
    )
    assert str(await writes.make("bank", "support", changes)) == "it is invalid"
    assert calls == [("delete", "old"), ("apply", "refused"), ("apply", "support")]
