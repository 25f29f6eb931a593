"""The models of a ledger file, which `pratique serve` may be writing at the same time."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from shlex import quote

from pratique.gate import reviews
from pratique.gate.incidents import summary
from pratique.gate.release import wording as release_wording
from pratique.ledger.book import Ledger
from pratique.ledger.controls import Controls
from pratique.ledger.queries import TRACES, Asked, Query, Reply
from pratique.ledger.verify.export import items_of, to_lines
from pratique.records.control import Dismissal
from pratique_cli.fleet.base import WOULD_QUARANTINE, Fleet, Request, Summary
from pratique_cli.imports import load_statistics


@asynccontextmanager
async def open_file(path: Path) -> AsyncIterator[Fleet]:
    with Ledger.open(path, create=False) as ledger:
        yield FileFleet(ledger, path)


class FileFleet(Fleet):
    def __init__(self, ledger: Ledger, path: Path) -> None:
        self._ledger = ledger
        self.place = str(path)
        self.flags = f"--ledger {quote(str(path))}"

    async def models(self) -> list[str]:
        return self._ledger.models()

    async def resolve_all(self, model: str | None) -> list[str]:
        if model is not None and model not in await self.models():
            raise await self.absence(model)
        return await super().resolve_all(model)

    async def summaries(self, *, everywhere: bool = False) -> list[Summary]:
        return [await self.summary(model) for model in await self.models()]

    async def requests(self, model: str) -> list[Request]:
        return [
            Request(
                name=attempt.request,
                subject=attempt.incident,
                is_dismissal=attempt.dismissal is not None,
                stage=attempt.stage,
                message=attempt.message,
                statement=attempt.statement,
                signers=attempt.signers,
                rejections=attempt.rejections,
            )
            for attempt in self._ledger.standing(model).merged.attempts.values()
        ]

    async def quarantine(self, model: str, reason: str) -> None:
        Controls(self._ledger, model).quarantine(reason)

    async def freeze_baseline(self, model: str) -> None:
        Controls(self._ledger, model).freeze_baseline()

    async def request_readmission(self, model: str, incident: str, reason: str) -> str:
        return Controls(self._ledger, model).request_readmission(reason)

    async def request_dismissal(self, model: str, subject: str, reason: str, dismissal: Dismissal) -> str:
        return Controls(self._ledger, model).request_dismissal(subject, reason, dismissal)

    async def reject(self, model: str, request: str, reason: str) -> None:
        Controls(self._ledger, model).reject(request, reason)

    async def answer_review(
        self, model: str, review: str, labels: dict[str, bool], confirm: bool, reason: str
    ) -> None:
        Controls(self._ledger, model).answer_review(review, labels, confirm=confirm, reason=reason)

    async def add_signature(self, model: str, request: str, signature: str) -> bool:
        return bool(Controls(self._ledger, model).sign(request, signature))

    async def ask(self, query: Query[Asked, Reply], model: str, asked: Asked) -> Reply:
        if query is not TRACES:
            load_statistics()
        return query.answer(self._ledger, model, asked)

    async def export(self, model: str | None, *, with_text: bool) -> AsyncIterator[bytes]:
        for line in to_lines(items_of(self._ledger, model, with_text=with_text)):
            yield line

    async def summary(self, model: str) -> Summary:
        load_statistics()
        status = self._ledger.status(model)
        standing, found, incident = status.standing.merged, status.assessment, status.standing.incident
        grounds = summary(incident.trips) if incident else ""
        if incident and not status.standing.open_requests:
            grounds += f" Once it is put right, run: {self.command('readmit', model, '--reason REASON')}"
        observed = f"{WOULD_QUARANTINE} {standing.would_quarantine}" if standing.would_quarantine else ""
        troubles = (
            status.damage and f"The chain is broken: {status.damage}.",
            reviews.waiting(standing, lambda verb: self.command(verb, model)),
            *(
                f"{'A dismissal' if each.dismissal else 'Probation has passed, and'} waits for a signature. "
                f"Run: {self.command('approve', model, '--key FILE')}"
                for each in standing.attempts.values()
                if each.stage == "AwaitingSignature" and each.incident not in standing.reviews
            ),
            *release_wording.troubles(standing),
            str(status.room) if status.room and status.room.is_short else None,
            *status.warnings,
            status.no_approver,
        )
        return Summary(
            model=model,
            state=standing.phase,
            verdict=found.verdict if found else None,
            score=found.score if found else None,
            coverage=found.coverage if found else None,
            incident=incident.id if incident else None,
            part_incidents=[part.incident.id for part in standing.parts.values() if part.incident],
            serving=standing.serving or None,
            release=standing.release.stage if standing.release else None,
            message=grounds or observed,
            warnings=list(filter(None, troubles)),
            reviews=[review.id for review in standing.open_reviews],
        )
