"""Turns the typed models into CustomResourceDefinitions."""

import json
from inspect import cleandoc

from pratique.schema import Schema
from pratique_operator.kinds import GROUP, VERSION, Object
from pratique_operator.resources import (
    audit_run,
    domain_profile,
    gate_decision,
    model_deployment,
    readmission_approval,
)
from pratique_operator.resources.common import Column, Resource

RESOURCES = [
    module.RESOURCE
    for module in (domain_profile, model_deployment, audit_run, readmission_approval, gate_decision)
]

# What Kubernetes' structural schemas have no place for. The operator still checks it.
_UNSUPPORTED = {"title", "$defs", "propertyNames", "uniqueItems", "default", "writeOnly"}
_FREE_FORM = {"x-kubernetes-preserve-unknown-fields": True}


def definition(resource: Resource) -> Object:
    kind = resource.kind
    spec: Object = structural_schema(resource.spec) | {"description": "What is wanted."}
    for name in resource.stored_defaults:
        spec["properties"][name]["default"] = resource.spec.model_fields[name].default
    status = structural_schema(resource.status, explain_defaults=False) | {
        "description": "What was observed.",
        "default": {"observedGeneration": -1},
        # The operator replaces it whole, so the API server need not track who owns each field.
        "x-kubernetes-map-type": "atomic",
    }
    root: Object = {
        "type": "object",
        "description": resource.description,
        "properties": {
            "spec": spec,
            "status": status,
        },
    }
    if "required" in spec:
        root["required"] = ["spec"]
    if resource.name_rule:
        root["x-kubernetes-validations"] = [dict(zip(("rule", "message"), resource.name_rule, strict=True))]
    columns = [*resource.columns, Column("Age", ".metadata.creationTimestamp", "date")]
    version = {
        "name": VERSION,
        "served": True,
        "storage": True,
        "subresources": {"status": {}} | ({"scale": resource.scale} if resource.scale else {}),
        "additionalPrinterColumns": [
            {"name": column.name, "type": column.type, "jsonPath": column.path, "priority": int(column.wide)}
            for column in columns
        ],
        "schema": {"openAPIV3Schema": root},
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        # Removing a CRD would remove every model with it.
        "metadata": {"name": f"{kind.plural}.{GROUP}", "annotations": {"helm.sh/resource-policy": "keep"}},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced" if resource.namespaced else "Cluster",
            "names": {
                "kind": kind.name,
                "plural": kind.plural,
                "singular": kind.name.lower(),
                "shortNames": [resource.short_name],
                "categories": ["pratique"],
            },
            "versions": [version],
        },
    }


def structural_schema(model: type[Schema], *, explain_defaults: bool = True) -> Object:
    whole = model.model_json_schema(by_alias=True)

    def convert(node: Object) -> Object:
        node = _resolve(node, whole.get("$defs", {}))
        schema = {key: value for key, value in node.items() if key not in _UNSUPPORTED}
        if "description" in schema:
            schema["description"] = " ".join(cleandoc(schema["description"]).split())
            if explain_defaults and node.get("default") not in (None, "", [], {}):
                schema["description"] += f" Default: {json.dumps(node['default'])}."
        if "properties" in schema:
            schema["properties"] = {name: convert(field) for name, field in schema["properties"].items()}
        if "items" in schema:
            schema["items"] = convert(schema["items"])
        values = schema.pop("additionalProperties", None) or next(
            iter(schema.pop("patternProperties", {}).values()), None
        )
        if isinstance(values, dict):
            schema["additionalProperties"] = convert(values)
        elif values or "type" not in schema:
            schema |= _FREE_FORM
        return _in_openapi_3_0(schema)

    return convert(whole)


def _resolve(node: Object, definitions: Object) -> Object:
    """Inlines a reference, and reads `X | None` as an optional X. A true union is left free-form."""
    node = dict(node)
    if "$ref" in node:
        return _resolve(definitions[node.pop("$ref").rpartition("/")[2]] | node, definitions)
    options = [option for option in node.pop("anyOf", []) if option.get("type") != "null"]
    return _resolve(options[0] | node, definitions) if len(options) == 1 else node


def _in_openapi_3_0(schema: Object) -> Object:
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if exclusive in schema:
            schema[bound], schema[exclusive] = schema[exclusive], True
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    return schema
