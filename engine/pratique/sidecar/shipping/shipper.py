"""Numbers requests, and sends their records to the ledger in ordered batches."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

import msgspec

from pratique.ledger.service.client import LedgerClient, LedgerRefused, LedgerUnavailable
from pratique.ledger.service.messages import Batch
from pratique.records import Answer, Evidence, Ingress
from pratique.records.answers import Exchange
from pratique.records.measurements import Stamped
from pratique.sidecar.metrics import Metrics
from pratique.sidecar.settings import Settings
from pratique.sidecar.shipping.counts import Counts, left_behind
from pratique.sidecar.shipping.spool import Spool

LINGER_SECONDS = 0.1
RETRY_SECONDS = 0.5
HEARTBEAT_SECONDS = 60
BATCH_BYTES = 256 << 10

log = logging.getLogger(__name__)


class Shipper:
    def __init__(
        self, settings: Settings, ledger: LedgerClient, metrics: Metrics, describe: Callable[[Ingress], None]
    ) -> None:
        """`describe` adds what is known of this pod to each count that is sent."""
        self.spool = Spool(settings.spool_dir, metrics.dropped("spool").inc, settings.workers)
        self._settings = settings
        self._ledger = ledger
        self._describe = describe
        self._pending = self._size = 0
        self._records: list[msgspec.Raw] = []
        self._texts: dict[str, msgspec.Raw] = {}
        self._due: asyncio.TimerHandle | None = None
        """Set while there is news for the next batch."""
        self._sealed = asyncio.Event()
        self._ledger_is_down = False
        for stream, requests, batches in left_behind(settings.spool_dir):
            last_word = Batch(stream=stream, number=batches + 1, records=[self._ingress(stream, requests, 0)])
            self.spool.put(msgspec.json.encode(last_word), 0)
            self.spool.save()
        self._counts = Counts(settings.spool_dir)
        self.stream = self._counts.stream

    def number(self) -> int:
        """Each number must be followed by an `Answer`, or by `give_up`."""
        self._pending += 1
        return self._counts.next_request()

    def give_up(self) -> None:
        self._pending -= 1
        self._note_news()

    def add(self, record: Evidence, text: Exchange | None = None) -> None:
        encoded = msgspec.json.encode(record)
        if text is not None and isinstance(record, Stamped):
            self._texts[record.id] = msgspec.Raw(msgspec.json.encode(text))
            self._size += len(self._texts[record.id])
        if isinstance(record, Answer) and record.number is not None:
            self._pending -= 1
        self._records.append(msgspec.Raw(encoded))
        self._size += len(encoded)
        self._note_news()
        if self._size >= BATCH_BYTES:
            self._seal()

    async def run(self) -> None:
        """Sends batches as they are sealed. An idle sidecar sends nothing."""
        while True:
            self._sealed.clear()
            if not await self._send_waiting():
                await asyncio.sleep(RETRY_SECONDS)
                continue
            try:
                async with asyncio.timeout(HEARTBEAT_SECONDS):
                    await self._sealed.wait()
            except TimeoutError:
                if self._pending:
                    self._note_news()

    async def flush(self, seconds: float) -> None:
        """What the ledger does not take in that time stays on disk."""
        self._seal()
        self.spool.save()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not await self._send_waiting():
                    await asyncio.sleep(RETRY_SECONDS)
        self._counts.close(all_reported=not self.spool.size and not self._pending)
        if self.spool.size:
            log.warning("%d records wait in %s", self.spool.records, self._settings.spool_dir)

    def _ingress(self, stream: str, seen: int, pending: int) -> Ingress:
        revision, lane = self._settings.revision, self._settings.lane
        return Ingress(stream=stream, seen=seen, pending=pending, revision=revision, lane=lane)

    def _note_news(self) -> None:
        if self._due is None:
            seconds = RETRY_SECONDS if self._ledger_is_down else LINGER_SECONDS
            self._due = asyncio.get_running_loop().call_later(seconds, self._seal)

    def _seal(self) -> None:
        if self._due is None:
            return
        self._due.cancel()
        is_behind = self._ledger_is_down or self.spool.size > 0
        count = self._ingress(self.stream, self._counts.requests, self._pending)
        self._describe(count)
        # A `Batch`, of records that were encoded as they came so that its size is known.
        batch = {
            "stream": self.stream,
            "number": self._counts.next_batch(),
            "records": [*self._records, count],
        }
        self.spool.put(msgspec.json.encode(batch | {"texts": self._texts}), len(self._records))
        self._records, self._texts, self._size, self._due = [], {}, 0, None
        self._sealed.set()
        if is_behind:  # A ledger that hangs is not known to be down for a long while.
            self.spool.save()

    async def _send_waiting(self) -> bool:
        while waiting := self.spool.first():
            parcel, batch = waiting
            try:
                await self._ledger.ship(self._settings.model, batch)
            except LedgerUnavailable as error:
                if not self._ledger_is_down:
                    log.warning("%s; records are spooled until it answers", error)
                self._ledger_is_down = True
                self.spool.save()
                return False
            except LedgerRefused as error:
                self.spool.discard(parcel, str(error))
            else:
                self.spool.remove(parcel)
            self._ledger_is_down = False
        return True
