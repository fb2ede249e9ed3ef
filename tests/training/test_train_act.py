"""`tengate train-act` around a stand-in for LeRobot. tests/trials/training runs the real one."""

from click.testing import CliRunner

from tengate.cli import main

TRAIN = r"""#!/bin/sh
for flag; do case $flag in --output_dir=*) out=${flag#*=}/checkpoints;; esac; done
mkdir -p "$out/7/pretrained_model" && ln -s 7 "$out/last"
echo "$HF_HUB_OFFLINE $*" > "$out/7/pretrained_model/flags"
printf '\rTraining:  50%%|#  | 1/2 [00:01<00:01]INFO loss:0.5\n\033[A\n'
"""


def test_without_a_simulator_it_gives_two_checkpoints_and_stays_off_the_hub(tmp_path):
    arguments = ["train-act", "--seed", "3", "--train=--policy.push_to_hub=true"]
    for name in ("lerobot", "baseline", "candidate", "output"):
        (tmp_path / name).mkdir()
        arguments += [f"--{name}", str(tmp_path / name)]

    def run():
        return CliRunner().invoke(main, arguments, env={"HF_HUB_OFFLINE": "0"})

    assert "lerobot-train could not be started" in run().output
    program = tmp_path / "lerobot/bin/lerobot-train"
    program.parent.mkdir()
    program.write_text(TRAIN)
    program.chmod(0o755)

    assert run().output.endswith("progress: 150/200 Training the candidate\nINFO loss:0.5\n")
    for arm in ("baseline", "candidate"):
        offline, *flags = (tmp_path / "output" / arm / "flags").read_text().split()
        assert {f"--dataset.root={tmp_path / arm}", "--seed=3"} <= set(flags)
        assert [offline, *flags[-2:]] == [
            "1",
            "--policy.push_to_hub=false",
            "--trackio.enable=false",
        ]
    assert not (tmp_path / "output/trials.csv").exists()
    assert "is not empty" in run().output
