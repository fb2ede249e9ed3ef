from scorecards.models.reconciliation import AgreedMark, AgreementDraft, Confirmation, Referral
from scorecards.models.rounds import Round, RoundChange, Scorecard, Submission
from scorecards.models.rubrics import CriteriaDraft, RubricVersion, SavedRubric

__all__ = [
    "AgreedMark",
    "AgreementDraft",
    "Confirmation",
    "CriteriaDraft",
    "Referral",
    "Round",
    "RoundChange",
    "RubricVersion",
    "SavedRubric",
    "Scorecard",
    "Submission",
]
