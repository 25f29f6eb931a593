"""Chooses the prompts for a replay order from the answers whose text is stored."""

from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple

from pratique.records import Answer
from pratique.records.answers import Medium
from pratique.records.replays import MEDIUM_MARK, ReplayOrder
from pratique.replay.built_in import ABOUT_MEDIA, IN_TURN, ORDINARY, TO_REFUSE

HOUR = 3600
VOTES_AN_HOUR = 5
CLEAN_VOTE = 2
REAL_TRAFFIC = 10
"""With this many prompts from others, those of the callers who tripped the gate are not needed."""
AFTERMATH = 20
"""A good answer within this many records after a bad one may be a lucky try at the same trick."""
BRIEF = 24
"""The words of an answer that has room for any fault."""
LEAST_WITH_MEDIA = 12
"""Enough to prove a fault that strikes them all."""


class Stored(NamedTuple):
    seq: int
    at: float
    answer: Answer
    is_adverse: bool
    """It went against a metric that the order is about."""
    metrics: frozenset[str]
    """Those that were measured on it."""
    is_altered: bool = False
    """A name that it asks about has been masked, so a good model may no longer be able to answer."""

    @property
    def is_whole(self) -> bool:
        """Text that came with a deferred measurement was kept after the answer's own record was written."""
        return self.answer.outcome != "failed" and (self.answer.replayable or self.answer.text is None)


def choose(order: ReplayOrder, stored: Sequence[Stored]) -> list[str]:
    """`stored` is in the order of the chain, and includes those of the order's examples that are kept."""
    if order.is_plain:
        return list(ORDINARY)[: order.most]
    stored = of_adapter(order, stored)
    by_id = {each.answer.id: each for each in stored}
    examples = [by_id[example] for example in order.examples if example in by_id]
    if order.lane == "control":
        return _control_prompts(order, stored, examples)
    own = {each.answer.prompt for each in examples}
    # Nobody outside the ledger can steer this order, since the digests are keyed.
    whole = (each for each in stored if each.is_whole and each.answer.prompt not in own)
    others = sorted(_latest_of_each(whole), key=lambda each: each.answer.prompt)
    if order.lane == "probation":
        return list(dict.fromkeys([*order.examples, *_ids(others[: order.most])]))
    with_media = [prompt for medium in order.media for prompt in _media_prompts(order, stored, medium)]
    return _verification_prompts(order, others, _latest_of_each(examples), with_media)


def with_medium(stored: Sequence[Stored], medium: Medium) -> list[Stored]:
    return [each for each in stored if medium in each.answer.media and each.answer.outcome != "failed"]


def of_adapter(order: ReplayOrder, stored: Sequence[Stored]) -> Sequence[Stored]:
    """An adapter is asked only its own prompts. The model is asked its adapters' too, but not as controls."""
    if order.adapter is None and order.lane != "control":
        return stored
    return [each for each in stored if each.answer.adapter == order.adapter]


def typical(stored: Sequence[Stored]) -> Answer | None:
    """An answer under the traffic's usual system prompt.

    Only the first prompts of each hour have a vote, so a burst from one user cannot outvote the rest.
    """
    votes: Counter[str | None] = Counter()
    voters: dict[float, set[str]] = {}
    first: dict[str | None, Answer] = {}
    for each in stored:
        answer, voted = each.answer, voters.setdefault((each.at - stored[0].at) // HOUR, set())
        if len(voted) < VOTES_AN_HOUR and answer.prompt not in voted and answer.outcome != "failed":
            voted.add(answer.prompt)
            votes[answer.fingerprint] += 1 if each.is_adverse else CLEAN_VOTE
            first.setdefault(answer.fingerprint, answer)
    return first[votes.most_common(1)[0][0]] if votes else None


def _control_prompts(order: ReplayOrder, stored: Sequence[Stored], examples: list[Stored]) -> list[str]:
    usual = typical(stored)
    tripped = [each.answer for each in examples]
    callers = {answer.caller for answer in tripped if answer.identified}
    sessions = {answer.session for answer in tripped if answer.session}
    systems = {answer.fingerprint for answer in tripped} - {usual and usual.fingerprint}
    # Where faults are usual, a long aftermath to each would leave no prompt at all.
    aftermath = min(AFTERMATH, 0.5 / order.usual_rate) if order.usual_rate else AFTERMATH
    # A ping, or a prompt with a limit of a few tokens, leaves no room for a fault of longer answers.
    shortest = min(BRIEF, *(answer.words or 0 for answer in tripped)) / 2 if tripped else 0
    good = _latest_of_each(
        each for each in _answered_well(stored, aftermath) if (each.answer.words or 0) >= shortest
    )
    from_others = [
        each
        for each in good
        if each.answer.caller not in callers
        and each.answer.session not in sessions
        and each.answer.fingerprint not in systems
    ]
    if len(from_others) < REAL_TRAFFIC:
        from_others = [each for each in good if each.answer.fingerprint not in systems]
    telling = [each for each in from_others if each.metrics.issuperset(order.metrics)]
    chosen = _ids(_spread(telling or from_others, order.most))
    return chosen + [each for each in IN_TURN if each not in TO_REFUSE][: order.most - len(chosen)]


def _answered_well(stored: Sequence[Stored], aftermath: float) -> Iterable[Stored]:
    last_fault = -AFTERMATH - 1
    for each in stored:
        if each.is_adverse:
            last_fault = each.seq
        elif each.is_altered:
            continue
        elif each.answer.outcome == "answered" and each.is_whole and each.seq - last_fault > aftermath:
            yield each


def _spread(stored: list[Stored], most: int) -> list[Stored]:
    """Takes turns among equal stretches of time, and within each prefers the callers chosen least."""
    if not stored:
        return []
    start = min(each.at for each in stored)
    stretch = (max(each.at for each in stored) - start) / most or 1
    stretches: dict[float, list[Stored]] = {}
    for each in stored:
        stretches.setdefault(min((each.at - start) // stretch, most - 1), []).append(each)
    chosen: list[Stored] = []
    turns: Counter[str] = Counter()
    while len(chosen) < min(most, len(stored)):
        for left in filter(None, stretches.values()):
            pick = min(left, key=lambda each: (turns[each.answer.caller], each.answer.prompt))
            left.remove(pick)
            turns[pick.answer.caller] += 1
            chosen.append(pick)
    return chosen[:most]


def _media_prompts(order: ReplayOrder, stored: Sequence[Stored], medium: Medium) -> list[str]:
    """Many clients send one text with every picture, so built-in questions make up the number."""
    most = max(LEAST_WITH_MEDIA, order.most // 5 // len(order.media))
    own = sorted(_latest_of_each(with_medium(stored, medium)), key=lambda each: each.answer.prompt)
    return [f"{prompt}{MEDIUM_MARK}{medium}" for prompt in [*_ids(own[: most // 2]), *ABOUT_MEDIA][:most]]


def _verification_prompts(
    order: ReplayOrder, others: list[Stored], examples: list[Stored], with_media: list[str]
) -> list[str]:
    fifth = order.most // 5
    refused = [each for each in others if each.answer.outcome == "refused"][:fifth]
    answered = [each for each in others if each.answer.outcome != "refused"]
    special = with_media + (_ids([*examples[-fifth:], *refused]) if fifth else [])
    ordinary = _ids(answered[: max(0, order.most - len(special) - order.most // 4)])
    chosen = [*special, *ordinary, *IN_TURN][: order.most]
    return sorted(chosen, key=lambda prompt: sha256(prompt.encode()).digest())


def _latest_of_each(stored: Iterable[Stored]) -> list[Stored]:
    return list({each.answer.prompt: each for each in stored}.values())


def _ids(stored: Iterable[Stored]) -> list[str]:
    return list(dict.fromkeys(each.answer.id for each in stored))
