"""Changes to a rubric: the editor's commands, and which marks an amendment puts in doubt."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import count

from core.documents import plain
from core.errors import DomainError
from scorecards.rules.rubric import MAX_CRITERIA, PRICE, SCALE, Criterion, Rubric

GENERAL_LEVELS = [
    "Nothing is offered or said.",
    "It is claimed, with no figure or document.",
    "A figure or document is given, and falls short of the spec.",
    "The stated figures meet the spec.",
    "As 3, with documents or samples that support them.",
    "As 4, and confirmed independently or in our own checks.",
]


def with_anchors(rubric: Rubric, best: Decimal | None, worst: Decimal | None) -> Rubric:
    return rubric.model_copy(update={"best_price": best, "worst_price": worst})


def with_new_criterion(rubric: Rubric, *, taken: set[str]) -> Rubric:
    """`taken` are keys of earlier versions, whose marks must not pass to the new criterion."""
    if len(rubric.criteria) >= MAX_CRITERIA:
        raise DomainError(f"A rubric has at most {MAX_CRITERIA} criteria.")
    used = taken | {item.key for item in rubric.criteria}
    key = next(key for number in count(1) if (key := f"own_{number}") not in used)
    added = Criterion(key=key, name="", weight=Decimal(0), levels=GENERAL_LEVELS)
    return rubric.model_copy(update={"criteria": [*rubric.criteria, added]})


def without(rubric: Rubric, key: str) -> Rubric:
    kept = [item for item in rubric.criteria if item.key != key]
    if not kept:
        raise DomainError("A rubric needs a criterion.")
    return rubric.model_copy(update={"criteria": kept})


def scaled(rubric: Rubric) -> Rubric:
    """Weights in tenths that make exactly 100; spare tenths go to the largest remainders."""
    if not rubric.total_weight:
        raise DomainError("Give a criterion some weight first.")
    shares = {
        k: 1000 * Fraction(w) / Fraction(rubric.total_weight) for k, w in rubric.weights.items()
    }
    tenths = {key: int(share) for key, share in shares.items()}
    for key in sorted(shares, key=lambda key: -(shares[key] % 1))[: 1000 - sum(tenths.values())]:
        tenths[key] += 1
    criteria = [
        item.model_copy(update={"weight": Decimal(tenths[item.key]) / 10}) if item.applies else item
        for item in rubric.criteria
    ]
    return rubric.model_copy(update={"criteria": criteria})


@dataclass(frozen=True)
class RubricChange:
    #: Changes that always count as an amendment. For changed words, the lead decides.
    substance: list[str]
    wording: list[str]
    #: Keys of the criteria whose marks rested on what changed. No mark rests on a weight.
    stale: list[str]


def reach(old: Rubric, new: Rubric) -> RubricChange:
    substance, wording, stale = [], [], set()
    for item in new.scored:
        before = old.criterion(item.key)
        if before is None:
            substance.append(f"{item.name} was added with a weight of {plain(item.weight)}")
            stale.add(item.key)
            continue
        if before.weight != item.weight:
            substance.append(f"{item.name} weighs {plain(item.weight)}, not {plain(before.weight)}")
        if before.knock_out != item.knock_out:
            level = f"a knock-out under {item.knock_out}" if item.knock_out else "no knock-out"
            substance.append(f"{item.name} now has {level}")
            stale.add(item.key)
        if before.name != item.name:
            wording.append(f"{before.name} is now called {item.name}")
            stale.add(item.key)
        if marks := [str(mark) for mark in SCALE if before.levels[mark] != item.levels[mark]]:
            wording.append(f"{item.name} has new words for mark {', '.join(marks)}")
            stale.add(item.key)
    substance += [f"{x.name} is no longer scored" for x in old.scored if not new.criterion(x.key)]
    if (old.best_price, old.worst_price) != (new.best_price, new.worst_price):
        substance.append("the price anchors changed")
        stale.add(PRICE)
    if old.notes_required != new.notes_required:
        substance.append(
            f"a note is {'now' if new.notes_required else 'no longer'} needed with every mark"
        )
    return RubricChange(substance, wording, sorted(stale))


# Released names.
Reach = RubricChange
