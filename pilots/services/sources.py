"""Deliveries that lie elsewhere: in a folder on the server, in a bucket, or on the Hub."""

import re
import shutil
import uuid
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from django.conf import settings

from core.errors import DomainError
from inspection.errors import cause
from inspection.files import archives
from inspection.hub import addresses
from pilots.models import Batch
from pilots.services import hub

#: How the Hub's own tools name a dataset. It is no folder, since a folder's path must be absolute.
HUB_NAME = re.compile(f"{addresses.NAME}/{addresses.NAME}(@.+)?")


class S3Object(NamedTuple):
    key: str
    size: int
    etag: str


def located(location: str, token: str = "", sample: int | None = None) -> dict[str, Any]:
    """The fields of a batch or a check for what was typed. It may ask the Hub."""
    if HUB_NAME.fullmatch(location) and not addresses.is_link(location):
        if not settings.DELIVERY_HUB:
            raise DomainError.at(
                "location",
                "For a folder, give its full path. For a dataset on the Hugging Face Hub, an "
                "administrator must first set TENGATE_DELIVERY_HUB.",
            )
        location = f"hf://datasets/{location}"
    if addresses.is_link(location):
        return hub.pinned(location, token, sample)
    if sample:
        raise DomainError.at("sample", "Only a dataset on the Hub can be sampled.")
    if location.startswith("s3://"):
        name = allowed_prefix(location)
        if name.lower().removesuffix("/").endswith(archives.SUFFIXES):
            name = name.removesuffix("/")
        return {"source": Batch.Source.S3, "name": name}
    path = str(allowed_folder(location))
    return {"source": Batch.Source.FOLDER, "name": path[-1000:], "path": path}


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
    """Copy a prefix's objects, or the one that `address` names, into the folder `target`.

    A file that an earlier attempt copied whole is kept.
    """
    from botocore.exceptions import BotoCoreError, ClientError

    bucket, _, prefix = allowed_prefix(address).removeprefix("s3://").partition("/")
    target.mkdir(parents=True, exist_ok=True)
    try:
        with closing(_client()) as client:
            objects = _objects(client, bucket, prefix)
            if not objects:
                raise DomainError(f"There is nothing under {address}.")
            for done, (name, each) in enumerate(objects.items()):
                local = target / name
                if local.is_file() and local.stat().st_size == each.size:
                    continue
                progress(done, len(objects), f"Copying file {done + 1:,} of {len(objects):,}")
                local.parent.mkdir(parents=True, exist_ok=True)
                partial = target.parent / f"{uuid.uuid4().hex}.part"
                body = client.get_object(Bucket=bucket, Key=each.key)["Body"]
                with closing(body), partial.open("wb") as copy:
                    shutil.copyfileobj(body, copy, 1 << 23)
                partial.replace(local)
    except (BotoCoreError, ClientError, OSError, ValueError) as error:
        raise DomainError(f"{address} could not be copied: {cause(error)}.") from error
    return target


def _objects(client: Any, bucket: str, prefix: str) -> dict[PurePosixPath, S3Object]:
    pages = client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix)
    found = local_names(prefix, [each for page in pages for each in _listed(page)])
    if found or not (key := prefix.removesuffix("/")):
        return found
    first = _listed(client.list_objects_v2(Bucket=bucket, Prefix=key, MaxKeys=1))
    folder = key[: key.rfind("/") + 1]
    return local_names(folder, [each for each in first if each.key == key and each.size])


def _listed(page: dict[str, Any]) -> list[S3Object]:
    return [S3Object(o["Key"], o["Size"], o.get("ETag", "")) for o in page.get("Contents", [])]


def local_names(prefix: str, objects: Iterable[S3Object]) -> dict[PurePosixPath, S3Object]:
    """Where each object goes on disk. Keys are free text: `a//b`, `a/b` and `a` may all exist.

    Empty markers of folders are left out, and so is a second key for the same name and content.
    Any other object whose name is taken gets a number, so that none is lost.
    """
    named = []
    # The shortest key for a name is the one without doubled slashes, and keeps that name.
    for each in sorted(objects, key=lambda each: (len(each.key), each.key)):
        name = PurePosixPath(each.key.removeprefix(prefix).lstrip("/"))
        if ".." in name.parts:
            raise DomainError(f"The key {each.key} leads outside the delivery.")
        if name.parts and not each.key.endswith("/"):
            named.append((name, each))
    folders = {folder for name, _ in named for folder in name.parents}
    wanted = folders | {name for name, _ in named}
    files: dict[PurePosixPath, S3Object] = {}
    for name, each in named:
        other = files.get(name)
        if (name in folders and not each.size) or (other and each.etag and other.etag == each.etag):
            continue
        if other or name in folders:
            numbered = (name.with_stem(f"{name.stem} ({number})") for number in count(2))
            name = next(free for free in numbered if free not in wanted and free not in files)
        files[name] = each
    return files


def _client() -> Any:
    """Credentials and region are always explicit, so that the client asks no metadata service."""
    import boto3
    from botocore import UNSIGNED
    from botocore.config import Config

    key, endpoint = settings.DELIVERY_S3_ACCESS_KEY, settings.DELIVERY_S3_ENDPOINT
    if endpoint and "://" not in endpoint:
        endpoint = f"https://{endpoint}"
    return boto3.Session().client(
        "s3",
        region_name=settings.DELIVERY_S3_REGION,
        endpoint_url=endpoint or None,
        aws_access_key_id=key or None,
        aws_secret_access_key=settings.DELIVERY_S3_SECRET_KEY if key else None,
        config=Config(signature_version="s3v4" if key else UNSIGNED, defaults_mode="legacy"),
    )
