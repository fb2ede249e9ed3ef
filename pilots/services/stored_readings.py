"""Loads a delivery's measurements compactly, because judging holds them all in memory."""

import json
from collections.abc import Iterator
from itertools import islice

from django.db.models import TextField
from django.db.models.functions import Cast

import inspection
from pilots.models import Delivery
from pilots.rules.readings import StoredReading
from pilots.services.measuring import ROWS_A_WRITE


def load(delivery: Delivery) -> Iterator[StoredReading]:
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
            yield StoredReading(pk, batch, name, listed_as, own, video, filmed)


Stored = StoredReading
