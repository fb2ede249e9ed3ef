"""Each requirement's limit beside the claim, the measurements and the contract term."""

from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import Literal

from core.documents import Document, Number, plain
from core.rules import versions
from procurement.rules import limits, units
from procurement.rules.spec import Comparison, Requirement, with_unit
from procurement.rules.terms import Terms

Source = Literal["sample", "pilot", "lots"]
SOURCES: dict[Source, str] = {"sample": "the sample", "pilot": "the pilot", "lots": "the lots"}
NOT_ASKED = "Not asked"


class Reading(Document):
    """A claim, a measurement or a term. It holds a number, or options, or nothing but a remark."""

    value: Number | None = None
    low: Number | None = None
    high: Number | None = None
    unit: str = ""
    options: list[str] = []
    #: Such as "Will not state".
    remark: str = ""
    #: None where it cannot be told, which is never a pass.
    meets: bool | None = None

    @property
    def is_stated(self) -> bool:
        return self.value is not None or bool(self.options)

    @property
    def text(self) -> str:
        if self.value is None:
            return ", ".join(self.options) or self.remark
        return with_unit(_shown(self.value), self.unit)

    @property
    def interval(self) -> str:
        if self.low is None or self.high is None or self.low == self.high:
            return ""
        return f"{with_unit(_shown(self.low), '')} to {with_unit(_shown(self.high), self.unit)}"


class Trace(Document):
    """One requirement, for one offer."""

    offer: int
    vendor: str
    claim: Reading
    sample: Reading | None = None
    pilot: Reading | None = None
    contract: Reading | None = None
    lots: Reading | None = None
    contradicted_by: list[Source] = []

    @property
    def contrary(self) -> list[tuple[str, Reading]]:
        """The measurements that contradict the claim, each after its source in words."""
        return [(SOURCES[source], getattr(self, source)) for source in self.contradicted_by]

    @property
    def contradiction(self) -> str:
        """As in "the pilot and the lots"."""
        return " and ".join(SOURCES[source] for source in self.contradicted_by)


class RequirementTraces(Document):
    requirement: Requirement
    traces: list[Trace]

    @property
    def has_results(self) -> bool:
        """Whether anything but a claim gives it a figure or a verdict."""
        later = (r for t in self.traces for r in (t.sample, t.pilot, t.contract, t.lots))
        return any(r and (r.is_stated or r.meets is not None) for r in later)

    @property
    def is_asked(self) -> bool:
        return any(trace.claim.remark != NOT_ASKED for trace in self.traces)


class FollowThrough(Document):
    version: Literal[1] = 1
    rows: list[RequirementTraces]

    @property
    def has_samples(self) -> bool:
        return any(trace.sample for row in self.rows for trace in row.traces)

    @property
    def findings_first(self) -> "FollowThrough":
        """Contradicted requirements, then the others that were measured, then the rest."""

        def urgency(row: RequirementTraces) -> tuple[bool, bool]:
            measured = any(trace.sample or trace.pilot or trace.lots for trace in row.traces)
            return not any(trace.contradicted_by for trace in row.traces), not measured

        return FollowThrough(rows=sorted(self.rows, key=urgency))

    @property
    def with_results(self) -> "FollowThrough":
        return FollowThrough(rows=[row for row in self.findings_first.rows if row.has_results])

    @property
    def unmeasured(self) -> list[str]:
        """The requirements that `with_results` leaves out."""
        return [row.requirement.label for row in self.rows if not row.has_results]

    @property
    def unasked(self) -> list[str]:
        return [row.requirement.label for row in self.rows if not row.is_asked]

    @property
    def tallies(self) -> list[dict[str, int]]:
        """For each offer, how many of the claims that were asked for meet, miss or are missing."""
        words = {True: "met", False: "missed", None: "unknown"}
        columns = zip(*(row.traces for row in self.rows if row.is_asked), strict=True)
        return [
            {word: sum(trace.claim.meets is key for trace in traces) for key, word in words.items()}
            for traces in columns
        ]

    @property
    def contradictions(self) -> list[tuple[Requirement, Trace]]:
        pairs = [(row.requirement, trace) for row in self.rows for trace in row.traces]
        return [(requirement, trace) for requirement, trace in pairs if trace.contradicted_by]


def judged(requirement: Requirement, reading: Reading) -> Reading:
    value = reading.options if reading.value is None else reading.value
    return reading.model_copy(update={"meets": limits.meets(requirement, value, reading.unit)})


def term(requirement: Requirement, terms: Terms) -> Reading:
    """What a contract fixes for a requirement. Where it is silent, the spec's limit binds."""
    formats = terms.formats if versions.current() >= 2 else filter(None, [terms.delivery_format])
    readings = {
        "usable_hours": Reading(value=terms.usable_hours, unit="hours"),
        "weekly_hours": Reading(value=terms.weekly_hours, unit="hours"),
        "usable_yield": Reading(value=terms.committed_yield, unit="%"),
        "label_accuracy": Reading(value=terms.label_accuracy, unit="%"),
        "delivery_format": Reading(options=list(formats)),
    }
    reading = readings.get(requirement.key)
    if reading and reading.is_stated:
        return judged(requirement, reading)
    return Reading(remark="As the spec")


def contradicted_by(
    requirement: Requirement, claim: Reading, measured: Mapping[Source, Reading | None]
) -> list[Source]:
    return [
        source
        for source in SOURCES
        if (reading := measured.get(source)) and contradicts(requirement, claim, reading)
    ]


def contradicts(requirement: Requirement, claim: Reading, measured: Reading) -> bool:
    """Whether the data is worse than claimed, by more than doubt and rounding can explain."""
    if claim.meets and measured.meets is False:
        return True
    if claim.value is None or measured.value is None:
        return False
    ends = [measured.value if end is None else end for end in (measured.low, measured.high)]
    low, high = (units.convert(end, measured.unit, claim.unit) for end in ends)
    if low is None or high is None:
        return False
    # A claim is exact only to its last digit, so 29.97 fps does not contradict 30.
    places = len(plain(claim.value).partition(".")[2])
    claimed, slack = Fraction(claim.value), Fraction(1, 2 * 10**places)
    under, over = high < claimed - slack, low > claimed + slack
    worse = {Comparison.AT_LEAST: under, Comparison.AT_MOST: over}
    return worse.get(requirement.comparison, under or over)


def _shown(number: Decimal) -> str:
    """Two decimal places, or more where two would show 84.996 as 85."""
    if abs(number) < 1:
        return plain(number)
    for places in range(2, 13):
        rounded = number.quantize(Decimal(10) ** -places, ROUND_HALF_UP, Context(prec=60))
        if rounded != rounded.to_integral_value():
            return plain(rounded)
    return plain(number)
