"""Whether people got what they came for. A task is a session, or a lone answer that has feedback."""

from msgspec import Struct

from pratique.profile.metrics import METRICS
from pratique.records.answers import Answer
from pratique.score.totals.tally import Moments
from pratique.score.verdicts.estimate import Estimates, of_mean, of_rate
from pratique.stats import Count


class Task(Struct, array_like=True, gc=False):
    turns: int = 0
    frustrated: int = 0
    completed: bool = False
    touched: int = 0
    """How many answers the window had taken when this last changed."""


class Turn(Struct, array_like=True, gc=False):
    task: str
    rephrased: bool = False
    unresolved: bool = False


class Tasks(Struct, omit_defaults=True):
    recent: dict[str, Task] = {}
    """Least recently changed first."""
    turns: dict[str, Turn] = {}
    """By answer id, for feedback to find."""
    turn_count: int = 0
    frustrated: int = 0
    completed: tuple[int, int, int] = (0, 0, 0)
    """Completed tasks, the sum of their turns, and the sum of the squares."""

    def add_turn(self, answer: Answer, session: str, clock: int) -> None:
        # Feedback can reach the ledger before its answer, and has stood as a task of its own until now.
        early = self._take(answer.id) if answer.id in self.turns and answer.id != session else None
        task = self._take(session) or Task()
        task.turns += 1
        task.frustrated += answer.rephrased
        task.completed = answer.outcome == "answered" or (
            answer.refusal_expected and answer.outcome == "refused"
        )
        self.turns[answer.id] = Turn(session, answer.rephrased)
        self._put(session, task, clock)
        if early:
            self.add_feedback(answer.id, early.completed, clock)

    def add_feedback(self, answer: str, resolved: bool, clock: int) -> None:
        """The latest word on an answer replaces any before it."""
        turn = self.turns.get(answer)
        task = self._take(turn.task) if turn else None
        if turn is None or task is None:
            turn = self.turns[answer] = Turn(answer)
            task = self._take(answer) or Task(turns=1)
        if not turn.rephrased:
            task.frustrated = min(task.turns, max(0, task.frustrated + (not resolved) - turn.unresolved))
        turn.unresolved = not resolved
        task.completed = resolved
        self._put(turn.task, task, clock)

    def forget(self, clock: int, size: int) -> None:
        while self.recent:
            oldest = next(iter(self.recent))
            if len(self.recent) <= size and self.recent[oldest].touched > clock - size:
                break
            self._take(oldest)
        while len(self.turns) > size:
            del self.turns[next(iter(self.turns))]

    def estimates(self) -> Estimates:
        if not self.recent:
            return {}
        completed = Moments(*self.completed)
        method = "sessions and feedback"
        estimates = {
            "ux.tcr": of_rate(Count(completed.count, len(self.recent)), method),
            "ux.ftr": of_rate(Count(self.frustrated, self.turn_count), method),
        }
        if completed.count:
            estimates["ux.dtc"] = of_mean(METRICS["ux.dtc"], completed, method)
        return estimates

    def _take(self, key: str) -> Task | None:
        task = self.recent.pop(key, None)
        if task:
            self._count(task, -1)
        return task

    def _put(self, key: str, task: Task, clock: int) -> None:
        task.touched = clock
        self.recent[key] = task
        self._count(task, 1)

    def _count(self, task: Task, sign: int) -> None:
        self.turn_count += sign * task.turns
        self.frustrated += sign * task.frustrated
        if task.completed:
            count, turns, squares = self.completed
            self.completed = count + sign, turns + sign * task.turns, squares + sign * task.turns**2
