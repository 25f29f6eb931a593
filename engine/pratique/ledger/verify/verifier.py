"""Checks a ledger from its records alone: the chain, the signed checkpoints, the text and the decisions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from sys import maxsize

from msgspec import Struct

from pratique.errors import InputError
from pratique.ledger.chain import GENESIS, Garbled, KeptText, Link, Page, entry_of
from pratique.ledger.checkpoints import Checkpoint, roster_claim
from pratique.ledger.keys import is_public_key, is_signed
from pratique.ledger.verify.export import Item, Seal, Stored, Unreadable
from pratique.ledger.verify.replay import Replay
from pratique.ledger.walk import Walk
from pratique.records import Answer, AuditResult, Damaged, Dropped, Entry, KeyReplaced, Measured

_ALWAYS_READ = {Damaged.__name__, Dropped.__name__, KeyReplaced.__name__}


class ChainReport(Struct):
    model: str
    records: int = 0
    head: str = GENESIS
    expired: int = 0
    decisions_replayed: int = 0
    replayed_records: tuple[int, int] | None = None
    """The first and last of the records among which those decisions lie."""
    resumed_at: list[int] = []
    """The `GateState` records that replay took on trust, for want of the evidence before them."""
    decisions_not_replayed: int = 0
    """Those made under an earlier release's rules, or from evidence that has gone."""
    signatures_checked: int = 0
    dropped: dict[str, int] = {}
    """What a full volume could not keep: records by their kind, and `text`."""
    unchecked_checkpoints: int = 0
    """Given checkpoints from 0.2.0 whose records have expired, so that only their signatures were checked."""
    lost_keys: dict[str, int] = {}
    """Keys that were replaced, each with the last record that it signed."""
    fault: str | None = None
    """The first thing that is wrong, naming its record."""


class Verification(Struct):
    intact: bool
    faults: list[str]
    chains: list[ChainReport]
    public_key: str | None


class _ChainCheck:
    def __init__(self, model: str, pins: Sequence[Checkpoint], replay: Replay | None) -> None:
        self.report = ChainReport(model)
        self._walk = Walk(model)
        self._pins = sorted((pin for pin in pins if pin.model == model), key=lambda pin: -pin.seq)
        self._replay = replay

    def take(self, stored: Stored) -> None:
        """Reading goes on past a fault, since only a later record can say whether a gap is sound."""
        page = stored.page
        if not (self._pins and self._pins[-1].seq <= max(link.seq for link in page.links)):
            self._follow(page, stored.texts)
            return
        for link in page.links:
            while self._pins and self._pins[-1].seq <= link.seq:
                self._compare(self._pins.pop(), link)
            self._follow(Page([link], page.is_hashed), stored.texts)

    def _follow(self, page: Page, texts: dict[int, KeptText]) -> None:
        walk, replay, expired = self._walk, self._replay, self._walk.expired
        for link in walk.follow(page, range(maxsize) if replay else texts):
            if replay and walk.expired > expired:
                expired = walk.expired
                replay.note_missing_evidence()
            if (
                link.body is not None
                and not walk.has_fault
                and (fault := self._read(link, texts.get(link.seq)))
            ):
                walk.note(link.seq, fault)

    def close(self, checkpoint: Checkpoint | None, public_key: str) -> None:
        report, walk = self.report, self._walk
        report.records, report.head, report.expired = walk.seq, walk.hash, walk.expired
        fault = walk.conclude() or walk.unbound
        report.fault = fault.message if fault else self._fault_at_end(checkpoint, public_key)
        if self._replay:
            report.fault = report.fault or self._replay.fault_at_end()
            report.decisions_replayed = self._replay.decisions
            report.replayed_records = self._replay.span
            report.resumed_at = self._replay.resumed_at
            report.decisions_not_replayed = self._replay.passed_over
            report.signatures_checked = self._replay.signatures

    def _compare(self, pin: Checkpoint, link: Link) -> None:
        """`link` is the pinned record, or else the first after the gap that it has expired into."""
        if pin.seq < link.seq and pin.lasting is None:
            self.report.unchecked_checkpoints += pin.seq > 0
        elif pin.hash != link.hash if pin.seq == link.seq else pin.lasting != self._walk.lasting:
            self._walk.note(link.seq, f"record {pin.seq} is not the one that the given checkpoint signed")

    def _read(self, link: Link, text: KeptText | None) -> str | None:
        if not (self._replay or text or link.kind in _ALWAYS_READ):
            return None
        try:
            entry = entry_of(link)
        except Garbled as error:
            return error.fault
        assert entry is not None
        return self._fault_in_content(entry, link, text) or (
            self._replay.take(entry) if self._replay else None
        )

    def _fault_in_content(self, entry: Entry, link: Link, text: KeptText | None) -> str | None:
        record = entry.record
        if isinstance(record, Dropped):
            self.report.dropped = dict(Counter(self.report.dropped) + Counter(record.counts))
            if self._replay:
                self._replay.note_missing_evidence()
        if isinstance(record, Damaged):
            return f"record {entry.seq} notes earlier damage: {record.message}"
        if isinstance(record, KeyReplaced):
            last = Checkpoint(self.report.model, entry.seq - 1, link.prev, record.signature)
            if not last.is_signed_by(record.lost):
                return f"the chain up to record {last.seq} is not the one that the lost key signed"
            self.report.lost_keys[record.lost] = last.seq
        if text and not (isinstance(record, Answer | Measured | AuditResult) and record.text == text.hash):
            return f"the text of record {entry.seq} has been altered"
        return None

    def _fault_at_end(self, checkpoint: Checkpoint | None, public_key: str) -> str | None:
        records = self.report.records
        promised = max([checkpoint.seq if checkpoint else 0, *(pin.seq for pin in self._pins)])
        if promised > records:
            return f"record {records + 1} is missing: a checkpoint covers {promised} records"
        if checkpoint is None:
            return f"no signed checkpoint follows record {records}: the end has been cut off"
        if checkpoint.seq < records:
            return f"record {checkpoint.seq + 1} is past the signed checkpoint"
        if public_key in self.report.lost_keys and not checkpoint.is_signed_by(public_key):
            return (
                f"the first {self.report.lost_keys[public_key]} records verify under the given key, "
                "which was then replaced; give the new key, as status shows it, to verify the rest"
            )
        if checkpoint.hash != self.report.head or not checkpoint.is_signed_by(public_key):
            return f"the chain up to record {records} is not the one that the ledger's key signed"
        return None


def verify(
    items: Iterable[Item],
    *,
    public_key: str | None = None,
    pins: Sequence[Checkpoint] = (),
    replay_as: str | None = None,
) -> Verification:
    """`public_key` and `pins` were seen elsewhere. `replay_as` names the installation, for replay."""
    if public_key is not None and not is_public_key(public_key):
        raise InputError("that is no ledger key: give all 44 characters of status.ledger.publicKey")
    checks: dict[str, _ChainCheck] = {}

    def check_of(model: str) -> _ChainCheck:
        if model not in checks:
            checks[model] = _ChainCheck(model, pins, Replay(model, replay_as) if replay_as else None)
        return checks[model]

    seal, faults = None, []
    for item in items:
        if isinstance(item, Unreadable):
            faults.append(item.cause)
            break
        if isinstance(item, Stored):
            check_of(item.model).take(item)
        else:
            seal = item
    signed = {checkpoint.model: checkpoint for checkpoint in (seal.checkpoints if seal else [])}
    key = public_key or (seal.public_key if seal else "")
    for model in {*checks, *signed, *(pin.model for pin in pins)}:
        check_of(model).close(signed.get(model), key)
    reports = [checks[model].report for model in sorted(checks)]
    lost_keys = {lost for report in reports for lost in report.lost_keys}
    if seal and seal.public_key != key and key not in lost_keys:
        faults.append(f"the records claim the key {seal.public_key[:44]!r}, and not the given {key!r}")
    faults += [f"{report.model}: {report.fault}" for report in reports if report.fault]
    faults += [] if faults else _faults_in_seal(seal, key, lost_keys, pins)
    return Verification(not faults, faults, reports, seal.public_key if seal else None)


def _faults_in_seal(
    seal: Seal | None, key: str, lost_keys: set[str], pins: Sequence[Checkpoint]
) -> list[str]:
    if seal is None:
        return ["there are no records and no signed checkpoint"]
    if not all(any(map(pin.is_signed_by, {key, *lost_keys})) for pin in pins):
        return ["the ledger's key is not the one that signed the given checkpoint"]
    models = [checkpoint.model for checkpoint in seal.checkpoints]
    if seal.roster_signature is None and len(models) == 1:
        return []
    if not is_signed(key, roster_claim(models), seal.roster_signature or ""):
        return ["a whole model's records are missing: the signed list of models differs"]
    return []
