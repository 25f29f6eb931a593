from pratique_operator import kinds
from pratique_operator.runtime.cache import Cache

KIND = kinds.AUDIT_RUN


def audit(uid, version, model="support"):
    metadata = {"namespace": "bank", "name": "nightly", "uid": uid, "resourceVersion": str(version)}
    return KIND.new(metadata, spec={"modelDeployment": model})


def test_an_object_is_found_only_by_what_it_now_says():
    cache = Cache()
    cache.put(KIND, audit("a", 1))
    kept, _ = cache.put(KIND, audit("a", 2, "sales"))
    assert [cache.find(KIND, "model", "bank", name) for name in ("support", "sales")] == [[], [kept]]
    assert (cache.drop(KIND, kept), cache.all_of(KIND), cache.find(KIND, "model", "bank", "sales")) == (
        kept,
        [],
        [],
    )


def test_late_news_of_a_deleted_object_leaves_its_successor_alone():
    cache = Cache()
    first, _ = cache.put(KIND, audit("a", 1))
    second, replaced = cache.put(KIND, audit("b", 4))
    cache.put(KIND, audit("a", 2))
    assert (replaced, cache.drop(KIND, audit("a", 3)), cache.all_of(KIND)) == (first, None, [second])
