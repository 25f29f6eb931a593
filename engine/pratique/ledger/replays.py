"""Chooses the prompts of each replay order, and hands them out to the sidecars that ask them."""

from collections import Counter, deque
from collections.abc import Collection
from threading import Lock
from time import monotonic
from typing import cast

from msgspec.structs import replace

from pratique.detect.personal import Scanner
from pratique.gate.accepted import excused, was_dismissed
from pratique.gate.release.scores import scores_of
from pratique.ledger import barred_revisions
from pratique.ledger.book import Ledger
from pratique.ledger.chain import entry_of
from pratique.ledger.storage import segments, texts
from pratique.ledger.storage.database import StorageError
from pratique.ledger.storage.index import ANSWER, LATER
from pratique.ledger.storage.search import Found, Search
from pratique.profile import Profile
from pratique.records import Answer, Entry, Measured, PromptsChosen
from pratique.records.answers import Exchange, Medium
from pratique.records.control import Acceptance
from pratique.records.replays import (
    BUILT_IN_PREFIX,
    MEDIUM_MARK,
    TRIES,
    ReplayOrder,
    Scores,
    is_worth_retrying,
)
from pratique.replay import built_in, choice
from pratique.replay.asking import ReplayPrompt
from pratique.replay.media import with_media
from pratique.replay.requests import refilled
from pratique.score.kept_text.names import is_altered
from pratique.score.observations import observe
from pratique.score.passages import PassageFinder

MOST_A_SECOND = 50
"""For a revision that may be serving, however many replicas share the work."""
FIRST_PATIENCE_SECONDS = 10
"""After this long, prompts that were handed out and have no answer on record are handed out again."""
MOST_PATIENCE_SECONDS = 160
STRETCHES = 30
_KINDS = {ANSWER, LATER}
_REACH = (1000, 1000)


class _Queue:
    def __init__(self, chosen: PromptsChosen, profile: Profile) -> None:
        self.chosen = chosen
        self.scanner = Scanner(profile.spec.guardrails.patterns)
        self.finder = PassageFinder(profile.spec.passages)
        self.prompts: deque[str] = deque()
        self.refill_at = 0.0
        self.patience = FIRST_PATIENCE_SECONDS
        self.next_turn = 0.0


class Replays:
    """All that matters is in the chain, so an order goes on after a sidecar or the ledger is killed."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._queues: dict[str, dict[tuple[str, str], _Queue]] = {}
        self._lock = Lock()

    def next_prompt(self, model: str, lane: str, order_id: str, revision: str) -> ReplayPrompt | None:
        """`None` if the order is over, or has nothing to hand out for now."""
        fold = self._ledger.fold(model)
        orders = {(order.id, order.revision): order for order in fold.standing.all_replays}
        order, profile = orders.get((order_id, revision)), fold.profile
        if order is None or order.lane != lane or profile is None:
            return None
        with self._lock:
            queues = {key: queue for key, queue in self._queues.get(model, {}).items() if key in orders}
            self._queues[model] = queues
            if (order_id, revision) not in queues:
                queues[order_id, revision] = _Queue(self._chosen(model, order, profile), profile)
            return self._take(model, order, queues[order_id, revision])

    def _take(self, model: str, order: ReplayOrder, queue: _Queue) -> ReplayPrompt | None:
        now = monotonic()
        if not queue.prompts and now >= queue.refill_at:
            queue.prompts += self._unanswered(model, order, queue.chosen)
            queue.patience = (
                min(2 * queue.patience, MOST_PATIENCE_SECONDS) if queue.refill_at else queue.patience
            )
            queue.refill_at = now + queue.patience
        while queue.prompts:
            prompt = queue.prompts.popleft()
            if exchange := self._exchange(model, order, queue, prompt):
                turn = max(now, queue.next_turn)
                queue.next_turn = turn + (0 if order.lane == "probation" else 1 / MOST_A_SECOND)
                queue.refill_at = turn + queue.patience
                return ReplayPrompt(prompt, exchange, turn - now)
        return None

    def _exchange(self, model: str, order: ReplayOrder, queue: _Queue, prompt: str) -> Exchange | None:
        """`None` if it has been erased since it was chosen."""
        source, medium = prompt, None
        if order.lane == "verification" and MEDIUM_MARK in prompt:
            source, medium = cast(tuple[str, Medium], prompt.rsplit(MEDIUM_MARK, 1))
        if source.startswith(BUILT_IN_PREFIX):
            typical = (medium and queue.chosen.typical_with.get(medium)) or queue.chosen.typical or ""
            usual = self._ledger.text(model, typical)
            usual = replace(usual, messages=[]) if usual and not order.uses_system_prompt else usual
            found: Exchange | None = built_in.exchange_of(source, usual, queue.finder)
        elif order.lane == "probation" and source in order.examples:
            with self._ledger.reading(model) as (connection, head):
                found = barred_revisions.examples(connection, head, [source]).get(source)
        else:
            found = self._ledger.text(model, source)
        exchange = refilled(found, source, queue.scanner) if found else None
        return with_media(exchange, medium) if exchange and medium else exchange

    def _unanswered(self, model: str, order: ReplayOrder, chosen: PromptsChosen) -> list[str]:
        tries: Counter[str | None] = Counter()
        since = self._on_record(model, order)
        with self._ledger.reading(model) as (connection, head):
            labels = [{f"order:{order.id}"}]
            found = list(Search(connection, head.id).labelled(since.seq if since else 1, head.seq, labels))
        for answer in (each.record for each in found):
            if isinstance(answer, Answer) and answer.revision == order.revision and not answer.cancelled:
                tries[answer.replay] += 1 if is_worth_retrying(order.lane, answer.status) else TRIES
        return [prompt for prompt in chosen.prompts if tries[prompt] < TRIES]

    def _chosen(self, model: str, order: ReplayOrder, profile: Profile) -> PromptsChosen:
        if (earlier := self._on_record(model, order)) and isinstance(earlier.record, PromptsChosen):
            return earlier.record
        stored, later = self._stored(model, order, profile)
        if order.lane == "probation" and order.adapter is None:
            # An adapter that is fenced already has a probation of its own to pass.
            fenced = self._ledger.standing(model).fenced_adapters
            stored = [
                each
                for each in stored
                if each.answer.adapter not in fenced or each.answer.id in order.examples
            ]
        rules, accepted = self._ledger.fold(model).rules, self._accepted(model, order)
        records = {each.answer.id: [each.answer, *later.get(each.answer.id, ())] for each in stored}
        if accepted and order.lane == "probation":
            dismissed = {
                each.prompt
                for group in records.values()
                for each in group
                if was_dismissed(each, profile, accepted)
            }
            stored = [
                each
                for each in stored
                if each.answer.prompt not in dismissed or each.answer.id in order.examples
            ]
        prompts = order.prompts or choice.choose(order, stored)
        typical = choice.typical([each for each in stored if each.answer.adapter == order.adapter])
        typical_with = {
            medium: usual.id
            for medium in order.media
            if (usual := choice.typical(choice.with_medium(stored, medium)))
        }
        wanted = set(prompts)
        recorded = [
            _all_scores([excused(one, rules, accepted) for one in records[each.answer.id]], profile)
            for each in stored
            if rules and each.answer.revision == order.baseline and each.answer.id in wanted
        ]
        chosen = PromptsChosen(
            order=order.id,
            prompts=prompts,
            typical=typical.id if typical else None,
            typical_with=typical_with,
            recorded=recorded,
        )
        self._ledger.append(model, [chosen])
        # Another replica of the ledger may have been first, and the first choice stands.
        first = self._on_record(model, order)
        return first.record if first and isinstance(first.record, PromptsChosen) else chosen

    def _accepted(self, model: str, order: ReplayOrder) -> list[Acceptance]:
        standing = self._ledger.standing(model)
        revision = standing.revision if order.lane == "verification" else order.revision
        with self._ledger.reading(model) as (_, head):
            return standing.of_adapter(order.adapter).accepted_for(revision, head.at_us / 1e6)

    def _on_record(self, model: str, order: ReplayOrder) -> Entry | None:
        return next(map(entry_of, self._ledger.links(model, any_tag=[f"chosen:{order.id}"])), None)

    def _stored(
        self, model: str, order: ReplayOrder, profile: Profile
    ) -> tuple[list[choice.Stored], dict[str, list[Measured]]]:
        """The answers to choose from, and their deferred measurements."""
        with self._ledger.reading(model) as (connection, head):
            kept = texts.sample_of_ids(connection, head.id, order.examples)
            examples = {each: kept.pop(each) for each in order.examples if each in kept}
            search = Search(connection, head.id)
            found, sample = list(search.about(examples, _KINDS, _REACH)), _within_budget(kept)
            try:
                found += list(search.about(sample, _KINDS, _REACH))
            except StorageError:  # The archive is away, and recent prompts will have to do.
                found += search.about(sample, _KINDS, _REACH, archived=False)
        answers: dict[str, tuple[Found, Answer]] = {}
        later: dict[str, list[Measured]] = {}
        for entry in sorted(found, key=lambda each: each.seq):
            if isinstance(entry.record, Measured):
                later.setdefault(entry.record.id, []).append(entry.record)
            elif isinstance(entry.record, Answer) and entry.at < (order.before or entry.at + 1):
                answers[entry.record.id] = entry, entry.record
        stored, serious = [], [key for key, response in profile.responses.items() if response == "quarantine"]
        for entry, answer in sorted(answers.values(), key=lambda pair: pair[0].seq):
            seen = [observe(each, profile) for each in (answer, *later.get(answer.id, ()))]
            # An answer that was merely cut off can still show whether the model has begun to leak.
            against = (each.checks_against(key, profile) for each in seen for key in order.metrics or serious)
            adverse = answer.id in order.examples or any(against)
            measured = frozenset(key for each in seen for key in each.values)
            altered = is_altered(later.get(answer.id, ()))
            stored.append(choice.Stored(entry.seq, entry.at, answer, adverse, measured, altered))
        return stored, later


def _within_budget(places: dict[str, int]) -> dict[str, int]:
    """Each stretch of a long chain costs a segment to open, so only the richest and a spread are read."""
    counts = Counter(seq // segments.RECORDS for seq in places.values())
    spread = sorted(counts)[:: 1 + len(counts) // STRETCHES]
    chosen = {*spread, *(stretch for stretch, _ in counts.most_common(STRETCHES))}
    return {answer: seq for answer, seq in places.items() if seq // segments.RECORDS in chosen}


def _all_scores(records: Collection[Answer | Measured], profile: Profile) -> Scores:
    scores = [scores_of(record, profile) for record in records]
    return Scores(scores[0].answer, {key: value for each in scores for key, value in each.values.items()})
