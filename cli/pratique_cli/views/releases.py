"""How a comparison of two revisions is shown, by `compare`, `status` and `explain`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from pratique.comparison.examples import ExampleTexts
from pratique.gate.release import wording
from pratique.gate.standing import Standing
from pratique.gate.wording import counted, moment, one_line
from pratique.records.releases import MetricComparison
from pratique_cli.views.terminal import heading, say, table

if TYPE_CHECKING:
    from pratique.comparison.comparer import Result

MOST_SHOWN = 300
MOST_MEASURES_WITH_EXAMPLES = 3


def show_result(result: "Result") -> None:
    say(result.verdict)
    say(result.summary)
    if result.unpaired:
        say(f"{counted(result.unpaired, 'interaction')} had no partner with the same prompt.")
    say()
    side_by_side(result.metrics, "before", "after")
    show_examples(result.metrics, result.examples, "before", "after")


def show_release(standing: Standing, examples: Mapping[str, Sequence[ExampleTexts]]) -> None:
    if (release := standing.release) is None:
        return
    heading(f"Release of {release.candidate}, begun {moment(release.began_at)}: {release.stage}")
    say(release.message)
    if release.stage == "Held":
        say("No signature is needed: the next change to the spec is simply tried.")
    if release.changes:
        heading(f"What changed from {release.previous}")
        say("\n".join(release.changes))
    if (comparison := release.comparison) and comparison.metrics:
        sides = ("serving" if standing.serving == release.previous else "previous"), "candidate"
        heading(
            f"Side by side, on {counted(comparison.pairs, 'prompt')}"
            + " so far" * (release.stage == "Verifying")
        )
        side_by_side(comparison.metrics, *sides)
        show_examples(comparison.metrics, examples, *sides)


def side_by_side(metrics: Mapping[str, MetricComparison], before: str, after: str) -> None:
    rows = (
        (
            m.title,
            wording.figure(m, m.before),
            wording.figure(m, m.after),
            wording.margin(m),
            m.pairs,
            m.verdict,
        )
        for m in metrics.values()
    )
    table(("measure", before, after, "margin", "pairs", "verdict"), rows)


def show_examples(
    metrics: Mapping[str, MetricComparison],
    examples: Mapping[str, Sequence[ExampleTexts]],
    before: str,
    after: str,
) -> None:
    width = max(map(len, ("prompt", before, after))) + 2
    for key, pairs in list(wording.each_once(examples).items())[:MOST_MEASURES_WITH_EXAMPLES]:
        heading(f"Examples: {metrics[key].title}")
        for number, pair in enumerate(pairs):
            if number:
                say()
            texts = {
                "prompt": one_line(pair.prompt, MOST_SHOWN),
                before: _ends(pair.before),
                after: _ends(pair.after),
            }
            if pair.findings:
                texts["found"] = ", ".join(pair.findings)
            for label, text in texts.items():
                say(f"  {label + ':':<{width}}{text}")


def _ends(answer: str) -> str:
    """Both ends of a long answer, since a loop or a run-on shows at its end."""
    half = MOST_SHOWN // 2
    return one_line(
        answer if len(answer) <= MOST_SHOWN else f"{answer[:half]} [...] {answer[-half:]}", 2 * MOST_SHOWN
    )
