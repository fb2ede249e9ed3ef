from pilots.models.deliveries import Batch, Delivery
from pilots.models.episodes import Chunk, Episode, Reading, Ruling
from pilots.models.evidence import LabelAudit, LoaderTime, TrialSet, Waiver

__all__ = [
    "Batch",
    "Chunk",
    "Delivery",
    "Episode",
    "LabelAudit",
    "LoaderTime",
    "Reading",
    "Ruling",
    "TrialSet",
    "Waiver",
]
