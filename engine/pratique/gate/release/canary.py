"""Errors never quarantine, so a canary that fails under real traffic is held here."""

from msgspec import Struct, field

from pratique.gate.faults import REJECTED
from pratique.gate.wording import counted, percent
from pratique.records import Answer
from pratique.records.answers import Medium
from pratique.stats import Count, newcombe, wilson

ALPHA = 1e-5
"""It is looked at after every error."""
LEAST_ANSWERS = 20
LEAST_WITH_MEDIA = 8
MODELS_OWN_ERRORS = (500, 501)
"""A 502 or a 503 comes from a restart, which a release should survive."""
REJECTIONS = (*REJECTED, 415)
"""These may be the client's fault. They are also what a server says of a feature that it has lost."""
FAILURES = (*MODELS_OWN_ERRORS, *REJECTIONS)
MOST_REMEMBERED = 2000
MEDIA_SECONDS = 7 * 24 * 3600

ALL = ""
_NONE = Count(0, 0)
_WITH = {ALL: "", "image": " with an image", "audio": " with audio"}


class Errors(Struct):
    """One revision's failed requests: of all, and of those with each medium, which may be a small share."""

    counts: dict[str, Count] = {}

    def add(self, kind: str, has_failed: bool) -> Count:
        hits, total = self.counts.get(kind, _NONE)
        if total >= MOST_REMEMBERED:
            hits, total = hits / 2, total / 2
        count = self.counts[kind] = Count(hits + has_failed, total + 1)
        return count

    def note(self, answer: Answer) -> None:
        for kind in (ALL, *answer.media):
            self.add(kind, answer.status in FAILURES)


class Traffic(Struct):
    """What the serving revision has lately been asked, and how much of it failed."""

    errors: Errors = field(default_factory=Errors)
    answered_at: dict[Medium, float] = {}

    def note(self, answer: Answer, at: float) -> None:
        self.errors.note(answer)
        if answer.media and answer.outcome != "failed":
            self.answered_at |= dict.fromkeys(answer.media, at)

    def media(self, now: float) -> list[Medium]:
        return sorted(medium for medium, at in self.answered_at.items() if now - at < MEDIA_SECONDS)


class CanaryErrors(Struct):
    serving: Errors = field(default_factory=Errors)
    canary: Errors = field(default_factory=Errors)
    rejected: list[str] = []
    """The digests of the prompts that the canary has rejected."""

    def objection(self, answer: Answer, earlier: Errors, margin: float) -> str | None:
        """Takes each of the canary's answers. `earlier` stands in where no revision serves beside it."""
        objections = [self._objection(kind, answer, earlier, margin) for kind in (ALL, *answer.media)]
        return next(filter(None, objections), None)

    def _objection(self, kind: str, answer: Answer, earlier: Errors, margin: float) -> str | None:
        least = LEAST_WITH_MEDIA if kind else LEAST_ANSWERS
        usual = self.serving.counts.get(kind, _NONE)
        usual = usual if usual.total >= least else earlier.counts.get(kind, _NONE)
        has_failed = answer.status in MODELS_OWN_ERRORS
        if answer.status in REJECTIONS and usual.total:
            # A client that repeats one bad request on a connection to the canary must not hold it.
            has_failed = bool(kind) or self._is_newly_rejected(answer.prompt)
        canary = self.canary.add(kind, has_failed)
        if not has_failed or canary.total < least:
            return None
        requests = counted(round(canary.total), "request") + _WITH[kind]
        failed = f"As the canary it failed {canary.hits:,.0f} of {requests}"
        if not usual.total:
            return f"{failed}." if kind == ALL and wilson(*canary, ALPHA)[0] > margin else None
        if newcombe(canary, usual, ALPHA)[0] > margin:
            return f"{failed}, where the serving revision failed {percent(usual.rate)}."
        return None

    def _is_newly_rejected(self, prompt: str) -> bool:
        if prompt in self.rejected:
            return False
        self.rejected = [*self.rejected[-MOST_REMEMBERED:], prompt]
        return True
