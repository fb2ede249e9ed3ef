import json

import av
import numpy as np
import pytest

from inspection import judge
from inspection.reports.summary import summary
from inspection.steps.unread_files import unread_files
from inspection.synthetic import write_video
from tests.inspection.audits import audit, blind, measure, outcomes, reason
from tests.inspection.deliveries import delivery, take
from tests.inspection.formats import messages, write_aloha, write_bag, write_rlds
from tests.inspection.test_side_files import put


def add_sound(path, samples=bytes(4096), handler="SoundHandler"):
    silent = path.rename(path.with_suffix(".old"))
    with av.open(silent, format="mp4") as clip, av.open(path, "w", format="mov") as copy:
        picture = copy.add_stream_from_template(clip.streams.video[0])
        sound = copy.add_stream("pcm_s32le", 8000, layout="mono")
        sound.metadata["handler_name"] = handler
        for packet in (each for each in clip.demux() if each.size):
            packet.stream = picture
            copy.mux(packet)
        frame = av.AudioFrame.from_ndarray(np.frombuffer(samples, "<i4")[None], "s32", "mono")
        frame.sample_rate = 8000
        copy.mux([*sound.encode(frame), *sound.encode(None)])
    silent.unlink()


def test_a_sound_track_is_found_in_a_datasets_video_once_that_is_opened(tmp_path):
    folder = delivery(tmp_path, episodes=2, frames=30)
    add_sound(min(folder.rglob("*.mp4")))

    facts, undecoded = audit(folder).facts, audit(folder, video=False).facts

    assert facts["streams"]["audio"] == {"episodes": 1, "hours": pytest.approx(1 / 3600)}
    assert (facts["streams_unknown"]["episodes"], facts["files_not_inspected"]) == (0, [])
    assert ("audio" in undecoded["streams"], undecoded["streams_unknown"]["episodes"]) == (False, 2)


@pytest.mark.parametrize(("key", "roles"), [(b"ACCL", {"inertial"}), (b"GPS5", set())])
def test_a_gopros_data_track_is_inertial_if_it_holds_such_readings(tmp_path, key, roles):
    write_video(path := tmp_path / "1.mp4", take(0, frames=30).pictures["front"], 30)
    add_sound(path, key * 64, "GoPro MET")
    # FFmpeg writes no such track, so a sound track is relabelled as one.
    data = path.read_bytes().replace(b"soun", b"meta").replace(b"in32", b"gpmd")
    path.write_bytes(data)

    assert set(audit(tmp_path).facts["streams"]) == {"camera", *roles}


def test_a_skipped_stream_warns_and_an_older_measurement_is_not_checked(tmp_path):
    measurements, _ = measure(delivery(tmp_path, episodes=3, frames=30, cameras=()))
    measurements[0][1]["uninspected"] = "/top\tcamera\tits codec is unknown\n/imu\tinertial\t"
    del measurements[1][1]["uninspected"]

    report = judge(measurements)

    assert outcomes(report, "completeness") == ["warn", "not_checked", "pass"]
    assert reason(report, "completeness") == (
        "The camera /top was not inspected: its codec is unknown."
    )
    assert [(g["name"], g["episodes"]) for g in report.facts["not_inspected"]] == [
        ("/top", 1),
        ("/imu", 1),
    ]
    text = summary(report, "lot")
    assert ("unverified" in text.splitlines()[3], "/imu (inertial, 1 episode)" in text) == (1, 1)


def test_every_file_is_read_or_named(tmp_path):
    folder = delivery(tmp_path, episodes=1, frames=30, cameras=())
    for name in ("README.md", "meta/notes.json", "voice.wav", "SHA256SUMS"):
        (folder / name).touch()

    report = audit(folder)

    assert {g["name"]: g["role"] for g in report.facts["files_not_inspected"]} == {
        "voice.wav": "audio",
        "README.md": "other",
        "meta/notes.json": "other",
    }
    assert "meta/notes.json (1 file)" in summary(report, "lot")


def test_a_great_many_files_make_a_short_list_that_counts_them_all():
    words = ["".join(chr(97 + int(digit)) for digit in str(at)) for at in range(5000)]
    names = [f"frames/{word}/{at}.jpg" for word in words for at in range(4)]
    names += [f"{word}.{word}" for word in words]

    groups = unread_files(names, {})

    assert sum(group["count"] for group in groups) == len(names)
    assert (max(g["count"] for g in groups), len(json.dumps(groups)) < 6000) == (20_000, True)


@pytest.mark.parametrize(
    ("version", "stray", "expected"),
    [
        ("v2.1", "chunk-000/side/episode_000001.mp4", ["pass", "warn"]),
        ("v2.1", "chunk-000/overlay/episode_000001.mp4", ["pass", "pass"]),
        ("v3.0", "side/chunk-000/file-000.mp4", ["warn", "warn"]),
    ],
)
def test_video_that_a_dataset_does_not_declare_is_a_gap(tmp_path, version, stray, expected):
    folder = delivery(tmp_path, episodes=2, frames=30, cameras=(), version=version)
    put(folder / "videos" / stray, "")

    assert outcomes(audit(folder), "completeness") == expected


def test_a_datasets_own_files_are_not_named_as_unread(tmp_path):
    write_rlds(tmp_path / "a", {"train": [blind(1)]})
    write_bag(tmp_path / "b", messages(blind(1)[0]))
    write_aloha(tmp_path / "c/episode_0.hdf5", blind(1)[0])
    delivery(tmp_path / "d", episodes=1, frames=30, version="v3.0")

    assert audit(tmp_path, video=False).facts["files_not_inspected"] == []
