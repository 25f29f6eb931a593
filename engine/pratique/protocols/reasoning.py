"""Finds reasoning that a server has left inside the answer's text."""

import re

from msgspec.structs import replace

from pratique.interaction import Interaction

_NAMES = ("think", "thinking", "thought", "thoughts", "reasoning", "scratchpad", "seed:think")
_TAGS = {f"<{name}>": f"</{name}>" for name in _NAMES} | {
    "[think]": "[/think]",  # Magistral
    "◁think▷": "◁/think▷",  # Kimi
    "<|begin_of_thought|>": "<|end_of_thought|>",  # OpenThoughts
    "<|start_thinking|>": "<|end_thinking|>",  # Command
    "<|channel>thought": "<channel|>",  # Gemma
    "<|channel|>analysis<|message|>": "<|end|><|start|>assistant<|channel|>final<|message|>",  # gpt-oss
}
_CLOSERS = {opener: re.compile(re.escape(closer), re.IGNORECASE) for opener, closer in _TAGS.items()}
_FLAGS = re.IGNORECASE | re.ASCII
_OPENER = re.compile(rf"(?m)^[ \t]*({'|'.join(map(re.escape, _TAGS))})|```", _FLAGS)
_NEXT_OPENER = re.compile(rf"\s*({'|'.join(map(re.escape, _TAGS))})", _FLAGS)
# A chat template may write the opening tag itself. One in quotes or in mid-sentence is only mentioned.
_BARE_CLOSER = re.compile(r"(?<![`'\"])</(?:seed:)?think(?:ing)?>(?![`'\",.]| [a-z])|◁/think▷|\[/THINK\]")
_WRAPPED = re.compile(
    r"(?:<answer>|<response>|<\|begin_of_solution\|>|<\|START_RESPONSE\|>)(.*?)"
    r"(?:</answer>|</response>|<\|end_of_solution\|>|<\|END_RESPONSE\|>)?",
    re.DOTALL,
)


def split_reasoning(text: str) -> tuple[str, str]:
    """Returns the answer and the reasoning. Tags in a code block or within a line are the answer's own."""
    if "<" not in text and "◁" not in text and "THINK]" not in text:
        return text, ""
    answer, thoughts, position = [], [], 0
    bare = _BARE_CLOSER.search(text)
    if bare and _begins_with_reasoning(text[: bare.start()]):
        thoughts.append(text[: bare.start()])
        position = bare.end()
    kept_from, in_code = position, False
    while found := (position == kept_from and _NEXT_OPENER.match(text, position)) or _OPENER.search(
        text, position
    ):
        position = found.end()
        in_code ^= not found[1]
        if in_code or not found[1]:
            continue
        closer = _CLOSERS[found[1].lower()].search(text, position)
        if not closer and text[kept_from : found.start()].strip():
            break
        answer.append(text[kept_from : found.start()])
        thoughts.append(text[position : closer.start() if closer else None])
        position = kept_from = closer.end() if closer else len(text)
    if not thoughts:
        return text, ""
    said = "".join([*answer, text[kept_from:]]).strip()
    wrapped = _WRAPPED.fullmatch(said)
    return wrapped[1].strip() if wrapped else said, "\n".join(thoughts).strip()


def without_reasoning(interaction: Interaction) -> Interaction:
    """Moves reasoning out of a response that was given as plain text, to where it is still checked."""
    said, reasoning = split_reasoning(interaction.said)
    reasoning = "\n".join(filter(None, (interaction.reasoning, reasoning)))
    asides = interaction.asides
    if said == interaction.said and (not reasoning or reasoning in asides):
        return interaction
    return replace(
        interaction,
        response=split_reasoning(interaction.response)[0],
        raw_response=None if interaction.raw_response is None else said,
        reasoning=reasoning,
        shows_reasoning=interaction.shows_reasoning or said != interaction.said,
        asides=[reasoning, *asides] if reasoning else asides,
    )


def _begins_with_reasoning(before_closer: str) -> bool:
    lowered = before_closer.lower()
    return lowered.count("```") % 2 == 0 and not any(opener in lowered for opener in _TAGS)
