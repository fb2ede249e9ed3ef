"""Keeps the pairs that judging finds, and decides which episodes are repeats."""

from collections.abc import Iterable, Sequence

import inspection
from pilots.models import CopyPair, Delivery, Episode
from pilots.rules import judgement
from pilots.rules.readings import StoredReading
from pilots.selectors import copies
from pilots.services import chunks


class Comparison:
    """One judging of a delivery, against itself and what came before it."""

    def __init__(self, delivery: Delivery) -> None:
        earlier = list(copies.earlier_sketches(delivery))
        self.earlier = [sketch for _, sketch in earlier]
        self._keys = {sketch.id: pk for pk, sketch in earlier}
        paid = copies.paid_for(delivery).exclude(fingerprint="")
        self._paid = set(paid.values_list("fingerprint", flat=True))
        self._enforced = copies.CHECK in delivery.plan.enforced
        self._stored = CopyPair.objects.filter(episode__delivery=delivery).in_bulk()
        self._found: dict[int, CopyPair] = {}

    def add(self, readings: Sequence[StoredReading], report: inspection.Report) -> None:
        keys = self._keys | {reading.entry.id: reading.pk for reading in readings}
        for reading, result in zip(readings, report.episodes, strict=True):
            if result.pair:
                found = result.pair.to_json()
                original = keys.get(found.pop("original"), reading.pk)
                pair = CopyPair(episode_id=reading.pk, original_id=original, found=found)
                # A ruling clears it of being a copy of that episode, not of any other.
                if (before := self._stored.get(reading.pk)) and before.original_id == original:
                    pair.cleared = before.cleared
                self._found[reading.pk] = pair

    def is_repeat(self, key: int, result: inspection.EpisodeResult) -> bool:
        cleared = key in self._found and self._found[key].cleared
        return judgement.is_repeat(result, self._paid, excusable=cleared or not self._enforced)

    def changed(self, keys: Iterable[int]) -> list[int]:
        return [
            key for key in keys if _facts(self._stored.get(key)) != _facts(self._found.get(key))
        ]

    def save(self, keys: Sequence[int]) -> None:
        CopyPair.objects.filter(pk__in=keys).delete()
        CopyPair.objects.bulk_create(self._found[key] for key in keys if key in self._found)


def _facts(pair: CopyPair | None) -> object:
    return (pair.original_id, pair.found) if pair else None


def clear(episode: Episode) -> None:
    """As part of a ruling on an altered copy, which then takes the place of its being a repeat."""
    CopyPair.objects.filter(episode=episode).update(cleared=True)
    Episode.objects.filter(pk=episode.pk).update(
        checked=Episode.Status.REJECTED, failed=copies.CHECK
    )
    # A judging that is under way has not seen this.
    if episode.delivery.is_inspecting:
        chunks.judge_again(episode.delivery)


def may_change(other: Delivery, lot: Delivery) -> bool:
    """Whether another open lot's altered copies depend on what has just happened to `lot`."""
    if lot.state == Delivery.State.ACCEPTED:
        # Either may have been judged before the other's data came.
        recorded = lot.episodes.filter(reading__isnull=False)
        return copies.CHECK in other.checks and recorded.exists()
    return copies.pairs(other).filter(original__delivery=lot).exists()
