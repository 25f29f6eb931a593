"""A model's revisions: what each is made of, and the role that the gate has given it."""

import re
from copy import deepcopy
from functools import cache
from shlex import join
from typing import NamedTuple

from msgspec import Struct

from pratique.detect.personal import Scanner, mask
from pratique.gate.standing import Standing
from pratique.records.control import Incident
from pratique_operator.kinds import Object, dig
from pratique_operator.resources.model_deployment import ModelDeploymentSpec
from pratique_operator.template import config_map_references, containers_of, digest

# The value of a flag or a variable that is named like a credential, whatever the value looks like.
_CREDENTIAL = re.compile(
    r"((?:key|token|secret|password|passwd|credential|sig)'?(?:=|: ?| +)'?)[^\s'&]+", re.I
)
_LONGEST_PART = 2000


class Revision(NamedTuple):
    """One version of a model's behaviour, with the spec that runs it."""

    id: str
    spec: ModelDeploymentSpec
    config: dict[str, str | None]
    """The digest of each ConfigMap that the template names, or `None` for one that does not exist."""

    def config_copies(self, model: str) -> dict[str, str]:
        """Returns the name of this revision's copy of each ConfigMap."""
        return {
            name: f"{name[:200].rstrip('.-')}-{digest([model, data])[:10]}"
            for name, data in self.config.items()
        }

    def with_config_copies(self, model: str) -> ModelDeploymentSpec:
        if not self.config:
            return self.spec
        template, copies = deepcopy(self.spec.template), self.config_copies(model)
        for reference in config_map_references(template):
            reference["name"] = copies[reference["name"]]
        return self.spec.model_copy(update={"template": template})

    def parts(self, salt: str) -> dict[str, str]:
        """Returns what the ledger shows of a change. Whatever might be secret is hashed with `salt`."""

        def hashed(value: object) -> str:
            return digest([salt, value])[:12]

        shown = {"model name": self.spec.model}
        hidden = {f"data of ConfigMap {name}": hashed(data) for name, data in self.config.items()}
        if self.spec.external:
            shown["URL"] = self.spec.external.url
        pod = dig(self.spec.template, "spec", default={"containers": []})
        for container in containers_of(pod):
            name = container["name"]
            shown[f"image {name}"] = str(container.get("image", ""))
            for label, field in (("command", "command"), ("arguments", "args")):
                if words := container.get(field):
                    shown[f"{label} {name}"] = (
                        join(map(str, words)) if isinstance(words, list) else str(words)
                    )
            variables = container.get("env") if isinstance(container.get("env"), list) else []
            hidden |= {f"variable {name} {dig(each, 'name')}": hashed(each) for each in variables or []}
            for field in ("envFrom", "volumeMounts", "workingDir"):
                if container.get(field):
                    hidden[f"data of {field} {name}"] = hashed(container[field])
        hidden |= {f"data of volume {each['name']}": hashed(each) for each in pod.get("volumes") or []}
        for label, text in shown.items():
            if (masked := _without_secrets(text)) != text:
                shown[label], hidden[f"data of {label}"] = masked, hashed(text)
        return shown | hidden


class KeptRevision(Struct):
    """A revision as the model's ConfigMap keeps it, since the spec may move on while it still serves."""

    spec: Object
    config: dict[str, str | None]


class Roles(Struct, kw_only=True, frozen=True, omit_defaults=True):
    """The gate's word on which revision does what. The model's ConfigMap keeps it for a ledger's outage."""

    serving: str
    probation: str | None = None
    candidate: str | None = None
    """The revision of a release that is under way."""
    release: str | None = None
    is_canary: bool = False
    is_ready_for_audits: bool = False
    has_serving_answered: bool = False
    parts: dict[str, Incident] = {}
    """The incident of each adapter or candidate that is quarantined alone."""

    @property
    def verifying(self) -> str | None:
        return None if self.is_canary else self.candidate


def roles_of(standing: Standing) -> Roles:
    release = standing.release if standing.release and standing.release.is_under_way else None
    return Roles(
        serving=standing.serving or standing.revision,  # During an upgrade, an old ledger may answer.
        probation=standing.revision
        if any(each.phase == "Probation" for each in standing.with_parts)
        else None,
        candidate=release.candidate if release else None,
        release=release.id if release else None,
        is_canary=bool(release and release.stage == "Canary"),
        is_ready_for_audits=bool(release and release.ready_for_audits),
        has_serving_answered=bool(release and release.serving_answered),
        parts={name: part.incident for name, part in standing.parts.items() if part.incident},
    )


def _without_secrets(text: str) -> str:
    text = _CREDENTIAL.sub(r"\1[SECRET]", text[:_LONGEST_PART])
    return mask(text, (match for match in _scanner().find(text) if match.kind == "secret"))


@cache
def _scanner() -> Scanner:
    return Scanner()
