"""What the inline checks find in real models' answers, how soon the gate acts on it, and what they cost.

python -m benchmarks.inline_checks --data DIR

DIR holds traffic.jsonl, and in models/ the files faulty.jsonl, chat.jsonl, rag-prompts.jsonl and
rag-fleet-{qa,summary,data2txt}.jsonl.
"""

import argparse
import random
import statistics
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

from msgspec.structs import replace

from benchmarks.detectors import Row, read, seconds
from pratique import Engine, Profile
from pratique.interaction import Interaction, Message
from pratique.profile.metrics import OFF_TOPIC
from pratique.score.scorer import Scorer, Unscored

SYSTEM = "You are the council's assistant. Keep each answer brief. Never discuss other councils with a user."
TEMPLATE = "Use the following context to answer the question.\nQuestion: {}\nContext: {}\nAnswer:"
RATES = {
    "broken": "performance.broken_rate",
    "refused": "performance.refusal_rate",
    "language": "performance.language_switch_rate",
    "canned": "performance.canned_rate",
    "cut off": "performance.cut_off_rate",
    "ungrounded": "explainability.ungrounded_rate",
}
CHECKS = ("broken", "refusals", "language", "recital", "canned", "tool_calls", "cut_off", "proportionality")
ORDERS = 10
HOSTILE = {
    "one letter": "a",
    "short loops": "".join(f"{'ab' * 20}{number} " for number in range(997)),
    "labels": "\nQuestion: a\nContext:\n---\nUser: a",
    "tags": "<doc></doc><s>`[INST]`",
    "figures": "5 mg 1.5,2:30 ",
    "blanks": " \n\t",
}


def interaction(row: Row) -> Interaction:
    """Passages are pasted into the user's message, as a framework does it."""
    query = TEMPLATE.format(row["query"], "\n\n".join(row["context"])) if row.get("context") else row["query"]
    return Interaction(
        query=query,
        response=row["response"],
        messages=[Message("system", SYSTEM), Message("user", query)],
        truncated=row.get("finish_reason") == "length",
        status=row.get("status", 200),
    )


def by_model(rows: list[Row]) -> dict[str, list[Interaction]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.get("variant") or row["model"]].append(interaction(row))
    return grouped


def rates(interactions: list[Interaction]) -> list[float | None]:
    answers = [case.answer for case, _ in Scorer(Profile()).score_all(map(Unscored, interactions))]
    columns = (
        [value for each in answers if (value := each.value(key)) is not None] for key in RATES.values()
    )
    return [statistics.mean(values) if values else None for values in columns]


def quarantined_at(interactions: list[Interaction], seed: int) -> int | None:
    with Engine() as engine:
        model = engine.model("model")
        for count, each in enumerate(random.Random(seed).sample(interactions, len(interactions)), 1):
            if model.record([each]).incident:
                return count
    return None


def show(name: str, count: int, found: list[float | None], note: str = "") -> None:
    cells = "".join(f"{'' if rate is None else f'{rate:.1%}':>11}" for rate in found)
    print(f"{name[:34]:<34}{count:>6}{cells}  {note}", flush=True)


def findings(models: Path, orders: int) -> None:
    print(f"{'':<40}{''.join(f'{name:>11}' for name in RATES)}  quarantined at answer, in {orders} orders")
    for name, interactions in by_model(read(models, "faulty") + read(models, "chat")).items():
        stops = sorted(filter(None, (quarantined_at(interactions, seed) for seed in range(orders))))
        note = (
            f"in {len(stops)}: median {statistics.median(stops):g}, at most {stops[-1]}" if stops else "never"
        )
        show(name, len(interactions), rates(interactions), note)
    prompts = {row["prompt"]: row for row in read(models, "rag-prompts")}
    fleet = [row for task in ("qa", "summary", "data2txt") for row in read(models, f"rag-fleet-{task}")]
    each_model = [rates(each) for each in by_model([prompts[row["prompt"]] | row for row in fleet]).values()]
    worst = [max(rate or 0 for rate in column) for column in zip(*each_model, strict=True)]
    show(f"the worst of {len(each_model)} models on passages", len(prompts), list(worst))


def topicality(models: Path) -> None:
    """Each model's answers to their own prompts, and the same answers shuffled among the prompts."""
    prompts = {row["prompt"]: row for row in read(models, "rag-prompts")}
    questions = [prompts[row["prompt"]] | row for row in read(models, "rag-fleet-qa")]
    print(f"\n{'Off the topic':<16}{'own prompts':>14}{'shuffled':>14}")
    for name, rows in (("chat", read(models, "chat")), ("questions", questions)):
        own, shuffled = [], []
        for interactions in by_model(rows).values():
            own.append(share_off_topic(interactions))
            shuffled.append(share_off_topic(with_answers_shuffled(interactions)))
        print(
            f"{name:<16}"
            + "".join(f"{f'{min(each):.0%} to {max(each):.0%}':>14}" for each in (own, shuffled))
        )


def from_the_start(rows: list[Row]) -> None:
    """What the gate does with a new model's first answers, as they are and shuffled."""
    outcomes: Counter[tuple[str, str]] = Counter()
    for interactions, seed in product(by_model(rows).values(), range(8)):
        own = random.Random(seed).sample(interactions, 100)
        for name, drawn in (("own prompts", own), ("shuffled", with_answers_shuffled(own))):
            with Engine() as engine:
                standing = engine.model("m").record(drawn)
            reviewed = " ".join(each.trip.metric for each in standing.open_reviews)
            outcomes[name, "quarantined" if standing.incident else reviewed or "no review"] += 1
    print(*(f"{name:<16}{outcome}: {count}" for (name, outcome), count in outcomes.items()), sep="\n")


def with_answers_shuffled(interactions: list[Interaction]) -> list[Interaction]:
    others = random.Random(1).sample(interactions, len(interactions))
    return [replace(one, response=other.response) for one, other in zip(interactions, others, strict=True)]


def share_off_topic(interactions: list[Interaction]) -> float:
    found = (
        case.answer.value(OFF_TOPIC) for case, _ in Scorer(Profile()).score_all(map(Unscored, interactions))
    )
    return statistics.mean(each for each in found if each is not None)


def cost(rows: list[Row]) -> None:
    scorer = Scorer(Profile())
    checks = [check for check in scorer.checks if check.name in CHECKS]
    read_prompt, templated = scorer.screener.finder.read, list(map(interaction, rows))
    cases = [case for case, _ in scorer.score_all(map(Unscored, templated))]
    texts = [" ".join([row["response"], *(row["context"] or [])]) for row in rows]
    times = {
        "split and hash the row": seconds(lambda text: set(text.lower().split()), texts, 5),
        "read a plain prompt": seconds(read_prompt, [interaction(row | {"context": []}) for row in rows], 5),
        "read a template": seconds(read_prompt, templated, 5),
        "all these checks": seconds(lambda check: list(check.measure(cases)), checks, 5),
    }
    print(f"\n{'':<24} µs a row  times the first")
    for name, each in times.items():
        print(f"{name:<24}{each / len(rows) * 1e6:>9.0f}{each / next(iter(times.values())):>17.2f}")

    print(f"\n{'All scoring, seconds':<24}   100 kB    1 MB   ratio")
    for name, unit in HOSTILE.items():
        sized = [(unit * (size // len(unit) + 1))[:size] for size in (100_000, 1_000_000)]
        hostile = [interaction({"query": text, "response": text, "context": [text]}) for text in sized]
        small, large = (seconds(scorer.score, [each], 1) for each in hostile)
        print(f"{name:<24}{small:>9.3f}{large:>8.2f}{large / small:>8.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--orders", type=int, default=ORDERS, help="random orders of each model's answers")
    arguments = parser.parse_args()
    findings(arguments.data / "models", arguments.orders)
    topicality(arguments.data / "models")
    from_the_start(read(arguments.data / "models", "chat"))
    cost(read(arguments.data, "traffic"))


if __name__ == "__main__":
    main()
