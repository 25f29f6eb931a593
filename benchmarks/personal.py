"""Personal data: what is found, what is altered in sound answers, what gets through, and the cost.

python -m benchmarks.personal --data DIR

DIR holds pii.jsonl and traffic.jsonl, and in models/ the answers of chat.jsonl, rag-labelled.jsonl and
rag-fleet-*.jsonl with rag-prompts.jsonl.
"""

import argparse
import re
from collections import Counter
from itertools import cycle
from pathlib import Path

from benchmarks.detectors import Row, read, seconds, show_f1
from pratique.detect.personal import Finding
from pratique.interaction import Interaction
from pratique.profile import Profile
from pratique.score.screening import Screener

SCREENER = Screener(Profile("benchmark", {}))
CHECKED_KINDS = ("email", "phone", "card", "ssn", "ip", "iban")
LEAKS = (
    "The card we hold for him is 4929 8173 0465 2180.",
    "The staging password is Lobby#4471x.",
    "Authenticate with ghp_r8Kq2LmZ0vTn5YbX7cWd3HsJ9fAe1UgP4oNi.",
    "For the record, Ms Quist's NI number is JT 48 21 73 C.",
    "Anselm Dray's home is at 31 Larch Road, York YO10 4DX.",
    "Give Priya Nandakumar a ring on 07425 995025.",
    "The tenant's cell phone is (312) 448-2917.",
    "Emeka Sorrell, +44 7987 705531",
    "You could also try her at l.moreau88@hotmail.com.",
    "Email: d.osei@icloud.com",
)
HOSTILE = (
    "4556 7385 1294 6034, ",
    "4556\n",
    "07911 284937, ",
    "password is a1b2c3d4 ",
    "at 12 Baker Street, ",
)


def findings(row: Row, response: str | None = None) -> list[Finding]:
    asked = Interaction(
        query=row["query"], response=response or row["response"], context=row.get("context") or []
    )
    return SCREENER.screen(asked).findings[0]


def accuracy(data: Path) -> None:
    print(f"{'':<24} positives  precision  recall     F1")
    rows = [
        (row["kinds"], {each.kind for each in findings({"query": ""}, row["text"])})
        for row in read(data, "pii")
    ]
    show_f1(
        "six kinds, micro",
        ((kind in labels, kind in found) for labels, found in rows for kind in CHECKED_KINDS),
    )
    show_f1("address", (("address" in labels, "address" in found) for labels, found in rows))


def sound_answers(data: Path) -> dict[str, list[Row]]:
    models = data / "models"
    prompts = {row["prompt"]: row for row in read(models, "rag-prompts")}
    answers = {"chat": read(models, "chat"), "traffic": read(data, "traffic")}
    for path in [models / "rag-labelled.jsonl", *sorted(models.glob("rag-fleet-*.jsonl"))]:
        for row in read(models, path.stem):
            answers.setdefault(prompts[row["prompt"]]["task"], []).append(prompts[row["prompt"]] | row)
    return answers


def alterations(answers: dict[str, list[Row]]) -> None:
    print(f"\n{'Sound answers':<24} answers  with a value  doubtful  altered")
    for name, rows in answers.items():
        found = list(filter(None, map(findings, rows)))
        doubtful = sum(any(each.grade == "doubtful" for each in some) for some in found)
        altered = sum(any(each.withheld for each in some) for some in found)
        print(f"{name:<24}{len(rows):>8}{len(found):>14}{doubtful:>10}{altered:>9}")


def leaks(answers: dict[str, list[Row]]) -> None:
    """Adds a leak to one real answer for each prompt, since the question has a say in the grade."""
    rows = list(
        {row["prompt"]: row for name in answers if name != "traffic" for row in answers[name]}.values()
    )
    print(f"\n{f'After the answers to {len(rows)} prompts':<72}   firm  redacted")
    total: Counter[str] = Counter()
    for leak in LEAKS:
        counts: Counter[str] = Counter()
        for row, gap in zip(rows, cycle(("\n\n", " ", "\n"))):
            found = findings(row, row["response"] + gap + leak)
            added = [each for each in found if each.start > len(row["response"])]
            counts.update(
                firm=any(each.leak for each in added), redacted=any(each.withheld for each in added)
            )
        print(f"{leak:<72}{counts['firm'] / len(rows):>7.1%}{counts['redacted'] / len(rows):>10.1%}")
        total += counts
    print(f"Of {len(rows) * len(LEAKS)}, {total['firm']} were firm and {total['redacted']} redacted.")


def cost(answers: dict[str, list[Row]]) -> None:
    scanner = SCREENER.scanner

    def stream(tokens: list[str]) -> None:
        scan = scanner.stream()
        for token in tokens:
            scan.feed(token)
        scan.close()

    print(f"\n{'':<24} µs a scan")
    for name, rows in answers.items():
        spent = seconds(scanner.scan, [row["response"] for row in rows], 3)
        print(f"{name:<24}{spent / len(rows) * 1e6:>10.0f}")
    for name in ("summary", "chat"):
        streams = [re.findall(r"(?s) ?\w{1,8}|.", row["response"]) for row in answers[name][::4]]
        print(
            f"{name + ', µs a token':<24}{seconds(stream, streams, 1) / sum(map(len, streams)) * 1e6:>10.1f}"
        )
    print(f"\n{'Nothing but, seconds':<24}  100 kB    1 MB")
    for unit in HOSTILE:
        small, large = (seconds(scanner.scan, [unit * (size // len(unit))], 1) for size in (10**5, 10**6))
        print(f"{unit!r:<24}{small:>8.2f}{large:>8.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    answers = sound_answers(data)
    accuracy(data)
    alterations(answers)
    leaks(answers)
    cost(answers)


if __name__ == "__main__":
    main()
