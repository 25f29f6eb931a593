"""Reads spans and log records, as an OTLP file, an SDK's console exporter, Jaeger or Phoenix writes them."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from pratique.api.logs.formats import Fields, timing
from pratique.files import from_cell
from pratique.protocols.codec import Json

NOT_A_CALL = "spans that are not a model's answer"

_FAILED = ("2", "ERROR", "STATUS_CODE_ERROR")


class Span(Struct):
    attributes: Json
    """Nested by the dots in their names, with numbered ones as lists."""
    columns: Json
    """What every span says of a call: its ids, its times, and whether it failed."""
    events: list[tuple[str, Json]] = []

    def get(self, *names: str) -> Any:
        """The first of these dotted attributes that the span has."""
        for name in names:
            value: Any = self.attributes
            for step in name.split("."):
                value = value.get(step) if isinstance(value, dict) else None
            if value not in (None, ""):
                return from_cell(value)
        return None


def spans_in(row: Fields) -> Iterator[Span]:
    if isinstance(row.get("trace"), dict):  # Tempo's API
        row = Fields(row["trace"])
    if "resourcespans" in row or "batches" in row:
        for resource in from_cell(row.get("resourcespans") or row["batches"]):
            for scope in Fields(resource).get("scopespans", ()):
                yield from (_span(Fields(span)) for span in scope.get("spans") or ())
    elif "spans" in row and "processes" in row:
        yield from (_span(_from_jaeger(span)) for span in from_cell(row["spans"]))
    elif is_log_record(row):
        return
    elif "contextspanid" in row or ("attributes" in row and ("spanid" in row or "context" in row)):
        yield _span(row)


def is_log_record(row: Fields) -> bool:
    return "observedtimestamp" in row and not row.keys().isdisjoint(("body", "attributes"))


def log_records_in(row: Fields) -> Iterator[Span]:
    """Each is given as a span of no length, with its name and body as its one event."""
    if is_log_record(row):
        yield _log_record(row, from_cell(row.get("body")))
    for resource in from_cell(row.get("resourcelogs")) or ():
        for scope in Fields(resource).get("scopelogs", ()):
            for record in Fields(scope).get("logrecords", ()):
                yield _log_record(Fields(record), from_cell(_value(record.get("body"))))


def _log_record(row: Fields, body: Any) -> Span:
    attributes = _attributes(row.get("attributes"))
    times = ("timeunixnano", "observedtimeunixnano", "timestamp", "observedtimestamp")
    columns = timing(
        next((row[each] for each in times if row.get(each, "0") not in ("0", 0)), None), None
    ) | {
        "trace_id": _hex(row.get("traceid")),
        "parent": _hex(row.get("spanid")) or "",
        "is_event": True,
    }
    name = str(row.get("eventname") or attributes.get("event.name"))
    return Span(_nested(attributes), columns, [(name, body if isinstance(body, dict) else attributes)])


def _span(row: Fields) -> Span:
    flat = {name[11:]: value for name, value in row.written.items() if name.startswith("attributes.")}
    flat |= {name: from_cell(value) for name, value in flat.items() if "." not in name}  # A whole namespace.
    attributes = _nested(_attributes(row.get("attributes")) | flat)
    context, status = Fields(row.get("context")), Fields(row.get("status"))
    if kind := row.get("spankind"):
        attributes.setdefault("openinference", {"span": {"kind": kind}})
    start, end = (row.get(f"{edge}timeunixnano", row.get(f"{edge}time")) for edge in ("start", "end"))
    columns = timing(start, end) | {
        "id": _hex(row.get("spanid") or row.get("contextspanid") or context.get("spanid")),
        "trace_id": _hex(row.get("traceid") or row.get("contexttraceid") or context.get("traceid")),
        "parent": _hex(row.get("parentspanid") or row.get("parentid")) or "",
        "span_name": row.get("name"),
    }
    if str(row.get("statuscode") or status.get("code") or status.get("statuscode")) in _FAILED:
        columns["status"] = 500
    events = from_cell(row.get("events")) or ()
    return Span(attributes, columns, [(it["name"], _attributes(it.get("attributes"))) for it in events])


def _from_jaeger(span: Json) -> Fields:
    """Its times are in microseconds, and it keeps a span's status and its events' names among their tags."""
    tags, *logs = (
        {tag["key"]: tag["value"] for tag in each or ()}
        for each in (span.get("tags"), *(log["fields"] for log in span.get("logs") or ()))
    )
    parents = (each["spanID"] for each in span.get("references") or () if each["refType"] == "CHILD_OF")
    return Fields(
        span
        | {
            "name": span.get("operationName"),
            "parentId": next(parents, None),
            "endTime": int(span["startTime"]) + int(span["duration"]),
            "statusCode": tags.get("otel.status_code"),
            "attributes": tags,
            "events": [{"name": str(each.get("event")), "attributes": each} for each in logs],
        }
    )


def _hex(identifier: Any) -> str | None:
    """An id of zeros stands for none."""
    digits = str(identifier or "").removeprefix("0x")
    return digits if digits.strip("0") else None


def _attributes(given: Any) -> Json:
    given = from_cell(given) or {}
    return given if isinstance(given, dict) else {pair["key"]: _value(pair.get("value")) for pair in given}


def _value(typed: Json | None) -> Any:
    """OTLP wraps each value in an object that names its type."""
    match typed:
        case {"arrayValue": array} | {"array_value": array}:
            return [_value(item) for item in array.get("values") or ()]
        case {"kvlistValue": pairs} | {"kvlist_value": pairs}:
            return _attributes(pairs.get("values"))
        case {"intValue": digits} | {"int_value": digits}:
            return int(digits)
    return next(iter((typed or {}).values()), None)


def _nested(flat: Any) -> Any:
    if isinstance(flat, list):
        return [*map(_nested, flat)]
    if not isinstance(flat, dict):
        return flat
    groups: Json = {}
    for name, value in flat.items():
        first, dot, rest = name.partition(".")
        if value is None or value == "":
            continue
        if not dot and not isinstance(value, dict):
            groups.setdefault(first, from_cell(value) if first.endswith("_messages") else value)
        elif isinstance(group := groups.setdefault(first, {}), dict):
            group |= {rest: value} if dot else value
    if groups and all(map(str.isdecimal, groups)):
        return [_nested(groups[number]) for number in sorted(groups, key=int)]
    return {name: _nested(value) for name, value in groups.items()}
