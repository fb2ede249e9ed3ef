"""The yield through six stages, and what a unit costs at each depth."""

from collections.abc import Mapping
from decimal import Decimal
from math import prod

from core.documents import Document, Number
from core.errors import DomainError
from pilots.rules.evidence import Count
from pilots.rules.tally import Tally
from sheets import Column, Fault, SheetError, Table

STAGES = {
    "capture": ("Capture", "The equipment worked and the task was done"),
    "synchronisation": ("Synchronisation", "The streams line up"),
    "perception": ("Perception", "Hands and objects can be tracked"),
    "reconstruction": ("Reconstruction", "Geometry can be recovered"),
    "interaction": ("Interaction", "Contact and state can be trusted"),
    "robot_ready": ("Robot-ready", "It survives retargeting and simulation"),
}
#: Checks and review fill the first two.
COUNTED = list(STAGES)[2:]
PLACES = {
    "device": "On the device, while recording",
    "upload": "At upload",
    "processing": "After processing",
    "none": "Nowhere before delivery",
}
MOST_COUNT = 10**9
COLUMNS = (
    Column("stage", "choice", choices={key: [STAGES[key][0]] for key in COUNTED}, unique=True),
    Column("in", "integer", aliases=["went_in", "count_in"], minimum=1),
    Column("out", "integer", aliases=["came_out", "count_out"], minimum=0),
)


class YieldStage(Document):
    key: str
    name: str
    meaning: str
    #: None is not measured, and is never taken for 100%.
    rate: Number | None
    #: The share of the recorded hours that is left, while every stage so far is measured.
    left: Number | None


class YieldTree(Document):
    stages: tuple[YieldStage, ...]
    #: The product of the measured stages: the end-to-end yield, or else its ceiling.
    product: Number | None
    is_complete: bool
    worst: str | None


class UnitCost(Document):
    unit: str
    amount: Number | None
    note: str = ""


def tree(rates: Mapping[str, Decimal]) -> YieldTree:
    left: Decimal | None = Decimal(1)
    stages = []
    for key, (name, meaning) in STAGES.items():
        rate = rates.get(key)
        left = None if left is None or rate is None else left * rate
        stages.append(YieldStage(key=key, name=name, meaning=meaning, rate=rate, left=left))
    return YieldTree(
        stages=tuple(stages),
        product=prod(rates.values(), start=Decimal(1)) if rates else None,
        is_complete=left is not None,
        worst=min(rates, key=rates.__getitem__) if rates else None,
    )


def first_rates(usable_share: Decimal | None, tally: Tally) -> dict[str, Decimal]:
    """Capture and synchronisation, whose product is the usable-hour yield."""
    if usable_share is None or not tally.seconds:
        return {}
    unsynced = [
        each.seconds
        for each in tally.losses
        if "sync" in each.cause.casefold() or each.cause == "timestamps"
    ]
    captured = min(usable_share + sum(unsynced) / tally.seconds, Decimal(1))
    return {"capture": captured} | (
        {"synchronisation": usable_share / captured} if captured else {}
    )


def unit_costs(
    spend: Decimal, hours: Decimal, episodes: int, frames: int | None, grown: YieldTree
) -> list[UnitCost]:
    left = {stage.key: stage.left for stage in grown.stages}

    def per(unit: str, amount: Decimal | int | None, stage: str, note: str = "") -> UnitCost:
        share = left.get(stage, Decimal(1))
        count = None if amount is None or share is None else amount * share
        return UnitCost(unit=unit, amount=spend / count if count else None, note=note)

    transitions = None if frames is None else max(frames - episodes, 0)
    return [
        per("Recorded hour", hours, ""),
        per("Usable hour", hours, "synchronisation"),
        per("Structured hour", hours, "interaction", "With tracks, geometry and contact."),
        per("Simulation-valid episode", episodes, "robot_ready"),
        per(
            "Valid transition",
            transitions,
            "robot_ready",
            "Experimental: its link to a model’s results is unproven.",
        ),
    ]


def checked_count(stage: str, went_in: int, came_out: int) -> Count:
    if stage not in COUNTED:
        raise DomainError(f"Counts are for these stages: {', '.join(COUNTED)}.")
    if not (0 <= came_out <= went_in <= MOST_COUNT and went_in):
        name = STAGES[stage][0].lower()
        raise DomainError(f"For {name}, “In” must be above 0, and “Out” can’t be more than “In”.")
    return Count(hits=came_out, total=went_in)


def counts(table: Table) -> dict[str, Count]:
    if not table.rows:
        raise SheetError("The sheet holds no counts.")
    found, faults = {}, []
    for row in table.rows:
        try:
            found[row["stage"]] = checked_count(row["stage"], row["in"], row["out"])
        except DomainError as error:
            faults.append(Fault(row.number, "out", error.message))
    if faults:
        raise SheetError.from_faults(faults)
    return found
