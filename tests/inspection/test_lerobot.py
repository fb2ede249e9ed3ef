import json
import shutil

import av
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from inspection import InspectionError, open_delivery
from inspection.readers import parquet
from inspection.readers.lerobot_meta import channel_names, fill
from inspection.synthetic import write_lerobot, write_video
from tests.inspection.audits import audit, audit_takes, blind, edit_json, outcomes, reason
from tests.inspection.deliveries import FRONT, delivery, take
from tests.inspection.formats import jpeg

ROWS = "data/chunk-000/episode_000001.parquet"
CLIP = f"videos/chunk-000/{FRONT}/episode_000001.mp4"
EPISODES = "meta/episodes/chunk-000/file-000.parquet"
FROM, TO = (f"videos/{FRONT}/{end}_timestamp" for end in ("from", "to"))


def edit_table(path, change, **options):
    rows = pq.read_table(path).to_pylist()
    change(rows)
    pq.write_table(pa.Table.from_pylist(rows), path, **options)


@pytest.mark.parametrize("version", ["v2.0", "v2.1", "v3.0"])
def test_episodes_are_listed_with_their_provenance(tmp_path, version):
    def labels(number):
        return {"site": "North", "operator_id": f"op-{number}", "robot_id": 7, "scene": "kitchen"}

    folder = delivery(tmp_path / "a" / "b", episodes=2, version=version, labels=labels, cameras=())
    opened = open_delivery(folder.parent.parent)

    entry = opened.episodes[1]
    assert (opened.format, entry.id, entry.frames) == (f"lerobot-{version}", "1", 120)
    assert (entry.site, entry.operator, entry.rig, entry.split) == ("North", "op-1", "7", "train")
    assert (entry.task, entry.labels) == ("Put the block in the tray", {"scene": "kitchen"})
    assert [row["name"] for row in audit(folder).facts["coverage"]["operator"]] == ["op-0", "op-1"]


def test_several_datasets_are_one_delivery_and_a_broken_one_costs_only_itself(tmp_path):
    for seed, name in enumerate(["fold", "pick", "stack"]):
        delivery(tmp_path / "lot" / name, episodes=2, seed=seed, cameras=())
    (tmp_path / "lot/stack/meta/info.json").write_text("{")

    report = audit(tmp_path)

    assert [e.id for e in report.episodes] == ["fold/0", "fold/1", "pick/0", "pick/1", "stack/all"]
    assert outcomes(report, "structure") == ["pass"] * 4 + ["fail"]


@pytest.mark.parametrize("version", ["v2.1", "v3.0"])
def test_28_frames_for_30_rows_fails(tmp_path, version):
    takes = [take(seed, frames=30) for seed in range(3)]
    takes[1].pictures["front"] = takes[1].pictures["front"][:28]

    report = audit_takes(tmp_path, takes, version=version)

    assert outcomes(report, "structure") == ["pass", "fail", "pass"]
    assert reason(report, "structure", 1) == f"Camera {FRONT} has 28 frames for 30 rows."


def test_spare_frames_in_a_v3_file_warn(tmp_path):
    takes = [take(seed, frames=30) for seed in range(3)]
    for at in (0, 2):
        takes[at].pictures["front"] = take(at, frames=34).pictures["front"]

    report = audit_takes(tmp_path, takes, version="v3.0")

    assert outcomes(report, "structure") == ["warn", "pass", "warn"]
    assert "has spare frames" in reason(report, "structure")


def test_an_offset_past_the_end_of_the_video_fails_only_its_episode(tmp_path):
    delivery(tmp_path, episodes=3, version="v3.0", frames=30)
    edit_table(tmp_path / EPISODES, lambda rows: rows[1].update({FROM: 50.0, TO: 51.0}))

    report = audit(tmp_path)

    assert [episode.usable for episode in report.episodes] == [True, False, True]
    assert reason(report, "structure", 1) == f"Camera {FRONT} has 0 frames for 30 rows."


def test_offsets_a_hair_out_and_different_for_each_camera_pass(tmp_path):
    takes = [take(seed, frames=45, cameras=("front", "wrist")) for seed in range(3)]
    write_lerobot(tmp_path, takes, version="v3.0", bf="2", preset="fast")
    backwards = np.concatenate([each.pictures["front"] for each in reversed(takes)])
    write_video(
        tmp_path / f"videos/{FRONT}/chunk-000/file-000.mp4", backwards, 30, bf="2", preset="fast"
    )

    def shift(rows):
        for row, start, error in zip(rows, (3, 1.5, 0), (0.0002, -0.0002, 0.0002), strict=True):
            row.update({FROM: start + error, TO: start + 1.5 + error})

    edit_table(tmp_path / EPISODES, shift)
    report = audit(tmp_path)

    assert outcomes(report, "structure") == outcomes(report, "camera") == ["pass"] * 3


def test_rows_at_27_hz_under_metadata_of_30_warn_and_pair_by_index(tmp_path):
    report = audit_takes(tmp_path, [take(0, fps=27)], fps=30)

    assert reason(report, "timestamps") == "The rows' rate is 27.0 Hz, and 30 Hz is declared."
    assert (outcomes(report, "timestamps"), outcomes(report, "structure")) == (["warn"], ["pass"])
    assert report.facts["rate_hz"] == {"declared": 30, "measured": 27}


def test_parquet_without_its_footer_names_the_file_in_each_of_its_episodes(tmp_path):
    delivery(tmp_path, episodes=2, version="v3.0", cameras=())
    rows = tmp_path / "data/chunk-000/file-000.parquet"
    rows.write_bytes(rows.read_bytes()[:-200])

    report = audit(tmp_path)

    for episode in report.episodes:
        assert "file-000.parquet cannot be read: its footer" in episode.checks["structure"].reason
    assert (report.hours, report.usable_hours) == (pytest.approx(8 / 3600), 0)


@pytest.mark.parametrize(
    ("name", "spoil", "words"),
    [
        (ROWS, lambda data: None, "is missing"),
        (ROWS, lambda data: b"", "it is empty"),
        (ROWS, lambda data: b"version https://git-lfs.github.com/spec/v1", "Git LFS pointer"),
        (ROWS, lambda data: data[:4] + bytes(300) + data[304:], "is damaged"),
        (CLIP, lambda data: None, "is missing"),
        (CLIP, lambda data: data[: len(data) // 2], "cannot be decoded"),
        (
            CLIP,
            lambda data: b"ffconcat version 1.0\nfile episode_000000.mp4\n",
            "cannot be decoded",
        ),
    ],
)
def test_a_bad_file_costs_only_its_episode_and_is_named(tmp_path, name, spoil, words):
    path = delivery(tmp_path, episodes=2, frames=30) / name
    spoilt = spoil(path.read_bytes())
    path.unlink() if spoilt is None else path.write_bytes(spoilt)

    report = audit(tmp_path)

    assert outcomes(report, "structure") == ["pass", "fail"]
    assert reason(report, "structure", 1).startswith(name)
    assert words in reason(report, "structure", 1)
    assert str(tmp_path) not in json.dumps(report.to_json())


def test_a_frame_past_the_limit_is_refused_by_name(tmp_path):
    delivery(tmp_path, episodes=2, frames=30)
    write_video(tmp_path / CLIP, np.zeros((1, 16, 8200), np.uint8), 30)

    assert "over the limit of 8,192 pixels a side" in reason(audit(tmp_path), "structure", 1)


@pytest.mark.parametrize("template", ["../other/" + ROWS, "{root}/other/" + ROWS, "link/" + ROWS])
def test_a_path_that_leaves_the_delivery_is_not_followed(tmp_path, template):
    delivery(tmp_path / "other", episodes=2, cameras=())
    folder = delivery(tmp_path / "lot", episodes=1, cameras=())
    (folder / "link").symlink_to(tmp_path / "other")
    edit_json(
        folder / "meta/info.json", lambda i: i.update(data_path=template.format(root=tmp_path))
    )

    assert reason(audit(folder), "structure").endswith("leads outside the delivery.")


def test_a_dataset_in_the_hugging_face_cache_is_read_through_its_links(tmp_path):
    cache = tmp_path / "datasets--acme--arm"
    folder = delivery(cache / "snapshots/abc", episodes=2, cameras=())
    (cache / "blobs").mkdir()
    (folder / ROWS).symlink_to(shutil.move(folder / ROWS, cache / "blobs/f00"))

    assert outcomes(audit(folder), "structure") == ["pass", "pass"]


def test_rows_are_counted_and_the_claims_set_beside_them(tmp_path):
    delivery(tmp_path, episodes=3, cameras=())
    edit_table(tmp_path / ROWS, lambda rows: rows.pop())
    listed = tmp_path / "meta/episodes.jsonl"
    listed.write_text("\n".join([*listed.read_text().splitlines()[:2], "{oops"]))

    report = audit(tmp_path)

    assert outcomes(report, "structure") == ["pass", "fail", "warn"]
    assert reason(report, "structure", 1) == f"{ROWS} holds 119 rows, and the metadata says 120."
    assert reason(report, "structure", 2) == "The metadata does not list this episode."
    assert report.facts["frames"] == {"declared": 360, "measured": 359}
    assert report.notes == ["Line 3 of meta/episodes.jsonl is not a JSON object."]


@pytest.mark.parametrize("indexed", [True, False])
def test_v3_rows_are_found_across_files_groups_and_batches(tmp_path, monkeypatch, indexed):
    monkeypatch.setattr(parquet, "BATCH_ROWS", 50)
    expected = open_delivery(write_lerobot(tmp_path / "v2", blind(4))).episodes
    folder = write_lerobot(tmp_path / "v3", blind(4), version="v3.0")
    table = pq.read_table(folder / "data/chunk-000/file-000.parquet")
    table = table if indexed else table.drop_columns(["episode_index", "index"])
    for file in (0, 1):
        path = folder / f"data/chunk-000/file-00{file}.parquet"
        pq.write_table(table.slice(240 * file, 240), path, row_group_size=70)
    edit_table(
        folder / EPISODES, lambda rows: [r.update({"data/file_index": 1.0}) for r in rows[2:]]
    )

    found = open_delivery(folder).episodes

    assert [entry.fingerprint for entry in found] == [entry.fingerprint for entry in expected]


def test_a_null_or_short_vector_fails_only_its_episode_of_a_shared_file(tmp_path):
    write_lerobot(tmp_path, blind(3), version="v3.0")

    def spoil(rows):
        rows[130]["action"], rows[250]["observation.state"] = None, [1.0]

    edit_table(tmp_path / "data/chunk-000/file-000.parquet", spoil)
    report = audit(tmp_path)

    assert [e.checks["structure"].frames for e in report.episodes] == [(), ((10, 10),), ((10, 10),)]


@pytest.mark.parametrize("wrap", [lambda data: data, lambda data: {"bytes": data, "path": "a.png"}])
def test_embedded_images_are_checked_like_video(tmp_path, wrap):
    write_lerobot(tmp_path, blind(2))
    for seed in (0, 1):
        clip = take(seed).pictures["front"]
        clip[40:80] *= 1 - seed

        def embed(rows, clip=clip):
            for row, picture in zip(rows, clip, strict=True):
                row["image"] = wrap(jpeg(picture))

        edit_table(tmp_path / f"data/chunk-000/episode_00000{seed}.parquet", embed)
    edit_json(tmp_path / "meta/info.json", lambda i: i["features"].update(image={"dtype": "image"}))

    assert outcomes(audit(tmp_path), "camera") == ["pass", "fail"]


@pytest.mark.parametrize(
    "names",
    [["a", "b"], [["a", "b"]], {"motors": ["a", "b"]}, {"axes": ["a", "b"]}, {"b": 1, "a": 0}],
)
def test_names_are_read_in_each_of_their_shapes(names):
    assert channel_names(names) == ["a", "b"]


def test_a_path_template_cannot_read_attributes_or_pad_without_end():
    template = "{episode_file:03d}/{video_key.__class__}/{episode_index:999999999d}"

    assert fill(template, episode=1, chunk=2, file=3) == "003" + template[18:]


@pytest.mark.parametrize(
    ("info", "words"),
    [("[]", "does not hold a JSON object"), ('{"codebase_version": "v1.6"}', "version v1.6")],
)
def test_unusable_metadata_says_why(tmp_path, info, words):
    (delivery(tmp_path, episodes=1, cameras=()) / "meta/info.json").write_text(info)

    with pytest.raises(InspectionError, match=words):
        open_delivery(tmp_path)


@pytest.mark.parametrize("version", ["v2.1", "v3.0"])
def test_a_camera_of_no_stated_type_is_reported_as_missing(tmp_path, version):
    delivery(tmp_path, episodes=1, frames=30, version=version)
    edit_json(tmp_path / "meta/info.json", lambda info: info["features"][FRONT].pop("dtype"))

    found = audit(tmp_path).episodes[0].checks["structure"]

    assert found.outcome == "fail"
    assert found.reason.endswith(f"has no column {FRONT}.")


def test_the_videos_of_a_dataset_without_metadata_do_not_pass_as_clips(tmp_path):
    shutil.rmtree(delivery(tmp_path, episodes=1, frames=30) / "meta")

    with pytest.raises(
        InspectionError, match=r"looks like LeRobot, but meta/info\.json is missing"
    ):
        open_delivery(tmp_path)


def test_a_profile_chooses_cameras_and_an_unknown_one_is_refused(tmp_path):
    delivery(tmp_path, episodes=1, frames=30, cameras=("front", "wrist"))

    assert audit(tmp_path, cameras=[FRONT]).episodes[0].cameras == (FRONT,)
    with pytest.raises(InspectionError, match="names the camera frnt"):
        audit(tmp_path, cameras=["frnt"])


def test_damage_that_the_decoder_conceals_is_still_reported(tmp_path):
    path = delivery(tmp_path, episodes=2) / CLIP
    with av.open(path) as container:
        key = [(p.pos, p.size) for p in container.demux() if p.is_keyframe][2]
    data = bytearray(path.read_bytes())
    data[key[0] + key[1] // 2 : key[0] + key[1]] = bytes(key[1] - key[1] // 2)
    path.write_bytes(data)

    found = audit(tmp_path).episodes[1].checks["structure"]

    assert (found.outcome, found.frames[0][0]) == ("warn", 60)
