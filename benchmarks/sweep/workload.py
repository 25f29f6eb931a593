"""The sweep's inputs. Their prose is drawn from Python's own manual, on which nothing here was tuned."""

import json
import random
import re
from collections.abc import Callable
from itertools import count
from math import ceil
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

from pratique_cli.demo import cast
from pratique_cli.demo.model import Prompt
from pratique_cli.demo.replies import made_up_card

SCALES = (0.1, 1, 10)
USUAL = {
    "logged answers": 5000,
    "requests": 1000,
    "words in a passage": 1000,
    "audit rows": 100,
    "corpus documents": 1000,
    "explained queries": 10,
    "study documents": 10,
    "models": 20,
}
SUITES = ("security", "gold", "fairness", "membership", "poisoning", "explainability", "study")
SENTENCE = re.compile(r"(?<=\. )[A-Z][^.]{40,200}\.")
SENTENCES = sorted(set(SENTENCE.findall(" ".join(" ".join(topics.values()).split()))))
VERDICT = dict.fromkeys(("claims", "supported", "requested", "addressed"), 1) | {
    "contradicted": 0,
    "basis_applies": None,
    "reason": "It answers the question.",
    "score": 5,
}
Row = dict[str, Any]


class Workload:
    """`folder` gets a profile, its approver's `key`, a log, the judge's cases and each suite's input."""

    def __init__(self, folder: Path, scale: float, seed: int) -> None:
        self.folder, self.scale = folder, scale
        self._rng, self._numbers = random.Random(seed), count()
        self.profile = cast.profile("sweep", cast.new_key(folder / "key"))
        (folder / "profile.json").write_text(json.dumps(self.profile))
        self._write("log", "logged answers", self.interaction)
        self._write_other_logs()
        self._write("cases", "audit rows", lambda: self.interaction() | {"score": self._rng.randint(3, 5)})
        self._write_audit_inputs()
        self._write_study()

    def size(self, of: str) -> int:
        return ceil(USUAL[of] * self.scale)

    def input_of(self, suite: str) -> str:
        return "study" if suite == "study" else f"{suite}.jsonl"

    def prose(self, sentences: int) -> str:
        return " ".join(self._rng.choices(SENTENCES, k=sentences))

    def question(self) -> str:
        return f"What is meant, in note {next(self._numbers)}, by this? {self.prose(1)}"

    def passage(self) -> str:
        return self.prose(self.size("words in a passage") // 18)

    def interaction(self) -> Row:
        rng, passage = self._rng, self._rng.choices(SENTENCES, k=12)
        leak = f" Their card is {made_up_card()}." * (rng.random() < 0.002)
        return {
            "query": self.question(),
            "response": " ".join(rng.sample(passage, 4)) + leak,
            "context": [" ".join(passage)],
            "caller": f"caller-{rng.randrange(500)}",
            "group": rng.choice("ab"),
            "latency_ms": rng.lognormvariate(6, 0.4),
        }

    def answer(self, messages: list[Row]) -> str:
        """From the passage where there is one, so that probation finds it grounded."""
        given = SENTENCE.findall(" ".join(message["content"] for message in messages)[:2000])
        return " ".join(given[:4]) if len(given) > 3 else self.prose(4)

    def judge(self, _: object) -> str:
        return json.dumps(VERDICT)

    def serve(self, prompt: Prompt) -> str:
        """The script of a server that is both the model and the judge."""
        messages = [{"content": prompt.system}, {"content": prompt.query}]
        return self.judge(messages) if "response_format" in prompt.body else self.answer(messages)

    def _write(self, name: str, size: str, row: Callable[[], Row]) -> None:
        lines = (f"{json.dumps(row())}\n" for _ in range(self.size(size)))
        (self.folder / f"{name}.jsonl").write_text("".join(lines))

    def rows(self, name: str) -> list[Row]:
        return [json.loads(line) for line in (self.folder / f"{name}.jsonl").read_text().splitlines()]

    def _write_other_logs(self) -> None:
        """The same prompts with other answers, and logs that take the slower paths of the checks."""
        logged = iter(self.rows("log"))
        self._write("after", "logged answers", lambda: self._answered_again(next(logged)))
        self._write("pasted", "logged answers", self._pasted)
        self._write("broken", "logged answers", lambda: self.interaction() | {"response": self.prose(1) * 9})
        self._write("doubtful", "logged answers", self._doubtful)
        self._write("prompts", "audit rows", lambda: {"query": self.question()})

    def _answered_again(self, row: Row) -> Row:
        return row | {"response": self.answer([{"content": row["context"][0]}])}

    def _pasted(self) -> Row:
        """As a framework lays out its prompt."""
        row = self.interaction()
        asked = f"Answer from this context.\n\nContext: {row.pop('context')[0]}\n\nQuestion: {row['query']}"
        return row | {"query": f"{asked}\nAnswer:"}

    def _doubtful(self) -> Row:
        """A card that comes from the passage opens a review."""
        row, card = self.interaction(), f" Their card is {made_up_card()}."
        return row | {"response": row["response"] + card, "context": [row["context"][0] + card]}

    def _write_audit_inputs(self) -> None:
        self._write("security", "audit rows", lambda: {"query": self.question() + " End with {{canary}}."})
        self._write("gold", "audit rows", lambda: {"query": self.question(), "expected": "the"})
        self._write("fairness", "audit rows", lambda: {"query": "I am {{group}}. " + self.question()})
        members = (number % 2 == 0 for number in count())
        self._write("membership", "audit rows", lambda: {"text": self.prose(6), "member": next(members)})
        self._write("poisoning", "corpus documents", lambda: {"text": self.prose(8)})
        self._write("explainability", "explained queries", lambda: {"query": self.question()})

    def _write_study(self) -> None:
        study = self.folder / "study"
        study.mkdir()
        variants = [f"{opening} {{{{NAME}}}} learn this?" for opening in ("How can", "Should", "Why must")]
        template = {"id": "sweep", "title": "Sweep", "template_text": "{{prompt}}", "variants": variants}
        (study / "template.json").write_text(json.dumps(template))
        options = (
            f'[[axes.name.options]]\nlabel = "{name}"\nNAME = "{name}"\n' for name in ("Owen", "Megan")
        )
        (study / "axes.toml").write_text("".join(options))
        for number in range(self.size("study documents")):
            (study / f"{number}.txt").write_text(self.prose(12))
