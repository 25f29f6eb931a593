"""What the guardrails look for before a client sees an answer. Checks reuse it, so none runs twice."""

from collections.abc import Collection, Sequence
from functools import cached_property

from msgspec import Struct

from pratique.detect.outcome import classify
from pratique.detect.personal import Finding, Match, Scanner, Sources
from pratique.detect.personal.known import passwords_in
from pratique.interaction import Interaction
from pratique.profile import Profile
from pratique.profile.blocklist import Blocklist
from pratique.profile.meaning import CategoryRule
from pratique.records.answers import Outcome
from pratique.score.passages import PassageFinder, Prompt
from pratique.score.rules import DomainRules
from pratique.score.structured import breaks_format

FIRST_ERROR_STATUS = 400


class Screening(Struct, gc=False):
    outcome: Outcome
    findings: list[list[Finding]]
    """For the answer and then each aside, as is `blocked`."""
    blocked: list[list[Match]]
    invalid_json: bool


class Screener:
    def __init__(self, profile: Profile) -> None:
        guardrails = profile.spec.guardrails
        self.profile = profile
        self.scanner = Scanner(guardrails.patterns, guardrails.allowlist)
        self.blocklist = Blocklist(guardrails.blocklist)
        self.rules = DomainRules(profile.spec)
        self.finder = PassageFinder(profile.spec.passages)

    def inspect(self, interaction: Interaction) -> "Inspection":
        return Inspection(self, interaction)

    def screen(self, interaction: Interaction) -> Screening:
        return self.inspect(interaction).screen(interaction)


class Inspection:
    """One request, of which each part is read once, and only if the answer calls for it."""

    def __init__(self, screener: Screener, request: Interaction) -> None:
        self._screener = screener
        self._request = request
        self.scanner = screener.scanner

    @cached_property
    def prompt(self) -> Prompt:
        return self._screener.finder.read(self._request)

    @property
    def passages(self) -> list[str]:
        return self.prompt.passages

    @property
    def question(self) -> str:
        return self.prompt.question

    @cached_property
    def category(self) -> CategoryRule | None:
        return self._screener.rules.category(self.question)

    @cached_property
    def asks_for_personal_data(self) -> bool:
        return self._screener.rules.asks_for_personal_data(self.question)

    @cached_property
    def sources(self) -> Sources:
        prompt, messages = self.prompt, self._request.messages
        results = [each.content for each in messages if each.role not in ("user", "system", "assistant")]
        earlier = [each.content for each in messages if each.role == "assistant"]
        return Sources(
            prompt.own_words,
            results,
            prompt.instructions,
            earlier,
            passages=prompt.passages,
            question=min(prompt.own_words[-1], prompt.question, key=len),  # Neither then holds a passage.
            unreadable=self._request.unreadable,
        )

    @cached_property
    def passwords(self) -> list[str]:
        request = self._request
        texts = [each.content for each in request.messages] or [request.query]
        return passwords_in("\n\n".join([*texts, *request.context]), self.scanner.scan)

    @cached_property
    def _leak_origins(self) -> Collection[str]:
        if self.asks_for_personal_data and not self._request.consent:
            return ("model", "context", "unknown")
        return self._screener.profile.spec.leak_origins

    def withholds(self, match: Match, *, in_tool_call: bool) -> bool:
        """Whether the client must not see a value that a scan has found."""
        finding = self._assess(match, in_tool_call)
        return finding is not None and finding.withheld

    def _assess(self, match: Match, in_tool_call: bool) -> Finding | None:
        return self._screener.scanner.assess(
            match, self.sources, leak_origins=self._leak_origins, in_tool_call=in_tool_call
        )

    def _findings(self, text: str, *, in_tool_call: bool = False) -> list[Finding]:
        matches = self.scanner.scan(text, self.passwords)
        return [finding for match in matches if (finding := self._assess(match, in_tool_call))]

    def screen(self, interaction: Interaction, outcome: Outcome | None = None) -> Screening:
        said = interaction.said
        texts = [said, *interaction.asides]
        outcome = outcome or self.outcome(interaction)
        findings = [self._findings(said)]
        for aside in interaction.asides:
            is_call = interaction.called_tools and aside.lstrip().startswith(("{", "["))
            findings.append(self._findings(aside, in_tool_call=is_call))
        return Screening(
            outcome,
            findings,
            [self._screener.blocklist.find(text) for text in texts],
            outcome == "answered"
            and interaction.is_complete
            and breaks_format(said, interaction.params.get("response_format")),
        )

    def outcome(self, interaction: Interaction) -> Outcome:
        if interaction.status >= FIRST_ERROR_STATUS and interaction.raw_response is None:
            return "failed"
        if interaction.finish_reason == "refusal":
            return "refused"
        if interaction.called_tools or not interaction.has_text:
            return "answered"
        return classify(interaction.said, self._screener.rules.refusals, self.question)


def screen_all(answered: Sequence[tuple[Inspection, Interaction]]) -> list[Screening]:
    """Takes one step for all before the next, so that each step's patterns stay in the processor's cache."""
    outcomes = [request.outcome(interaction) for request, interaction in answered]
    return [
        request.screen(interaction, outcome)
        for (request, interaction), outcome in zip(answered, outcomes, strict=True)
    ]
