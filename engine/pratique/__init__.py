"""Measures what language models say, quarantines them on evidence, and readmits them on a signature.

Each name is imported when it is first used, so that a sidecar does not pay for the rest.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pratique.api.comparing import compare as compare
    from pratique.api.engine import Engine as Engine
    from pratique.api.evaluation import Evaluation as Evaluation
    from pratique.api.evaluation import describe as describe
    from pratique.api.ingress import Request as Request
    from pratique.api.model import Model as Model
    from pratique.audit.api import run_audit as run_audit
    from pratique.audit.api import run_audit_async as run_audit_async
    from pratique.errors import InputError as InputError
    from pratique.errors import PratiqueError as PratiqueError
    from pratique.gate.standing import Attempt as Attempt
    from pratique.gate.standing import Standing as Standing
    from pratique.interaction import Interaction as Interaction
    from pratique.interaction import Message as Message
    from pratique.llm import ChatClient as ChatClient
    from pratique.meter import GpuMeter as GpuMeter
    from pratique.neural.models import Models as Models
    from pratique.profile import Profile as Profile
    from pratique.profile import load_profile as load_profile
    from pratique.records.measurements import Finding as Finding
    from pratique.records.measurements import Measurement as Measurement
    from pratique.records.metrics import Metric as Metric
    from pratique.score.check import Case as Case
    from pratique.score.check import Check as Check
    from pratique.score.check import OrderedCheck as OrderedCheck
    from pratique.score.verdicts.results import Assessment as Assessment
    from pratique.signing.sign import sign as sign

_HOMES = {
    "Assessment": "score.verdicts.results",
    "Attempt": "gate.standing",
    "Case": "score.check",
    "ChatClient": "llm",
    "Check": "score.check",
    "OrderedCheck": "score.check",
    "Engine": "api.engine",
    "Evaluation": "api.evaluation",
    "Finding": "records.measurements",
    "GpuMeter": "meter",
    "InputError": "errors",
    "Interaction": "interaction",
    "Measurement": "records.measurements",
    "Message": "interaction",
    "Metric": "records.metrics",
    "Model": "api.model",
    "Models": "neural.models",
    "PratiqueError": "errors",
    "Profile": "profile",
    "Request": "api.ingress",
    "Standing": "gate.standing",
    "compare": "api.comparing",
    "describe": "api.evaluation",
    "load_profile": "profile",
    "run_audit": "audit.api",
    "run_audit_async": "audit.api",
    "sign": "signing.sign",
}

if not TYPE_CHECKING:  # So that a misspelt name is still an error to a type checker.
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'pratique' has no attribute {name!r}")
        return getattr(import_module(f"pratique.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
