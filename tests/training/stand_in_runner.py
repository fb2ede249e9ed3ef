"""A runner without a policy: of ten trials, one succeeds for each episode that it was given."""

import argparse
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("behaviour")
parser.add_argument("--seed", type=int, required=True)
for name in ("baseline", "candidate", "output"):
    parser.add_argument(f"--{name}", type=Path, required=True)
given = parser.parse_args()
print(json.dumps({"arguments": sys.argv[1:], "environment": dict(os.environ)}))
print("progress: 1/4 Training the baseline")

if given.behaviour == "hangs":
    stubborn = subprocess.Popen(["sh", "-c", "trap '' TERM; exec sleep 300"])
    print("processes", os.getpid(), stubborn.pid)
    signal.pause()
if given.behaviour == "fails":
    sys.exit("<b>CUDA</b> is out of memory")
if given.behaviour == "idles":
    sys.exit()

rows = ["policy,pair,success"]
for arm in ("baseline", "candidate"):
    episodes = json.loads((getattr(given, arm) / "meta/info.json").read_text())["total_episodes"]
    (given.output / arm).mkdir()
    (given.output / arm / "weights").write_text(f"{episodes} episodes, seed {given.seed}")
    rows += [f"{arm},{trial},{trial < episodes}" for trial in range(10)]
if given.behaviour == "fails_late":
    sys.exit("The simulator is missing")
if given.behaviour != "only_trains":
    (given.output / "trials.csv").write_text(
        "\n".join(rows[: -1 if given.behaviour == "errs" else None])
    )
