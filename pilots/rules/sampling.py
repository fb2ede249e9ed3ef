"""The seeded, stratified draw. Its results are on signed records, so it must never change."""

import hashlib
from collections.abc import Iterable, Sequence
from decimal import Decimal
from math import ceil
from typing import NamedTuple

MOST_CHOICES = 9


class Candidate(NamedTuple):
    id: str
    #: Site, operator and rig.
    stratum: tuple[str, ...]


def rank(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()


def size(population: int, share: Decimal) -> int:
    return ceil(population * share)


def draw(candidates: Iterable[Candidate], count: int, *, seed: str, manifest: str) -> list[str]:
    """The ids of `count` candidates: in each stratum, its share of those that rank first.

    Shares are rounded along a running total from a seeded start. That gives every candidate the
    same chance, also where there are more strata than places.
    """
    strata: dict[tuple[str, ...], list[str]] = {}
    for candidate in candidates:
        strata.setdefault(candidate.stratum, []).append(candidate.id)
    population = sum(map(len, strata.values()))
    if not population or count <= 0:
        return []
    carried = int(rank(seed, manifest), 16) % population
    drawn: list[str] = []
    for _, members in sorted(strata.items()):
        places, carried = divmod(carried + len(members) * count, population)
        drawn += sorted(members, key=lambda name: rank(seed, manifest, name))[:places]
    return drawn


def choices(label: str, labels: Sequence[str], key: str) -> list[str]:
    """`label` hidden among those of other episodes, for a delivery with too many to list.

    Common labels are picked more often, or the commonest choice would give the answer away.
    """
    found = {label} - {""}
    for attempt in range(5 * MOST_CHOICES):
        if len(found) < MOST_CHOICES:
            found.add(labels[int(rank(key, attempt), 16) % len(labels)])
    return sorted(found)
