"""What a backup says of itself, and where in the zip each thing lies."""

import json
import re
from datetime import datetime
from typing import Annotated, Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import pydantic

from core.errors import DomainError

NAME = "tengate-backup.json"
FORMAT = 1
MAX_BYTES = 64_000_000


def stays_inside(name: str) -> str:
    if {"", ".", ".."} & set(name.split("/")) or re.search(r"[\\\0]", name):
        raise DomainError(f"The backup holds the path {name!r}, which leads outside its folder.")
    return name


Inside = Annotated[str, pydantic.AfterValidator(stays_inside)]


class Table(pydantic.BaseModel):
    columns: list[str]
    rows: int


class Manifest(pydantic.BaseModel):
    format: Literal[1] = 1
    version: str
    made_at: datetime
    database: str
    migrations: list[str]
    tables: dict[str, Table]
    #: By their names in the file storage.
    files: list[Inside]
    #: Each a file or a folder, by its path under `deliveries/`.
    deliveries: list[Inside]
    #: By their paths under `keys/`.
    keys: list[Inside]
    #: What the installation had already lost, in words.
    missing: list[str]
    #: The batches whose recordings lie elsewhere or were left out on request, in words.
    left_out: list[str]

    @property
    def members(self) -> list[str]:
        return [
            *map(table_member, self.tables),
            *map(file_member, self.files),
            *map(delivery_member, self.deliveries),
            *map(key_member, self.keys),
        ]

    def summary(self) -> dict[str, object]:
        return {
            "format": self.format,
            "version": self.version,
            "made_at": self.made_at.isoformat(),
            "rows": sum(table.rows for table in self.tables.values()),
            "files": len(self.files),
            "deliveries": len(self.deliveries),
            "missing": self.missing,
            "left_out": self.left_out,
        }

    def in_words(self) -> str:
        counts = "rows: {rows:,}, stored files: {files:,}, uploaded batches: {deliveries:,}"
        return counts.format_map(self.summary())


def table_member(label: str) -> str:
    return f"tables/{label}.jsonl"


def file_member(name: str) -> str:
    return f"files/{name}"


def delivery_member(path: str) -> str:
    return f"deliveries/{path}.tar"


def key_member(name: str) -> str:
    return f"keys/{name}"


def read(archive: ZipFile) -> Manifest:
    present = set(archive.namelist())
    if NAME not in present:
        raise DomainError("This zip is not a backup of Tengate.")
    methods = (ZIP_STORED, ZIP_DEFLATED)
    if any(it.compress_type not in methods or it.header_offset < 0 for it in archive.infolist()):
        raise DomainError("The backup is damaged, or was packed again in another way.")
    with archive.open(NAME) as source:
        stated = json.loads(source.read(MAX_BYTES))
    if stated["format"] > FORMAT:
        raise DomainError(
            f"The backup has format {stated['format']}, from a later version of Tengate. "
            "Upgrade, then try again."
        )
    manifest = Manifest.model_validate(stated)
    if absent := set(manifest.members) - present:
        raise DomainError(f"The backup is damaged: it lacks {min(absent)!r}.")
    return manifest
