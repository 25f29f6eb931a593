"""Reads an event without parsing it, when it differs from the one before only in its text."""

import re
from typing import Self

import msgspec

_decode = msgspec.json.Decoder(str).decode
# Counters, clocks and padding change from one event to the next, and hold nothing that the model wrote.
_CHANGING = re.compile(rb'"(?:sequence_number": ?\d+|(?:obfuscation|created_at)": ?"[\w:.+-]*")')
_NO_USAGE = re.compile(rb', ?"usage": ?null')


class Template(msgspec.Struct, gc=False):
    """The bytes on either side of an event's text, up to and including its quotes."""

    before: bytes
    after: bytes
    """It ends as every event does, so a piece of the stream that fits the template is one whole event."""
    changes: bool
    extra: bytes
    """A field that only the sidecar asked for, to be cut out of each event."""

    @classmethod
    def of(cls, event: bytes, text: str, has_extra: bool) -> Self | None:
        """Returns `None` unless there is just one place where the text can stand."""
        steady, changes = _CHANGING.subn(b"", event)
        sides = steady.split(b'"%b"' % text.encode())
        extras = _NO_USAGE.findall(event) if has_extra else [b""]
        if len(sides) != 2 or len(extras) != 1 or b"\\" in event:
            return None
        return cls(sides[0] + b'"', b'"' + sides[1], changes > 0, extras[0])

    def text_in(self, event: bytes) -> str | None:
        if self.changes:
            event = _CHANGING.sub(b"", event)
        if not (event.startswith(self.before) and event.endswith(self.after)):
            return None
        try:
            return _decode(event[len(self.before) - 1 : 1 - len(self.after)])
        except ValueError:
            return None
