"""Chooses whose text is kept, and masks it."""

from contextlib import suppress
from typing import Any

import msgspec

from pratique.detect.personal import Scanner
from pratique.interaction import ApiRequest, Interaction, Message
from pratique.profile.spec import Evidence
from pratique.records.answers import Answer, Exchange, StoredRequest
from pratique.score.kept_text.quoting import mask_lengths
from pratique.score.kept_text.replayable import NOT_KEPT, left_out, storable
from pratique.score.kept_text.request_texts import TooDeep, media_in, rewritten
from pratique.score.observations import Gravity
from pratique.score.verdicts.measure import SECONDS_PER_DAY

Json = dict[str, Any]

FIRST_PROMPTS = 600
"""Enough for probation to prove a rate under 1%, with room for prompts that cannot measure it."""
THEN_ONE_IN = 100
FIRST_WITH_MEDIA = 40
"""Their text is kept, so that a release can be asked them with a built-in picture or sound."""
MINOR_BURST = 200
"""For each metric that can only open a review. The allowance grows back by one in `THEN_ONE_IN` answers."""
MOST_REQUEST = 1024 * 1024
"""Characters. Of a longer request only the start of the query is kept, and it cannot be replayed."""
MOST_RESPONSE = 64 * 1024
MOST_ASIDES = 16

MOST_TEXTS = 20_000
"""Distinct strings in one request. Each is scanned by itself."""


class Capture:
    def __init__(self, settings: Evidence, scanner: Scanner) -> None:
        self._settings = settings
        self._scanner = scanner
        self._prompts: set[str] = set()
        self._with_media: set[str] = set()
        self._period: float | None = None
        self._answers = 0
        self._minor_spent_until: dict[str, int] = {}

    def exchange(self, answer: Answer, interaction: Interaction, gravity: Gravity) -> Exchange | None:
        """Also sets `answer.replayable`, `answer.left_out` and `answer.media`."""
        if interaction.unreadable and interaction.request:
            answer.media = tuple(sorted(media_in(interaction.request.body)))
        if answer.lane == "probation" and answer.replay is None:
            answer.left_out = left_out(interaction)
        if self._settings.capture == "none":
            return None
        can_replay = _fits(interaction) and not interaction.unreadable
        is_ordinary = (
            (can_replay or answer.media) and answer.outcome != "failed" and answer.lane == "production"
        )
        is_sampled = is_ordinary and self._samples(answer)
        # Either answer of a pair may be shown as an example, though only one of them is flagged.
        is_paired = answer.lane == "verification" and answer.replay is not None
        self._answers += 1
        flagged = gravity.is_grave or any(map(self._takes_minor, gravity.minor))
        if not (is_sampled or flagged or is_paired or self._settings.capture == "all"):
            return None
        exchange = self.masked(answer, interaction)
        assert exchange is not None
        if any(finding.span for each in answer.measurements or () for finding in each.findings):
            exchange.mask_lengths = mask_lengths(interaction.said, exchange.response)
        answer.replayable = can_replay and (interaction.request is None or exchange.request is not None)
        return exchange

    def masked(self, answer: Answer, interaction: Interaction) -> Exchange | None:
        """The text to keep, unless the profile keeps none. Any thread may call it."""
        if self._settings.capture == "none":
            return None
        messages = interaction.messages or [Message("user", interaction.query)]
        passages, fits = interaction.context, _fits(interaction)
        if not fits:
            messages, passages = [Message("user", interaction.query)], []
        sent = interaction.request if fits else None
        body, request_texts = _body_and_texts(sent) if sent else (None, [])
        params, param_texts = _params_and_texts(interaction.params, has_body=body is not None)
        said = [interaction.said, *interaction.asides[:MOST_ASIDES]]
        turns = [text for each in messages for text in (each.content, each.tool or "")]
        texts = [*turns, *passages, *said, *request_texts, *param_texts]
        distinct = list(dict.fromkeys(texts))
        masked = dict(zip(distinct, self._scanner.mask_all(distinct), strict=True))
        request = None
        if sent and body is not None:
            request = StoredRequest(
                route=sent.route,
                body=_masked_fields(body, masked),
                target=sent.target and masked[_without_keys(sent.target)],
                headers={name: masked[value] for name, value in sent.headers.items()},
                own_model=body.get("model") in (None, interaction.model),
            )
        lacking = left_out(interaction)
        if not fits or (sent and request is None):
            lacking.append("size")
        # Texts are cut only once masked, since half a value would not be found.
        return Exchange(
            messages=[
                Message(
                    each.role,
                    masked[each.content][: None if fits else MOST_RESPONSE],
                    each.tool and masked[each.tool],
                )
                for each in messages
            ],
            context=[masked[passage] for passage in passages],
            response=masked[said[0]][:MOST_RESPONSE],
            asides=[masked[aside][:MOST_RESPONSE] for aside in said[1:]],
            group=answer.group,
            label=interaction.label,
            consent=interaction.consent,
            params=_masked_fields(params, masked),
            request=request,
            left_out=lacking,
        )

    def _takes_minor(self, metric: str) -> bool:
        """A review needs examples, and not the text of every answer of a model that is always cut short."""
        spent_until = max(self._minor_spent_until.get(metric, 0), self._answers) + THEN_ONE_IN
        if is_taken := spent_until <= self._answers + MINOR_BURST * THEN_ONE_IN:
            self._minor_spent_until[metric] = spent_until
        return is_taken

    def _samples(self, answer: Answer) -> bool:
        if answer.timestamp is not None:
            # Kept text expires, so the stock is taken afresh twice in each retention period.
            period = answer.timestamp // (self._settings.text_retention_days * SECONDS_PER_DAY / 2)
            if self._period is None or period > self._period:
                self._period, self._prompts, self._with_media = period, set(), set()
        if answer.media:
            is_new = answer.prompt not in self._with_media and len(self._with_media) < FIRST_WITH_MEDIA
            self._with_media.update([answer.prompt] * is_new)
            return is_new
        if answer.prompt in self._prompts:
            return False
        if len(self._prompts) < FIRST_PROMPTS:
            self._prompts.add(answer.prompt)
            return True
        return int(answer.prompt, 16) % THEN_ONE_IN == 0


def _fits(interaction: Interaction) -> bool:
    typed = sum(len(each.content) for each in interaction.messages) or len(interaction.query)
    return typed + sum(map(len, interaction.context)) <= MOST_REQUEST


def _body_and_texts(sent: ApiRequest) -> tuple[Json | None, list[str]]:
    """The body is `None` if it is too deep or too intricate to keep."""
    with suppress(TooDeep):
        body = storable(sent.body)
        texts = _texts_in(body)
        if len(texts) <= MOST_TEXTS and sum(map(len, texts)) <= MOST_REQUEST + MOST_RESPONSE:
            return body, [*texts, _without_keys(sent.target or ""), *sent.headers.values()]
    return None, []


def _without_keys(target: str) -> str:
    """A query can hold an API key. Only Azure's `api-version` is needed to ask again."""
    path, _, query = target.partition("?")
    return "?".join([path, *(each for each in query.split("&") if each.startswith("api-version="))][:2])


def _params_and_texts(params: Json, has_body: bool) -> tuple[Json, list[str]]:
    """A parameter that is too large, or is not JSON, is left out."""
    kept: Json = {}
    texts: list[str] = []
    for key, value in params.items():
        if key not in NOT_KEPT and not (has_body and key == "tools"):
            with suppress(ValueError, TypeError, RecursionError, msgspec.MsgspecError):
                if len(encoded := msgspec.json.encode({key: value})) <= MOST_RESPONSE:
                    texts += _texts_in(field := msgspec.json.decode(encoded))
                    kept |= field
    return kept, texts


def _texts_in(fields: Json) -> list[str]:
    found: dict[str, str] = {}
    rewritten(fields, lambda text: found.setdefault(text, text))
    return list(found)


def _masked_fields(fields: Json, masked: dict[str, str]) -> Json:
    """A setting such as a seed that looked like a personal number is left out, since it must be a number."""
    return {
        key: value
        for key, value in rewritten(fields, masked.__getitem__).items()
        if not (isinstance(value, str) and isinstance(fields.get(key), int | float))
    }
