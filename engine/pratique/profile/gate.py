"""The profile's sections on when a model is quarantined, and who may readmit it."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from pratique.schema import Schema
from pratique.signing.keys import PublicKey


class GateSettings(Schema):
    mode: Literal["Enforce", "Observe"] = "Enforce"
    """Observe records what Enforce would have done. It lifts nothing, and a manual quarantine still holds."""
    enforce: list[str] = Field(default=[], max_length=64)
    """Metric keys that quarantine besides the defaults, such as fairness.spd or drift.psi."""
    exempt: list[str] = Field(default=[], max_length=64)
    """Metric keys that never quarantine. They are still measured and scored."""
    false_alarm_every: int = Field(default=1_000_000, ge=10, le=10**12)
    """A model within its limits gives at least this many answers, on average, before a false quarantine."""
    min_observations: int = Field(default=5, ge=1, le=1_000_000)
    """No detector trips before it has seen this many answers of a revision."""
    block_risk: float | None = Field(default=None, gt=0, le=1)
    """Also quarantine when overall risk passes this with enough coverage; 0.55 is usual."""
    margins: dict[str, Annotated[float, Field(gt=0)]] = Field(default={}, max_length=64)
    """How much worse a release may be, by metric key or for errors, faults, lost_refusals, non_answers,
    media_faults, latency, tokens or energy. The last three are ratios."""
    require_verification: bool = False
    """Every release is verified, even one whose spec asks to skip that."""

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if both := sorted(set(self.enforce) & set(self.exempt)):
            raise ValueError(f"{', '.join(both)} cannot be in both enforce and exempt")
        return self


class Approver(Schema):
    name: str = Field(min_length=1, max_length=128)
    """Who this is. List a name again to give one person a second key; they still count once."""
    username: str | None = Field(default=None, min_length=1, max_length=256)
    """Their Kubernetes user name, by which their own requests are recognised."""
    public_key: str = Field(max_length=8192)
    """The line of their SSH .pub file: Ed25519, ECDSA, RSA, or a hardware (sk-) key."""

    @field_validator("public_key")
    @classmethod
    def _refuse_unusable_keys(cls, line: str) -> str:
        PublicKey.from_line(line)
        return line.strip()

    @cached_property
    def key(self) -> PublicKey:
        return PublicKey.from_line(self.public_key)


class Readmission(Schema):
    approvers: list[Approver] = Field(default=[], max_length=64)
    """The people whose signatures readmit a model. With none, a quarantine cannot be lifted."""
    quorum: int = Field(default=1, ge=1, le=64)
    """How many different approvers must sign."""
    requester_may_sign: bool = False
    """Whether the person who asked for readmission may also approve it."""
    require_hardware_key: bool = False
    """Count only signatures from hardware (sk-) keys."""
    allow_dismissal: bool = True
    """Whether approvers may sign that an incident was a false alarm, in place of a probation."""
    expiry_hours: float = Field(default=24, gt=0, le=24 * 90)
    """How long probation has to pass, and then how long its statement can be signed."""

    @model_validator(mode="after")
    def _refuse_one_person_under_two_names(self) -> Self:
        names: dict[str, str] = {}
        for approver in self.approvers:
            for identity in filter(None, (approver.key.fingerprint, approver.username)):
                if (first := names.setdefault(identity, approver.name)) != approver.name:
                    raise ValueError(f"approvers {first!r} and {approver.name!r} share {identity}")
        return self

    @model_validator(mode="after")
    def _refuse_a_quorum_out_of_reach(self) -> Self:
        able = {one.name for one in self.approvers if one.key.is_hardware or not self.require_hardware_key}
        if (self.approvers or self.quorum > 1) and len(able) < self.quorum:
            holding = " with a hardware key" if self.require_hardware_key else ""
            raise ValueError(f"quorum is {self.quorum}, but the number of approvers{holding} is {len(able)}")
        return self
