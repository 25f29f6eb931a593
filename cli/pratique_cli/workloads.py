"""Finds the workload to convert, and the Services, ConfigMaps and Jobs beside it."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pratique.errors import InputError
from pratique.files import read_documents
from pratique_operator.convert.attached import READERS, target_of
from pratique_operator.convert.containers import mapping, objects
from pratique_operator.convert.servers import is_server
from pratique_operator.kinds import CONFIG_MAP, DEPLOYMENT, JOB, SERVICE, Kind, Object, dig

_MANIFESTS = (".yaml", ".yml", ".json")
_BESIDE = (SERVICE, CONFIG_MAP, JOB)
_SHORT_NAMES = {
    "deploy": "deployment",
    "sts": "statefulset",
    "lws": "leaderworkerset",
    "isvc": "inferenceservice",
    "llmisvc": "llminferenceservice",
    "po": "pod",
}


class Workload(NamedTuple):
    body: Object
    beside: list[Object]


class Wanted(NamedTuple):
    kind: Kind
    name: str


def workload_named(source: str | None) -> Wanted | None:
    """Reads `KIND/NAME`, however kubectl lets that be spelt."""
    given, _, name = (source or "").partition("/")
    word = given.lower().partition(".")[0]
    word = _SHORT_NAMES.get(word, word)
    kind = next((each for each in READERS if word in (each.name.lower(), each.plural)), None)
    return Wanted(kind, name) if kind and name and not Path(given, name).is_file() else None


def in_files(paths: list[Path], wanted: Wanted | None) -> Workload:
    """A folder stands for the manifests in it, as it does for kubectl."""
    found = []
    for path in paths:
        is_folder = path.is_dir()
        for file in sorted(path.iterdir()) if is_folder else [path]:
            for document in read_documents(file) if not is_folder or file.suffix in _MANIFESTS else ():
                items = dig(document, "items")  # `kubectl get` wraps several objects in a List.
                found += items if isinstance(items, list) else [document]
    return _chosen(found, wanted, "the input" if paths[1:] or paths == [Path("-")] else str(paths[0]))


async def in_cluster(
    wanted: Wanted, namespace: str | None, context: str | None, kubeconfig: Path | None
) -> Workload:
    from pratique_cli.connection import connect

    async with connect(kubeconfig, context) as kube:
        namespace = namespace or kube.namespace
        found = [
            each | {"kind": kind.name}
            for kind in (wanted.kind, *_BESIDE)
            for each in await kube.list(kind, namespace)
        ]
    return _chosen(found, wanted, f"the namespace {namespace}")


def _chosen(given: list[Object], wanted: Wanted | None, place: str) -> Workload:
    def name_of(each: Object) -> str:
        return str(dig(each, "metadata", "name"))

    def of_kind(*wanted_kinds: Kind) -> list[Object]:
        return [each for each in given if dig(each, "kind") in [kind.name for kind in wanted_kinds]]

    servers = list(filter(_runs_a_server, of_kind(*READERS)))
    found = of_kind(wanted.kind) if wanted else servers or of_kind(DEPLOYMENT) or of_kind(*READERS)
    if not found:
        others = dict.fromkeys(str(kind) for each in given if (kind := dig(each, "kind")))
        lacking = wanted.kind.name if wanted else "Deployment or other workload"
        raise InputError(f"{place} has no {lacking}" + (f", only {', '.join(others)}" if others else ""))
    matching = [each for each in found if wanted is None or wanted.name == name_of(each)]
    if len(matching) != 1:
        names = ", ".join(f"{each['kind'].lower()}/{name_of(each)}" for each in found)
        advice = f"not one called {wanted.name}" if wanted else "name one, and give the file with -f"
        raise InputError(f"{place} has {names}; {advice}")
    return Workload(matching[0], of_kind(*_BESIDE))


def _runs_a_server(workload: Object) -> bool:
    """Tells the model from the user interface or the database in the same file."""
    with suppress(InputError):
        target = target_of(workload)
        return bool(target.container) or any(
            map(is_server, objects(mapping(target.template, "spec"), "containers"))
        )
    return False
