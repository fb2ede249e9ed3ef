import json
import os
import subprocess
import sys

from tests.inspection import deliveries


def test_the_limit_on_a_frame_can_be_set_and_is_named(tmp_path):
    folder = deliveries.delivery(tmp_path / "delivery", episodes=1)
    command = [sys.executable, "-m", "tengate", "inspect", str(folder), "--json"]

    done = subprocess.run(
        command, env=os.environ | {"TENGATE_MAX_FRAME_PIXELS": "90"}, capture_output=True
    )

    [episode] = json.loads(done.stdout)["episodes"]
    assert (done.returncode, episode["usable"]) == (1, False)
    assert "over the limit of 90 pixels a side" in str(episode["checks"])
