"""Notices when matters open and close, and delivers the notices. The gate never waits for either."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from shlex import quote
from typing import TypeVar

from msgspec.structs import replace
from sqlalchemy import Connection

from pratique.errors import InputError, PratiqueError
from pratique.gate.release.fold import ModelFold
from pratique.ledger.book import Ledger
from pratique.ledger.notify import notices, outbox, senders
from pratique.ledger.notify.notices import Notice, Place
from pratique.ledger.notify.outbox import Matter, Parcel
from pratique.ledger.notify.senders import Audience
from pratique.ledger.storage import database
from pratique.tasks import Supervisor

GIVE_UP_SECONDS = 3 * 86_400
PROFILE = "profile"
"""The key under which a model's last known profile is kept among its matters."""

T = TypeVar("T")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Directory:
    """Where addresses come from. In a cluster, each profile names a Secret that lists them."""

    look_up: Callable[[str], Awaitable[Audience]]
    only_model: str | None = None
    """For `pratique serve`, whose one audience goes by its model's name."""
    namespace: str = ""
    """Pratique's own, in a cluster."""

    @classmethod
    def of_one(cls, model: str, audience: Audience) -> "Directory":
        async def look_up(_: str) -> Audience:
            return audience

        return cls(look_up, model)

    def audience_of(self, fold: ModelFold) -> str:
        if self.only_model is not None:
            return fold.model if fold.model == self.only_model else ""
        settings = fold.profile and fold.profile.spec.notifications
        return settings.secret_name if settings else ""


class Notifier:
    def __init__(self, ledger: Ledger, directory: Directory) -> None:
        self._ledger = ledger
        self._directory = directory
        file = ledger.engine.url.database if directory.only_model is not None else None
        self._file = file and str(Path(file).absolute())  # Whoever is paged is in some other folder.
        self._audiences: dict[str, str] = {}
        self._sending = 0
        self.has_lost_records = {} if directory.only_model is None else {directory.only_model: False}
        """By model, whether the chain lacked the checkpoint that the operator last showed."""

    def review(self, model: str, now: float) -> None:
        """Posts a notice for each of the model's matters that has opened or closed."""
        fold = self._ledger.fold(model)
        with database.transaction(self._ledger.engine) as connection:
            known = outbox.open_matters(connection, model)
        if self._wanted(fold, known, now) == known:
            return
        # Under the chain's lock, a replica with an older view cannot reopen what another has resolved.
        with self._ledger.writing(model) as writer:
            connection, place = writer.connection, Place(model, self._file)
            known = outbox.open_matters(connection, model)
            wanted = self._wanted(writer.fold, known, now)
            self._note_profile(connection, place, known.pop(PROFILE, None), wanted.pop(PROFILE, None))
            for key, (audience, opened) in known.items():
                if key not in wanted and outbox.forget(connection, model, key):
                    outbox.post(connection, audience, notices.resolution(place, opened, writer.fold.standing))
            for key, matter in wanted.items():
                if key not in known and outbox.remember(connection, model, key, matter):
                    outbox.post(connection, *matter)

    def review_room(self, models: Collection[str]) -> None:
        """Every audience hears once of the ledger's room, however many models it has."""
        room, audiences = self._ledger.room(), {self._audiences.get(model, "") for model in models} - {""}
        still_open = {each.key: each for each in notices.about_room(room, self._to_enlarge)} if room else {}
        with self._ledger.space.writing(), database.transaction(self._ledger.engine) as connection:
            known = outbox.open_matters(connection, "")
            for key, (audience, opened) in known.items():
                is_over = (
                    room.is_ample or opened.key not in still_open
                    if room
                    else self._ledger.space.holds_reserve()
                )
                if is_over and outbox.forget(connection, "", key):
                    message = (
                        f"The ledger has room again{f': {room.free_bytes / 2**20:,.0f} MiB' if room else ''}."
                    )
                    changes = {"event": "DiskHasRoom", "severity": "info", "message": message}
                    outbox.post(connection, audience, replace(opened, resolved=True, **changes))
            for audience in audiences if room and room.is_short else ():
                for notice in still_open.values():
                    key = f"{notice.key}/{audience}"
                    if key not in known and outbox.remember(connection, "", key, Matter(audience, notice)):
                        outbox.post(connection, audience, notice)

    @property
    def _to_enlarge(self) -> str:
        """The next command when room is short."""
        if self._file:
            return f"df -h {quote(self._file)}"
        if self._ledger.engine.name == "sqlite":
            return f"kubectl edit pvc pratique-ledger -n {self._directory.namespace}"
        return f"psql -c '\\l+' {quote(self._ledger.engine.url.database or '')}"

    async def deliver(self, tasks: Supervisor) -> bool:
        """Starts on what is due, and returns whether there was any. A slow address holds up no other."""
        if self._sending >= 5 * outbox.AT_A_TIME:
            return False
        only = self._directory.only_model
        parcels = await self._in_database(lambda connection: outbox.take(connection, time.time(), only))
        for parcel in parcels:
            self._sending += 1
            tasks.spawn("sending a notification", self._deliver(parcel))
        return bool(parcels)

    async def test(self, model: str) -> dict[str, str | None]:
        audience = self._directory.audience_of(await asyncio.to_thread(self._ledger.fold, model))
        if not audience:
            raise InputError(f"the profile of {model} has no notifications.secretName, so nobody is told")
        command = Place(model, self._file).command("status")
        return await senders.send_test(
            await self._directory.look_up(audience), model, command, self._ledger.key
        )

    def _wanted(self, fold: ModelFold, known: dict[str, Matter], now: float) -> dict[str, Matter]:
        """An open matter stays with the audience that first heard of it, so that its page is resolved."""
        audience = self._audiences[fold.model] = self._directory.audience_of(fold)
        if fold.profile is None or self._directory.only_model not in (None, fold.model):
            return known
        place = Place(fold.model, self._file)
        found = list(notices.open_matters(place, fold.standing, fold.profile.metrics, now))
        broken = notices.chain_broken(place)
        if fold.standing.damage or self.has_lost_records.get(fold.model, broken.key in known):
            found.append(broken)
        wanted = {
            notice.key: known.get(notice.key, Matter(audience, notice))
            for notice in found
            if audience or notice.key in known
        }
        mode = fold.profile.spec.gate.mode
        profile = Notice(
            event=mode, key=PROFILE, model="", subject=fold.standing.profile, message="", command=""
        )
        return wanted | {PROFILE: Matter(audience, profile)}

    def _note_profile(
        self, connection: Connection, place: Place, old: Matter | None, new: Matter | None
    ) -> None:
        """The profile that was left is told too, since leaving it is how a team would stop being watched."""
        if new is None or old == new:
            return
        outbox.forget(connection, place.model, PROFILE)
        outbox.remember(connection, place.model, PROFILE, new)
        if old and old.notice.subject != new.notice.subject:
            switch = notices.profile_switched(place, old.notice.subject, new.notice.subject, new.notice.event)
            for audience in {old.audience, new.audience} - {""}:
                outbox.post(connection, audience, switch)

    async def _deliver(self, parcel: Parcel) -> None:
        try:
            await self._send(parcel)
        except PratiqueError as error:
            now, notice = time.time(), parcel.envelope.notice
            if now - parcel.envelope.at > GIVE_UP_SECONDS:
                log.error("the notification %s is given up: %s", notice.key, error)
                await self._in_database(lambda connection: outbox.remove(connection, parcel))
                return
            if parcel.tries.bit_count() == 1:
                log.warning("the notification %s will be tried again: %s", notice.key, error)
            await self._in_database(lambda connection: outbox.put_off(connection, parcel, now))
        finally:
            self._sending -= 1

    async def _send(self, parcel: Parcel) -> None:
        audience = await self._directory.look_up(parcel.audience)
        urls = {senders.digest_of(url): url for url in audience.urls}
        if not parcel.address:
            await self._in_database(lambda connection: outbox.fan_out(connection, parcel, urls))
            return
        if url := urls.get(parcel.address):  # Otherwise the address has been taken off the list.
            await senders.send(url, parcel.envelope, audience.webhook_secret, self._ledger.key)
        await self._in_database(lambda connection: outbox.remove(connection, parcel))

    async def _in_database(self, work: Callable[[Connection], T]) -> T:
        def run() -> T:
            with self._ledger.space.writing(), database.transaction(self._ledger.engine) as connection:
                return work(connection)

        return await asyncio.to_thread(run)
