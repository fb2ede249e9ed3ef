"""Narrows a listing to the episodes that were drawn. The others are absent, and are no fault."""

from dataclasses import replace
from typing import NamedTuple

from inspection.steps.listing import Delivery


class Sample(NamedTuple):
    #: The ids of those drawn.
    episodes: list[str]
    #: How many the whole dataset lists.
    total: int

    def __str__(self) -> str:
        return f"a sample of {len(self.episodes):,} of {self.total:,} episodes"


def narrowed(delivery: Delivery, sample: Sample | None) -> Delivery:
    if sample is None:
        return delivery
    drawn = set(sample.episodes)
    kept = (entry for entry in delivery.episodes if entry.id in drawn)
    note = f"This is {sample}, drawn at random. The figures describe the sample alone."
    claims = {"episodes": None, "frames": None, "notes": [note, *delivery.declared["notes"]]}
    return replace(
        delivery,
        episodes=[replace(entry, index=index) for index, entry in enumerate(kept)],
        declared=delivery.declared | claims,
    )
