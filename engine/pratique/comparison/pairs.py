"""Pairs the interactions of two logs by their prompts."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from unicodedata import normalize

from pratique.interaction import Interaction

Pair = tuple[Interaction, Interaction]
_Rows = dict[int, Interaction]


def pair_up(before: Sequence[Interaction], after: Sequence[Interaction]) -> tuple[list[Pair], int]:
    """The pairs in the order of `before`, and the number of interactions that are in none.

    A release may change the system prompt or what is retrieved, so what is left over is paired without those.
    """
    left, right = dict(enumerate(before)), dict(enumerate(after))
    pairs = _match(left, right, _whole_request) | _match(left, right, _without_system)
    # With other passages, only a question that each log asks once is surely the same prompt.
    counts = [Counter(map(_asked, log)) for log in (before, after)] if left and right else []
    single = {row: each for row, each in left.items() if all(count[_asked(each)] == 1 for count in counts)}
    pairs |= _match(single, right, _asked)
    return [pairs[row] for row in sorted(pairs)], len(before) + len(after) - 2 * len(pairs)


def rival_models(log: Sequence[Interaction]) -> list[str]:
    """Their names, if several models answer most of the log's prompts. Only the first would be paired."""
    names: dict[Hashable, set[str]] = {}
    for each in log:
        names.setdefault(_asked(each), set()).update(filter(None, [each.model]))
    shared = [each for each in names.values() if len(each) > 1]
    return sorted(set().union(*shared)) if 2 * len(shared) > len(names) else []


def gist(pair: Pair) -> Hashable:
    """It is the same for a pair that repeats another, answers and all."""
    return _whole_request(pair[0]), *((each.said, each.status) for each in pair)


def _match(left: _Rows, right: _Rows, key: Callable[[Interaction], Hashable]) -> dict[int, Pair]:
    """Takes what it pairs out of both sides. Repeats of a prompt are paired in order."""
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for row, each in right.items() if left else ():
        waiting[key(each)].append(row)
    matched = [(row, others.popleft()) for row, each in left.items() if (others := waiting.get(key(each)))]
    return {row: (left.pop(row), right.pop(other)) for row, other in matched}


def _asked(interaction: Interaction) -> tuple[str, ...]:
    turns = [each.content for each in interaction.messages if each.role == "user"] or [interaction.query]
    return tuple(map(_plain, turns))


def _without_system(interaction: Interaction) -> Hashable:
    results = (each.content for each in interaction.messages if each.role == "tool")
    return _asked(interaction), tuple(map(_plain, (*interaction.context, *results)))


def _whole_request(interaction: Interaction) -> Hashable:
    system = (each.content for each in interaction.messages if each.role == "system")
    return _without_system(interaction), tuple(map(_plain, system)), _unread(interaction)


def _unread(interaction: Interaction) -> int | None:
    """One text that is sent with two pictures makes two prompts."""
    if not (interaction.unreadable and interaction.request):
        return None
    return hash(repr([interaction.request.body.get(key) for key in ("messages", "input", "images")]))


def _plain(text: str) -> str:
    """The two logs may have been saved by different tools, each with its own line ends and spaces."""
    return " ".join(normalize("NFC", text).split())
