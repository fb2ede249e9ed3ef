"""Uploaded files: storing them with their hashes, and reading documents from them."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PureWindowsPath
from typing import Any, TypeVar

from django.conf import settings
from django.core.files import File

from core import outages
from core.documents import Document
from core.errors import DomainError
from core.models import StoredFile

logger = logging.getLogger(__name__)
D = TypeVar("D", bound=Document)


def size_in_words(size: int) -> str:
    """Decimal units, as the limits are stated."""
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if size >= scale:
            return f"{size / scale:,.1f}".removesuffix(".0") + f" {unit}"
    return f"{size} bytes"


def upload_too_large() -> str:
    limit = size_in_words(settings.MAX_UPLOAD_BYTES)
    return f"This upload is over the limit of {limit}. Send smaller files, or fewer at a time."


@contextmanager
def stored(
    upload: File[Any], *, max_bytes: int | None = None, field: str = "file"
) -> Iterator[StoredFile]:
    """Write the bytes and yield an unsaved row, for the caller to save in its transaction.

    Open this outside the transaction, which then holds no lock during file work. If the block
    fails, the bytes are removed again.
    """
    # The Windows flavour splits on both kinds of slash.
    name = "".join(filter(str.isprintable, PureWindowsPath(upload.name or "").name)) or "file"
    if not upload.size:
        raise DomainError.at(field, f"{name} is empty.")
    if max_bytes is not None and upload.size > max_bytes:
        sizes = f"{size_in_words(upload.size)}, over the limit of {size_in_words(max_bytes)}"
        raise DomainError.at(field, f"{name} is {sizes}.")
    digest = hashlib.sha256()
    for chunk in upload.chunks():
        digest.update(chunk)
    row = StoredFile(name=name[-255:], size=upload.size, sha256=digest.hexdigest())
    try:
        row.content.save("file", upload, save=False)
    except OSError as error:
        raise DomainError.at(field, not_stored(name, error)) from error
    try:
        yield row
    except outages.DATABASE_ERRORS as error:
        # The commit may have gone through before the connection broke. Spare bytes do no harm.
        if outages.is_full_disk(error):
            _remove(row)
        raise
    except BaseException:
        _remove(row)
        raise


def not_stored(name: str, error: OSError) -> str:
    """Log the failure for the operator, and put it in words for the sender."""
    logger.error("A file could not be stored: %s", error.__cause__ or error)
    cause = outages.FULL if outages.is_full_disk(error) else error.strerror
    return f"{name} could not be stored: {cause}. Tell whoever runs Tengate, then send it again."


def _remove(row: StoredFile) -> None:
    with suppress(OSError):
        row.content.delete(save=False)


def yaml_limits() -> dict[str, int]:
    return {
        "max_bytes": settings.MAX_BODY_BYTES,
        "max_depth": settings.MAX_BODY_DEPTH,
        "max_text": settings.MAX_TEXT_CHARACTERS,
    }


def read_yaml(upload: File[Any], kind: type[D], *, field: str = "file") -> D:
    """An uploaded document, within the installation's limits. A refusal belongs to `field`."""
    try:
        return kind.from_yaml(upload.read(settings.MAX_BODY_BYTES + 1), **yaml_limits())
    except DomainError as error:
        raise DomainError.at(field, error.message) from error
