from training.models.probes import Probe, ProbeDataset
from training.models.runs import RunFile, TrainingRun
from training.models.sets import SetEpisode, TrainingSet
from training.models.withdrawals import ConsentWithdrawal

__all__ = [
    "ConsentWithdrawal",
    "Probe",
    "ProbeDataset",
    "RunFile",
    "SetEpisode",
    "TrainingRun",
    "TrainingSet",
]
