"""Lets this process read whatever the API server stores, which is JSON up to 10,000 levels deep.

One object that could not be parsed would fail every list of its kind, and so stop the operator for everyone.
"""

import json
import json.scanner
import sys
from typing import Any

_LEVELS = 11_000


class _Decoder(json.JSONDecoder):
    def decode(self, s: str, *_: Any) -> Any:
        try:
            return super().decode(s)
        except RecursionError:
            # From Python 3.12 on, a parser in C has a fixed limit, which is just short of the API server's.
            slow: Any = json.JSONDecoder()
            slow.scan_once = json.scanner.py_make_scanner(slow)  # type: ignore[attr-defined]
            return slow.decode(s)


def allow_deep_json() -> None:
    """It changes `json.loads` itself, since kopf takes no other parser."""
    frames_a_level = 2 if sys.version_info >= (3, 12) else 1
    sys.setrecursionlimit(max(sys.getrecursionlimit(), frames_a_level * _LEVELS))
    json._default_decoder = _Decoder()  # type: ignore[attr-defined]
