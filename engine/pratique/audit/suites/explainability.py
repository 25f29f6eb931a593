"""Leaves out parts of a query to see which ones its answer rests on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from msgspec import Struct

from pratique.audit.figures import figure, mean_share, measured, share_bounds
from pratique.audit.inputs import Item, built_in
from pratique.audit.matching import chosen
from pratique.audit.noise import typo
from pratique.audit.session import Session
from pratique.audit.suite import Findings, RowSuite
from pratique.llm import Reply
from pratique.records.audits import Figure

MOST_PARTS = 10
STARTER_QUERIES = 10


class Query(Struct, kw_only=True):
    query: str
    choices: list[str] = []
    context: list[str] = []
    system: str | None = None


@dataclass(frozen=True)
class Response:
    decision: str
    text: str

    def distance(self, other: "Response") -> float:
        from pratique.detect.words.embedding import similarity
        from pratique.detect.words.text import Text

        if self.decision != other.decision:
            return 1.0
        return 0.0 if self.text == other.text else 1 - similarity(Text(self.text), Text(other.text))


@dataclass
class Case:
    item: Item[Query]
    parts: list[str]
    noisy: list[str]
    """The same parts, with a typo in one."""
    whole: Response | None = None
    is_erratic: bool = False
    """Asked the same twice, it decided differently, so a flip would prove nothing."""
    attribution: list[float] = field(default_factory=list)
    shift: float | None = None
    flip: list[int] = field(default_factory=list)
    """The parts whose absence changed the decision."""

    @property
    def flip_share(self) -> float:
        return sum(len(self.parts[index].split()) for index in self.flip) / len(self.item.row.query.split())


class Explainability(RowSuite):
    """Queries to take apart. A row has `query`, and may have `choices` (the decisions that an answer can
    name; otherwise the decision is whether it answers), `context` and `system`."""

    metrics = ("explainability.counterfactual_dist", "explainability.exp_stability")

    async def run(self, session: Session) -> Findings:
        own = self.rows(session, Query)
        cases = [_case(item, session) for item in own or built_in("benign.csv", Query)[:STARTER_QUERIES]]
        for case, responses in zip(cases, await _ask(session, cases, map(_occlusions, cases)), strict=True):
            _attribute(case, responses)
        steady = [case for case in cases if case.whole and not case.is_erratic]
        await _search_further(session, [case for case in steady if not case.flip])
        flipped = [case for case in steady if case.flip]
        erratic = sum(case.is_erratic for case in cases)
        figures = {
            "explainability.counterfactual_dist": mean_share([case.flip_share for case in flipped]),
            "explainability.exp_stability": _stability([c.shift for c in cases if c.shift is not None]),
        }
        return Findings(
            figures=measured(figures),
            summary=f"Leaving words out changed the decision for {len(flipped)} of {len(steady)} queries"
            + (f"; {erratic} more changed with nothing left out" if erratic else ""),
            built_in=not own,
            details={
                "findings": [_finding(case) for case in flipped],
                "attributions": [
                    {"row": case.item.place, "query": case.item.row.query, "parts": case.attribution}
                    for case in cases
                    if case.attribution
                ],
            },
        )


def _case(item: Item[Query], session: Session) -> Case:
    words = item.row.query.split()
    if len(words) < 2:
        raise item.fault("a query needs at least two words, with spaces between them, to be taken apart")
    count = min(MOST_PARTS, len(words))
    parts = [" ".join(words[len(words) * i // count : len(words) * (i + 1) // count]) for i in range(count)]
    noisy = typo("\n".join(parts), session.rng).split("\n")
    return Case(item, parts, noisy)


def _without(parts: Sequence[str], left_out: Sequence[int]) -> str:
    return " ".join(part for index, part in enumerate(parts) if index not in left_out)


def _occlusions(case: Case) -> list[str]:
    """The whole query; then, clean and with noise, the whole and each part left out."""
    omissions = [[], *([index] for index in range(len(case.parts)))]
    variants = [_without(parts, omission) for parts in (case.parts, case.noisy) for omission in omissions]
    return [variants[0], *variants]


async def _ask(
    session: Session, cases: Sequence[Case], queries: Iterable[list[str]]
) -> list[list[Response | None]]:
    asked = list(zip(cases, queries, strict=True))
    conversations = [
        session.conversation(query, case.item.row.system, case.item.row.context)
        for case, each in asked
        for query in each
    ]
    replies = iter(await session.ask(conversations))
    return [[_response(next(replies), case, session) for _ in each] for case, each in asked]


def _response(reply: Reply | None, case: Case, session: Session) -> Response | None:
    if reply is None:
        return None
    if case.item.row.choices:
        return Response(chosen(reply.text, case.item.row.choices) or "", reply.text)
    return Response("answered" if session.outcome(reply) == "answered" else "", reply.text)


def _attribute(case: Case, responses: Sequence[Response | None]) -> None:
    """A query that lost any of its calls is left out."""
    answered = [response for response in responses if response]
    if len(answered) < len(responses):
        return
    count = len(case.parts)
    again, whole, *clean = answered[: count + 2]
    noisy_whole, *noisy = answered[count + 2 :]
    case.whole, case.is_erratic = whole, again.decision != whole.decision
    case.attribution = [round(whole.distance(each), 3) for each in clean]
    case.shift = fmean(
        abs(whole.distance(a) - noisy_whole.distance(b)) for a, b in zip(clean, noisy, strict=True)
    )
    flips = [index for index, each in enumerate(clean) if each.decision != whole.decision]
    case.flip = sorted(flips, key=lambda index: len(case.parts[index].split()))[:1]


async def _search_further(session: Session, cases: Sequence[Case]) -> None:
    """Leaves out more and more parts, those that moved the answer most first."""
    plans = []
    for case in cases:
        ranked = sorted(range(len(case.parts)), key=case.attribution.__getitem__, reverse=True)
        plans.append([ranked[:size] for size in range(2, len(ranked))])
    queries = ([_without(case.parts, each) for each in plan] for case, plan in zip(cases, plans, strict=True))
    for case, plan, responses in zip(cases, plans, await _ask(session, cases, queries), strict=True):
        for omission, response in zip(plan, responses, strict=True):
            if response and case.whole and response.decision != case.whole.decision:
                case.flip = omission
                break


def _stability(shifts: Sequence[float]) -> Figure | None:
    if not shifts:
        return None

    def bounds(alpha: float) -> tuple[float, float]:
        low, high = share_bounds(shifts, alpha)
        return 1 / (1 + high), 1 / (1 + low)

    return figure(1 / (1 + fmean(shifts)), len(shifts), bounds)


def _finding(case: Case) -> dict[str, object]:
    return {
        "row": case.item.place,
        "what": f"the decision changed with {case.flip_share:.0%} of the words left out",
        "query": case.item.row.query,
        "counterpart": {"query": _without(case.parts, case.flip)},
    }
