"""Runners, and the data that they train on, for tests."""

import json
import sys
from pathlib import Path

from django.core.files.base import ContentFile

from core.models import Job
from tests.inspection import deliveries
from training.models import TrainingRun
from training.services import probes, runs

STAND_IN = Path(__file__).with_name("stand_in_runner.py")
BEHAVIOURS = ("works", "hangs", "fails", "idles", "errs", "only_trains", "fails_late")


def register(path, **changes):
    """A runner for each behaviour of the stand-in. `changes` are by runner."""
    runners = {
        name: {
            "title": f"Stand-in that {name.replace('_', ' ')}",
            "command": [sys.executable, "-S", str(STAND_IN), name],
            "time_limit_minutes": 2,
            "evaluates": name != "only_trains",
        }
        for name in BEHAVIOURS
    }
    runners |= {name: runners.get(name, runners["works"]) | each for name, each in changes.items()}
    path.write_text(json.dumps({"runners": runners}))
    return path


def own_episodes(cast, purchase, folder, name="Ours", **options):
    written = deliveries.delivery(folder, **{"episodes": 2, "frames": 60, "seed": 50} | options)
    file = ContentFile(deliveries.zipped(written).read_bytes(), "own.zip")
    return probes.add_dataset(actor=cast.lead, purchase=purchase, name=name, file=file)


def run_scene(cast, pilot_scene):
    """For the access tests: a run that was stopped."""
    job = Job.objects.create(task=runs.TASK, label="Run", state=Job.State.CANCELLED)
    run = TrainingRun.objects.create(
        delivery_id=pilot_scene["delivery_id"], number=1, seed=1, job=job, started_by=cast.lead
    )
    return pilot_scene | {"run_id": run.pk, "kind": "log"}
