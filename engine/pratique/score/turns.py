"""Where an answer stands in its conversation."""

from collections import OrderedDict
from collections.abc import Iterable

from pratique.detect.words.embedding import similarity
from pratique.detect.words.text import split_all
from pratique.interaction import Interaction
from pratique.records.answers import Answer
from pratique.score.passages import PassageFinder

MOST_SESSIONS = 4096
MOST_CHARACTERS = 500
LEAST_WORDS = 3
"""A second "go on" is not a second attempt."""
REPHRASING = 0.7


class Turns:
    """Reads the request's own history where it has one, and else remembers each session's last question."""

    def __init__(self, finder: PassageFinder) -> None:
        self._finder = finder
        self._sessions: OrderedDict[str, tuple[int, str]] = OrderedDict()

    def place(self, turns: Iterable[tuple[Answer, Interaction, str]]) -> None:
        """Takes each answer with its interaction and its question, and sets `turn` and `rephrased`."""
        followers, questions = [], []
        for answer, interaction, whole_question in turns:
            question = whole_question[:MOST_CHARACTERS]
            if previous := self._advance(answer, interaction, question):
                followers.append(answer)
                questions += [question, previous]
        texts = split_all(questions)
        for answer, asked, before in zip(followers, texts[::2], texts[1::2], strict=True):
            answer.rephrased = asked.length >= LEAST_WORDS and similarity(asked, before) >= REPHRASING

    def _advance(self, answer: Answer, interaction: Interaction, question: str) -> str:
        """Returns the question before this one, if there was any."""
        typed = [message.content for message in interaction.messages if message.role == "user"]
        answer.turn = max(1, len(typed))
        if answer.session is None or answer.called_tools or answer.outcome == "failed":
            return ""
        turns, previous = self._sessions.pop(answer.session, (0, ""))
        if len(typed) > 1 and any(message.role == "assistant" for message in interaction.messages):
            previous = self._finder.without_passages(typed[-2])[:MOST_CHARACTERS]
        else:
            answer.turn = turns + 1
        self._sessions[answer.session] = answer.turn, question
        if len(self._sessions) > MOST_SESSIONS:
            self._sessions.popitem(last=False)
        return previous
