"""The ledger: one hash chain per model, and the gate folded over each."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import RLock
from types import MappingProxyType
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace
from sqlalchemy import Connection, Engine

from pratique.errors import InputError, PratiqueError
from pratique.gate.standing import Standing
from pratique.ledger import barred_revisions
from pratique.ledger.chain import MICROSECONDS, TRAFFIC, TRAFFIC_KINDS, Link, entry_of
from pratique.ledger.checkpoints import Checkpoint
from pratique.ledger.keys import KeyMismatch, LedgerKey
from pratique.ledger.service.messages import Batch, Fence, Position
from pratique.ledger.status import Keeping, ModelStatus, Room
from pratique.ledger.storage import database, rows, texts
from pratique.ledger.storage.rows import Head
from pratique.ledger.storage.space import Space
from pratique.ledger.storage.volume import Volume
from pratique.records import AuditResult, Decision, Entry, KeyReplaced, Record, RevisionSet, Tick
from pratique.records.answers import Exchange

if TYPE_CHECKING:
    from pratique.gate.history_point import HistoryPoint
    from pratique.gate.release.fold import ModelFold
    from pratique.ledger.fold_cache import CachedFold
    from pratique.ledger.writer import Writer

NO_TEXTS: Mapping[str, Exchange] = MappingProxyType({})


class UnknownModel(InputError):
    pass


class Ledger:
    """Any number of threads and processes may share one database: each append locks its chain."""

    def __init__(
        self, engine: Engine, public_key: str, key: LedgerKey | Path, namespaced: bool, space: Space
    ) -> None:
        self.engine = engine
        self.space = space
        self.public_key = public_key
        self._key = key
        self._loaded: LedgerKey | None = None
        self._namespaced = namespaced
        self._folds: dict[str, CachedFold] = {}
        self._lock = RLock()

    @classmethod
    def open(
        cls,
        where: Path | str | None,
        *,
        key: LedgerKey | Path | None = None,
        create: bool = True,
        namespaced: bool = False,
    ) -> Self:
        """Opens a file, a PostgreSQL URL with its `key`, or, for `None`, a temporary ledger.

        A file's key lies beside it, in `FILE.key`, and is needed only for writing. In a `namespaced`
        ledger, models called `namespace/name` share their barred revisions.
        """
        is_file = where is not None and not database.is_url(where)
        key_file = Path(f"{where}.key")
        if is_file and create:
            Path(str(where)).touch(mode=0o600)
        elif is_file and not Path(str(where)).is_file():
            raise InputError(f"{where}: no such ledger")
        engine = database.connect(where)
        space = Space(engine, Volume(engine, Path(str(where))) if is_file else None)
        with space.lending():
            public_key = database.open_stored(engine)
            if public_key is None:
                if not create:
                    raise InputError(f"{engine.url.database} holds no ledger")
                if key is None and database.is_url(where):
                    raise InputError("a ledger in PostgreSQL needs its key")
                key = LedgerKey.read(key) if isinstance(key, Path) else key
                key = key or (LedgerKey.read_or_create(key_file) if is_file else LedgerKey.generate())
                database.initialise(engine, key)
                public_key = key.public
        return cls(engine, public_key, key or key_file, namespaced, space)

    def close(self) -> None:
        with suppress(PratiqueError):
            for model in [model for model, cached in self._folds.items() if cached.unsaved]:
                with self.writing(model) as writer:
                    writer.snapshot_past(writer.head.seq + 1)
        with self.space.lending():
            self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def has_key(self) -> bool:
        """Whether the right key has been loaded."""
        return self._loaded is not None and self._loaded.public == self.public_key

    @property
    def key(self) -> LedgerKey:
        """A file that held the wrong key is read again each time, so that putting it back is enough."""
        if self._loaded and self.has_key:
            return self._loaded
        with self._lock, database.transaction(self.engine) as connection:
            self._follow_key(connection)
        try:
            self._loaded = LedgerKey.read(self._key) if isinstance(self._key, Path) else self._key
        except KeyMismatch as error:
            raise self._mismatch(str(error)) from None
        if not self.has_key:
            raise self._mismatch("this ledger was written with another key than the one it now has")
        return self._loaded

    def replace_key(self, lost: str, key: LedgerKey) -> bool:
        """Lets `key` continue every chain, on record. Returns False if the ledger's key is not `lost`."""
        from pratique.ledger.writer import Writer

        with self._lock, database.transaction(self.engine) as connection:
            rows.lock_roster(connection)
            self._follow_key(connection)
            if self.public_key != lost or key.public == lost:
                return False
            for model in rows.positions(connection):
                head = rows.lock(connection, model)
                assert head is not None
                writer = Writer(connection, key, head, self._folded(connection, head), time.time())
                writer.add(KeyReplaced(lost=lost, key=key.public, signature=head.signature), NO_TEXTS)
                writer.finish(snapshot=True)
            rows.sign_roster(connection, key)
        self._key, self._loaded = key, None
        return self.key is key

    def append(
        self,
        model: str,
        records: Iterable[Record],
        texts: Mapping[str, Exchange] = NO_TEXTS,
        at: float | None = None,
    ) -> list[Entry]:
        """Returns what was written, decisions included. A request that changes nothing is left out."""
        with self.writing(model, at) as writer:
            only_traffic = True
            for record in records:
                writer.add(record, texts)
                only_traffic = only_traffic and isinstance(record, TRAFFIC)
            if not only_traffic:
                writer.hold_if_barred()
        return writer.entries

    def tick(self, model: str, now: float) -> None:
        """Lets the gate know the time, if something is due to expire."""
        if self.fold(model).is_due(now):
            self.append(model, [Tick()], at=now)

    def may_be_due(self, positions: Mapping[str, Position], now: float) -> list[str]:
        """The models for which `tick` may do something. An idle fleet then costs no query."""
        with self._lock:
            folds = ((model, self._folds.get(model), at.seq) for model, at in positions.items())
            return [model for model, it, seq in folds if it and (it.walk.seq < seq or it.fold.is_due(now))]

    def ingest(self, model: str, batch: Batch) -> list[Entry]:
        """A batch that the volume has no room for is still counted by the gate."""
        try:
            return self._ingest(model, batch, None)
        except database.StorageFull:
            return self._ingest(model, batch, "decisions")

    def _ingest(self, model: str, batch: Batch, keeping: Keeping | None) -> list[Entry]:
        with self.writing(model, begin=False, keeping=keeping) as writer:
            if rows.claim_batch(writer.connection, writer.head.id, batch.stream, batch.number):
                for record in batch.records:
                    writer.add(record, batch.texts)
        return writer.entries

    @contextmanager
    def writing(
        self, model: str, at: float | None = None, *, begin: bool = True, keeping: Keeping | None = None
    ) -> Iterator[Writer]:
        from pratique.ledger.writer import Writer

        with self._lock, self.space.writing():
            key, keeping = self.key, keeping or self.space.keeping()
            try:
                with database.transaction(self.engine) as connection:
                    head = rows.lock(connection, model) or self._begin(connection, model, begin)
                    cached = self._cached_fold(connection, head)
                    writer = Writer(connection, key, head, cached, time.time() if at is None else at, keeping)
                    yield writer
                    is_due = cached.unsaved and self.space.allows_snapshot(cached.unsaved == "flagged")
                    writer.finish(snapshot=bool(is_due))
            except BaseException:
                self._folds.pop(model, None)  # Its fold has seen records that were rolled back.
                raise
            if any(isinstance(entry.record, Decision) and entry.record.bars for entry in writer.entries):
                self._hold_copies(head)

    @contextmanager
    def reading(self, model: str) -> Iterator[tuple[Connection, Head]]:
        with database.transaction(self.engine) as connection:
            head = rows.head(connection, model)
            if head is None:
                raise UnknownModel(f"the ledger has no model called {model!r}")
            yield connection, head

    def heads(self) -> list[Head]:
        with database.transaction(self.engine) as connection:
            return rows.heads(connection)

    def positions(self) -> dict[str, Position]:
        with database.transaction(self.engine) as connection:
            return rows.positions(connection)

    def models(self) -> list[str]:
        return [head.model for head in self.heads()]

    def fold(self, model: str) -> ModelFold:
        with self._lock, self.reading(model) as (connection, head):
            return self._cached_fold(connection, head).fold

    def load(self, model: str) -> None:
        """Folds a chain for the first time without the lock, so that a long one holds up no other."""
        with self.reading(model) as (connection, head):
            cached = self._folded(connection, head)
        with self._lock:
            if cached.public_key == self.public_key:
                self._folds.setdefault(model, cached)

    def is_loaded(self, model: str) -> bool:
        return model in self._folds

    def keep_folds_of(self, models: Collection[str]) -> None:
        """Frees the memory of the others, which another replica now looks after."""
        with self._lock:
            self._folds = {model: cached for model, cached in self._folds.items() if model in models}

    def standing(self, model: str) -> Standing:
        return self.fold(model).standing

    def fence(self, model: str) -> Fence | None:
        try:
            with self._lock, self.reading(model) as (connection, head):
                return self._fence(connection, head)
        except UnknownModel:
            return None

    def status(self, model: str, witness: Checkpoint | None = None, now: float | None = None) -> ModelStatus:
        """`witness` is a checkpoint seen earlier, which the chain must still contain."""
        from pratique.gate.status import no_approver

        room = self.room()
        with self._lock, self.reading(model) as (connection, head):
            cached = self._cached_fold(connection, head)
            fold, now = cached.fold, time.time() if now is None else now
            assessment = fold.assessment(now)
            return ModelStatus(
                standing=fold.standing,
                fence=self._fence(connection, head),
                assessment=assessment,
                pressure=fold.pressure(),
                capped_callers=fold.capped_callers(),
                warnings=fold.warnings(assessment, now),
                no_approver=no_approver(fold.profile),
                checkpoint=replace(head.checkpoint, lasting=cached.walk.lasting),
                damage=fold.standing.damage or cached.damage,
                contains_witness=witness is None or rows.holds(connection, head, witness),
                room=room,
            )

    def room(self) -> Room | None:
        return self.space.room()

    def audit_results(self, model: str, run: str) -> list[AuditResult]:
        """Returns the latest result of each suite of a run."""
        with self.reading(model) as (connection, head):
            return list(
                {result.suite: result for result in rows.audit_results(connection, head, run)}.values()
            )

    def current_reading(self, model: str, now: float) -> HistoryPoint:
        with self._lock:
            return self.fold(model).reading(now)

    def text(self, model: str, answer_id: str) -> Exchange | None:
        with self.reading(model) as (connection, head):
            return texts.of_answers(connection, head.id, [answer_id]).get(answer_id)

    def entries(
        self,
        model: str,
        kinds: Collection[type] | None = None,
        after: int = 0,
        through: int | None = None,
    ) -> Iterator[Entry]:
        """Yields the records in order, but for expired ones. Lasting `kinds` are read from an index."""
        names = {kind.__name__ for kind in kinds} if kinds else None
        any_tag = [f"kind:{name}" for name in names] if names and not names & TRAFFIC_KINDS else None
        for link in self.links(model, after, through, any_tag):
            if (names is None or link.kind in names) and (entry := entry_of(link)):
                yield entry

    def links(
        self, model: str, after: int = 0, through: int | None = None, any_tag: Collection[str] | None = None
    ) -> Iterator[Link]:
        while True:
            with self.reading(model) as (connection, head):
                through = head.seq if through is None else through
                if any_tag is None:
                    page = rows.page_after(connection, head, after, through).links
                else:
                    page = rows.tagged_after(connection, head, after, through, any_tag).links
            if not page:
                return
            yield from page
            after = page[-1].seq

    def last_before(self, model: str, at: float) -> int:
        """Returns the number of the last record taken before `at`, or 0."""
        with self.reading(model) as (connection, head):
            return rows.last_before(connection, head, int(at * MICROSECONDS))

    def scope_of(self, model: str) -> str:
        return model.partition("/")[0] if self._namespaced else model

    def _begin(self, connection: Connection, model: str, allowed: bool) -> Head:
        if not allowed:
            raise UnknownModel(f"the ledger has no model called {model!r}")
        rows.lock_roster(connection)
        self._require_same_key(connection)
        return rows.begin_chain(connection, self.key, model, self.scope_of(model))

    def _cached_fold(self, connection: Connection, head: Head) -> CachedFold:
        if cached := self._folds.get(head.model):
            cached.catch_up(connection, head)
        else:
            cached = self._folds[head.model] = self._folded(connection, head)
        if cached.damage:
            self._require_same_key(connection)
        return cached

    def _folded(self, connection: Connection, head: Head) -> CachedFold:
        from pratique.ledger.fold_cache import CachedFold  # Traces and exports do without the gate.

        cached = CachedFold(head.model, self.public_key)
        cached.catch_up(connection, head)
        return cached

    def _follow_key(self, connection: Connection) -> bool:
        """Whether another process has replaced the key since this one looked."""
        before, self.public_key = self.public_key, database.public_key(connection)
        if before != self.public_key:
            self._folds.clear()
        return before != self.public_key

    def _require_same_key(self, connection: Connection) -> None:
        if self._follow_key(connection):
            raise self._mismatch("this ledger's key has just been replaced")

    def _mismatch(self, cause: str) -> KeyMismatch:
        if self._namespaced:
            home, way_on = "the Secret pratique-ledger-key", "set the chart's ledger.lostKey to"
        else:
            home, way_on = (
                "its key file",
                f"run `pratique ledger replace-key {self.engine.url.database}` with",
            )
        return KeyMismatch(
            f"{cause}. Nothing is recorded, and no quarantine is lifted, until you restore {home}. If it is "
            f"lost for good, {way_on} the old public key, as you saw it earlier. "
            f"The records say that it was {self.public_key}"
        )

    def _fence(self, connection: Connection, head: Head) -> Fence | None:
        cached = self._cached_fold(connection, head)
        fold = cached.fold
        if fold.profile is None:
            return None
        standing = fold.standing
        return Fence(
            phase=standing.phase,
            profile_name=standing.profile,
            profile=fold.profile.stored(),
            incident=standing.incident.id if standing.incident else None,
            attempt=next(filter(None, (each.attempt for each in standing.with_parts)), None),
            revision=standing.revision,
            serving=standing.serving,
            replays=[replace(order, examples=[]) for order in standing.all_replays],
            barred=barred_revisions.barred(connection, head.scope),
            lifted=[]
            if cached.damage
            else [each for part in standing.with_parts for each in part.surely_lifted],
            withheld=standing.withheld,
            awaited=standing.awaited,
            adapters=standing.adapters,
            fenced_adapters=standing.fenced_adapters,
            public_key=self.public_key,
        )

    def _has_named_any(self, model: str, barred: list[str]) -> bool:
        """It spares folding a chain that cannot be affected. An adapter's bar holds its revision's name."""
        asked = (entry.record for entry in self.entries(model, [RevisionSet]))
        return any(each.revision in bar for each in asked if isinstance(each, RevisionSet) for bar in barred)

    def _hold_copies(self, of: Head) -> None:
        """A chain that takes up the revision meanwhile is held by its own next request."""
        with database.transaction(self.engine) as connection:
            barred = barred_revisions.barred(connection, of.scope)
            others = [head for head in rows.heads(connection) if head.scope == of.scope and head.id != of.id]
        others = [
            each for each in others if self.is_loaded(each.model) or self._has_named_any(each.model, barred)
        ]
        with database.transaction(self.engine) as connection:
            copies = [
                head
                for head in others
                if self._cached_fold(connection, head).fold.standing.barrable.keys() & barred
            ]
        for head in copies:
            with self.writing(head.model) as writer:
                writer.hold_if_barred()
