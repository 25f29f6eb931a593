"""Builds the records that tell the gate which revision the spec asks for, and how its pods are doing."""

from pratique.gate.standing import Standing
from pratique.records import CandidateFailed, CandidateReady, Control, Hold, RevisionSet
from pratique.records.releases import ADAPTER, CANDIDATE, ReleaseTerms
from pratique_operator import names
from pratique_operator.reconcile.audit_status import is_stuck
from pratique_operator.reconcile.observed import Observed
from pratique_operator.revisions import Revision
from pratique_operator.template import digest
from pratique_operator.workloads.protocol import Trial

START_SECONDS = 1800
LEAST_START_ALONE_SECONDS = 300


def release_records(observed: Observed, standing: Standing) -> list[Control]:
    records: list[Control] = []
    serving, release, asked = standing.serving, standing.release, observed.revision
    if lost := _lost_serving_revision(observed, standing):
        # A ledger that had lost its data would take a held revision for the first, and let it serve.
        records.append(RevisionSet(revision=lost))
        serving = lost
    if asked is None:
        return records
    is_under_way = release is not None and release.is_under_way
    trial = Trial()
    if (
        serving not in ("", asked.id)
        and standing.phase == "Active"
        and (is_under_way or standing.revision != asked.id)
    ):
        is_known = observed.revision_by_id(serving) is not None
        trial = observed.workload.observe_trial(serving, asked.id, is_serving_known=is_known)
    parts = asked.parts(salt=observed.resource["metadata"]["uid"])
    terms = _terms(observed, asked, trial, release.id if release else "")
    records.append(RevisionSet(revision=asked.id, parts=parts, release=terms, adapters=asked.spec.adapters))
    if release and is_under_way and (release.candidate, release.terms.key) == (asked.id, terms.key):
        if trial.failure:
            records.append(CandidateFailed(release=release.id, reason=trial.failure))
        elif trial.is_ready and release.stage == "Canary":
            records.append(CandidateReady(release=release.id, stage="Canary"))
    return records + _lost_parts(observed, standing)


def _terms(observed: Observed, asked: Revision, trial: Trial, release: str) -> ReleaseTerms:
    spec, settings = asked.spec, asked.spec.release
    built_in = names.built_in_audit_name(observed.name)
    audits = {*observed.release_audits, built_in}
    if trial.is_alone or not observed.wants_built_in_audits:
        audits.remove(built_in)  # It is not worth a longer wait, and runs once the candidate serves.
    tried = spec.model_dump(exclude={"replicas"}, exclude_unset=True)
    return ReleaseTerms(
        verify=settings.skip is None,
        skip_reason=settings.skip or "",
        prompts=settings.prompts,
        start_seconds=spec.progress_deadline_seconds or _start_seconds(trial),
        verify_seconds=settings.verify_seconds,
        alone_seconds=settings.alone_seconds if trial.is_awaited or trial.load_seconds is not None else None,
        canary_seconds=settings.canary_seconds,
        audits=sorted(audits),
        stuck_audits=sorted(
            name for name, each in observed.release_audits.items() if is_stuck(each, release)
        ),
        key=digest([tried, observed.annotation(names.RETRY_ANNOTATION)])[:12],
        paused=trial.is_waiting,
        alone=trial.is_alone,
        awaited=trial.is_awaited,
    )


def _start_seconds(trial: Trial) -> float:
    """While requests wait, a candidate that takes far longer to load than the replica did is given up."""
    if trial.load_seconds is None or not trial.is_alone:
        return START_SECONDS
    return min(trial.setup_seconds + max(LEAST_START_ALONE_SECONDS, 2 * trial.load_seconds), START_SECONDS)


def _lost_serving_revision(observed: Observed, standing: Standing) -> str | None:
    """Returns the revision that is serving, if the ledger names another that the cluster does not know."""
    stored = observed.stored
    if stored is None or standing.phase != "Active" or standing.serving == stored.roles.serving:
        return None
    is_known = standing.serving in (stored.fence.revision, observed.revision_id)
    return None if is_known or stored.roles.serving == observed.revision_id else stored.roles.serving


def _lost_parts(observed: Observed, standing: Standing) -> list[Control]:
    reason = "The ledger has lost this incident, and the cluster remembers it."
    holds: list[Control] = []
    for name, incident in observed.stored.roles.parts.items() if observed.stored else ():
        part = standing.parts.get(name, Standing())
        is_live = name.startswith(ADAPTER) or (standing.phase, name) == (
            "Active",
            f"{CANDIDATE}{observed.revision_id}",
        )
        if is_live and not part.incident and incident.id not in part.surely_lifted:
            holds.append(Hold(cause="restored", reason=reason, incident=incident, part=name))
    return holds
