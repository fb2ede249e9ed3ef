"""Whether the table from limit to contract follows from the offers, pilots and terms."""

from collections.abc import Iterator
from decimal import Decimal

from decisions.rules import earlier_contracts
from decisions.rules.basis import Basis, RecordedOffer
from decisions.rules.snapshot import DecisionContent
from pilots.rules import requirements
from procurement.rules import comparison
from procurement.rules.comparison import FollowThrough, Reading, RequirementTraces, Trace
from procurement.rules.spec import Requirement
from procurement.rules.terms import Terms

#: A measurement is handed to the table with six decimal places.
ROUNDING = Decimal("1e-5")


def faults(content: DecisionContent) -> Iterator[str]:
    """What samples and lots measured is no part of a record, so it is taken as stated."""
    basis, stated = content.basis, content.requirements.rows
    wanted = [(each, [offer.id for offer in basis.offers]) for each in basis.spec.requirements]
    if [(row.requirement, [trace.offer for trace in row.traces]) for row in stated] != wanted:
        yield "The table from limit to contract does not cover the spec and the offers."
        return
    terms = {each.offer: each.terms for each in content.proposal.awards}
    rows = [
        RequirementTraces(
            requirement=row.requirement,
            traces=[
                _judged(row.requirement, trace, terms.get(trace.offer)) for trace in row.traces
            ],
        )
        for row in stated
    ]
    table = earlier_contracts.pooled(FollowThrough(rows=rows), content.closed_contracts)
    for row, again in zip(stated, table.rows, strict=True):
        limit = row.requirement
        for offer, trace, judged in zip(basis.offers, row.traces, again.traces, strict=True):
            if not (
                trace == judged
                and _was_claimed(basis, offer, limit, trace.claim)
                and _was_piloted(basis, offer, limit, trace.pilot)
            ):
                yield f"{offer.vendor}: the row for “{limit.label}” does not recompute."


def _judged(limit: Requirement, trace: Trace, terms: Terms | None) -> Trace:
    measured = {source: getattr(trace, source) for source in comparison.SOURCES}
    results = {
        "contract": comparison.term(limit, terms) if terms else None,
        "contradicted_by": comparison.contradicted_by(limit, trace.claim, measured),
    }
    return trace.model_copy(update=results)


def _was_claimed(basis: Basis, offer: RecordedOffer, limit: Requirement, claim: Reading) -> bool:
    for part in basis.questions.parts:
        if part.requirement == limit.key and (value := offer.answers.claim(part)) is not None:
            given = (
                Reading(options=value)
                if isinstance(value, list)
                else Reading(value=value, unit=part.claim_unit)
            )
            return claim == comparison.judged(limit, given)
    return claim == Reading(remark=claim.remark)


def _was_piloted(
    basis: Basis, offer: RecordedOffer, limit: Requirement, shown: Reading | None
) -> bool:
    pilot = basis.pilot(offer)
    if pilot is None:
        return shown is None
    # Yield and label accuracy come from the result, which is itself recomputed.
    found = [*requirements.measure([limit], {}, pilot.result), *pilot.measured]
    measured = next((each for each in found if each.requirement.key == limit.key), None)
    if measured is None or shown is None:
        return measured is None and shown is None
    pairs = [(getattr(measured, name), getattr(shown, name)) for name in ("value", "low", "high")]
    judged = {each.meets_limit for each in found if each.requirement.key == limit.key}
    return (
        all(a == b if a is None or b is None else abs(a - b) <= ROUNDING for a, b in pairs)
        and tuple(shown.options) == measured.options
        # After an amendment, the table judges an old measurement by the new limit.
        and shown.meets in {*judged, comparison.judged(limit, shown).meets}
    )
