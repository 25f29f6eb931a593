"""Keeps sealed segments in S3-compatible storage. The usual AWS_* variables give the endpoint and keys."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pratique.errors import InputError
from pratique.ledger.storage.database import StorageError

if TYPE_CHECKING:
    from obstore.store import S3Store


class NotInArchive(StorageError):
    """An object that the ledger put in the archive is no longer there."""


class Archive:
    """`url` is `s3://BUCKET` or `s3://BUCKET/PREFIX`. Segments move there once they are `after_days` old."""

    def __init__(self, url: str, after_days: float) -> None:
        parts = urlsplit(url)
        if parts.scheme != "s3" or not parts.netloc:
            raise InputError(f"an archive is named as s3://BUCKET/PREFIX, not {url!r}")
        self._url = url.rstrip("/")
        self.after_days = after_days

    def put(self, folder: str, first: int, last_hash: str, body: bytes) -> str:
        """Returns the object's URL. The hash keeps a ledger restored from a backup from overwriting one."""
        location = f"{self._url}/{folder}/{first:016}-{last_hash[:16]}.jsonl.zst"
        with _reaching(location) as (store, path):
            store.put(path, body)
        return location

    def delete_through(self, folder: str, seq: int) -> None:
        """Deletes the objects that begin at or before that record, whichever run left them."""
        with _reaching(f"{self._url}/{folder}") as (store, prefix):
            for page in store.list(prefix):
                expired = [each["path"] for each in page if each["path"] < f"{prefix}/{seq + 1:016}"]
                if expired:
                    store.delete(expired)
                if len(expired) < len(page):
                    return


def fetch(location: str) -> bytes:
    with _reaching(location) as (store, path):
        return bytes(store.get(path).bytes())


@contextmanager
def _reaching(location: str) -> Iterator[tuple["S3Store", str]]:
    from obstore.exceptions import BaseError

    if not any(name.startswith("AWS_") for name in os.environ):
        # The library would ask the cloud's metadata address for keys, and report only that.
        raise StorageError(f"{location} is in the archive: set the AWS_* variables that the ledger is given")
    parts = urlsplit(location)
    try:
        yield _store(parts.netloc), parts.path.lstrip("/")
    except FileNotFoundError as error:
        if "NoSuchBucket" in str(error):  # That is more likely a wrong endpoint than a loss.
            raise StorageError(f"{location}: there is no such bucket") from error
        raise NotInArchive(f"{location} is missing from the archive") from error
    except BaseError as error:
        raise StorageError(f"{location}: {str(error).splitlines()[0]}") from error


@lru_cache
def _store(bucket: str) -> "S3Store":
    from obstore.store import S3Store

    return S3Store(
        bucket,
        client_options={"allow_http": True},
        retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=20)},
    )
