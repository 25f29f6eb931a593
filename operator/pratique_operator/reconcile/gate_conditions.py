"""The conditions that say where the gate needs a person: for a review, a blind spot, or an approver."""

from pratique.gate import reviews
from pratique.gate.incidents import summary
from pratique.ledger.status import ModelStatus
from pratique_operator.kinds import timestamp
from pratique_operator.reconcile.conditions import condition
from pratique_operator.resources.common import Condition
from pratique_operator.resources.model_deployment import ReviewStatus

TYPES = ("ReviewOpen", "GateEffective", "ApproversListed")


def gate_conditions(gate: ModelStatus | None, namespace: str, name: str) -> list[Condition]:
    if gate is None or gate.fence is None:
        return [condition(type_, None, "GateUnknown", "The ledger has not answered.") for type_ in TYPES]
    if waiting := reviews.waiting(
        gate.standing.merged, lambda verb: f"pratique {verb} {name} -n {namespace}"
    ):
        review = condition("ReviewOpen", True, "ReviewOpened", waiting)
    elif trips := [each.trip for each in gate.standing.confirming.values()]:
        review = condition(
            "ReviewOpen", False, "Confirming", f"Control prompts are being asked. {summary(trips)}"
        )
    else:
        review = condition("ReviewOpen", False, "NoReview", "No evidence waits for a person.")
    warnings = " ".join(gate.warnings)
    effective = warnings or "No metric fails where the gate cannot act on it."
    listed = gate.no_approver or "The profile has an approver, or only observes."
    return [
        review,
        condition("GateEffective", not warnings, "CannotTrip" if warnings else "Watching", effective),
        condition(
            "ApproversListed", not gate.no_approver, "NoApprover" if gate.no_approver else "Listed", listed
        ),
    ]


def open_reviews(gate: ModelStatus) -> list[ReviewStatus]:
    return [
        ReviewStatus(
            id=review.id,
            opened_at=timestamp(review.opened_at),
            metric=review.trip.metric,
            message=summary([review.trip]),
        )
        for review in gate.standing.merged.open_reviews
    ]
