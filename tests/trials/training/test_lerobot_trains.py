"""LeRobot itself loads what Tengate exports, and trains on it."""

import json
import math
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from inspection import Profile, inspect
from inspection.export import HoldOut
from inspection.export.card import train_command
from inspection.synthetic import write_lerobot
from tests.inspection import formats
from tests.inspection.deliveries import take
from tests.inspection.exports import difference, exported

LOADER = Path(__file__).with_name("load_with_lerobot.py")
DEFAULT_DECODER = """
from lerobot.utils.import_utils import get_safe_default_video_backend
print(get_safe_default_video_backend())
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("sets")


@pytest.fixture(scope="module")
def generated(folder):
    """Sets from each kind of source. The first has two cameras, a lag, two tasks and a split."""
    takes = [take(seed, cameras=("front", "side"), camera_lag_ms=80) for seed in range(4)]
    for number, each in enumerate(takes):
        each.labels, each.task = {"site": "AB"[number == 1]}, ("Pick", "Placer à côté")[number % 2]
    write_lerobot(folder / "v2", takes, preset="veryfast", bf="3")
    write_lerobot(
        folder / "v3", [take(n, frames=f) for n, f in enumerate((60, 70, 70))], version="v3.0"
    )
    formats.write_aloha(folder / "hdf5/episode_0.hdf5", take(0, size=(95, 71)))
    formats.write_rlds(folder / "rlds", {"train": [[take(0), take(1)]]})
    formats.write_mcap(folder / "mcap/take.mcap", formats.messages(take(0)))
    options = {
        "v2": {"fix_lag": True, "hold_out": HoldOut("site", ("B",))},
        "rlds": {"profile": Profile(fps=12.5)},
    }
    return [
        exported(folder / name, folder / f"{name}-set", **options.get(name, {}))
        for name in ("v2", "v3", "hdf5", "rlds", "mcap")
    ]


def assert_loads_as_written(lerobot, datasets, backend="pyav"):
    lerobot.run("python", LOADER, backend, *(each.root for each in datasets))
    for dataset in datasets:
        with np.load(f"{dataset.root}.npz") as file:
            loaded = dict(file)
        rows, fps = loaded["index"], dataset.info["fps"]
        assert loaded["length"] == len(dataset.table) == dataset.manifest["total_frames"]
        assert loaded["timestamp"] == pytest.approx(loaded["frame_index"] / fps, abs=1e-5)
        tasks = [dataset.manifest["episodes"][at]["tasks"][0] for at in loaded["episode_index"]]
        assert loaded["task"].tolist() == tasks
        for name in ("observation.state", "action"):
            values = dataset.column(name)
            assert (loaded[name] == values[rows]).all()
            for figure in ("min", "max", "mean", "std"):
                true = pytest.approx(getattr(values, figure)(axis=0), abs=1e-6)
                assert loaded[f"stats/{name}/{figure}"] == true
                assert loaded[f"aggregated/{name}/{figure}"] == true
        last = len(dataset.episodes) - 1
        for key in dataset.manifest["cameras"]:
            assert loaded[f"stats/{key}/mean"] == pytest.approx(loaded[f"aggregated/{key}/mean"])
            for episode in {0, last}:
                own = loaded["episode_index"] == episode
                written = dataset.pictures(episode, key)[loaded["frame_index"][own]]
                assert difference(loaded[key][own], written) < 0.5


def test_lerobot_loads_the_frames_times_statistics_and_tasks_of_every_format(lerobot, generated):
    assert_loads_as_written(lerobot, generated)


def test_its_default_decoder_finds_the_same_frames(lerobot, generated):
    if not lerobot.run("python", "-c", DEFAULT_DECODER).endswith("torchcodec\n"):
        pytest.skip("TorchCodec needs FFmpeg's shared libraries")
    assert_loads_as_written(lerobot, generated, "torchcodec")


@pytest.mark.parametrize("name", ["cr5", "g1"])
def test_a_public_recording_loses_its_lag_and_loads(lerobot, recordings, tmp_path, name):
    dataset = exported(recordings / name, tmp_path / name, fix_lag=True)

    [(camera, shift)] = dataset.manifest["shifts_ms"].items()
    again = inspect(dataset.root, jobs=1)
    print(f"{name}: {shift} ms removed, and then {again.camera_lag[camera]}")
    assert (shift > 60, dataset.manifest["videos_encoded"], again.falls_short) == (True, 0, False)
    assert abs(again.camera_lag[camera].ms) < 10
    assert_loads_as_written(lerobot, [dataset])


def test_act_trains_on_the_training_split_with_the_command_of_the_card(lerobot, generated, folder):
    dataset = generated[0]
    command = train_command(dataset.manifest, str(dataset.root)).replace("$(seq -s, 0 2)", "0,1,2")
    small = {"dim_model": 64, "dim_feedforward": 128, "n_encoder_layers": 1, "use_vae": "false"}
    small |= {"chunk_size": 10, "n_action_steps": 10, "optimizer_lr": 0.001, "device": "cpu"}
    small |= {"pretrained_backbone_weights": "null"}

    printed = lerobot.run(
        *shlex.split(command),
        *(f"--policy.{name}={value}" for name, value in small.items()),
        *("--steps=90", "--batch_size=4", "--log_freq=30", "--num_workers=0"),
        "--dataset.video_backend=pyav",
        f"--output_dir={folder / 'run'}",
    )

    losses = [float(loss) for loss in re.findall(r"\bloss:(\S+)", printed)]
    print("losses:", losses)
    assert len(losses) == 3
    assert all(map(math.isfinite, losses))
    assert losses[-1] < 0.9 * losses[0]
    assert re.search(r"num_episodes=3\b", printed)
    saved = folder / "run/checkpoints/last/pretrained_model"
    inputs = json.loads((saved / "config.json").read_text())["input_features"]
    assert set(inputs) == {"observation.state", *dataset.manifest["cameras"]}
