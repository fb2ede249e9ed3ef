from procurement.models import banks, costs, flags, planning, rfp  # noqa: F401
from procurement.models.gates import GateAssignment, GateJudgement
from procurement.models.handovers import Contract, Criteria, Declaration, Measurement
from procurement.models.offers import Evidence, Offer, OfferRevision, Vendor
from procurement.models.purchases import (
    Amendment,
    Approach,
    Membership,
    Purchase,
    Role,
    Stage,
)
from procurement.models.specs import SpecDraft, SpecVersion

__all__ = [
    "Amendment",
    "Approach",
    "Contract",
    "Criteria",
    "Declaration",
    "Evidence",
    "GateAssignment",
    "GateJudgement",
    "Measurement",
    "Membership",
    "Offer",
    "OfferRevision",
    "Purchase",
    "Role",
    "SpecDraft",
    "SpecVersion",
    "Stage",
    "Vendor",
]
