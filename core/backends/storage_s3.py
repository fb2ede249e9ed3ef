"""Stored files in an S3 bucket."""

import errno
from collections.abc import Callable
from functools import wraps
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from s3transfer.exceptions import RetriesExceededError
from storages.backends.s3 import S3Storage

from core.outages import StoreUnavailable


def _as_on_a_disk(method: Callable[..., Any]) -> Callable[..., Any]:
    """Every failure is an OSError, so that no caller needs to know where files are kept."""

    @wraps(method)
    def translated(*args: Any, **kwargs: Any) -> Any:
        try:
            return method(*args, **kwargs)
        except ClientError as error:
            code = error.response.get("Error", {}).get("Code")
            raise StoreUnavailable(errno.EIO, f"the file store answered “{code}”") from error
        except (Boto3Error, BotoCoreError, RetriesExceededError) as error:
            raise StoreUnavailable(errno.EIO, "the file store cannot be reached") from error

    return translated


class Bucket(S3Storage):
    file_overwrite = False
    # By default a file that is read stays in memory, whatever its size.
    max_memory_size = 2_500_000
    # By default a request would wait minutes for a store that is down.
    client_config = Config(
        connect_timeout=3,
        read_timeout=30,
        retries={"mode": "standard", "total_max_attempts": 2},
        # Not every S3 service knows the newer checksums, and each file has its SHA-256.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )

    @_as_on_a_disk
    def _open(self, name: str, mode: str = "rb") -> Any:
        # Opening it again fetches it now, so that a failure comes before a response has begun.
        return super()._open(name, mode).open()

    _save = _as_on_a_disk(S3Storage._save)
    delete = _as_on_a_disk(S3Storage.delete)
    exists = _as_on_a_disk(S3Storage.exists)
    get_modified_time = _as_on_a_disk(S3Storage.get_modified_time)
    listdir = _as_on_a_disk(S3Storage.listdir)
    size = _as_on_a_disk(S3Storage.size)
