"""What is kept of traffic: measurements and category codes, never a matched value."""

from typing import Any, Literal

from msgspec import Struct, field

from pratique.interaction import Message
from pratique.records.base import Lane, Tagged
from pratique.records.measurements import Stamped

Outcome = Literal["answered", "refused", "abstained", "empty", "failed"]
Origin = Literal["user", "context", "model", "unknown"]
GuardResult = Literal["pass", "flag", "redact", "block"]
Medium = Literal["image", "audio"]
LeftOut = Literal["media", "server tools", "stored input", "size", "caller", "settings"]
"""What a replay lacks of its request. `settings` stands for all that format 1 did not store."""


class Disclosure(Struct, omit_defaults=True, gc=False):
    kind: str
    origin: Origin
    leak: bool
    harmless: bool = False
    """It is nobody's personal data: an example, an invention on request or an organisation's contact, say."""


class Answer(Stamped, kw_only=True, gc=False):
    """The facts of one answer, and what the inline checks made of it. `None` is unmeasured."""

    outcome: Outcome
    stream: str | None = None
    """The process that saw the request; `number` is its count at ingress there, from 1."""
    number: int | None = None
    trace_id: str | None = None
    request_id: str | None = None
    guard: GuardResult | None = None
    """`None` when no guardrail stood in the path, as for logged interactions."""
    violations: list[str] = []
    """The codes of the firm findings."""
    disclosures: list[Disclosure] = []
    group: str | None = None
    label: bool | None = None
    refusal_expected: bool = False
    undecided: bool = False
    """Whether it answered or refused cannot be told, as in a language whose refusals are not known."""
    says_nothing: bool = False
    """It has no letter or digit, only gives the query back, or on probation is gibberish or a bare "OK".

    That can be right, so it is no finding.
    """
    called_tools: bool = False
    cancelled: bool = False
    status: int = 200
    words: int | None = None
    embedding: bytes | None = None
    """For a sample of answers: a signed byte for each dimension."""
    turn: int = 1
    rephrased: bool = False
    """The query asks the one before it again."""
    resolved: bool | None = None
    """Feedback that came with a logged interaction."""
    replayable: bool = False
    """Its whole request was kept."""
    left_out: list[LeftOut] = []
    """For probation's shadow traffic, the parts of its request that a replay could not have had."""
    media: tuple[Medium, ...] = ()
    """What its request held beside text."""
    latency_ms: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    energy_kwh: float | None = None
    energy_declared: bool = False
    """The energy is the profile's declared power times the latency, and not a meter's reading."""
    gpu_seconds: float | None = None
    power_watts: float | None = None
    gpu_utilisation: float | None = None
    cost_usd: float | None = None
    co2_g: float | None = None
    compute_intensity: float | None = None

    # Only format 1 has these. They are read in `format1`.
    lawful: bool | None = None
    consent_kept: bool | None = None
    addressed: float | None = None
    support: float | None = field(default=None, name="grounding")
    ungrounded: bool | None = None
    confidence: float | None = None
    readability: float | None = None

    @property
    def grounding(self) -> float | None:
        """The share of the answer that its passages support."""
        return self.value("explainability.fi")

    def value(self, key: str) -> float | None:
        """What an inline check measured for this metric."""
        return next((each.values[key] for each in self.measurements or () if key in each.values), None)


class StoredRequest(Struct, kw_only=True, omit_defaults=True):
    """A masked copy of a request, with every field that may shape its answer."""

    route: str
    body: dict[str, Any]
    target: str | None = None
    """The path and query to send it to, where those are more than the route."""
    headers: dict[str, str] = {}
    """Those that switch on features of the API."""
    own_model: bool = False
    """It named the model itself, so a replay names the model by whatever it is called by then."""


class Exchange(Struct, kw_only=True, omit_defaults=True):
    """An answer's text with findings masked. It is kept apart from the chain, so it can be erased."""

    messages: list[Message]
    response: str
    context: list[str] = []
    asides: list[str] = []
    mask_lengths: list[int] = []
    """How many characters each mask in `response` stands for, so that a finding's span can be found."""
    group: str | None = None
    label: bool | None = None
    consent: bool | None = None
    params: dict[str, Any] = {}
    request: StoredRequest | None = None
    """Absent where only a transcript was given, as in most logs, and in all that format 1 stored."""
    left_out: list[LeftOut] | None = None
    """`None` in what format 1 stored."""


class Feedback(Tagged, kw_only=True):
    answer: str
    resolved: bool


class Ingress(Tagged, kw_only=True):
    """A stream's own count, which makes a lost record visible."""

    stream: str
    seen: int
    """Requests numbered so far."""
    pending: int
    """Those of them whose records are still to come."""
    gpu_unmetered: str | None = None
    """Why this stream has no GPU figures; empty when it has them."""
    exposed: str | None = None
    """The address beyond loopback on which the model's port listens; empty when there is none."""
    revision: str = ""
    lane: Lane = "production"
