"""Deliveries that lie elsewhere: a folder on the server, or a prefix in a bucket."""

import os
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from django.conf import settings

from core.errors import DomainError
from inspection.errors import cause


def allowed_folder(name: str) -> Path:
    """Links are followed first, so that none leads out of the roots."""
    roots = [root.resolve() for root in settings.DELIVERY_ROOTS]
    if not roots:
        raise DomainError.at(
            "location", "No folder is allowed. An administrator sets TENGATE_DELIVERY_ROOTS."
        )
    try:
        path = Path(name).resolve()
        if not Path(name).is_absolute() or not any(map(path.is_relative_to, roots)):
            allowed = ", ".join(map(str, roots))
            raise DomainError.at("location", f"Give a folder within {allowed}.")
        if not path.is_dir():
            raise DomainError.at("location", f"{name} is not a folder on the server.")
    except (OSError, ValueError, RuntimeError) as error:
        raise DomainError.at("location", f"{name} cannot be read: {cause(error)}.") from error
    return path


def allowed_prefix(address: str) -> str:
    roots = [root.rstrip("/") + "/" for root in settings.DELIVERY_S3_PREFIXES]
    if not roots:
        raise DomainError.at(
            "location", "No bucket is allowed. An administrator sets TENGATE_DELIVERY_S3_PREFIXES."
        )
    address = address.rstrip("/") + "/"
    if not address.startswith(tuple(roots)) or {".", ".."} & set(address.split("/")):
        raise DomainError.at("location", f"Give a prefix within {', '.join(roots)}.")
    return address


def copy_from_s3(address: str, target: Path, progress: Callable[[int, int, str], None]) -> Path:
    """A file that an earlier attempt copied whole is kept."""
    from pyarrow import fs

    prefix = allowed_prefix(address).removeprefix("s3://")
    target.mkdir(parents=True, exist_ok=True)
    try:
        store = _store()
        found = store.get_file_info(fs.FileSelector(prefix.rstrip("/"), recursive=True))
        files = [info for info in found if info.is_file]
        for done, info in enumerate(files):
            name = PurePosixPath(info.path.removeprefix(prefix))
            if name.is_absolute() or ".." in name.parts:
                raise DomainError(f"The key {info.path} leads outside the delivery.")
            local = target / name
            if local.is_file() and local.stat().st_size == info.size:
                continue
            progress(done, len(files), f"Copying file {done + 1:,} of {len(files):,}")
            local.parent.mkdir(parents=True, exist_ok=True)
            partial = target.parent / f"{uuid.uuid4().hex}.part"
            with store.open_input_stream(info.path, None) as source, partial.open("wb") as copy:
                shutil.copyfileobj(source, copy, 1 << 23)
            partial.replace(local)
    except FileNotFoundError as error:
        raise DomainError(f"There is nothing under {address}.") from error
    except OSError as error:
        raise DomainError(f"{address} could not be copied: {cause(error)}.") from error
    return target


def _store() -> Any:
    """Credentials and region are always explicit, so that the client asks no metadata service."""
    from pyarrow import fs

    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    key, secret = settings.DELIVERY_S3_ACCESS_KEY, settings.DELIVERY_S3_SECRET_KEY
    return fs.S3FileSystem(
        region=settings.DELIVERY_S3_REGION,
        endpoint_override=settings.DELIVERY_S3_ENDPOINT or None,
        **({"access_key": key, "secret_key": secret} if key else {"anonymous": True}),
    )
