"""A delivery's measurements in memory, which judging needs all at once, and so keeps small."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast

import inspection
from pilots.models import Delivery
from pilots.services.measuring import ROWS_A_WRITE


@dataclass(slots=True)
class Stored:
    pk: int
    batch: int
    name: str
    entry: inspection.Entry
    rows: dict[str, Any]
    video: dict[str, Any] | None
    filmed: bool


def load(delivery: Delivery) -> Iterator[Stored]:
    """In the order of delivery, without the findings and the readers' notes of where files lie."""
    measured = delivery.episodes.kept().filter(reading__rows__isnull=False)
    texts = [Cast(f"reading__{name}", TextField()) for name in ("entry", "rows", "video")]
    found = measured.values_list("pk", "batch__number", "name", "reading__filmed", *texts)
    rows = found.iterator(ROWS_A_WRITE)
    names: dict[tuple[str, ...], list[str]] = {}
    while part := list(islice(rows, ROWS_A_WRITE)):
        # Parsed as one document, the episodes share the strings of their keys.
        listed = ",".join(f"[{entry},{own},{video or 'null'}]" for *_, entry, own, video in part)
        for (pk, batch, name, filmed, *_), parsed in zip(
            part, json.loads(f"[{listed}]"), strict=True
        ):
            entry, own, video = parsed
            for stream in filter(None, (own.get("state"), own.get("action"))):
                stream["names"] = names.setdefault(tuple(stream["names"]), stream["names"])
            listed_as = inspection.Entry.from_json(entry | {"source": {}})
            yield Stored(pk, batch, name, listed_as, own, video, filmed)
