"""Each picture of an export stays with its row, whatever format it came from."""

import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin

from inspection import Profile
from inspection.synthetic import write_lerobot, write_video
from tests.inspection import formats
from tests.inspection.deliveries import FRONT, take
from tests.inspection.exports import decoded, difference, exported
from tests.inspection.foxglove_formats import write_ros1
from tests.inspection.test_zarr import write_buffer

STATE = "observation.state"
HEVC = {"codec": "libx265", "preset": "ultrafast"}
# Open groups of pictures, which are x265's default, make a key frame's neighbours depend on it.
X265 = {"x265-params": "log-level=none:pools=none:frame-threads=1:keyint=20:scenecut=0:crf=16"}


def test_a_replay_buffer_is_cut_into_its_episodes(tmp_path):
    takes = [take(0, frames=45), take(1, frames=60)]
    rows = [
        {"state": t.state, "action": t.action, "img": formats.rgb(t.pictures["front"])}
        for t in takes
    ]
    source = write_buffer(tmp_path / "buffer.zarr", rows)

    dataset = exported(source, tmp_path / "set", profile=Profile(fps=30))

    for at, each in enumerate(takes):
        assert (dataset.column(STATE, at) == each.state.astype("f4")).all()
        assert (dataset.column("action", at) == each.action.astype("f4")).all()
        pictures = dataset.pictures(at, "observation.images.img")
        assert difference(pictures, each.pictures["front"]) < 3


@pytest.mark.parametrize("kind", ["ros1", "sqlite"])
def test_a_bag_comes_out_as_it_was_recorded(tmp_path, kind):
    each = take(0, frames=60)
    if kind == "ros1":
        source = write_ros1(tmp_path / "run.bag", formats.messages(each), "LZ4")
    else:
        records = formats.messages(each, formats.raw_image)
        source = formats.write_bag(tmp_path / "run", records, storage_plugin=StoragePlugin.SQLITE3)

    dataset = exported(source, tmp_path / "set")

    assert dataset.info["fps"] == 30
    assert dataset.column(STATE) == pytest.approx(each.state, abs=1e-4)
    assert dataset.column("action") == pytest.approx(each.action, abs=1e-4)
    assert difference(dataset.pictures(0, FRONT), each.pictures["front"]) < 4
    hashes = [file["sha256"] for file in dataset.manifest["episodes"][0]["source_files"]]
    assert hashes
    assert all(hashes)


@pytest.mark.parametrize(("name", "encoding"), [("a.mp4", HEVC | X265), ("a.mkv", {})])
def test_a_clip_is_copied_and_the_card_says_that_it_has_no_actions(tmp_path, name, encoding):
    write_video(tmp_path / "lot" / name, take(0, frames=90).pictures["front"], 30, **encoding)

    dataset = exported(tmp_path / "lot", tmp_path / "set", fix_lag=True)

    [key] = dataset.manifest["cameras"]
    assert (dataset.manifest["videos_copied"], dataset.info["fps"]) == (1, 30)
    assert (dataset.pictures(0, key) == decoded(tmp_path / "lot" / name)[1]).all()
    assert "hold no actions" in (tmp_path / "set/README.md").read_text()


@pytest.mark.parametrize("version", ["v2.1", "v3.0"])
def test_hevc_keeps_each_picture_with_its_row_when_a_lag_is_removed(tmp_path, version):
    takes = [take(number, fps=10, frames=80, camera_lag_ms=150) for number in range(4)]
    source = write_lerobot(tmp_path / "lot", takes, fps=10, version=version, **HEVC, **X265)

    dataset = exported(source, tmp_path / "set", fix_lag=True)

    films = np.concatenate([decoded(path)[1] for path in sorted(source.rglob("*.mp4"))])
    for at, episode in enumerate(dataset.manifest["episodes"]):
        is_copy, own = episode["videos"][FRONT]["copied"], films[80 * at + 2 : 80 * at + 80]
        assert is_copy or version == "v3.0"
        assert difference(dataset.pictures(at, FRONT), own) <= (0 if is_copy else 2)
    assert len(dataset.episodes) == 4
