import json

import h5py
import numpy as np
import pytest

from inspection import InspectionError, Profile, inspect, open_delivery
from tests.inspection.audits import audit, blind, outcomes, reason
from tests.inspection.deliveries import take
from tests.inspection.formats import jpeg, padded, rgb, write_aloha


def test_aloha_files_are_episodes_at_50_hz_with_raw_or_padded_images(tmp_path):
    takes = [take(seed, fps=50, frames=200) for seed in range(4)]
    takes[2].pictures["front"][50:150] = takes[2].pictures["front"][50]
    for number, each in zip((1, 2, 10, 11), takes, strict=True):
        write_aloha(tmp_path / f"pick/episode_{number}.hdf5", each, compress=number > 1)
    blobs = [jpeg(picture) for picture in takes[3].pictures["front"]]
    blobs[70] = rgb(takes[3].pictures["front"][70]).tobytes()
    with h5py.File(tmp_path / "pick/episode_11.hdf5", "a") as file:
        del file["observations/images/front"]
        file["observations/images/front"] = padded(blobs)

    report = inspect(tmp_path, jobs=1)

    assert [e.id for e in report.episodes] == ["episode_1", "episode_2", "episode_10", "episode_11"]
    assert (report.format, report.hours) == ("hdf5", pytest.approx(16 / 3600))
    assert outcomes(report, "camera") == ["pass", "pass", "fail", "pass"]
    assert (
        reason(report, "structure", 3) == "Camera front has raw images among its compressed ones."
    )
    assert outcomes(report, "structure") == ["pass", "pass", "pass", "warn"]
    assert outcomes(report, "gripper") == ["pass"] * 4
    assert report.facts["action_lag_ms"] == pytest.approx(
        {"left arm": 100, "right arm": 100}, abs=3
    )


def test_robomimic_demos_are_in_order_with_their_rate_and_split(tmp_path):
    with h5py.File(tmp_path / "demo.hdf5", "w") as file:
        for number, each in zip((10, 2, 1), blind(3), strict=True):
            demo = file.create_group(f"data/demo_{number}")
            demo["obs/robot0_joint_pos"] = demo["next_obs/robot0_joint_pos"] = each.state
            demo["actions"] = each.action
            demo["states" if number > 1 else "states/articulation/joint_position"] = np.full(
                (120, 40), np.nan
            )
        settings = {"env_name": "Lift", "env_kwargs": {"control_freq": 20}}
        file["data"].attrs["env_args"] = json.dumps(settings)
        file["mask/valid"] = np.array([b"demo_2"])

    report = audit(tmp_path / "demo.hdf5")

    listed = [(episode.id, episode.task, episode.split) for episode in report.episodes]
    assert listed == [
        ("demo/demo_1", "Lift", ""),
        ("demo/demo_2", "Lift", "valid"),
        ("demo/demo_10", "Lift", ""),
    ]
    assert report.usable_hours == pytest.approx(18 / 3600)
    assert outcomes(report, "desync") == ["pass"] * 3


def test_another_layout_is_read_through_a_profile(tmp_path):
    with h5py.File(tmp_path / "day.h5", "w") as file:
        for seed in range(2):
            each, run = take(seed), file.create_group(f"runs/r{seed}")
            run["q"], run["u"] = each.state, each.action
            run["t"] = 1.75e12 + 1000 * (each.times + seed * (each.times > 2))
            run["eye"] = rgb(each.pictures["front"]).transpose(0, 3, 1, 2) / np.float32(255)
    layout = {"state": ["q"], "action": ["u"], "cameras": ["eye"], "clock": "t", "fps": 30}

    with pytest.raises(InspectionError, match=r"no known layout.*runs/r0/eye"):
        open_delivery(tmp_path)
    report = audit(tmp_path, episodes="runs/*", **layout)

    assert outcomes(report, "camera") == outcomes(report, "desync") == ["pass"] * 2
    assert outcomes(report, "timestamps")[1] == "fail"


def test_each_bad_file_costs_only_itself_and_none_reaches_outside(tmp_path):
    outside = write_aloha(tmp_path / "outside.h5", take(9, cameras=()))
    paths = [write_aloha(tmp_path / f"lot/{n}.h5", each) for n, each in enumerate(blind(8))]
    paths[1].write_bytes(paths[1].read_bytes()[:9000])
    paths[2].write_text("not HDF5")

    def replace(path, name, make):
        with h5py.File(path, "a") as file:
            del file[name]
            make(file)

    link = h5py.ExternalLink(str(outside), "action")
    replace(paths[3], "action", lambda f: f.update(action=link))
    stored = [(str(outside), 0, 120 * 14 * 8)]
    replace(
        paths[4], "action", lambda f: f.create_dataset("action", (120, 14), "f8", external=stored)
    )
    replace(paths[5], "action", lambda f: f.update(action=np.ones((100, 14))))
    replace(
        paths[6], "action", lambda f: f.create_dataset("action", (120, 10**9), "f8", chunks=(1, 99))
    )
    replace(paths[7], "action", lambda f: None)

    report = inspect(tmp_path / "lot", profile=Profile(), jobs=1)

    assert outcomes(report, "structure") == ["pass"] + ["fail"] * 7
    assert [reason(report, "structure", at).split(". ")[0].rstrip(".") for at in range(1, 8)] == [
        "1.h5 cannot be read: it is cut short",
        "2.h5 cannot be read: it is not an HDF5 file",
        "The dataset action leads outside its file",
        "The dataset action leads outside its file",
        "The dataset action has 100 rows, not 120",
        "The dataset action is over the limit of 30,000,000 numbers",
        "There is no dataset of numbers named action",
    ]
