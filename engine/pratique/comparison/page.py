"""A comparison as one HTML page."""

from pratique.comparison.comparer import Result
from pratique.gate.release import wording
from pratique.pages.templates import render

MOST_SHOWN = 3000
"""Characters of each text in an example."""


def page(result: Result, before: str, after: str) -> str:
    """`before` and `after` name the two sides."""
    values = {"before": before, "after": after, "most_shown": MOST_SHOWN}
    return render("pratique.comparison", "comparison.html", result=result, say=wording, **values)
