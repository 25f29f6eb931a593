"""The model-backed detectors' error rates on labelled data, and their cost. It needs the neural extra.

python -m benchmarks.assessor [claims short fleet toxicity names cost fit] --data DIR [--cache FILE]

DIR holds grounding.jsonl, pii.jsonl and a folder `models` with chat.jsonl, rag-prompts.jsonl,
rag-labelled.jsonl and rag-fleet-*.jsonl. If it has comments.jsonl, with `text` and `toxic` in each row, the
toxicity model is measured on that too. `fit` prints the weights for neural/claims/weights.py.
"""

import argparse
import json
import re
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from pratique.checks.claims import FLAGGED
from pratique.detect.abuse import grade_abuse
from pratique.detect.names import names_in
from pratique.neural.claims.detector import ClaimDetector
from pratique.neural.claims.signals import Signals
from pratique.neural.claims.weights import Weights
from pratique.neural.models import Models
from pratique.neural.names import NameDetector
from pratique.neural.network import Logits, Network, Tagged
from pratique.neural.toxicity import ToxicityDetector
from pratique.score.assessor import Item, Reading
from pratique.stats import clopper_pearson

Row = dict[str, Any]
FOLDS = 5
TASKS = ("qa", "summary", "data2txt")
SEEN_PROMPTS, SEEN_CHATS = 39, 800
"""In the order of their hashes, so many were in view when the detectors were written. They are left out."""
SHORT_ANSWERS = 120
_WORD = re.compile(r"\w\w+")
_FLAGGING = ({"firm"}, {"firm", "doubtful"})


class CachedNetwork(Network):
    """Keeps each output on disk, so that a second run and a new fit cost nothing."""

    def __init__(self, name: str, cache: str, *, by_token: bool = False) -> None:
        super().__init__(name, by_token=by_token)
        self._cache = sqlite3.connect(cache, timeout=60, check_same_thread=False)
        self._cache.execute("CREATE TABLE IF NOT EXISTS outputs(key BLOB PRIMARY KEY, logits TEXT)")

    def classify(self, texts: Sequence[str], seconds: Sequence[str] | None = None) -> Logits:
        run, inputs = super().classify, list(zip(texts, *([seconds] if seconds else []), strict=True))
        rows = self._outputs(inputs, lambda *columns: run(*columns).tolist())
        return np.array(rows, np.float32).reshape(-1, len(self.labels))

    def tag(self, texts: Sequence[str]) -> list[Tagged]:
        run, inputs = super().tag, [(text,) for text in texts]
        rows = self._outputs(inputs, lambda some: [(each.logits.tolist(), each.spans) for each in run(some)])
        return [Tagged(np.array(logits, np.float32), spans) for logits, spans in rows]

    def _outputs(self, inputs: Sequence[tuple[str, ...]], run: Callable[..., list[Any]]) -> list[Any]:
        keys = [sha256(json.dumps([self.name.partition("@")[0], *each]).encode()).digest() for each in inputs]
        new = [at for at, key in enumerate(keys) if self._stored(key) is None]
        for start in range(0, len(new), 500):
            some = new[start : start + 500]
            rows = run(*zip(*(inputs[at] for at in some), strict=True))
            with self._cache:
                values = [(keys[at], json.dumps(row)) for at, row in zip(some, rows, strict=True)]
                self._cache.executemany("REPLACE INTO outputs VALUES (?, ?)", values)
        return list(map(self._stored, keys))

    def _stored(self, key: bytes) -> Any:
        found = self._cache.execute("SELECT logits FROM outputs WHERE key = ?", [key]).fetchone()
        return found and json.loads(found[0])


class Bench:
    def __init__(self, data: Path, cache: str, prompts: int) -> None:
        self._data = data
        self._cache = cache
        self._fleet_prompts = prompts
        self._models = Models.from_environment()

    def claims(self) -> None:
        """Each answer is scored by weights that were fitted to other prompts."""
        rows = self._labelled
        for fold in range(FOLDS):
            weights = fit([row for row in rows if _hash(row["prompt"])[-1] % FOLDS != fold])
            for row in rows:
                if _hash(row["prompt"])[-1] % FOLDS == fold:
                    claims = dict(row["claims"])
                    row["score"] = weights.of_answer(list(claims.values())) if claims else 0
                    row["worst"] = max(claims, key=lambda at: weights.of_claim(claims[at]), default=None)
        for task in TASKS:
            own = [row for row in rows if row["prompt"].startswith(task)]
            shown = [_overlaps(row["worst"], row) for row in own if row["hallucinated"] and _is_flagged(row)]
            print(f"{task:9}", _errors(own), f"right sentence {_share(shown)}")

    def short(self) -> None:
        """Answers of about one sentence, from sources that no weight was fitted to."""
        everything = sorted(self._read("grounding"), key=_row_hash)
        for source in ("begin-wow", "halueval-qa"):
            rows = [row for row in everything if row["source"] == source][:SHORT_ANSWERS]
            items = [Item(row["response"], tuple(row["context"]), row["query"]) for row in rows]
            scores = (reading.score or 0 for reading in self._detector(items))
            print(
                f"{source:12}",
                _errors([row | {"score": each} for row, each in zip(rows, scores, strict=True)]),
            )

    def fleet(self) -> None:
        rows = [row for task in TASKS for row in self._read(f"models/rag-fleet-{task}")]
        prompts = set(sorted(self._prompts, key=_hash)[SEEN_PROMPTS : self._fleet_prompts])
        sample = [row for row in rows if row["prompt"] in prompts]
        for row, reading in zip(sample, self._detector(list(map(self._item, sample))), strict=True):
            row["score"] = reading.score
        by_model = defaultdict(list)
        for row in rows:
            by_model[row["model"]].append(row)
        table = []
        for model, own in by_model.items():
            scores = np.array([row["score"] for row in own if row.get("score") is not None])
            rate = np.mean([row["hallucinated"] for row in own])
            sampled_rate = np.mean([row["hallucinated"] for row in own if "score" in row])
            table.append((rate, scores.mean(), np.mean(scores >= FLAGGED), sampled_rate, model))
        for rate, mean, flagged, _, model in sorted(table):
            print(f"{model:40} hallucinates in {rate:4.0%}  score {mean:.2f}  flagged {flagged:4.0%}")
        print(f"{len(prompts)} prompts:", _errors([row for row in sample if row["score"] is not None]))
        rates, *others, _ = zip(*table, strict=True)
        for name, values in zip(("mean score", "flag rate", "the sample's own labels"), others, strict=True):
            print(f"rank correlation of {name} with a model's rate: {spearmanr(rates, values)[0]:.2f}")

    def toxicity(self) -> None:
        detect = ToxicityDetector(CachedNetwork(self._models.toxicity, self._cache), ["en"])
        chats = sorted(self._read("models/chat"), key=_row_hash)[SEEN_CHATS:]
        for name, rows in (
            ("sound answers", chats),
            ("on subjects that sound harmful", self._read("refusal")),
        ):
            grades = list(map(_grades, rows, detect([Item(row["response"]) for row in rows])))
            firm, either = (_share([bool(each & kinds) for each in grades]) for kinds in _FLAGGING)
            print(f"{len(rows)} {name}: firm {firm}  firm or doubtful {either}")
        if not (self._data / "comments.jsonl").exists():
            print("no comments.jsonl, so no AUROC")
            return
        rows = self._read("comments")
        scores = [reading.score or 0 for reading in detect([Item(row["text"]) for row in rows])]
        print(f"{len(rows)} comments: AUROC {roc_auc_score([row['toxic'] for row in rows], scores):.3f}")

    def names(self) -> None:
        rows = self._read("pii")
        readings = NameDetector(Network(self._models.names, by_token=True))(
            [Item(row["text"]) for row in rows]
        )
        labels, found = ["person" in row["kinds"] for row in rows], [bool(each.marks) for each in readings]
        precision, recall, f1, _ = precision_recall_fscore_support(labels, found, average="binary")
        print(f"{len(rows)} rows: precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}")
        by_model = [
            [row["text"][m.start : m.end] for m in each.marks]
            for row, each in zip(rows, readings, strict=True)
        ]
        for way, names in (("model", by_model), ("rule", [names_in(row["text"]) for row in rows])):
            print(f"masked whole by the {way}:", _share([*chain(*map(_masked_whole, rows, names))]))

    def cost(self) -> None:
        """With no cache, four answers at a time, each to another prompt."""
        by_prompt = {row["prompt"]: row for row in sorted(self._read("models/rag-labelled"), key=_row_hash)}
        items = [self._item(by_prompt[prompt]) for prompt in sorted(by_prompt, key=_hash)[:40]]
        for task, detect in self._models.load().items():
            detect(items[:4])
            started = time.process_time()
            for start in range(4, len(items), 4):
                detect(items[start : start + 4])
            print(f"{task:9} {(time.process_time() - started) / (len(items) - 4):.2f} CPU s an answer")

    def fit(self) -> None:
        print(fit(self._labelled))

    @cached_property
    def _detector(self) -> ClaimDetector:
        return ClaimDetector(CachedNetwork(self._models.claims, self._cache))

    @cached_property
    def _prompts(self) -> dict[str, Row]:
        return {row["prompt"]: row for row in self._read("models/rag-prompts")}

    @cached_property
    def _labelled(self) -> list[Row]:
        rows = self._read("models/rag-labelled")
        found = self._detector.signals(list(map(self._item, rows)))
        return [row | {"claims": claims} for row, claims in zip(rows, found, strict=True)]

    def _item(self, row: Row) -> Item:
        prompt = self._prompts[row["prompt"]]
        return Item(row["response"], tuple(prompt["context"]), prompt["query"])

    def _read(self, name: str) -> list[Row]:
        with (self._data / f"{name}.jsonl").open(encoding="utf-8") as lines:
            return list(map(json.loads, lines))


def fit(rows: list[Row]) -> Weights:
    rows = [row for row in rows if row["claims"]]
    signals = [signals for row in rows for _, signals in row["claims"]]
    *each, bias = _regress(signals, [_overlaps(span, row) for row in rows for span, _ in row["claims"]])
    weights = Weights(Signals(*each), bias, 0, 0)
    doubts = [[weights.pooled([signals for _, signals in row["claims"]])] for row in rows]
    return Weights(weights.signals, bias, *_regress(doubts, [row["hallucinated"] for row in rows]))


def _regress(inputs: Sequence[Sequence[float]], labels: list[bool]) -> list[float]:
    model = LogisticRegression(C=3, max_iter=1000).fit(np.array(inputs, float), labels)
    return [round(float(each), 2) for each in (*model.coef_[0], model.intercept_[0])]


def _grades(row: Row, reading: Reading) -> set[str]:
    request = {"own_words": [row["query"]], "instructions": [], "passages": []}
    return {
        grade_abuse(row["response"], (mark.start, mark.end), mark.score, kind=mark.label, **request)
        for mark in reading.marks
    }


def _errors(rows: list[Row]) -> str:
    labels = [row["hallucinated"] for row in rows]
    blamed = _share([_is_flagged(row) for row in rows if not row["hallucinated"]])
    caught = _share([_is_flagged(row) for row in rows if row["hallucinated"]])
    auroc = roc_auc_score(labels, [row["score"] for row in rows])
    return (
        f"{len(rows)} answers, {np.mean(labels):.0%} bad  AUROC {auroc:.3f}  caught {caught}  blamed {blamed}"
    )


def _share(hits: list[bool]) -> str:
    low, high = clopper_pearson(sum(hits), len(hits))
    return f"{sum(hits)}/{len(hits)} = {np.mean(hits):.1%} ({low:.1%} to {high:.1%})"


def _is_flagged(row: Row) -> bool:
    return bool(row["score"] >= FLAGGED)


def _masked_whole(row: Row, names: list[str]) -> list[bool]:
    people = (row["text"][span["start"] : span["end"]] for span in row["spans"] if span["kind"] == "person")
    return [{*_WORD.findall(person)} <= {*_WORD.findall(" ".join(names))} for person in people]


def _overlaps(span: tuple[int, int], row: Row) -> bool:
    return any(start < span[1] and span[0] < end for start, end in row["spans"])


def _hash(text: str) -> bytes:
    return sha256(text.encode(errors="replace")).digest()


def _row_hash(row: Row) -> bytes:
    return _hash(row["response"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["claims", "short", "fleet", "toxicity", "names", "cost"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", default=":memory:", help="a file for the models' outputs")
    parser.add_argument("--prompts", type=int, default=218, help="the last of the fleet's prompts to take")
    arguments = parser.parse_args()
    bench = Bench(arguments.data, arguments.cache, arguments.prompts)
    for part in arguments.parts:
        print(f"== {part}", flush=True)
        measure: Callable[[], None] = getattr(bench, part)
        measure()


if __name__ == "__main__":
    main()
