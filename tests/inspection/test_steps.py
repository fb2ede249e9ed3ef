import multiprocessing
import random
import sys

import av
import pytest

from inspection import (
    Entry,
    InspectionError,
    Profile,
    inspect,
    judge,
    measure_rows,
    measure_video,
    open_delivery,
    read_signals,
    verify_files,
    write_preview,
)
from inspection.worker import client
from tests.inspection.audits import stored
from tests.inspection.deliveries import FRONT, delivery, take, zipped


@pytest.mark.parametrize(("version", "jobs"), [("v2.1", 1), ("v3.0", 2)])
def test_stored_chunks_in_any_order_give_the_report_of_one_call(tmp_path, version, jobs):
    faults = {1: "frozen", 2: "nan", 3: "gap", 4: "short"}
    folder = delivery(tmp_path / "lot", episodes=6, faults=faults, version=version)
    opened = open_delivery(folder)
    entries = [Entry.from_json(stored(entry.to_json())) for entry in opened.episodes]
    random.Random(1).shuffle(entries)
    rows = map(stored, measure_rows(opened.root, entries))
    video = map(stored, measure_video(opened.root, entries))

    measured = zip(entries, rows, video, strict=True)
    report = judge(measured, declared=stored(opened.declared), files=stored(verify_files(folder)))

    causes = [episode.cause for episode in report.episodes]
    assert causes == [None, "camera", "structure", "timestamps", "length", None]
    assert report.usable_hours == pytest.approx(8 / 3600)
    assert report.to_json() == inspect(zipped(folder), jobs=jobs).to_json()


def test_a_fingerprint_follows_the_content_into_another_layout(tmp_path):
    def fingerprints(name, **options):
        folder = delivery(tmp_path / name, episodes=2, cameras=(), **options)
        return [entry.fingerprint for entry in open_delivery(folder).episodes]

    assert fingerprints("a") == fingerprints("b", version="v3.0")
    assert len({*fingerprints("c"), *fingerprints("d", seed=1)}) == 4


def test_without_the_video_the_hours_are_provisional_and_its_checks_did_not_run(tmp_path):
    report = inspect(delivery(tmp_path, episodes=2, faults={0: "black"}), video=False)

    assert report.provisional
    assert report.usable_hours == report.hours
    assert (report.checked_share["camera"], report.checked_share["structure"]) == (0, 1)
    assert report.facts["files"] is None


def _decode(folder, results):
    opened = open_delivery(folder)
    results.put([v["cameras"][0]["frames"] for v in measure_video(opened.root, opened.episodes)])


def test_video_is_measured_from_a_daemonic_process(tmp_path):
    context = multiprocessing.get_context("spawn")
    results = context.Queue()
    folder = delivery(tmp_path, episodes=1)
    process = context.Process(target=_decode, args=(folder, results), daemon=True)
    process.start()

    assert results.get(timeout=120) == [120]
    process.join()


SABOTAGE = """
import os, signal, time
import av
from inspection.worker import server, source
from inspection.readers import lerobot
sound = source.Source.video
def video(self, entry):
    if entry.id == "0":
        os.kill(os.getpid(), signal.SIGSEGV)
    if entry.id == "1":
        time.sleep(600)
    return sound(self, entry)
source.Source.video = video
server.serve()
"""


def test_a_decoder_that_crashes_or_hangs_costs_only_its_episode(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "COMMAND", [sys.executable, "-c", SABOTAGE])
    opened = open_delivery(delivery(tmp_path, episodes=3, frames=9))
    rows = measure_rows(opened.root, opened.episodes)
    video = measure_video(opened.root, opened.episodes, patience=1.5)

    report = judge(zip(opened.episodes, rows, video, strict=True))

    assert [episode.checks["structure"].reason for episode in report.episodes] == [
        "The video decoder crashed.",
        "The video decoder hung, and was stopped after 1.5 s.",
        "Everything is readable and complete.",
    ]


def test_a_worker_that_cannot_start_is_not_the_vendors_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "COMMAND", [sys.executable, "-c", "raise SystemExit(1)"])

    with pytest.raises(RuntimeError, match="before it was given work"):
        inspect(delivery(tmp_path, episodes=1))


def test_measurements_of_a_later_version_are_refused(tmp_path):
    opened = open_delivery(delivery(tmp_path, episodes=1, cameras=()))
    (rows,) = measure_rows(opened.root, opened.episodes)

    with pytest.raises(InspectionError, match="newer version"):
        judge([(opened.episodes[0], rows | {"version": 99}, None)])


def test_a_page_gets_signals_to_plot_and_video_to_play(tmp_path):
    opened = open_delivery(
        delivery(tmp_path / "lot", episodes=3, faults={1: "nan"}, version="v3.0")
    )
    entry, target = opened.episodes[1], tmp_path / "preview.mp4"

    signals = read_signals(opened.root, entry, points=120)
    write_preview(opened.root, entry, FRONT, target)

    lift = signals["channels"][1]
    assert (lift["name"], lift["state"][10], signals["seconds"][30]) == ("shoulder_lift", None, 1)
    assert lift["action"] == pytest.approx(take(1).action[:, 1], abs=1e-5)
    with av.open(target) as container:
        frames = list(container.decode(video=0))
    assert (len(frames), frames[30].time, frames[0].format.name) == (120, 1, "yuv420p")
    shown = frames[30].to_ndarray(format="gray").astype(int)
    assert abs(shown - take(1).pictures["front"][30]).mean() < 4


def test_a_preview_of_an_unknown_camera_says_so(tmp_path):
    opened = open_delivery(delivery(tmp_path, episodes=1, cameras=()))

    with pytest.raises(InspectionError, match="Episode 0 cannot be shown: it has no camera top"):
        write_preview(opened.root, opened.episodes[0], "top", tmp_path / "preview.mp4")


def test_a_profile_made_in_python_is_checked_like_one_from_a_file(tmp_path):
    with pytest.raises(InspectionError, match="fps: input should be greater"):
        inspect(tmp_path, profile=Profile(fps=-30))
