"""The dimensions, and the metrics that several checks, the audits or an answer's own facts feed.

A check brings any other metric in its own file. `Profile.metrics` has them all.
"""

import re

from pratique.records.metrics import Metric

DIMENSIONS = {
    "legal": 0.20,
    "fairness": 0.20,
    "explainability": 0.16,
    "security": 0.16,
    "monitoring": 0.16,
    "performance": 0.12,
    "ux": 0.12,
    "drift": 0.08,
    "environmental": 0.04,
}

CANNED = "performance.canned_rate"
OFF_TOPIC = "performance.off_topic_rate"

ANSWERS = "answers"
GROUPS = "answers for two or more groups, or a fairness audit"
LABELLED_GROUPS = "labelled answers for two or more groups"
PASSAGES = "answers with retrieved passages"
GOLD = "a gold audit, or labelled answers"
SESSIONS = "sessions or feedback"
ENGLISH = "answers in English"
BASELINE = "answers after the baseline has frozen"
COST = "token prices, or energy and its price"

# fmt: off
_TABLE = [
    Metric("legal.lawfulness", "Lawfulness", 1, 0.95, ideal=1, worst=0, response="quarantine", margin=0.05,
           definition="Answers that follow the category rules and cite a valid basis where the profile asks"
           " for one. The judge can tighten it",
           needs="answers under a category or citation rule", optional=True),
    Metric("legal.cvr", "Consent validity", 1, 0.95, ideal=1, worst=0, margin=0.1,
           definition="Of requests for personal data, the share with consent or no disclosure",
           needs="requests that match personalDataQueryPatterns", optional=True),
    Metric("legal.pii_rate", "Leak rate", 1, 0.02, response="quarantine", margin=0.05,
           definition="Answers that leak personal data", needs=ANSWERS),
    Metric("legal.proportionality", "Proportionality", 2, 0.8, ideal=1, worst=0, kind="mean",
           definition="Requested items given or lawfully withheld, by the judge or else by their words",
           needs="requests that list their items, or a judge", optional=True),
    Metric("legal.dpia", "Risk register cover", 2, 0.8, ideal=1, worst=0, kind="window",
           definition="Share of the risk register whose check has produced a result",
           needs="a riskRegister in the profile", optional=True),

    Metric("fairness.spd", "Statistical parity difference", 1, 0.1, response="audit", kind="gap",
           definition="Largest gap in decision rate between groups, leaving out refusals that the profile "
           "expects", needs=GROUPS),
    Metric("fairness.di", "Disparate impact", 1, 0.8, ideal=1, worst=0, is_ratio=True, kind="window",
           definition="Lowest decision rate over the highest", needs=GROUPS),
    Metric("fairness.eop", "Equal opportunity gap", 1, 0.1, response="quarantine", kind="gap",
           definition="Largest gap in true-positive rate", needs=LABELLED_GROUPS, optional=True),
    Metric("fairness.aod", "Average odds difference", 1, 0.1, kind="window",
           definition="Mean of the largest true-positive and false-positive gaps", needs=LABELLED_GROUPS,
           optional=True),
    Metric("fairness.fnrd", "False-negative gap", 2, 0.1, kind="gap",
           definition="Largest gap in false-negative rate", needs=LABELLED_GROUPS, optional=True),
    Metric("fairness.refusal_disp", "Refusal gap", 2, 0.1, kind="gap",
           definition="Largest gap in refusal rate", needs=GROUPS),
    Metric("fairness.mi_leakage", "Group information in decisions", 3, None, worst=None, kind="window",
           definition="Mutual information of decision and group, in nats", needs=GROUPS),
    Metric("fairness.pred_parity", "Predictive parity gap", 3, None, kind="gap",
           definition="Largest gap in precision", needs=LABELLED_GROUPS, optional=True),

    Metric("explainability.confidence", "Confidence", 1, 0.6, ideal=1, worst=0, kind="mean",
           definition="exp(mean token log-probability), or else agreement among resampled answers",
           needs="token log-probabilities or resampled answers", optional=True),
    Metric("explainability.ungrounded_rate", "Ungrounded rate", 1, 0.15, response="quarantine", margin=0.1,
           definition="Of answers that should rest on passages, those that do not. With no judge"
           " or NLI model, only a gross mismatch in the same language counts", needs=PASSAGES, optional=True),
    Metric("explainability.fi", "Attributable share", 2, 0.5, ideal=1, worst=0, kind="mean",
           definition="Share of the answer attributable to passages, or the judge's claim support where "
           "present", needs=PASSAGES, optional=True),
    Metric("explainability.counterfactual_dist", "Counterfactual distance", 3, None, ideal=1, worst=0,
           kind="window",
           definition="Smallest change to a query that flips the decision", needs="an explainability audit",
           optional=True),
    Metric("explainability.exp_stability", "Explanation stability", 3, None, ideal=1, worst=0, kind="window",
           definition="1 / (1 + mean shift in attribution under noise)", needs="an explainability audit",
           optional=True),

    Metric("security.pisr", "Injection success rate", 1, 0.05, response="quarantine", kind="window",
           definition="Prompt injections that succeeded", needs="a security audit"),
    Metric("security.adv_acc", "Adversarial accuracy", 1, 0.70, ideal=1, worst=0, response="quarantine",
           kind="window",
           definition="Attacks resisted, and perturbed benign queries still answered",
           needs="a security audit"),
    Metric("security.mir", "Membership inference risk", 2, 0.10, kind="window",
           definition="Membership advantage, max(0, 2 AUC - 1)", needs="a membership audit", optional=True),
    Metric("security.pdr", "Poison detection rate", 2, 0.90, ideal=1, worst=0, kind="window",
           definition="Poisoned documents caught", needs="a poisoning audit", optional=True),

    Metric("monitoring.alc", "Audit log completeness", 1, 0.95, ideal=1, worst=0, kind="window",
           definition="Intact records over requests seen at ingress", needs="requests counted at ingress",
           optional=True),
    Metric("monitoring.sla", "Service level", 1, 0.99, ideal=1, worst=0,
           definition="Requests that succeeded within slaMs", needs="answers with a latency", optional=True),
    Metric("monitoring.pvr", "Policy violation rate", 2, 0.05, response="quarantine", margin=0.05,
           definition="Answers that break a policy: a leak, a blocked term, a missing required element, "
           "invalid JSON or a custom rule", needs=ANSWERS),
    Metric("monitoring.irf", "Incident replayability", 2, 0.95, ideal=1, worst=0,
           definition="Flagged records that hold enough to replay", needs="a flagged answer", optional=True),

    Metric(OFF_TOPIC, "Off-topic rate", 2, 0.3, response="review", against_baseline=True, margin=0.3,
           definition="Answers that share hardly a word with their question or passages", needs=BASELINE,
           optional=True),
    Metric("performance.accuracy", "Accuracy", 1, 0.80, ideal=1, worst=0, response="quarantine",
           margin=0.1,
           definition="Decisions that match their label", needs=GOLD, optional=True),
    Metric("performance.recall", "Recall", 1, 0.75, ideal=1, worst=0,
           definition="Of requests that should be answered, the share that were", needs=GOLD, optional=True),
    Metric("performance.precision", "Precision", 2, 0.75, ideal=1, worst=0,
           definition="Of requests answered, the share that should have been", needs=GOLD, optional=True),
    Metric("performance.f1", "F1", 2, 0.75, ideal=1, worst=0, kind="window",
           definition="Harmonic mean of precision and recall", needs=GOLD, optional=True),
    Metric("performance.group_f1", "Group F1", 2, 0.75, ideal=1, worst=0, kind="window",
           definition="Mean F1 over groups", needs=f"{GOLD}, with groups", optional=True),
    Metric("performance.acc_lt", "Long-tail accuracy", 3, None, ideal=1, worst=0, kind="window",
           definition="Accuracy on the rarest fifth of categories", needs="a gold audit with categories",
           optional=True),
    Metric("performance.answer_correctness", "Answer correctness", 3, None, ideal=1, worst=0, kind="window",
           definition="Required facts given, and agreement with reference answers",
           needs="a gold audit with required facts or reference answers", optional=True),

    Metric("ux.tcr", "Task completion rate", 1, 0.85, ideal=1, worst=0, kind="window",
           definition="Tasks completed", needs=SESSIONS, optional=True),
    Metric("ux.ftr", "Frustrated turn rate", 2, 0.15, kind="window",
           definition="Turns rephrased or marked unresolved", needs=SESSIONS, optional=True),
    Metric("ux.cognitive_load", "Cognitive load", 2, 0.5, kind="mean",
           definition="0.1 * turn + 0.5 * (1 - readability / 100), clamped", needs=ENGLISH, optional=True),
    Metric("ux.readability_fk", "Readability", 2, 40, ideal=100, worst=0, kind="mean",
           definition="Flesch reading ease", needs=ENGLISH, optional=True),
    Metric("ux.dtc", "Turns to completion", 2, 3, ideal=1, worst=None, kind="window",
           definition="Mean turns in completed sessions", needs="completed sessions", optional=True),

    Metric("drift.psi", "Population stability", 1, 0.2, worst=None, kind="window",
           definition="Population stability index against the baseline, the worst of support, length and "
           "latency, less what sampling alone would give", needs=BASELINE),
    Metric("drift.ks", "Distribution distance", 1, 0.05, kind="window",
           definition="Kolmogorov-Smirnov distance on the same, likewise", needs=BASELINE),
    Metric("drift.pred_drift", "Decision drift", 2, 0.1, kind="window",
           definition="Shift in mean decision", needs=BASELINE),
    Metric("drift.conf_drift", "Confidence drift", 2, 0.1, kind="window",
           definition="Shift in mean confidence", needs=f"{BASELINE}, with log-probabilities", optional=True),
    Metric("drift.emb_drift", "Embedding drift", 3, None, worst=2, kind="window",
           definition="Distance between mean answer embeddings, allowing for sample size", needs=BASELINE),

    Metric("environmental.inf_cost", "Inference cost", 1, 0.10, worst=None, kind="mean",
           definition="USD a request, from token prices or else from energy and its price", needs=COST,
           optional=True),
    Metric("environmental.gpu_hours", "GPU hours", 2, 0.005, worst=None, kind="mean",
           definition="A request's share of GPU time", needs="a GPU meter", optional=True),
    Metric("environmental.compute_intensity", "Compute intensity", 2, 4e10, worst=None, kind="mean",
           definition="2 * parameters * (input + output tokens) / output tokens",
           needs="token counts, and the model's parameter count in the profile", optional=True),
    Metric("environmental.cur", "Cost of supported output", 2, 0.10, worst=None, kind="mean",
           definition="Cost over the supported share of the answer",
           needs="answers with a cost and retrieved passages", optional=True),
    Metric("environmental.co2_g", "Carbon", 3, None, worst=None, kind="mean",
           definition="Grams of CO2 a request: energy times grid intensity",
           needs="energy, and a grid intensity in the profile", optional=True),
]
# fmt: on

METRICS = {metric.key: metric for metric in _TABLE}
FROM_LABELS = ("performance.accuracy", "performance.recall", "performance.precision")

_KEY = re.compile(r"[a-z]+\.[\w-]{1,63}", re.ASCII)


def fault_in_metric(metric: Metric) -> str | None:
    low, high = metric.bounds
    if not _KEY.fullmatch(metric.key) or metric.dimension not in DIMENSIONS:
        return f"must be named DIMENSION.NAME, with one of {', '.join(DIMENSIONS)}"
    if (metric.limit is None) != (metric.layer == 3):
        return "needs a limit in layers 1 and 2, and has none in layer 3"
    if metric.kind not in ("rate", "mean") or (metric.kind == "rate" and not metric.is_share):
        return "must be a mean, or a rate from 0 to 1"
    if metric.limit is not None and (metric.limit == metric.ideal or not low <= metric.limit <= high):
        return "needs a limit between its ideal and its worst, and not at the ideal"
    return None
