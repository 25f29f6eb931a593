"""The base of every model that people write by hand, in YAML or in a custom resource."""

import ast
from difflib import get_close_matches
from inspect import cleandoc, getsource
from itertools import pairwise
from textwrap import dedent
from typing import Any

from pydantic import BaseModel, ConfigDict, GetJsonSchemaHandler, ValidationError, model_validator
from pydantic.alias_generators import to_camel


def _describe_fields(schema: dict[str, Any], model: type[BaseModel]) -> None:
    """Pydantic's own reading of docstrings would parse the source at each import, for no command's use."""
    for kind in model.__mro__[: model.__mro__.index(BaseModel)]:
        [definition] = ast.parse(dedent(getsource(kind))).body
        for field, text in pairwise(ast.iter_child_nodes(definition)):
            match field, text:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(docstring))):
                    alias = model.model_fields[name].alias if name in model.model_fields else None
                    schema["properties"].get(alias, {}).setdefault("description", cleandoc(docstring))


class Schema(BaseModel):
    """Snake case in Python, camel case in files. A field's docstring is its `kubectl explain` text."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        populate_by_name=True,
        serialize_by_alias=True,
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @classmethod
    def __get_pydantic_json_schema__(cls, core: Any, handler: GetJsonSchemaHandler, /) -> dict[str, Any]:
        schema = handler(core)
        _describe_fields(handler.resolve_ref_schema(schema), cls)
        return schema

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            spellings = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in spellings and key not in cls.model_fields:
                    raise ValueError(unknown_key(str(key), spellings))
        return given


def unknown_key(key: str, known: list[str]) -> str:
    nearest = get_close_matches(key, known, n=1, cutoff=0.5)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"expected one of {', '.join(known)}"
    return f"unknown key {key!r}; {hint}"


def describe(error: ValidationError) -> str:
    """Each fault with the path of its field, and without the input, which may be private."""
    faults = []
    for fault in error.errors():
        path = ".".join(map(str, fault["loc"]))
        cause = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{path}: {cause}" if path else cause)
    return "; ".join(faults)
