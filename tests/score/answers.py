"""Made-up measurements, and the assessment of a stream of them."""

from itertools import count

from pratique.profile import Profile
from pratique.records import Answer
from pratique.records.measurements import Finding, Measurement
from pratique.score.totals.window import Window
from pratique.score.verdicts.assessment import assess

NOW = 1_800_000_000.0
GENERIC = Profile()

_numbers = count()


KEYS = {
    "lawful": "legal.lawfulness",
    "addressed": "legal.proportionality",
    "confidence": "explainability.confidence",
    "grounding": "explainability.fi",
    "ungrounded": "explainability.ungrounded_rate",
}


def answer(outcome="answered", **fields):
    """The fields named in KEYS become measurements, as do `violations`."""
    name, codes = f"a{next(_numbers)}", fields.get("violations", [])
    values = {key: value for field, key in KEYS.items() if (value := fields.pop(field, None)) is not None}
    if codes or outcome not in ("empty", "failed"):
        values |= {"legal.pii_rate": "pii.card" in codes, "monitoring.pvr": bool(codes)}
    values = {key: float(value) for key, value in values.items()}
    fields.setdefault("measurements", [Measurement(values, [*map(Finding, codes)], check="made-up")])
    return Answer(**{"id": name, "outcome": outcome, "caller": name, "prompt": name} | fields)


def window_of(records, profile=GENERIC, window=None):
    window = window or Window()
    for record in records:
        window.add(record, profile, NOW)
    return window


def assessed(records, profile=GENERIC, now=NOW):
    return assess(window_of(records, profile), profile, now)
