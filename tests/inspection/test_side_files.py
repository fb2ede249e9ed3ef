"""Clips with several views, and with joints or sensors in the files beside them."""

import json
import random

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from inspection import InspectionError, Profile, open_delivery
from inspection.readers.side_streams import read_side_files
from inspection.readers.side_tables import read_table
from inspection.synthetic import write_video
from inspection.worker.source import Source
from tests.inspection.audits import audit, outcomes, reason
from tests.inspection.deliveries import take

FRAMES = 30
STATE = take(0, frames=FRAMES).state.astype(float)
TIMES = 1.7e12 + np.arange(FRAMES) * 1000 / 30


def film(folder, *names, frames=FRAMES, seed=0):
    for at, name in enumerate(names):
        write_video(folder / name, take(seed + at, frames=frames).pictures["front"], 30)


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def csv(headings, rows, separator=",", mark="."):
    lines = [separator.join(str(cell).replace(".", mark) for cell in row) for row in rows.tolist()]
    return "\n".join([separator.join(headings)] * bool(headings) + lines)


RECORDS = [{"t": t, "robot": {"qpos": q}} for t, q in zip(TIMES, STATE.tolist(), strict=True)]
HEADINGS, TIMED = ["timestamp", *(f"j{at}" for at in range(6))], np.c_[TIMES, STATE]
WRITERS = {
    "take_1.json": lambda path: put(path, {"joints": STATE.tolist()}),
    "labels_v2/take_1.json": lambda path: put(path, {"frames": RECORDS}),
    "take_1.jsonl": lambda path: put(path, "\n".join(map(json.dumps, RECORDS))),
    "take_1_joints.csv": lambda path: put(path, csv([], STATE)),
    "logs/001.csv": lambda path: put(path, "Robot log\n\n" + csv(HEADINGS, TIMED, ";", ",")),
    "ep1.tsv": lambda path: put(
        path, csv(HEADINGS, TIMED, "\t").replace("\n", "\nms" + "\trad" * 6 + "\n", 1) + "\n17\t0"
    ),
    "take_1/joint_states.csv": lambda path: put(path, csv(["time", *"uvwxyz"], TIMED)),
    "take_1.parquet": lambda p: pq.write_table(pa.table({"observation.state": STATE.tolist()}), p),
    "qpos/take_1.npy": lambda path: np.save(path, STATE),
    "take_1.npz": lambda path: np.savez(path, joint_positions=STATE, joint_velocities=STATE),
}


@pytest.mark.parametrize("name", WRITERS)
def test_joints_beside_a_clip_are_read_into_that_episode_alone(tmp_path, name):
    film(tmp_path, "videos/take_1.mp4", "videos/take_2.mp4")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    WRITERS[name](tmp_path / name)

    report = audit(tmp_path, video=False)
    opened = open_delivery(tmp_path, fingerprints=False)
    first, second = map(Source(opened.root, Profile()).read, opened.episodes)

    assert (first.state.values, second.state) == (pytest.approx(STATE), None)
    assert (outcomes(report, "structure"), report.hours) == (["pass"] * 2, pytest.approx(2 / 3600))
    assert (report.facts["files_not_inspected"], report.partial) == ([], False)


def test_views_and_previews_add_no_hours_and_a_sheet_may_name_them(tmp_path):
    names = [f"videos/{at}/{view}.mp4" for at in range(2) for view in range(3)]
    film(tmp_path, *names, "previews/0.mp4")
    put(tmp_path / "annotation/1.json", {"joints": STATE.tolist(), "task": "Fold", "success": 0})
    put(tmp_path / "clips.csv", "file,site\nvideos/0/1.mp4,North\npreviews/0.mp4,South")

    report = audit(tmp_path)

    assert [(e.id, e.cameras, e.task, e.site, e.usable) for e in report.episodes] == [
        ("videos/0", ("0", "1", "2"), "", "North", True),
        ("videos/1", ("0", "1", "2"), "Fold", "", True),
    ]
    assert (report.hours, report.partial) == (pytest.approx(2 / 3600), False)
    assert ["That is a guess" in note for note in report.notes] == [True, True]
    assert [group["name"] for group in report.facts["files_not_inspected"]] == ["previews/0.mp4"]
    assert len(audit(tmp_path, clip_grouping="separate", clip_previews=[]).episodes) == 7


def test_a_view_that_is_short_lost_or_damaged_is_named(tmp_path):
    film(tmp_path, *(f"ep{at}_{view}.mp4" for at in range(6) for view in ("top", "wrist")))
    film(tmp_path, "ep0_top.mp4", frames=90, seed=20)
    (tmp_path / "ep1_top.mp4").unlink()
    (tmp_path / "ep2_top.mp4").write_bytes(b"")

    report = audit(tmp_path)

    assert outcomes(report, "structure") == ["warn", "warn", "fail", "pass", "pass", "pass"]
    assert reason(report, "structure", 0) == "ep0_top.mp4 lasts 3.0 s, and ep0_wrist.mp4 1.0 s."
    assert "have the view top" in reason(report, "structure", 1)
    assert (report.episodes[1].cameras, report.hours) == (("wrist",), pytest.approx(6 / 3600))


@pytest.mark.parametrize(
    ("rows", "step_ms", "outcome"),
    [
        (29, None, "pass"),
        (90, None, "pass"),
        (100, 10, "pass"),
        (15, None, "warn"),
        (50, 10, "warn"),
    ],
)
def test_joints_at_another_rate_leave_the_hours_to_the_video(tmp_path, rows, step_ms, outcome):
    film(tmp_path, "take.mp4")
    clock = {"time_ms": (np.arange(rows) * step_ms).tolist()} if step_ms else {}
    put(tmp_path / "take.json", {"joints": take(0, frames=rows).state.tolist(), **clock})

    report = audit(tmp_path)

    assert (outcomes(report, "structure"), report.hours) == ([outcome], pytest.approx(1 / 3600))


def test_sensors_are_recognised_and_leave_the_episode_whole(tmp_path):
    film(tmp_path, "ep_1/head.mp4", "ep_2/head.mp4")
    put(tmp_path / "ep_1/imu.csv", "t,x\n0,1")
    put(tmp_path / "ep_2/sensors.csv", csv(["ax", "ay", "az", "gx", "gy", "gz"], STATE))
    put(tmp_path / "ep_2/mic.wav", "")
    np.savez(tmp_path / "ep_2/tracks.npz", joints=np.zeros((FRAMES, 21, 3)))

    report = audit(tmp_path)

    held = {role: amount["episodes"] for role, amount in report.facts["streams"].items()}
    assert held == {"camera": 2, "inertial": 2, "audio": 1, "hand_pose": 1}
    assert outcomes(report, "completeness") == ["pass", "pass"]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("take_1.json", '{"joints": [[1, 2], [', ["warn", "pass"]),
        ("take_1.json", {"joints": [[1, 2], [3]]}, ["warn", "pass"]),
        ("take_1_joints.pkl", "", ["warn", "pass"]),
        ("all.csv", csv(HEADINGS, TIMED), ["warn", "warn"]),
        ("take_9.json", {"joints": STATE.tolist()}, ["pass", "pass"]),
        ("take_1.json", {"joints": [{"type": "hinge", "offset": 1}] * 6}, ["pass", "pass"]),
    ],
)
def test_joints_that_cannot_be_read_are_a_gap_and_no_fault(tmp_path, name, content, expected):
    film(tmp_path, "take_1.mp4", "take_2.mp4")
    put(tmp_path / name, content)

    report = audit(tmp_path)

    assert outcomes(report, "completeness") == expected
    assert outcomes(report, "structure") == ["pass", "pass"]


@pytest.mark.parametrize("name", WRITERS)
def test_a_damaged_table_is_read_or_refused(tmp_path, name):
    path = tmp_path / name.rpartition("/")[2]
    WRITERS[name](path)
    sound, chance, refused = path.read_bytes(), random.Random(name), 0
    for _ in range(40):
        data = bytearray(sound[: chance.choice([len(sound), chance.randrange(len(sound))])])
        for _ in range(chance.randrange(4) * bool(data)):
            data[chance.randrange(len(data))] = chance.randrange(256)
        path.write_bytes(data)
        found = read_side_files(tmp_path, {path.name: "joints"}, Profile())
        try:
            read_table(tmp_path, path.name)
        except InspectionError:
            refused += 1
            assert [each.role for each in found.uninspected] == ["joints"]
        assert found.state is None or found.state.values.shape[1] == len(found.state.names)
    assert refused < 40 or name.endswith(("parquet", "npz"))
