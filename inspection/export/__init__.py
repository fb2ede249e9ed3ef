"""Writes inspected episodes as one LeRobot v3.0 dataset, with a manifest and a dataset card.

`export(path, out)` does it for one delivery, and inspects it first. A caller that already holds
the measurements takes the steps apart:

1. `prepare(candidates, options)` gives an `Item` for each episode of one delivery: its cameras,
   their lags and its idle ends, or why it is left out.
2. `make_plan(items, options)` joins the items of any deliveries, and holds some out. It raises
   `MixedRobots` where they do not belong in one dataset.
3. `write(plan, out)` writes the dataset. Called again after a kill, it goes on where it stopped.

Input that cannot be used raises `InspectionError`, whose message is written for the user.
"""

from inspection.export.from_folder import export
from inspection.export.output_folder import FolderBusy
from inspection.export.plan import (
    Candidate,
    HoldOut,
    Item,
    MixedRobots,
    NothingToExport,
    Options,
    Origin,
    Plan,
)
from inspection.export.planning import make_plan
from inspection.export.preparing import prepare
from inspection.export.writing import write

__all__ = [
    "Candidate",
    "FolderBusy",
    "HoldOut",
    "Item",
    "MixedRobots",
    "NothingToExport",
    "Options",
    "Origin",
    "Plan",
    "export",
    "make_plan",
    "prepare",
    "write",
]
