from training.models.sets import SetEpisode, TrainingSet
from training.models.withdrawals import ConsentWithdrawal

__all__ = [
    "ConsentWithdrawal",
    "SetEpisode",
    "TrainingSet",
]
