"""Tells a search tool's results from those of other tools, and reads them as passages."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from pratique.detect.prompts.layout import split_passages

_SEARCHES = re.compile(
    r"search|retriev|knowledge|wiki|(?:^|[^a-z])(?:kb|rag|faq)(?:$|[^a-z])|docs|document|query_engine|vector|"
    r"passage|article|handbook|manual|polic(?:y|ies)",
    re.IGNORECASE,
)
_ACTS = re.compile(r"(?:create|add|update|delete|remove|send|save|write|upload|set|cancel)", re.IGNORECASE)
_TEXT_FIELDS = ("page_content", "snippet", "passage", "excerpt", "chunk", "content", "text")
_FEWEST_WORDS = 8
"""Anything shorter says that nothing was found."""


def search_results(tool: str | None, result: str) -> list[str]:
    """Known by the tool's name, or else by being a JSON list of texts. Other tools' results give nothing."""
    is_search = bool(tool and _SEARCHES.search(tool) and not _ACTS.match(tool))
    try:
        hits = _hits(msgspec.json.decode(result))
        is_search = is_search or (bool(hits) and all(map(_has_text, hits)))
        passages = ["\n".join(_lines(hit)) for hit in hits] if is_search else []
    except (ValueError, RecursionError):
        passages = split_passages(result) if is_search else []
    return (
        passages
        if sum(len(each[:400].split()) + len(each) // 80 for each in passages) >= _FEWEST_WORDS
        else []
    )


def _hits(result: Any) -> list[Any]:
    if isinstance(result, dict):
        lists = [value for value in result.values() if isinstance(value, list) and any(map(_has_text, value))]
        return [hit for hits in lists for hit in hits] or [result]
    return result if isinstance(result, list) else [result]


def _has_text(hit: Any) -> bool:
    return isinstance(hit, dict) and any(isinstance(hit.get(field), str) for field in _TEXT_FIELDS)


def _lines(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for field, each in value.items():
            yield from _lines(each, "" if field in _TEXT_FIELDS else f"{field}: ")
    elif isinstance(value, list):
        for each in value:
            yield from _lines(each, name)
    elif value is not None:
        yield f"{name}{value}"
