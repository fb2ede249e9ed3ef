"""The sheets of a review: the audit of an exported sample, pre-labels and gold items."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from pilots.rules.review_plan import REASONS, ReviewAnswer
from pilots.rules.routing import ORDINARY, PreLabel
from pilots.rules.tables import SECONDS, folded
from procurement.rules.spec import Requirement
from sheets import Column, Fault, Row, SheetError, Table

_EPISODE = (
    Column("episode_id", aliases=["episode", "item_id", "id"]),
    Column("batch", "integer", optional=True),
)
_TIERS = {"dangerous": ["failed"], "contact": [], "ordinary": [], "static": []}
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
        choices=_TIERS,
    ),
    *(
        Column(
            f"{end}_s",
            "number",
            aliases=[end, f"{end}_time"],
            optional=True,
            minimum=0,
            units=SECONDS,
        )
        for end in ("start", "end")
    ),
)
_REPLIES = {
    "yes": ["y", "true", "1"],
    "no": ["n", "false", "0"],
    "unclear": ["cannot tell", "can't tell", "unsure"],
}
_REASONS = {
    folded(text): key
    for key, words in REASONS.items()
    for text in (key, key.replace("_", " "), words)
}


def audit_columns(requirements: Sequence[Requirement]) -> tuple[Column, ...]:
    """`AUDIT`, and a column headed by each of the spec's questions."""
    questions = {item.question: item.key for item in requirements if item.question}
    return (
        *AUDIT,
        *(
            Column(text, "choice", aliases=[key], optional=True, choices=_REPLIES)
            for text, key in questions.items()
        ),
    )


class EpisodeIndex:
    """Finds episodes by the names in a sheet, given each one's key, batch number and name."""

    def __init__(self, episodes: Iterable[tuple[int, int, str]]) -> None:
        known: dict[str, dict[int, int]] = {}
        for pk, batch, name in episodes:
            known.setdefault(name, {})[batch] = pk
        # Spreadsheets drop leading zeros, and an export guards a name that looks like a formula.
        for name in list(known):
            saved = name.lstrip("0") or "0" if name.isdecimal() else f"'{name}"
            known.setdefault(saved, known[name])
        self._known = known

    def find(self, name: str, batch: int | None) -> list[int]:
        return [pk for at, pk in self._known.get(name, {}).items() if batch in (None, at)]


def grouped(
    table: Table, episodes: Iterable[tuple[int, int, str]], of: str
) -> dict[int, list[Row]]:
    """The rows by episode. Only rows that each have a start may share one.

    `of` says where the episodes are from, for a row that names another.
    """
    directory = EpisodeIndex(episodes)
    rows: dict[int, list[Row]] = {}
    faults = []
    for row in table.rows:
        name = row["episode_id"]
        found = directory.find(name, row["batch"])
        if not found:
            faults.append(Fault(row.number, "episode_id", f"{name} is not an episode of {of}."))
        elif len(found) > 1:
            faults.append(Fault(row.number, "batch", f"Several batches hold {name}. Say which."))
        else:
            (same := rows.setdefault(found[0], [])).append(row)
            if len(same) > 1 and not (is_timed(same[0]) and is_timed(row)):
                problem = f"{name} is also in row {same[0].number}."
                faults.append(Fault(row.number, "episode_id", problem))
        if problem := _wrong_times(row):
            faults.append(Fault(row.number, "end_s", problem))
    if faults:
        raise SheetError.from_faults(faults)
    return rows


def matched(table: Table, episodes: Iterable[tuple[int, int, str]], of: str) -> dict[int, Row]:
    """For a sheet without times."""
    return {pk: row for pk, [row] in grouped(table, episodes, of).items()}


def is_timed(row: Row) -> bool:
    return row.values.get("start_s") is not None


def _wrong_times(row: Row) -> str:
    end = row.values.get("end_s")
    if is_timed(row) != (end is not None):
        return "Give both the start and the end, or neither."
    return "The end comes before the start." if is_timed(row) and end < row["start_s"] else ""


def pre_label(rows: list[Row]) -> PreLabel:
    """Of several segments: the class that lasts longest, and the worst confidence and risk."""
    lengths: dict[str, Decimal] = {}
    for row in rows:
        length = row["end_s"] - row["start_s"] if is_timed(row) else 0
        lengths[row["class"]] = lengths.get(row["class"], Decimal(0)) + length
    confidences = [row["confidence"] for row in rows]
    return PreLabel(
        max(lengths, key=lengths.__getitem__),
        None if None in confidences else min(confidences),
        min((row["risk"] or ORDINARY for row in rows), key=list(_TIERS).index),
    )


def answers(
    rows: dict[int, Row], questions: Sequence[str] = ()
) -> Iterator[tuple[int, Row, ReviewAnswer]]:
    """Of the audit's rows that are filled in. A reason in the auditor's own words is a note."""
    for pk, row in rows.items():
        replies = {text: row[text] for text in questions if row.values.get(text)}
        if row["usable"] is None and not row["audit_label"] and not replies:
            continue
        words = row["reason"] or ""
        reason = _REASONS.get(folded(words))
        answer = {
            "usable": row["usable"],
            "reason": (reason or "other") if row["usable"] is False else None,
            "label": (row["audit_label"] or "")[:200],
            "note": "" if reason else words[:2000],
            "questions": replies,
        }
        yield pk, row, ReviewAnswer.parse(answer)


# Released names.
Directory = EpisodeIndex
