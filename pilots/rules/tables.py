"""The episodes, labels and trials sheets. Give `sheets.read` the columns, and these its table."""

import unicodedata
from collections import Counter
from decimal import Decimal

from pilots.rules import compliance_fields
from pilots.rules.evidence import Count, Durations, PairedTrials, Trials
from sheets import Column, Fault, Row, SheetError, Table

SECONDS = {"s": 1, "sec": 1, "seconds": 1, "min": 60, "minutes": 60, "h": 3600, "hours": 3600}

EPISODES = (
    Column("episode_id", aliases=["episode", "id"], unique=True),
    Column("duration_s", "number", aliases=["duration", "seconds"], minimum=0, units=SECONDS),
    Column("usable", "boolean", blank=True),
    *(Column(name, optional=True) for name in ("reason", "site", "operator", "device", "task")),
    *(
        Column(name, aliases=also[:1], optional=True)
        for name, also in compliance_fields.KINDS.items()
    ),
)
LABELS = (
    Column("item_id", aliases=["item", "id"], unique=True),
    Column("vendor_label", blank=True),
    Column("audit_label"),
    Column("episode_id", aliases=["episode"], optional=True),
    Column("batch", optional=True),
)
TRIALS = (
    Column("trial_id", aliases=["trial", "id"], optional=True, unique=True),
    Column("policy", "choice", aliases=["arm"], choices={"baseline": [], "candidate": []}),
    Column("success", "boolean"),
    Column("task", optional=True),
    Column("pair", aliases=["pair_id"], optional=True),
)


def durations(table: Table) -> Durations:
    """An episode with no verdict is unverified."""
    seconds = {verdict: Decimal(0) for verdict in (True, False, None)}
    for row in table.rows:
        seconds[row["usable"]] += row["duration_s"]
    total = sum(seconds.values(), Decimal(0))
    return Durations(total_s=total, usable_s=seconds[True], unverified_s=seconds[None])


def labels(table: Table) -> Count:
    """Case, spacing and a full stop are no error; a label that the vendor left out is one."""
    hits = sum(
        folded(row["vendor_label"] or "") == folded(row["audit_label"]) for row in table.rows
    )
    return Count(hits=hits, total=len(table.rows))


def folded(text: str) -> str:
    words = unicodedata.normalize("NFKC", text).casefold().split()
    return " ".join(words).removesuffix(".") or text


def trials(table: Table) -> Trials | PairedTrials:
    arms = {
        arm: [row["success"] for row in table.rows if row["policy"] == arm]
        for arm in ("candidate", "baseline")
    }
    if all(arms.values()) and any(row["pair"] for row in table.rows):
        return _paired(table.rows)
    return Trials(**{arm: Count(hits=sum(won), total=len(won)) for arm, won in arms.items()})


def _paired(rows: list[Row]) -> PairedTrials:
    pairs: dict[str | None, list[Row]] = {}
    for row in rows:
        pairs.setdefault(row["pair"], []).append(row)
    outcomes: Counter[tuple[bool, bool]] = Counter()
    faults = []
    for name, members in pairs.items():
        won = {row["policy"]: row["success"] for row in members}
        if name and len(members) == len(won) == 2:
            outcomes[won["candidate"], won["baseline"]] += 1
        else:
            problem = "Each trial needs a pair that holds one baseline and one candidate."
            faults += [Fault(row.number, "pair", problem) for row in members]
    if faults:
        raise SheetError.from_faults(faults)
    return PairedTrials(
        both=outcomes[True, True],
        candidate_only=outcomes[True, False],
        baseline_only=outcomes[False, True],
        neither=outcomes[False, False],
    )
