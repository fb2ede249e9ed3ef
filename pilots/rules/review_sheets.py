"""The sheets of a review: the audit of an exported sample, pre-labels and gold items."""

from collections.abc import Iterable, Iterator

from pilots.rules.review_plan import REASONS, ReviewAnswer
from pilots.rules.tables import folded
from sheets import Column, Fault, Row, SheetError, Table

_EPISODE = (
    Column("episode_id", aliases=["episode", "item_id", "id"]),
    Column("batch", "integer", optional=True),
)
AUDIT = (
    *_EPISODE,
    Column("usable", "boolean", optional=True),
    Column("reason", optional=True),
    Column("audit_label", aliases=["label"], optional=True),
)
GOLD = (*_EPISODE, Column("usable", "boolean"), Column("label", optional=True))
PRE_LABELS = (
    *_EPISODE,
    Column("class", aliases=["label", "pre_label"]),
    Column("confidence", "share", aliases=["score"], blank=True),
    Column(
        "risk",
        "choice",
        aliases=["tier", "risk_tier"],
        optional=True,
        choices={"dangerous": ["failed"], "contact": [], "ordinary": [], "static": []},
    ),
)
_REASONS = {folded(text): key for key, words in REASONS.items() for text in (key, words)}


def matched(table: Table, episodes: Iterable[tuple[int, int, str]], of: str) -> dict[int, Row]:
    """The rows by episode, given each episode's key, batch number and name.

    `of` says where the episodes are from, for a row that names another.
    """
    known: dict[str, dict[int, int]] = {}
    for pk, batch, name in episodes:
        known.setdefault(name, {})[batch] = pk
    # Spreadsheets drop leading zeros, and an export guards a name that looks like a formula.
    for name in list(known):
        known.setdefault(name.lstrip("0") or "0" if name.isdecimal() else f"'{name}", known[name])
    rows: dict[int, Row] = {}
    faults = []
    for row in table.rows:
        name, batch = row["episode_id"], row["batch"]
        found = [pk for at, pk in known.get(name, {}).items() if batch in (None, at)]
        if not found:
            faults.append(Fault(row.number, "episode_id", f"{name} is no episode of {of}."))
        elif len(found) > 1:
            faults.append(Fault(row.number, "batch", f"Several batches hold {name}. Say which."))
        elif (first := rows.setdefault(found[0], row)) is not row:
            faults.append(Fault(row.number, "episode_id", f"{name} is also in row {first.number}."))
    if faults:
        raise SheetError.of(faults)
    return rows


def answers(rows: dict[int, Row]) -> Iterator[tuple[int, Row, ReviewAnswer]]:
    """Of the audit's rows that are filled in. A reason in the auditor's own words is a note."""
    for pk, row in rows.items():
        if row["usable"] is None and not row["audit_label"]:
            continue
        words = row["reason"] or ""
        reason = _REASONS.get(folded(words))
        answer = {
            "usable": row["usable"],
            "reason": (reason or "other") if row["usable"] is False else None,
            "label": (row["audit_label"] or "")[:200],
            "note": "" if reason else words[:2000],
        }
        yield pk, row, ReviewAnswer.parse(answer)
