"""Says which lines of a segment may hold what a search wants, so that few of them are opened.

A record has a *subject*, the id of the answer that it is or is about, and *labels*, such as `guard:flag`.
The index keeps three bytes of a hash of each. It can therefore be wrong only by giving too much.
"""

import re
from collections.abc import Container, Iterable, Sequence, Set
from functools import lru_cache
from itertools import compress
from struct import unpack
from typing import NamedTuple
from zlib import crc32

import msgspec
from msgspec import Raw, Struct

from pratique.records.judgements import JUDGE
from pratique.records.measurements import Measurement, codes_in

ANSWER = "kind:Answer"
LATER = "kind:later"
"""The label of a deferred measurement, which follows its answer."""
KEY_BYTES = 3
_ANY = 255
"""Stands for a line's labels once a segment has too many different sets of them."""
_MARK = re.compile(b"\1")

Wanted = Sequence[Set[str]]
"""A record must have a label from each of these."""


class Facts(NamedTuple):
    subject: str
    aliases: tuple[str | None, ...]
    """An answer's trace id and request id."""
    labels: tuple[str, ...]

    def has(self, wanted: Wanted) -> bool:
        return not any(group.isdisjoint(self.labels) for group in wanted)


class _Summary(Struct, gc=False):
    kind: str = ""
    id: str = ""
    answer: str = ""
    trace_id: str | None = None
    request_id: str | None = None
    attempt: str | None = None
    fingerprint: str | None = None
    guard: str | None = None
    violations: tuple[str, ...] = ()
    score: int | None = None
    measurements: Raw = Raw(b"null")


_summarise = msgspec.json.Decoder(_Summary).decode
_decode_measurements = msgspec.json.Decoder(list[Measurement] | None).decode


def facts_of(body: str | Raw) -> Facts:
    """Reads them without decoding the whole record. One that cannot be read has none."""
    try:
        record = _summarise(body)
        if record.kind == "Answer":
            labels = _answer_labels(record.guard, record.fingerprint, record.attempt, record.violations)
            return Facts(record.id, (record.trace_id, record.request_id), labels)
        if record.kind == "Judgement":
            return Facts(record.answer, (), (LATER, f"score:{record.score}"))
        if record.kind == "Measured":
            return Facts(record.id, (), _later_labels(_decode_measurements(record.measurements) or []))
    except msgspec.DecodeError:
        pass
    return Facts("", (), ())


@lru_cache(maxsize=1024)
def _answer_labels(
    guard: str | None, fingerprint: str | None, order: str | None, codes: tuple[str, ...]
) -> tuple[str, ...]:
    named = {"guard": guard, "fingerprint": fingerprint, "order": order}
    violations = (f"violation:{code}" for code in (*codes, "any") if codes)
    return ANSWER, *(f"{name}:{value}" for name, value in named.items() if value), *violations


def _later_labels(measurements: list[Measurement]) -> tuple[str, ...]:
    codes = codes_in(measurements)
    scores = (f"score:{each.details.get('score')}" for each in measurements if each.check == JUDGE)
    return LATER, *scores, *(f"found:{code}" for code in (*codes, "any") if codes)


def key_of(label: str) -> bytes:
    return crc32(label.encode()).to_bytes(4)[:KEY_BYTES]


def id_key(name: str) -> bytes:
    return key_of(f"answer:{name}")


@lru_cache(maxsize=1024)
def _keys_of(labels: tuple[str, ...]) -> bytes:
    return b"".join(map(key_of, labels))


def _split(keys: bytes) -> tuple[bytes, ...]:
    return unpack(f"{KEY_BYTES}s" * (len(keys) // KEY_BYTES), keys)


class Index(Struct, array_like=True, gc=False):
    """It is stored as MessagePack, in which the database can look for a key as it stands."""

    label_sets: list[bytes] = []
    """The keys of each different set of labels."""
    sets: bytes = b""
    """For each line, which of those it has."""
    subjects: bytes = b""
    """For each line, its subject's key."""
    others: bytes = b""
    """The keys of aliases, and of the labels for which `label_sets` had no room."""
    frame_lines: list[int] = []
    frame_bytes: list[int] = []
    """For each frame of the compressed segment, the lines and the bytes up to its end."""

    def add(self, bodies: Iterable[str | Raw]) -> None:
        numbers = {keys: number for number, keys in enumerate(self.label_sets)}
        sets, subjects, others = bytearray(), [], set[bytes]()
        for subject, aliases, labels in map(facts_of, bodies):
            keys = _keys_of(labels)
            number = numbers.setdefault(keys, len(numbers))
            if number >= _ANY:
                others.update(_split(keys))
            sets.append(min(number, _ANY))
            subjects.append(id_key(subject))
            others.update(map(id_key, filter(None, aliases)))
        self.label_sets = list(numbers)[:_ANY]
        self.sets += sets
        self.subjects += b"".join(subjects)
        self.others += b"".join(sorted(others))

    def subjects_of(self, lines: list[int]) -> list[bytes]:
        subjects, size = self.subjects, KEY_BYTES
        return [subjects[line * size : line * size + size] for line in lines]

    def about(self, lines: list[int], keys: Container[bytes]) -> list[int]:
        """Those of the lines whose subjects have one of the keys."""
        return [*compress(lines, map(keys.__contains__, self.subjects_of(lines)))]


class Filter(dict[bytes, bool]):
    """Remembers which sets of labels it takes, since the segments of a chain have much the same ones."""

    def __init__(self, wanted: Wanted) -> None:
        self.wanted = wanted
        self._groups = [set(map(key_of, group)) for group in wanted]

    def __missing__(self, keys: bytes) -> bool:
        is_taken = self[keys] = not any(group.isdisjoint(_split(keys)) for group in self._groups)
        return is_taken

    def may_take(self, index: Index) -> bool:
        return len(index.label_sets) >= _ANY or any(map(self.__getitem__, index.label_sets))

    def lines(self, index: Index, start: int, stop: int) -> list[int]:
        """The lines in that range that may have the labels, last first."""
        taken = bytes(map(self.__getitem__, index.label_sets)).ljust(256, b"\1")
        return [*map(re.Match.start, _MARK.finditer(index.sets.translate(taken), start, stop))][::-1]


_decode = msgspec.msgpack.Decoder(Index).decode


def read(stored: bytes) -> Index | None:
    """An index follows from its segment, so one that cannot be read is made again from that."""
    try:
        return _decode(stored)
    except msgspec.DecodeError:
        return None
