"""The demo's purchases, made quickly: from thumbnails and QA sheets, and all on one day."""

import shutil
import tempfile
from pathlib import Path

from core.services import jobs
from inspection import synthetic
from pilots.models import Delivery
from pilots.services import lots
from tengate.demo import deciding, piloting, purchases
from tengate.demo.instructions import STARTER_TASKS


def build(cast):
    """Returns the record of the one that is signed."""
    record = signed(cast, purchases.TITLES["signed"])
    pilots = purchases.build_open(cast)
    with tempfile.TemporaryDirectory() as folder:
        purchases.fill_pilots(cast, pilots, [_archive(Path(folder), lag) for lag in (0, 66)])
    jobs.run_queued_here()
    return record


def signed(cast, title):
    """With one lot that is accepted, and a worse one that waits for the lead."""
    winner = purchases.piloted(cast, title)
    decision = deciding.propose(cast, winner)
    deciding.sign(cast, decision)
    record = deciding.sealed(decision)
    for rejection in (0.09, 0.24):
        lot = lots.open_lot(actor=cast.lead, offer=winner)
        piloting.report(cast, lot, rejection=rejection)
        piloting.audit(cast, lot, right=295)
        piloting.attest(cast, lot)
        if lot.verdict == Delivery.Verdict.PASS:
            lots.decide(actor=cast.lead, lot=lot, accept=True)
    return record


def _archive(folder, camera_lag_ms):
    """Eight episodes, in one of which a camera freezes."""
    takes = [
        synthetic.simulate(
            seed, frames=105, cameras=("front", "wrist"), camera_lag_ms=camera_lag_ms
        )
        for seed in range(8)
    ]
    for number, take in enumerate(takes):
        take.task = STARTER_TASKS[number % 2]
        take.labels = {"operator": f"Operator {number % 3 + 1}", "rig": f"Rig {number % 2 + 1}"}
    takes[5].pictures["wrist"][30:75] = takes[5].pictures["wrist"][30]
    made = synthetic.write_lerobot(folder / str(camera_lag_ms) / "pilot", takes)
    return Path(shutil.make_archive(str(made), "zip", made))
