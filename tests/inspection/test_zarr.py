import shutil

import numpy as np
import pytest
import zarr
from imagecodecs.numcodecs import Jpeg2k, Jpegxl
from numcodecs import Blosc, register_codec

from inspection import InspectionError, inspect
from tests.inspection.audits import audit, blind, edit_json, outcomes, reason
from tests.inspection.deliveries import take
from tests.inspection.formats import rgb
from tests.inspection.test_hdf5_layouts import film


def write_buffer(path, episodes, codec=None, version=2):
    root = zarr.open_group(path, mode="w", zarr_format=version)
    lengths = [len(next(iter(episode.values()))) for episode in episodes]
    root.create_array("meta/episode_ends", data=np.cumsum(lengths))
    for name in episodes[0]:
        values = np.concatenate([episode[name] for episode in episodes])
        rows, packing = (1, codec) if values.ndim == 4 else (lengths[0], Blosc())
        options = {"compressors": packing} if version == 2 else {}
        root.create_array(f"data/{name}", data=values, chunks=(rows, *values.shape[1:]), **options)
    return path


def rows(count):
    return [{"state": each.state, "action": each.action} for each in blind(count)]


@pytest.mark.parametrize("codec", [Jpegxl, Jpeg2k])
def test_a_zipped_umi_buffer_is_read_with_its_image_codec(tmp_path, codec):
    register_codec(codec)
    episodes = [
        {
            "robot0_eef_pos": each.state[:, :3],
            "robot0_gripper_width": each.state[:, 5:],
            "robot0_demo_start_pose": np.ones((30, 6)),
            "camera0_rgb": rgb(each.pictures["front"]) * np.uint8(seed == 0),
        }
        for seed in range(2)
        for each in [take(seed, frames=30)]
    ]
    write_buffer(tmp_path / "buffer", episodes, codec())
    zipped = shutil.make_archive(tmp_path / "cups.zarr", "zip", tmp_path / "buffer")

    report = inspect(zipped, jobs=1)

    assert (report.format, [e.id for e in report.episodes]) == ("zarr", ["cups/0", "cups/1"])
    assert report.hours * 3600 == pytest.approx(60 / 59.94, rel=1e-3)
    assert outcomes(report, "camera")[0] != "fail"
    assert reason(report, "camera", 1) == "Camera camera0_rgb is black throughout."


@pytest.mark.parametrize("version", [2, 3])
def test_a_diffusion_policy_recording_has_faster_videos_beside_it(tmp_path, version):
    episodes = []
    for number in range(2):
        each = take(number)
        film(tmp_path / f"videos/{number}/0.mp4", each.pictures["front"])
        episodes.append(
            {
                "timestamp": 1.7e9 + each.times[::3],
                "robot_eef_pose": each.state[::3],
                "action": each.action[::3],
            }
        )
    write_buffer(tmp_path / "replay_buffer.zarr", episodes, version=version)

    report = audit(tmp_path)

    assert [episode.cameras for episode in report.episodes] == [("camera_0",)] * 2
    assert (report.usable_hours * 3600, report.notes) == (pytest.approx(8), [])


def test_a_lost_damaged_or_linked_chunk_costs_only_its_episode(tmp_path):
    actions = write_buffer(tmp_path / "lot", rows(4)) / "data/action"
    (actions / "1.0").unlink()
    (actions / "2.0").write_bytes(b"damaged" * 9)
    (actions / "3.0").rename(tmp_path / "outside")
    (actions / "3.0").symlink_to(tmp_path / "outside")

    report = audit(tmp_path / "lot")

    assert outcomes(report, "structure") == ["pass", "fail", "fail", "fail"]
    for at, words in enumerate(("is missing", "cannot be decoded", "outside the delivery"), 1):
        assert words in reason(report, "structure", at)


def test_a_codec_that_could_run_code_is_refused_and_named(tmp_path):
    write_buffer(tmp_path, rows(1))
    edit_json(tmp_path / "data/state/.zarray", lambda it: it.update(filters=[{"id": "pickle"}]))

    assert reason(audit(tmp_path), "completeness") == (
        "The joint stream state was not inspected: its codec pickle is not one that is read."
    )


def test_a_buffer_that_was_copied_without_its_hidden_files_says_so(tmp_path):
    (write_buffer(tmp_path, rows(1)) / "meta/episode_ends/.zarray").unlink()

    with pytest.raises(InspectionError, match="Copy the folder with its hidden files"):
        audit(tmp_path)
