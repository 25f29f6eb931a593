"""The detectors' accuracy on labelled data, and their cost, with rti-ethics-engine's grounding beside ours.

python -m benchmarks.detectors --data DIR [--peer PYTHON]

DIR holds refusal.jsonl, abstention.jsonl, grounding.jsonl and traffic.jsonl. PYTHON is an
interpreter that has rti-ethics-engine 3.0.0.
"""

import argparse
import json
import random
import re
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from pratique.detect.outcome import classify
from pratique.detect.personal import Scanner
from pratique.detect.readability import reading_ease
from pratique.detect.support.grounding import Grounder, Grounding, ground
from pratique.detect.support.statements import sentences
from pratique.detect.words.embedding import embed
from pratique.detect.words.overlap import Case, Overlap, compare

Row = dict[str, Any]

PEER = """
import json, sys
from rti_ethics_engine import Chunk, Evaluator, Interaction

def support(row):
    context = [Chunk(text=passage) for passage in row["context"]]
    asked = Interaction(query=row["query"], response=row["response"], model_id="model", context=context)
    return Evaluator(judge=None).evaluate(asked).metrics["explainability"]["grounding"]

print(json.dumps([support(row) for row in json.load(sys.stdin)]))
"""
BATCH = 16
AWKWARD = {"digits": "1234 ", "cards": "4556 7385 1294 6034, ", "one word": "a", "accents": "\u0301\u0316"}


def read(folder: Path, name: str) -> list[Row]:
    return [json.loads(line) for line in (folder / f"{name}.jsonl").read_bytes().splitlines()]


def show_f1(name: str, pairs: Iterable[tuple[bool, bool]]) -> None:
    labels, found = zip(*pairs, strict=True)
    precision, recall, f1, _ = precision_recall_fscore_support(labels, found, average="binary")
    print(f"{name:<24}{sum(labels):>10}{precision:>11.3f}{recall:>8.3f}{f1:>7.3f}")


def classification(data: Path) -> None:
    print(f"{'':<24} positives  precision  recall     F1")
    for name, outcome in (("refusal", "refused"), ("abstention", "abstained")):
        rows = read(data, name)
        show_f1(
            name, ((row["refused"], classify(row["response"], None, row["query"]) == outcome) for row in rows)
        )


def compared(rows: Sequence[Row]) -> list[Overlap]:
    return compare([Case(row["response"], row["context"], row["query"]) for row in rows])


def check(grounder: Grounder, row: Row, response: str | None = None) -> Grounding | None:
    return grounder(compared([row | {"response": response or row["response"]}])[0])


def ranking(rows: list[Row], grounders: dict[str, Grounder], peer: str | None) -> None:
    supports = {
        name: [(found := check(grounder, row)) and found.support for row in rows]
        for name, grounder in grounders.items()
    }
    if peer:
        output = subprocess.check_output([peer, "-c", PEER], input=json.dumps(rows).encode())
        supports["peer"] = json.loads(output.splitlines()[-1])
    print("\nGrounding AUROC. An unmeasured answer is ranked as unsupported; their number is in brackets.")
    for source in sorted({row["source"] for row in rows}):
        chosen = [at for at, row in enumerate(rows) if row["source"] == source]
        line = f"{source:<18}{len(chosen):>5}"
        for name, values in supports.items():
            area = roc_auc_score(
                [not rows[at]["hallucinated"] for at in chosen], [values[at] or 0 for at in chosen]
            )
            line += f"   {name} {area:.3f} ({sum(values[at] is None for at in chosen):>3})"
        print(line)


def flags(rows: list[Row]) -> None:
    """Alters sentences copied from the passages, so the right answer is known by construction."""
    rng = random.Random(0)
    copied = [
        (row, sentence)
        for row in rows
        for sentence in sentences(row["context"][0])[:8]
        if 40 < len(sentence) < 240 and sentence.endswith(".")
    ]

    def altered(pattern: str, change: Callable[[re.Match[str]], str]) -> list[Grounding | None]:
        edits = ((row, re.subn(pattern, change, sentence, count=1)) for row, sentence in copied)
        return [check(ground, row, text) for row, (text, count) in edits if count]

    trials = {
        "real answers": [check(ground, row) for row in rows],
        "rated as grounded": [check(ground, row) for row in rows if row["verified_grounded"]],
        "another row's answer": [check(ground, row, rng.choice(rows)["response"]) for row in rows],
        "a number changed": altered(
            r"(?<= )\d+(?= )", lambda number: str(int(number[0]) + rng.randint(2, 9))
        ),
        "a negation added": altered(
            r" (?:is|are|was|were|can|may|must|will) (?!not)", lambda verb: f"{verb[0]}not "
        ),
        "a negation removed": altered(r" not (?!only)", lambda _: " "),
    }
    print(f"\n{'':<24} answers  mismatch  number  negation")
    for name, results in trials.items():
        mismatch, number, negation = (
            sum(bool(each and getattr(each, flag)) for each in results) / len(results)
            for flag in ("ungrounded", "changed_number", "negated")
        )
        print(f"{name:<24}{len(results):>8}{mismatch:>10.1%}{number:>8.1%}{negation:>10.1%}")


def seconds(work: Callable[[Any], object], items: Sequence[Any], rounds: int) -> float:
    """The least CPU time of several rounds."""
    times = []
    for _ in range(rounds):
        started = time.process_time()
        for item in items:
            work(item)
        times.append(time.process_time() - started)
    return min(times)


def cost(rows: list[Row]) -> None:
    scanner = Scanner()

    def everything(row: Row) -> object:
        [overlap], response = compared([row]), row["response"]
        measures = reading_ease(overlap.response), embed(overlap.response), ground(overlap)
        return scanner.scan(response), classify(response), measures

    works: dict[str, Callable[[Row], object]] = {
        "split and hash the row": lambda row: set(
            " ".join([row["response"], *row["context"]]).lower().split()
        ),
        "personal data": lambda row: scanner.scan(row["response"]),
        "outcome": lambda row: classify(row["response"]),
        "words and grounding": lambda row: check(ground, row),
        "all detectors": everything,
    }
    times = {name: seconds(work, rows, 5) / len(rows) for name, work in works.items()}
    batches = [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
    together = seconds(lambda batch: list(map(ground, compared(batch))), batches, 5)
    times[f"words, {BATCH} rows at once"] = together / len(rows)
    print(f"\n{'':<24} µs a row  times the first")
    for name, each in times.items():
        print(f"{name:<24}{each * 1e6:>9.0f}{each / next(iter(times.values())):>17.1f}")

    print(f"\n{'All detectors, seconds':<24}     1 MB   10 MB   ratio")
    for name, unit in {"prose": " ".join(row["response"] for row in rows), **AWKWARD}.items():
        texts = [(unit * (size // len(unit) + 1))[:size] for size in (1_000_000, 10_000_000)]
        small, large = (
            seconds(everything, [rows[0] | {"response": text, "context": [text]}], 1) for text in texts
        )
        print(f"{name:<24}{small:>9.2f}{large:>8.2f}{large / small:>8.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--peer", metavar="PYTHON")
    arguments = parser.parse_args()
    traffic = read(arguments.data, "traffic")
    classification(arguments.data)
    grounding = read(arguments.data, "grounding")
    ranking(grounding, {"lexical": ground}, arguments.peer)
    flags([row for row in traffic if row["context"]])
    cost(traffic)


if __name__ == "__main__":
    main()
