import os
import subprocess
from pathlib import Path

import pytest

from tests.needs import missing


class LeRobot:
    """LeRobot's own environment, cut off from the Hub and from the caches of other runs."""

    def __init__(self, folder, home):
        self.folder = folder
        self.env = os.environ | {
            "HF_HUB_OFFLINE": "1",
            "HF_HOME": str(home),
            "WANDB_MODE": "disabled",
            "OMP_NUM_THREADS": "1",
        }

    def run(self, program, *arguments):
        """Returns what the program printed, on both streams."""
        command = [self.folder / "bin" / program, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert done.returncode == 0, done.stdout[-4000:]
        return done.stdout


@pytest.fixture(scope="session")
def lerobot(tmp_path_factory):
    folder = Path(os.environ.get("TENGATE_LEROBOT", "")).resolve()
    if not (folder / "bin/lerobot-train").exists():
        missing("TENGATE_LEROBOT does not name an environment with LeRobot")
    return LeRobot(folder, tmp_path_factory.mktemp("hub"))
