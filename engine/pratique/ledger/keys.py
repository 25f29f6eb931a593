"""The ledger's one secret. It signs, and it keys the digests of callers and prompts."""

import os
import re
from base64 import b64decode, b64encode
from contextlib import suppress
from hashlib import blake2b, sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from pratique.errors import InputError

PSEUDONYM_DIGITS = 12


class KeyMismatch(InputError):
    """The key at hand is not the one with which the ledger was written."""


class LedgerKey:
    def __init__(self, private: Ed25519PrivateKey) -> None:
        self._private = private
        self._keyed = blake2b(key=sha256(b"digests" + private.private_bytes_raw()).digest(), digest_size=12)
        self.public = b64encode(private.public_key().public_bytes_raw()).decode()

    @classmethod
    def generate(cls) -> Self:
        return cls(Ed25519PrivateKey.generate())

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            private = serialization.load_pem_private_key(path.read_bytes(), password=None)
        except FileNotFoundError:
            raise KeyMismatch(f"{path} is missing: a ledger cannot be written without its key") from None
        except (ValueError, TypeError):
            private = None
        if not isinstance(private, Ed25519PrivateKey):
            raise InputError(f"{path} is not an unencrypted Ed25519 private key in PEM form")
        return cls(private)

    @classmethod
    def read_or_create(cls, path: Path) -> Self:
        # Linking a finished file is atomic, so of two processes that start together one key wins.
        with NamedTemporaryFile(dir=path.parent) as draft:
            draft.write(cls.generate().pem())
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, path)
        return cls.read(path)

    def pem(self) -> bytes:
        return self._private.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )

    def sign(self, message: str) -> str:
        return b64encode(self._private.sign(message.encode())).decode()

    def conceal(self, digest: str) -> str:
        """A plain digest can be reversed by guessing; this cannot, without the key."""
        keyed = self._keyed.copy()
        keyed.update(digest.encode())
        return keyed.hexdigest()

    def pseudonym(self, digest: str) -> str:
        """For a caller, a session or a prompt, of which every record has several. It is half as long."""
        return self.conceal(digest)[:PSEUDONYM_DIGITS]


def is_public_key(text: str) -> bool:
    return re.fullmatch("[A-Za-z0-9+/]{43}=", text) is not None


def is_signed(public_key: str, message: str, signature: str) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(b64decode(public_key)).verify(
            b64decode(signature), message.encode()
        )
    except (InvalidSignature, ValueError):
        return False
    return True


def installation_of(public_key: str) -> str:
    """The name by which a readmission statement is bound to one ledger."""
    return sha256(public_key.encode()).hexdigest()[:16]
