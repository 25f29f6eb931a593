"""The decisions that move a release from stage to stage, and what each does to the model's standing."""

from msgspec.structs import replace

from pratique.gate.lifecycle import Event, decide
from pratique.gate.release import wording
from pratique.gate.standing import Standing
from pratique.gate.wording import one_line, quoted
from pratique.records import Decision, Entry
from pratique.records.releases import Comparison, Release, ReleaseStage, ReleaseTerms

MOST_WITHHELD = 32


def start(standing: Standing, entry: Entry, terms: ReleaseTerms, changes: list[str]) -> Decision:
    release = Release(
        id=f"r{entry.hash[:7]}",
        candidate=standing.revision,
        previous=standing.serving,
        terms=terms,
        began_at=entry.at,
        changes=changes,
    )
    message = f"Revision {release.candidate} is being verified against {release.previous}."
    return _move(release, Event.RELEASE_STARTED, "Verifying", message)


def skip(release: Release) -> Decision:
    reason = f": {quoted(release.terms.skip_reason)}" if release.terms.skip_reason else ""
    message = f"Revision {release.candidate} goes to canary unverified, as its spec asks{reason}."
    return _move(replace(release, skipped=True), Event.VERIFICATION_SKIPPED, "Canary", message)


def hold(release: Release, cause: str) -> Decision:
    meanwhile = "stays the serving revision" if release.terms.alone else "goes on serving"
    message = f"Revision {release.candidate} is held, and {release.previous} {meanwhile}. {cause}"
    held = replace(release, cause=one_line(cause, 800))
    return _move(held, Event.RELEASE_HELD, "Held", one_line(message, 1000))


def retime(release: Release, comparison: Comparison) -> Decision:
    message = (
        f"{wording.summary(comparison)} Load may be the cause, so revisions {release.previous} and "
        f"{release.candidate} are timed again, side by side."
    )
    return decide("Active", Event.RETIMING_STARTED, message)


def to_canary(release: Release, comparison: Comparison, caveats: list[str]) -> Decision:
    sentences = [f"Revision {release.candidate} goes to canary.", wording.summary(comparison), *caveats]
    return _move(replace(release, comparison=comparison), Event.CANARY_STARTED, "Canary", " ".join(sentences))


def promote(release: Release) -> Decision:
    message = f"Revision {release.candidate} serves, in place of {release.previous}."
    if release.skipped:
        message += " Its verification was skipped."
    elif release.comparison:
        message += f" {wording.summary(release.comparison)}"
    return _move(release, Event.RELEASE_PROMOTED, "Promoted", message)


def withdraw(release: Release) -> Decision:
    message = f"The spec no longer asks for revision {release.candidate}."
    return decide("Active", Event.RELEASE_WITHDRAWN, message)


def after(standing: Standing, decision: Decision) -> Standing:
    """Takes any stored decision of the model's own, once the lifecycle has applied it."""
    standing = replace(standing, held=_held_after(standing, decision))
    if decision.event == Event.RELEASE_WITHDRAWN:
        return with_release(standing, None)
    if standing.phase != "Active":
        # No revision serves now, and probation is for the one that the spec asks for.
        return with_release(replace(standing, serving=standing.revision), None)
    if release := decision.release:
        serving = release.candidate if release.stage == "Promoted" else standing.serving
        return with_release(replace(standing, serving=serving), release)
    return standing


def quarantined(standing: Standing, revision: str, decision: Decision) -> Standing:
    """Ends all that the model's own gate had in hand about a candidate, which is now quarantined alone."""
    reviews = {
        name: replace(review, stage="Closed")
        if (review.revision, review.stage) == (revision, "Open")
        else review
        for name, review in standing.reviews.items()
    }
    standing = replace(
        standing,
        reviews=reviews | ({decision.review.id: decision.review} if decision.review else {}),
        confirming={name: each for name, each in standing.confirming.items() if each.revision != revision},
        replays=[order for order in standing.replays if order.revision != revision],
    )
    if (release := standing.release) and release.candidate == revision:
        return with_release(standing, replace(release, stage="Quarantined", message=decision.message))
    return standing


def with_release(standing: Standing, release: Release | None) -> Standing:
    """A candidate stays withheld unless it serves or is the canary, since its pods may linger."""
    candidates = [each.candidate for each in (standing.release, release) if each and each.stage != "Promoted"]
    admitted = {standing.serving, release.candidate if release and release.stage == "Canary" else ""}
    withheld = [each for each in dict.fromkeys([*standing.withheld, *candidates]) if each not in admitted]
    is_verifying = release is not None and release.stage == "Verifying"
    replays = [
        order
        for order in standing.replays
        if order.lane != "verification" or (release and is_verifying and order.id.startswith(release.id))
    ]
    return replace(standing, release=release, withheld=withheld[-MOST_WITHHELD:], replays=replays)


def _held_after(standing: Standing, decision: Decision) -> dict[str, str]:
    release = decision.release
    cleared = release.candidate if release and release.stage == "Promoted" else decision.clears
    held = {revision: cause for revision, cause in standing.held.items() if revision != cleared}
    if release and release.stage == "Held":
        held[release.candidate] = release.cause
    return dict(list(held.items())[-MOST_WITHHELD:])


def _move(release: Release, event: Event, stage: ReleaseStage, message: str) -> Decision:
    return decide("Active", event, message, release=replace(release, stage=stage, message=message))
