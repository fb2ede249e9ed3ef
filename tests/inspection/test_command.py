import json
import os
import pty
import subprocess
import sys

import pytest
from click.testing import CliRunner

import sheets
from inspection import CHECKS, Profile
from tengate.cli import main
from tests.inspection.deliveries import FRONT, delivery
from tests.inspection.test_joint_limits import ARM


def run(*arguments):
    return CliRunner().invoke(main, ["inspect", *map(str, arguments)], catch_exceptions=False)


def test_json_has_the_promised_keys_and_a_late_camera_falls_short(tmp_path):
    result = run(delivery(tmp_path, episodes=4, camera_lag_ms=66), "--json", "--jobs", 2)

    report = json.loads(result.stdout)
    assert (result.exit_code, report["format"]) == (1, "lerobot-v2.1")
    assert report["hours"] == report["usable_hours"] == pytest.approx(16 / 3600)
    lag = report["camera_lag"][FRONT]
    assert lag["low"] < 66 < lag["high"]
    assert [(e["id"], e["frames"], e["usable"]) for e in report["episodes"]] == [
        (n, 120, True) for n in "0123"
    ]
    assert tuple(report["episodes"][0]["checks"]) == CHECKS


def test_the_summary_says_what_is_usable_what_was_lost_and_what_was_not_checked(tmp_path):
    folder = delivery(tmp_path / "lot", faults={1: "gap", 3: "stuck_gripper"})

    result = run(folder, "--no-video")

    assert result.exit_code == 1
    assert result.stdout.startswith(
        "lot: lerobot-v2.1, 5 episodes\n\n"
        "Usable: 12.0 s of 20.0 s (60.0%), 3 of 5 episodes.\n"
        "This is provisional, because the video was not decoded.\n\n"
        "Time lost, by the first check that failed\n"
        "  Timestamps: 4.0 s in 1 episode\n"
        "    Episode 1: There is a gap of 1.03 s, over the limit of 0.5 s.\n"
        "  Gripper: 4.0 s in 1 episode\n"
        "    Episode 3: The gripper stays still while its command moves.\n"
    )
    assert "  Timestamps: ran on 20.0% of the hours\n" in result.stdout
    assert result.stdout.count("Camera drift: did not run\n    The video was not decoded.\n") == 1
    assert result.stdout.count("\n    The video was not decoded.\n") == 1
    assert "\nThresholds\n  Gap 0.5 s;" in result.stdout


@pytest.mark.parametrize(("sheet", "profile"), [("out.csv", "out.yaml"), ("out.xlsx", "out.json")])
def test_it_writes_a_sheet_a_manifest_and_a_profile_that_it_takes_back(tmp_path, sheet, profile):
    folder = delivery(tmp_path / "lot", episodes=2, cameras=())
    urdf, sheet, profile, manifest = (
        tmp_path / name for name in ("a.urdf", sheet, profile, "sums")
    )
    urdf.write_text(ARM)

    first = run(
        folder,
        "--urdf",
        urdf,
        "--sheet",
        sheet,
        "--write-profile",
        profile,
        "--write-manifest",
        manifest,
    )
    second = run(folder, "--urdf", urdf, "--profile", profile)

    assert (first.exit_code, second.stdout) == (0, first.stdout)
    assert Profile.load(profile).joints["elbow_flex"].unit == "radians"
    columns = [
        sheets.Column("episode"),
        sheets.Column("usable", "boolean"),
        sheets.Column("joint_limits"),
    ]
    assert [tuple(row.values.values()) for row in sheets.read(sheet, columns).rows] == [
        (n, True, "pass") for n in "01"
    ]
    manifest.replace(folder / "SHA256SUMS")
    assert "Vendor's checksums: 5 of 5 match." in run(folder).stdout
    (folder / "meta/tasks.jsonl").write_text("")
    changed = run(folder)
    assert (changed.exit_code, "Wrong: meta/tasks.jsonl." in changed.stdout) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere"], "nowhere does not exist"),
        (["empty"], "The delivery is empty"),
        (["bad.yaml"], "No recording was found"),
        (["fake.zip"], "The archive cannot be unpacked"),
        (["lot", "--fps", "nan"], "--fps must be a rate"),
        (["lot", "--urdf", "bad.yaml"], "not valid XML"),
        (["lot", "--urdf", "nowhere"], "The URDF nowhere cannot be read"),
        (["lot", "--profile", "bad.yaml"], "thresholds.max_gap: there is no such setting"),
        (["lot", "--profile", "odd.yaml"], "fps: input should be greater than or equal to 0.01"),
        (["lot", "--profile", "odd.yaml"], "joints.a.offset: input should be a finite number"),
        (["lot", "--profile", "alias.yaml"], "YAML aliases"),
        (["lot", "--profile", "blank.yaml"], "it is empty"),
        (["lot", "--sheet", "nowhere/out.csv"], "its folder does not exist"),
    ],
)
def test_input_that_cannot_be_used_gets_one_message_and_exit_2(
    tmp_path, monkeypatch, arguments, words
):
    monkeypatch.chdir(tmp_path)
    delivery(tmp_path / "lot", episodes=1, cameras=())
    (tmp_path / "empty").mkdir()
    (tmp_path / "blank.yaml").touch()
    for name in ("bad.yaml", "fake.zip"):
        (tmp_path / name).write_text("thresholds: {max_gap: 1}")
    (tmp_path / "odd.yaml").write_text("fps: 0\njoints: {a: {joint: b, offset: .nan}}")
    (tmp_path / "alias.yaml").write_text("state: &a [x]\naction: *a")

    result = run(*arguments, "--json")

    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert words in result.stderr


def test_a_terminal_shows_progress_and_the_command_loads_nothing_heavy(tmp_path):
    script = (
        "import atexit, sys; from tengate.cli import main;"
        "heavy = {'django', 'scipy', 'pandas', 'av', 'pydantic'};"
        "heavy.add('inspection.readers.clip_names');"
        "atexit.register(lambda: print(heavy & sys.modules.keys())); main()"
    )
    folder = delivery(tmp_path, episodes=2, cameras=())
    screen, terminal = pty.openpty()
    command = [sys.executable, "-c", script, "inspect", folder, "--json"]
    environment = os.environ | {"TERM": "xterm"}
    result = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=terminal, env=environment, check=True
    )
    shown = os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)

    report, heavy = result.stdout.splitlines()
    assert (len(json.loads(report)["episodes"]), heavy) == (2, b"set()")
    assert b"Checking rows" in shown
