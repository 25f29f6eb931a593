"""Orders to ask a revision stored prompts, and the record of which prompts were chosen."""

from msgspec import Struct

from pratique.records.answers import Medium
from pratique.records.base import Lane, Tagged

TRIES = 3
UNAUTHORISED = (401, 403)
"""The statuses with which a server refuses a replay for want of a key."""
BUILT_IN_PREFIX = "built-in/"
"""How the id of a prompt begins if it does not come from a stored answer."""
MEDIUM_MARK = "+"
"""It joins a prompt's id to the medium of which a built-in sample is added, as in `ID+image`."""


class ReplayOrder(Struct, kw_only=True, frozen=True, omit_defaults=True):
    """The gate's request that a revision be asked some prompts. Its answers carry `id` as their `attempt`.

    Two revisions that are to be compared each get an order, with the same id and so the same prompts.
    """

    id: str
    lane: Lane
    revision: str
    most: int = 1000
    """The number of ordinary prompts to ask, if there are that many."""
    prompts: list[str] = []
    """The very prompts to ask, where the choice is not left to the ledger."""
    examples: list[str] = []
    """Ids of the answers that tripped the gate. Probation asks them first, and control prompts avoid them."""
    metrics: list[str] = []
    """Control prompts are preferably ones on which these were measured."""
    usual_rate: float = 0
    """The share of answers that went against them when the model was well."""
    is_plain: bool = False
    """Only ordinary built-in prompts are asked."""
    uses_system_prompt: bool = True
    """Built-in prompts are asked under the traffic's, unless that may be what calls for the fault."""
    adapter: str | None = None
    """The adapter whose prompts are wanted. `None` stands for the model itself."""
    media: list[Medium] = []
    """Those that clients send, and so some prompts are to have."""
    baseline: str | None = None
    """The revision whose recorded results the answers may be compared with."""
    before: float | None = None
    """Only prompts stored before this time are chosen."""
    stream: str | None = None
    """The one sidecar that must ask, where the replicas may differ."""


class Scores(Struct, array_like=True):
    """What a comparison needs of one answer."""

    answer: str
    values: dict[str, float]


class PromptsChosen(Tagged, kw_only=True):
    """The ledger writes this when an order is first taken up, so that the choice is on record and fixed."""

    order: str
    prompts: list[str]
    typical: str | None = None
    """The stored answer whose system prompt and model name the built-in prompts take."""
    typical_with: dict[Medium, str] = {}
    """The same for those with each medium, which may go to another model name."""
    recorded: list[Scores] = []
    """The baseline revision's results on those of the prompts that it answered in production."""


def is_worth_retrying(lane: Lane, status: int) -> bool:
    """Where revisions are compared, a model's own error is a result. Elsewhere it only withholds one."""
    is_result = status == 500 and lane in ("verification", "fingerprint")
    return status == 429 or (status >= 500 and not is_result)
