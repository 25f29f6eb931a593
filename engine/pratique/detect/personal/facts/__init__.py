"""All that a value's grade rests on: its place in the answer, whose it is, and what was asked for."""

from pratique.detect.personal.facts.occasion import Facts

__all__ = ["Facts"]
