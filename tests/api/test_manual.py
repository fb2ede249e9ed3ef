import os
import re
import subprocess
import sys
from pathlib import Path

from core.services import tokens
from tests.pilots import build

MANUAL = Path(__file__).parents[2] / "docs" / "api.md"


def test_the_manuals_script_posts_trials_and_a_second_run_adds_nothing(
    live_server, transactional_db, cast
):
    pilot = build.planned(cast, build.offer(cast))
    [script] = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    env = os.environ | {
        "TENGATE_URL": live_server.url,
        "TENGATE_TOKEN": tokens.create(actor=cast.reviewer, name="Training", days=1),
        "DELIVERY": str(pilot.pk),
        "no_proxy": "*",
    }

    for _ in range(2):
        run = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True)
        assert (run.stdout, run.stderr) == (b"0.2 pass\n", b"")

    trials = pilot.trial_sets.get().results.overall
    assert (trials.both, trials.candidate_only, trials.neither) == (30, 10, 10)
    assert pilot.purchase.chain.entries.filter(action="trials.imported").count() == 1


def test_a_trial_without_its_pair_is_named_by_its_place(cast, api):
    pilot = build.planned(cast, build.offer(cast))
    starts = [("baseline", "1"), ("candidate", "1"), ("candidate", "2")]
    trials = [{"policy": policy, "pair": pair, "success": True} for policy, pair in starts]

    reply = api(cast.lead).post(f"/api/v1/deliveries/{pilot.pk}/trial-results/", {"trials": trials})

    assert list(reply.json()["error"]["fields"]) == ["trials.2.pair"]
    assert not pilot.trial_sets.exists()
