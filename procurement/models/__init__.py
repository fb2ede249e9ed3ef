from procurement.models import banks, planning, rfp  # noqa: F401
from procurement.models.costs import CostAdjustmentVersion, CostPlanVersion
from procurement.models.flags import FlagDecision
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
    "CostAdjustmentVersion",
    "CostPlanVersion",
    "Criteria",
    "Declaration",
    "Evidence",
    "FlagDecision",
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
