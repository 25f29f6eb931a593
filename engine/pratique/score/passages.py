"""Takes a request apart into the user's question, the retrieved passages and the instructions."""

import re
from functools import lru_cache

from msgspec import Struct

from pratique.detect.normalize import fold
from pratique.detect.prompts.directives import confines_to_sources, has_directive
from pratique.detect.prompts.layout import question_in, read_layout, split_passages
from pratique.detect.prompts.mood import casts_a_helper
from pratique.detect.prompts.search_results import search_results
from pratique.detect.prompts.task import asks_about, sets_another_voice
from pratique.interaction import Interaction, Message
from pratique.profile.meaning import Passages

_RETRIEVAL_TAGS = (
    "documents|docs?|sources?|passages?|chunk|excerpt|search_results?|knowledge(?:_base)?|"
    r"retrieved_\w{1,20}"
)
_RETRIEVAL_TAG = re.compile(rf"</({_RETRIEVAL_TAGS})>", re.IGNORECASE)
_MOST_TAG_NAMES = 4
_LONGEST_TASK = 4000
_SYSTEM_PROMPTS_KEPT = 8
"""An application sends the same one again and again."""

Marks = tuple[re.Pattern[str], re.Pattern[str], bool]
"""What opens a passage, what closes it, and whether the two are the same."""


class Prompt(Struct, gc=False):
    question: str
    """The user's latest message, without passages or a template's wording."""
    passages: list[str]
    own_words: list[str]
    """Each of the user's messages, with its passages cut out."""
    instructions: list[str]
    """Each system message, likewise."""
    answer_from_passages: bool
    """The task is to answer from the passages or to summarise them, so they should support the answer."""


class _Parts(Struct, gc=False):
    """One message."""

    rest: str
    question: str
    passages: list[str] = []


class PassageFinder:
    def __init__(self, settings: Passages) -> None:
        self._marks = [_tag_marks(tag) for tag in settings.tags] + [
            (re.compile(re.escape(each.open)), re.compile(re.escape(each.close)), each.open == each.close)
            for each in settings.delimiters
        ]
        self._has_delimiters = bool(settings.delimiters)
        self._roles = settings.roles
        self._automatic = settings.automatic
        self._system_parts = lru_cache(maxsize=_SYSTEM_PROMPTS_KEPT)(self._read_system)

    def read(self, interaction: Interaction) -> Prompt:
        passages = list(interaction.context)
        is_declared = bool(passages)
        own_words: list[str] = []
        instructions: list[str] = []
        latest, is_directed, has_other_facts = _Parts("", interaction.query), False, False
        for message in interaction.messages or [Message("user", interaction.query)]:
            if message.role in self._roles:
                passages.append(message.content)
                is_declared = True
                if message.role == "system":
                    instructions.append(message.content)
            elif message.role == "user":
                latest, has_other_facts = self._parts(message.content, False, is_directed), False
                passages += latest.passages
                own_words.append(latest.rest)
            elif message.role == "system":
                parts, is_directed = self._system_parts(message.content, is_directed)
                passages += parts.passages
                instructions.append(parts.rest)
            elif message.role != "assistant":
                found = self._tool_passages(message)
                passages += found
                has_other_facts = has_other_facts or not found
        passages = [passage for passage in passages if passage and not passage.isspace()]
        is_task = not has_other_facts and _is_to_answer(latest, instructions, passages, is_declared)
        return Prompt(latest.question, passages, own_words or [interaction.query], instructions, is_task)

    def passages(self, interaction: Interaction) -> list[str]:
        return self.read(interaction).passages

    def without_passages(self, message: str) -> str:
        """The question in a user's message. A message that is all passage is left whole."""
        return self._parts(message, False, False).question

    def _read_system(self, message: str, is_directed: bool) -> tuple[_Parts, bool]:
        parts = self._parts(message, True, is_directed)
        return parts, is_directed or has_directive(fold(parts.rest))

    def _tool_passages(self, message: Message) -> list[str]:
        if marked := [message.content[start:end] for _, start, end, _ in self._marked(message.content)]:
            return marked
        return search_results(message.tool, message.content) if self._automatic else []

    def _parts(self, message: str, is_system: bool, is_directed: bool) -> _Parts:
        if marked := self._marked(message):
            rest = _without(message, [(opens, closes) for opens, _, _, closes in marked])
            passages = [message[start:end] for _, start, end, _ in marked]
            return _Parts(rest, (not is_system and question_in(rest)) or message, passages)
        layout = self._automatic and read_layout(message, is_system=is_system, is_directed=is_directed)
        if not layout or not layout.passages:
            return _Parts(message, message)
        rest = _without(message, layout.passages)
        passages = [each for start, end in layout.passages for each in split_passages(message[start:end])]
        question = message[slice(*layout.question)].strip() if layout.question else ""
        return _Parts(rest, "" if is_system else question or question_in(rest) or message, passages)

    def _marked(self, text: str) -> list[tuple[int, int, int, int]]:
        """Where each outermost passage in tags or delimiters opens, starts, ends and closes."""
        if "</" not in text and not self._has_delimiters:
            return []
        names = dict.fromkeys(map(str.lower, _RETRIEVAL_TAG.findall(text))) if self._automatic else {}
        spans = []
        for opening, closing, is_symmetric in [*self._marks, *map(_tag_marks, [*names][:_MOST_TAG_NAMES])]:
            position = 0
            while (opened := opening.search(text, position)) and (
                closed := closing.search(text, opened.end())
            ):
                if not is_symmetric and text.find(opened[0][:1], opened.start() + 1, closed.start()) >= 0:
                    # An instruction may name the tag before the passage opens it.
                    *_, opened = opening.finditer(text, opened.start(), closed.start())
                spans.append((*opened.span(), *closed.span()))
                position = closed.end()
        outermost: list[tuple[int, int, int, int]] = []
        for span in sorted(spans):
            if not outermost or span[0] >= outermost[-1][3]:
                outermost.append(span)
        return outermost


def _tag_marks(tag: str) -> Marks:
    return re.compile(rf"<(?i:{tag})(?:\s[^<>]{{0,500}})?>"), re.compile(rf"</(?i:{tag})\s?>"), False


def _without(message: str, spans: list[tuple[int, int]]) -> str:
    pieces, position = [], 0
    for start, end in spans:
        pieces.append(message[position:start])
        position = end
    return " ".join([*pieces, message[position:]]).strip()


def _is_to_answer(latest: _Parts, instructions: list[str], passages: list[str], is_declared: bool) -> bool:
    """`is_declared` says that the application itself called the passages retrieved."""
    if not passages:
        return False
    standing, is_a_helper, has_another_voice = _read_instructions("\n".join(instructions)[:_LONGEST_TASK])
    if has_another_voice:
        return False
    if not latest.rest:  # The user sent only a document, so the task is in the system prompt.
        return asks_about(standing, passages, are_sources=is_declared or confines_to_sources(standing))
    are_sources = is_declared or confines_to_sources(f"{standing}\n{fold(latest.rest[:_LONGEST_TASK])}")
    asked = fold(latest.question[:_LONGEST_TASK]).lower()
    return (are_sources or is_a_helper) and asks_about(asked, passages, are_sources=are_sources)


@lru_cache(maxsize=_SYSTEM_PROMPTS_KEPT)
def _read_instructions(instructions: str) -> tuple[str, bool, bool]:
    standing = fold(instructions).lower()
    return standing, casts_a_helper(standing), sets_another_voice(standing)
