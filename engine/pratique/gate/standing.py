"""Where a model stands with the gate."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from pratique.records.answers import LeftOut
from pratique.records.control import Acceptance, Decision, Dismissal, Incident, Phase, Review
from pratique.records.control import Stage as Stage
from pratique.records.releases import ADAPTER, CANDIDATE, Release, adapter_bar
from pratique.records.replays import ReplayOrder

OPEN_STAGES = ("Collecting", "AwaitingSignature")


class Attempt(Struct, kw_only=True, frozen=True):
    """One request for probation or dismissal, and how far it got. One that was `Refused` never started."""

    request: str
    incident: str
    """The id of the incident, or of the review that it would dismiss."""
    requested_by: str
    reason: str
    stage: Stage
    message: str
    """The figures so far, the traffic still needed, or why it ended."""
    revision: str = ""
    profile_hash: str = ""
    replays: list[str] = []
    """The incident's examples whose text was still kept."""
    left_out: dict[str, list[LeftOut]] = {}
    """For those of them that cannot be replayed as they were made, what is lacking."""
    dismissal: Dismissal | None = None
    accepts: Acceptance | None = None
    statement: str | None = None
    expires_at: float | None = None
    signers: list[str] = []
    rejections: list[str] = []
    """Why each signature that did not count was turned down."""


class Standing(Struct, kw_only=True, frozen=True):
    phase: Phase = "Active"
    revision: str = ""
    """The revision that the spec asks for."""
    serving: str = ""
    """The revision that takes traffic. It differs only while a release is under way or held."""
    purpose: str = ""
    profile: str = ""
    profile_hash: str = ""
    incident: Incident | None = None
    attempt: str | None = None
    """In probation, the key of the running attempt."""
    attempts: dict[str, Attempt] = {}
    lifted: list[str] = []
    """Ids of the incidents that a signature has closed."""
    damage: str | None = None
    """What the ledger first found wrong with this chain."""
    doubted: list[str] = []
    """Those of `lifted` that were closed before damage was found, and so perhaps by a forged record."""
    would_quarantine: str | None = None
    """In Observe mode, why Enforce would have quarantined the current revision."""
    replays: list[ReplayOrder] = []
    """The prompts that the gate is waiting to have asked."""
    reviews: dict[str, Review] = {}
    """The open ones and the latest closed ones, by id."""
    confirming: dict[str, Review] = {}
    """The trips that are being tried on control prompts, by the id of the order."""
    accepted: list[Acceptance] = []
    release: Release | None = None
    """The latest, unless the spec has gone back to the serving revision or the model is quarantined."""
    withheld: list[str] = []
    """Candidates that take no traffic: one that is being verified, and those that were never promoted."""
    held: dict[str, str] = {}
    """Why each revision that a release held back, and that has not served since, was held."""
    adapters: list[str] = []
    parts: "dict[str, Standing]" = {}
    """Each `adapter NAME`, and a `revision HASH` that was quarantined before its promotion."""
    fingerprints: dict[str, str] = {}
    """By live revision."""

    @property
    def with_parts(self) -> "list[Standing]":
        return [self, *self.parts.values()]

    @property
    def merged(self) -> "Standing":
        """The model's standing, with its parts' reviews and requests beside its own."""
        attempts = {name: each for part in self.with_parts for name, each in part.attempts.items()}
        reviews = {name: each for part in self.with_parts for name, each in part.reviews.items()}
        return replace(self, attempts=attempts, reviews=reviews)

    @property
    def in_question(self) -> "Standing":
        """The model if it has an incident, or else a part that has one."""
        return next((each for each in self.with_parts if each.incident), self)

    @property
    def awaited(self) -> str | None:
        """The candidate whose own sidecars hold requests until its verdict."""
        release = self.release
        return (
            release.candidate if release and release.stage == "Verifying" and release.terms.awaited else None
        )

    @property
    def fenced_adapters(self) -> dict[str, str]:
        """The id of each one's incident."""
        alone = ((name, part.incident) for name, part in self.parts.items() if name.startswith(ADAPTER))
        return {name.removeprefix(ADAPTER): incident.id for name, incident in alone if incident}

    @property
    def all_replays(self) -> list[ReplayOrder]:
        return self.replays + [
            replace(order, adapter=name.removeprefix(ADAPTER) if name.startswith(ADAPTER) else None)
            for name, part in self.parts.items()
            for order in part.replays
        ]

    @property
    def barrable(self) -> dict[str, str | None]:
        """What the spec would run that may be barred, each with the part that it would quarantine."""
        adapters = {adapter_bar(self.revision, name): ADAPTER + name for name in self.adapters}
        return {self.revision: CANDIDATE + self.revision, self.serving: None} | adapters

    def part_with(self, name: str) -> str | None:
        """The part that an incident, a review or a request belongs to, unless it is the model's own."""
        for part, each in self.parts.items():
            incidents = [*each.lifted, each.incident and each.incident.id]
            if name in (*incidents, *each.attempts, *each.reviews, *each.confirming):
                return None if name in self.reviews or name in self.attempts else part
        return None

    def decided_on(self, decision: Decision) -> "Standing":
        return self.parts.get(decision.part or "", self)

    def of_adapter(self, adapter: str | None) -> "Standing":
        return self.parts.get(ADAPTER + adapter, self) if adapter else self

    def owner_of(self, name: str) -> "Standing":
        return self.parts.get(self.part_with(name) or "", self)

    @property
    def open_reviews(self) -> list[Review]:
        return [review for review in self.reviews.values() if review.stage == "Open"]

    @property
    def open_requests(self) -> list[Attempt]:
        """Dismissals come first, since the end of a probation changes the phase."""
        attempts = (attempt for attempt in self.attempts.values() if attempt.stage in OPEN_STAGES)
        return sorted(attempts, key=lambda attempt: attempt.dismissal is None)

    def asked_about(self, revision: str, at: float) -> set[str]:
        """The kinds of fault that are in an open review, or that approvers have dismissed."""
        trips = (review.trip for review in self.open_reviews if review.revision == revision)
        dismissed = {code for each in self.accepted_for(revision, at) for code in each.codes}
        return dismissed.union(*(trip.topics for trip in trips))

    def accepted_for(self, revision: str, at: float) -> list[Acceptance]:
        return [
            each
            for each in self.accepted
            if each.revision in (None, revision) and (each.until is None or at < each.until)
        ]

    @property
    def hold_warning(self) -> list[str]:
        """What an approver must know if the revision on probation is one that a release held back."""
        if (cause := self.held.get(self.revision)) is None:
            return []
        return [
            f"Revision {self.revision} was held as a release, and has not served since. {cause}",
            "Probation does not compare revisions, so it cannot show that this was put right.",
        ]

    @property
    def live_revisions(self) -> list[str]:
        return list(dict.fromkeys((self.serving, self.revision)))

    @property
    def is_collecting(self) -> bool:
        return self.running is not None and self.running.stage == "Collecting"

    @property
    def running(self) -> Attempt | None:
        return None if self.attempt is None else self.attempts[self.attempt]

    @property
    def surely_lifted(self) -> list[str]:
        return [incident for incident in self.lifted if incident not in self.doubted]

    def with_attempt(self, request: str, **changes: Any) -> "Standing":
        return replace(self, attempts=self.attempts | {request: replace(self.attempts[request], **changes)})
