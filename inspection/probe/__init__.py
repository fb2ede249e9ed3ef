"""Trains a small policy with and without a batch, and compares its held-out action error.

    with ExitStack() as stack:
        reference, baseline, batch = (open_dataset(p, p.name, Profile(), stack) for p in paths)
        with Prober(reference) as prober:
            print(prober.probe(batch, baseline).sentence)

The error is evidence on the data. It is not task success.
"""

from inspection.probe.datasets import SOURCES, Dataset, Located, open_dataset
from inspection.probe.findings import HarmedChannel, ProbeFinding, compared, differing
from inspection.probe.running import Prober

__all__ = [
    "SOURCES",
    "Dataset",
    "HarmedChannel",
    "Located",
    "ProbeFinding",
    "Prober",
    "compared",
    "differing",
    "open_dataset",
]
