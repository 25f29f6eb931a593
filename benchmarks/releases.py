"""The verdicts that releases get: on many models' answers to the same prompts, and on simulated ones.

python -m benchmarks.releases [simulated faulty chat labelled fleet] --data DIR [--cache FILE] [--prompts N]

docs/releases.md describes the data. `labelled` and `fleet` need the neural extra, and share the cache of
benchmarks/assessor.py. Without it they take about a second an answer on a CPU.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import closing
from hashlib import sha256
from itertools import permutations
from pathlib import Path
from statistics import fmean, median
from typing import Any

from pratique.api.logs import interaction_from
from pratique.comparison.comparer import measured
from pratique.gate.release.comparison import Pairing
from pratique.profile import Profile
from pratique.recording.pipeline import Pipeline
from pratique.records.replays import Scores
from pratique.score.assessor import Detector, Task
from pratique.score.check import Tools

Values = dict[str, dict[str, float]]
"""By prompt."""

SHUFFLES = 20
RUNS = 1000


def read(paths: Iterable[Path]) -> list[dict[str, Any]]:
    return [json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").splitlines()]


def score(rows: list[dict[str, Any]], by: str, tools: Tools) -> tuple[dict[str, Values], Profile]:
    logs = defaultdict(list)
    for row in rows:
        logs[row[by]].append(row)
    scored = {}
    for name, log in logs.items():
        pipeline = Pipeline(Profile(), tools)
        values = (each for _, each in measured(pipeline, map(interaction_from, log)))
        scored[name] = dict(zip((row.get("prompt", row["query"]) for row in log), values, strict=True))
        pipeline.close(60)
    return scored, pipeline.profile


def verify(before: Values, after: Values, prompts: list[str], profile: Profile) -> tuple[str, int]:
    """The verdict as a release gets it, and the prompts that it took."""
    pairing = Pairing()
    for asked, prompt in enumerate(prompts, 1):
        pairing.add("before", prompt, Scores("", before[prompt]), profile)
        pairing.add("after", prompt, Scores("", after[prompt]), profile)
        if pairing.comparison(profile, is_final=False).verdict == "worse":
            return "worse", asked
    return pairing.comparison(profile, is_final=True).verdict, len(prompts)


def compare(before: Values, after: Values, profile: Profile) -> tuple[str, str]:
    """The verdict of `pratique compare`, and the measures behind it."""
    pairing = Pairing()
    for prompt in (prompt for prompt in before if prompt in after):
        pairing.add("before", prompt, Scores("", before[prompt]), profile)
        pairing.add("after", prompt, Scores("", after[prompt]), profile)
    found = pairing.comparison(profile, is_final=True)
    shown = {key: each for key, each in found.metrics.items() if each.verdict == found.verdict != "no_worse"}
    return found.verdict, ", ".join(f"{key} {each.before} -> {each.after}" for key, each in shown.items())


def report(scored: dict[str, Values], profile: Profile, pairs: Iterable[tuple[str, str]]) -> None:
    for first, second in pairs:
        before, after = scored[first], scored[second]
        verdict, why = compare(before, after, profile)
        prompts = [prompt for prompt in before if prompt in after]
        orders = (random.Random(seed).sample(prompts, min(200, len(prompts))) for seed in range(SHUFFLES))
        runs = [verify(before, after, order, profile) for order in orders]
        held = [asked for result, asked in runs if result == "worse"]
        speed = f", after {median(held):.0f} prompts (at most {max(held)})" if held else ""
        print(
            f"{first} -> {second}: {verdict}; as releases {dict(Counter(r for r, _ in runs))}{speed}  {why}"
        )


def faulty(given: argparse.Namespace) -> None:
    scored, profile = score(read([given.data / "faulty.jsonl"]), "variant", Tools())
    report(scored, profile, (("sound", name) for name in scored))


def chat(given: argparse.Namespace) -> None:
    scored, profile = score(read([given.data / "chat.jsonl"]), "model", Tools())
    report(scored, profile, [*permutations(scored, 2), *((name, name) for name in scored)])


def labelled(given: argparse.Namespace) -> None:
    _hallucinations(given, "rag-labelled.jsonl", "gpt-4-0613")


def fleet(given: argparse.Namespace) -> None:
    _hallucinations(given, "rag-fleet-*.jsonl", "gpt-4o-2024-11-20")


def _hallucinations(given: argparse.Namespace, files: str, reference: str) -> None:
    """With all that `--neural` adds."""
    from benchmarks.assessor import CachedNetwork
    from pratique.assessor.local import LocalAssessor
    from pratique.neural.claims.detector import ClaimDetector
    from pratique.neural.models import Models
    from pratique.neural.names import NameDetector
    from pratique.neural.toxicity import ToxicityDetector

    prompts = {row["prompt"]: row for row in read([given.data / "rag-prompts.jsonl"])}
    rows, labels = read(sorted(given.data.glob(files))), defaultdict(list)
    for row in rows:
        labels[row["model"]].append(row["hallucinated"])
    rates = {model: fmean(each) for model, each in labels.items()}
    good, bad = [m for m in rates if rates[m] < 0.15], [m for m in rates if rates[m] > 0.6]
    chosen = sorted(prompts, key=lambda prompt: sha256(prompt.encode()).digest())[: given.prompts]
    rows = [prompts[r["prompt"]] | r for r in rows if r["prompt"] in chosen and r["model"] in good + bad]
    models = Models.from_environment()
    detectors: dict[Task, Detector] = {
        "claims": ClaimDetector(CachedNetwork(models.claims, given.cache)),
        "toxicity": ToxicityDetector(CachedNetwork(models.toxicity, given.cache), ["en"]),
        "names": NameDetector(CachedNetwork(models.names, given.cache, by_token=True)),
    }
    with closing(LocalAssessor(detectors)) as assessor:
        scored, profile = score(rows, "model", Tools(assessor=assessor))
    for model in bad:
        print(
            f"{reference} -> {model} ({rates[model]:.0%}):",
            *compare(scored[reference], scored[model], profile),
        )
    verdicts = {pair: compare(scored[pair[0]], scored[pair[1]], profile) for pair in permutations(good, 2)}
    print(f"among the {len(good)} models under 15%: {dict(Counter(each for each, _ in verdicts.values()))}")
    for (first, second), (verdict, why) in verdicts.items():
        if verdict == "worse":
            print(f"  {first} -> {second}: {why}")


def simulated(_: argparse.Namespace) -> None:
    """Five kinds of fault strike independently, each in `usual` of the serving revision's answers."""
    profile, draw = Profile(), random.Random(0).random
    keys = [key for key in profile.margins if profile.metrics[key].kind == "rate"]
    keys = [key for key in keys if not profile.metrics[key].higher_is_better][:5]
    prompts = list(map(str, range(200)))

    def answers(rates: list[float]) -> Values:
        rows = ({key: float(draw() < rate) for key, rate in zip(keys, rates, strict=True)} for _ in prompts)
        return {
            p: row | {"errors": 0, "faults": max(row.values())} for p, row in zip(prompts, rows, strict=True)
        }

    for usual, raised in (
        (0.01, 0.01),
        (0.1, 0.1),
        (0.3, 0.3),
        (0.01, 0.1),
        (0.01, 0.2),
        (0.01, 0.5),
        (0.01, 1),
    ):
        rates = [usual] * len(keys)
        count = RUNS if usual == raised else RUNS // 5
        runs = [verify(answers(rates), answers([raised, *rates[1:]]), prompts, profile) for _ in range(count)]
        held = [asked for verdict, asked in runs if verdict == "worse"]
        early = sum(asked <= 30 for asked in held) / count
        print(
            f"{keys[0]} {usual:.0%} -> {raised:.0%}: held {len(held) / count:.1%} of {count}, "
            f"{early:.1%} within 30 prompts, median {median(held or [0]):.0f}"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (simulated, faulty, chat, labelled, fleet)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--data", type=Path, default=Path())
    parser.add_argument("--cache", default=":memory:")
    parser.add_argument("--prompts", type=int, default=110)
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments)
