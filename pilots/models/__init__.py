from pilots.models.annexes import AnnexAcknowledgement, AnnexSending
from pilots.models.appeals import Appeal, AppealRuling, LotAdjustment
from pilots.models.checks import CheckedEpisode, DatasetCheck
from pilots.models.copies import CopyPair
from pilots.models.deliveries import Batch, Delivery
from pilots.models.episodes import Chunk, Episode, Reading, Ruling
from pilots.models.evidence import (
    Attestation,
    BatchReturn,
    LabelAudit,
    LoaderTime,
    StageCount,
    TrialSet,
    Waiver,
)
from pilots.models.review import (
    Abstention,
    Adjudication,
    CalibrationRound,
    Draw,
    PreLabelSheet,
    ReviewItem,
    ReviewRubric,
    ReviewVerdict,
)

__all__ = [
    "Abstention",
    "Adjudication",
    "AnnexAcknowledgement",
    "AnnexSending",
    "Appeal",
    "AppealRuling",
    "Attestation",
    "Batch",
    "BatchReturn",
    "CalibrationRound",
    "CheckedEpisode",
    "Chunk",
    "CopyPair",
    "DatasetCheck",
    "Delivery",
    "Draw",
    "Episode",
    "LabelAudit",
    "LoaderTime",
    "LotAdjustment",
    "PreLabelSheet",
    "Reading",
    "ReviewItem",
    "ReviewRubric",
    "ReviewVerdict",
    "Ruling",
    "StageCount",
    "TrialSet",
    "Waiver",
]
