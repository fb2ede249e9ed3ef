"""Each requirement of the spec, followed through each offer.

The caller has the offers from `access`, with the right to read them.
"""

from collections.abc import Collection, Iterable, Mapping

from procurement.models import Amendment, Measurement, Offer, Purchase
from procurement.rules import comparison as rules
from procurement.rules.comparison import FollowThrough, Reading, RequirementTraces, Source, Trace
from procurement.rules.questions import Bank
from procurement.rules.spec import Requirement
from procurement.rules.terms import Terms

PURCHASE_PREFETCH = ("spec_versions", "amendments")
OFFER_PREFETCH = ("measurements", "contracts")
PREFETCH = (*PURCHASE_PREFETCH, *(f"offers__{name}" for name in OFFER_PREFETCH))


def traced_requirements(
    purchase: Purchase,
    offers: Iterable[Offer],
    *,
    terms: Mapping[int, Terms] | None = None,
    keys: Collection[str] | None = None,
) -> FollowThrough:
    """For `<c-follow-through>`. `terms`, by offer id, stand in for the latest contracts."""
    offers, bank = list(offers), purchase.bank
    if terms is None:
        contracts = [item for offer in offers for item in offer.contracts.all()]
        terms = {item.offer_id: item.terms for item in contracts}
    requirements = purchase.spec.document.requirements if purchase.spec else []
    # Read here, since a caller that has not prefetched them would pay for each requirement.
    measurements = {offer.pk: list(offer.measurements.all()) for offer in offers}
    amendments = list(purchase.amendments.all())

    def trace(requirement: Requirement, offer: Offer) -> Trace:
        measured = _measured(requirement, measurements[offer.pk], amendments)
        return _trace(requirement, offer, bank, terms.get(offer.pk), measured)

    return FollowThrough(
        rows=[
            RequirementTraces(requirement=each, traces=[trace(each, offer) for offer in offers])
            for each in requirements
            if keys is None or each.key in keys
        ]
    )


def is_followed(offer: Offer) -> bool:
    """Whether there is more to show of an offer than its claims."""
    return bool(offer.measurements.all() or offer.contracts.all())


def _trace(
    requirement: Requirement,
    offer: Offer,
    bank: Bank,
    terms: Terms | None,
    measured: dict[Source, Reading],
) -> Trace:
    claim = _claim(requirement, offer, bank)
    return Trace(
        offer=offer.pk,
        vendor=str(offer),
        claim=claim,
        sample=measured.get("sample"),
        pilot=measured.get("pilot"),
        contract=rules.term(requirement, terms) if terms else None,
        lots=measured.get("lots"),
        contradicted_by=rules.contradicted_by(requirement, claim, measured),
    )


def _claim(requirement: Requirement, offer: Offer, bank: Bank) -> Reading:
    given, remark = offer.answers, rules.NOT_ASKED
    for question in bank.questions:
        for part in question.parts:
            if part.requirement != requirement.key:
                continue
            value = given.claim(part) if given else None
            if isinstance(value, list):
                return rules.judged(requirement, Reading(options=value))
            if value is not None:
                return rules.judged(requirement, Reading(value=value, unit=part.claim_unit))
            remark = "Will not state" if given and question.key in given.withheld else "Not stated"
    return Reading(remark=remark)


def _measured(
    requirement: Requirement, measurements: list[Measurement], amendments: list[Amendment]
) -> dict[Source, Reading]:
    rows = {row.source: row for row in measurements if row.requirement == requirement.key}
    return {
        source: _reading(requirement, rows[source], amendments)
        for source in rules.SOURCES
        if source in rows
    }


def _reading(requirement: Requirement, row: Measurement, amendments: list[Amendment]) -> Reading:
    remark = "Self-reported" if row.self_reported else ""
    reading = Reading(
        value=row.value,
        low=row.low,
        high=row.high,
        unit=row.unit,
        options=row.options,
        remark="Not measured" if row.value is None and not row.options else remark,
        meets=row.meets_limit,
    )
    later = [each for each in amendments if each.made_at > row.measured_at]
    if row.meets_limit is not None and any(requirement.key in each.requirements for each in later):
        # Whoever measured judged it against a limit that has changed since.
        return rules.judged(requirement, reading)
    return reading
