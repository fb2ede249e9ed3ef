from procurement.models.banks import QuestionBank
from procurement.models.costs import CostAdjustmentVersion, CostPlanVersion
from procurement.models.flags import FlagDecision
from procurement.models.gates import GateAssignment, GateJudgement
from procurement.models.handovers import Contract, Criteria, Declaration, Measurement
from procurement.models.offers import Evidence, Offer, OfferRevision, Vendor
from procurement.models.planning import OpenDataset
from procurement.models.proposals import AnswerRequest, ProposalFile
from procurement.models.purchases import (
    Amendment,
    Approach,
    Membership,
    Purchase,
    Role,
    Stage,
)
from procurement.models.rfp import (
    AnswerDraft,
    Attachment,
    Clarification,
    EvidenceRequest,
    Rfp,
    Submission,
    VendorLink,
)
from procurement.models.specs import SpecDraft, SpecVersion

__all__ = [
    "Amendment",
    "AnswerDraft",
    "AnswerRequest",
    "Approach",
    "Attachment",
    "Clarification",
    "Contract",
    "CostAdjustmentVersion",
    "CostPlanVersion",
    "Criteria",
    "Declaration",
    "Evidence",
    "EvidenceRequest",
    "FlagDecision",
    "GateAssignment",
    "GateJudgement",
    "Measurement",
    "Membership",
    "Offer",
    "OfferRevision",
    "OpenDataset",
    "ProposalFile",
    "Purchase",
    "QuestionBank",
    "Rfp",
    "Role",
    "SpecDraft",
    "SpecVersion",
    "Stage",
    "Submission",
    "Vendor",
    "VendorLink",
]
