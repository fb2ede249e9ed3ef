from pilots.models.deliveries import Batch, Delivery
from pilots.models.episodes import Chunk, Episode, Reading, Ruling
from pilots.models.evidence import Attestation, LabelAudit, LoaderTime, StageCount, TrialSet, Waiver

__all__ = [
    "Attestation",
    "Batch",
    "Chunk",
    "Delivery",
    "Episode",
    "LabelAudit",
    "LoaderTime",
    "Reading",
    "Ruling",
    "StageCount",
    "TrialSet",
    "Waiver",
]
