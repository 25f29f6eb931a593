"""Builds the ModelDeployment that a conversion prints."""

from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from pratique.errors import InputError
from pratique.schema import describe
from pratique_operator.convert.servers import Server
from pratique_operator.kinds import MODEL_DEPLOYMENT, Object, dig
from pratique_operator.resources.common import ModelName
from pratique_operator.resources.model_deployment import ModelDeploymentSpec


class Conversion(NamedTuple):
    manifest: Object
    notes: list[str]
    """What its reader must see to."""


def conversion(workload: Object, name: str, server: Server, given: Object, notes: list[str]) -> Conversion:
    notes = [*server.doubts, *notes]
    if secret := server.key_secret:
        given = given | {"serverKeyRef": secret}
    elif server.asks_for_key:
        notes = [
            *notes,
            "The server asks for an API key. Name its Secret in serverKeyRef, or its releases are held.",
        ]
    try:
        spec = ModelDeploymentSpec.model_validate(given)
    except ValidationError as error:
        raise InputError(describe(error)) from None
    try:
        metadata = {"name": TypeAdapter[str](ModelName).validate_python(name)}
    except ValidationError as error:
        raise InputError(f"{name} cannot name a ModelDeployment ({describe(error)}); give --name") from None
    if namespace := dig(workload, "metadata", "namespace"):
        metadata["namespace"] = namespace
    return Conversion(MODEL_DEPLOYMENT.new(metadata, spec=spec.model_dump(exclude_unset=True)), notes)
