"""The runner that Tengate ships trains ACT twice on a CPU, and evaluates both in PushT."""

import json
import re
import tarfile

from django.core.files.base import ContentFile

from core.services import jobs
from inspection.synthetic import write_lerobot
from pilots.services import evidence
from tests.inspection import deliveries
from tests.pilots import build
from training.models import TrainingRun
from training.services import probes, runs

SMALL = {"dim_model": 64, "dim_feedforward": 128, "n_encoder_layers": 1, "use_vae": "false"}
SMALL |= {"chunk_size": 10, "n_action_steps": 10, "pretrained_backbone_weights": "null"}
RENAMED = {"observation.image": deliveries.FRONT}


def shaped_like_pusht(folder, seeds):
    takes = [deliveries.take(seed, frames=60, size=(96, 96)) for seed in seeds]
    for take in takes:
        take.state, take.action = (256 + 200 * rows[:, :2] for rows in (take.state, take.action))
        take.names = ("x", "y")
    return deliveries.zipped(write_lerobot(folder, takes))


def test_act_is_trained_and_evaluated_from_a_pilot(lerobot, cast, settings, tmp_path):
    command = ["tengate", "train-act", "--lerobot", str(lerobot.folder), "--env", "pusht"]
    command += ["--steps", "4", "--trials", "2"]
    command += [f"--train=--policy.{name}={value}" for name, value in SMALL.items()]
    for flag in ("policy.device=cpu", "batch_size=2", "num_workers=0", "log_freq=2"):
        command.append(f"--train=--{flag}")
    # The runner overrules these two.
    command += ["--train=--policy.push_to_hub=true", "--train=--trackio.enable=true"]
    command += [
        "--train=--dataset.video_backend=pyav",
        f"--eval=--rename_map={json.dumps(RENAMED)}",
    ]
    command += ["--eval=--eval.max_episode_steps=20", "--eval=--eval.batch_size=1"]
    runner = {"title": "ACT", "command": command, "time_limit_minutes": 20}
    runner["environment"] = {"HF_HOME": lerobot.env["HF_HOME"]}
    settings.DATA_DIR, settings.RUNNERS_FILE = tmp_path / "data", tmp_path / "runners.yaml"
    settings.RUNNERS_FILE.write_text(json.dumps({"runners": {"act": runner}}))
    pilot = build.planned(cast, build.offer(cast))
    build.upload(cast, pilot, shaped_like_pusht(tmp_path / "bought", range(3)))
    for episode in build.settled(pilot).episodes.exclude(status="usable"):
        evidence.overrule(actor=cast.lead, episode=episode, usable=True, reason="For the run")
    file = ContentFile(shaped_like_pusht(tmp_path / "own", (8, 9)).read_bytes(), "own.zip")
    own = probes.add_dataset(actor=cast.lead, purchase=pilot.purchase, name="Ours", file=file)

    runs.start(actor=cast.lead, delivery=pilot, runner="act", own_episodes=own, seed=7)
    jobs.run_queued_here()

    run = TrainingRun.objects.get()
    print(run.log)
    assert (run.job.state, run.job.error, run.not_imported) == ("done", "", "")
    assert re.findall(r"num_episodes=(\d+)", run.log) == ["2", "5"]
    assert sum(run.trials.content["overall"].values()) == 2
    with run.trials.file.content.open("rb") as sheet:
        assert re.findall(r"seed (\d+)", sheet.read().decode()) == ["7", "8", "7", "8"]
    weights = set()
    for arm in ("baseline", "candidate"):
        stored = run.files.get(kind=f"{arm}-checkpoint").file
        with stored.content.open("rb") as content, tarfile.open(fileobj=content) as tar:
            used = json.load(tar.extractfile(f"{arm}/train_config.json"))
            weights.add(tar.extractfile(f"{arm}/model.safetensors").read())
        private = (used["policy"]["push_to_hub"], used["trackio"]["enable"])
        assert (used["seed"], private) == (7, (False, False))
    assert len(weights) == 2
