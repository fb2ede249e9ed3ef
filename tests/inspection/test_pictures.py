"""The checks `pictures`, `picture_quality` and `drift`."""

import numpy as np
import pytest
from PIL import Image, ImageFilter

from inspection import judge
from inspection.episodes import Camera
from inspection.reports.summary import summary
from inspection.synthetic import write_lerobot
from inspection.vision import pictures, snapshots
from tests.inspection.audits import audit, audit_takes, measure, outcomes, reason
from tests.inspection.deliveries import FRONT, take

WRIST = "observation.images.wrist"
CHECKS = ("pictures", "picture_quality", "drift")
FRAMES = 75


def room(seed, scale=1):
    """Patches of grey with sharp edges, larger than a picture."""
    patches = np.random.default_rng(seed).integers(50, 200, (20, 24), dtype="u1")
    return patches.repeat(7 * scale, axis=0).repeat(7 * scale, axis=1)


def filmed(seed, *, shift=(0, 0), scene=0, scale=1, wrist=False):
    """The arm before a room, and perhaps a camera that the arm carries over another."""
    width, height = 96 * scale, 72 * scale
    made = take(seed, frames=FRAMES, size=(width, height))
    left, top = 24 * scale + shift[0], 24 * scale + shift[1]
    arm = made.pictures["front"]
    behind = room(scene, scale)[top : top + height, left : left + width]
    made.pictures["front"] = np.where((arm > 150) | (arm < 40), arm, behind)
    if wrist:
        floor = Image.fromarray(room(99)).filter(ImageFilter.GaussianBlur(1))
        made.pictures["wrist"] = np.array(
            [
                floor.rotate(0, Image.BILINEAR, translate=tuple(at)).crop((36, 34, 132, 106))
                for at in (40 * made.state[:, :2]).tolist()
            ]
        )
    return made


def rig(count=6, **options):
    return [filmed(seed, **options) for seed in range(count)]


def warned(report, check):
    return [at for at, outcome in enumerate(outcomes(report, check)) if outcome in ("warn", "fail")]


def swap(made):
    made.pictures = {"front": made.pictures["wrist"], "wrist": made.pictures["front"]}


def relit(clip, gain, offset=0):
    return np.clip(clip * float(gain) + offset, 0, 255).astype("u1")


def blurred(clip, radius=4):
    return np.array([Image.fromarray(f).filter(ImageFilter.GaussianBlur(radius)) for f in clip])


def test_a_sound_rig_passes(tmp_path):
    report = audit_takes(tmp_path, rig(4, wrist=True))

    assert [outcomes(report, check) for check in CHECKS] == [["pass"] * 4] * 3


@pytest.mark.parametrize("swapped", [[0], [4, 5], [3, 4, 5]])
def test_swapped_cameras_are_named_and_nothing_else_is_blamed(tmp_path, swapped):
    takes = rig(wrist=True)
    for at in swapped:
        swap(takes[at])

    report = audit_takes(tmp_path, takes)

    assert warned(report, "pictures") == swapped
    assert f"{FRONT} and {WRIST} are swapped" in reason(report, "pictures", swapped[0])
    assert "swapped" in reason(report, "camera_sync", swapped[0])
    assert not any(warned(report, check) for check in ("camera_sync", "drift", "picture_quality"))


def test_a_swap_is_found_where_every_episode_has_a_scene_of_its_own(tmp_path):
    takes = [filmed(seed, scene=seed, wrist=True) for seed in range(5)]
    swap(takes[2])

    assert warned(audit_takes(tmp_path, takes), "pictures") == [2]


def test_a_wrist_camera_that_never_moves_beside_a_front_one_that_does_warns(tmp_path):
    takes = rig(3, wrist=True)
    for each in takes:
        swap(each)

    assert "may be swapped" in reason(audit_takes(tmp_path, takes), "pictures")


def test_one_camera_copied_into_another_warns_even_in_a_lone_episode(tmp_path):
    made = filmed(0)
    made.pictures["wrist"] = made.pictures["front"].repeat(2, axis=1).repeat(2, axis=2)

    assert "one is a copy of the other" in reason(audit_takes(tmp_path, [made]), "pictures")


def test_two_cameras_before_one_background_are_no_copy(tmp_path):
    made = filmed(0)
    made.pictures["side"] = filmed(1).pictures["front"]

    assert outcomes(audit_takes(tmp_path, [made]), "pictures") == ["pass"]


def test_exchanged_red_and_blue_warn_and_one_blue_object_does_not(tmp_path):
    takes = rig()
    for each in takes:
        each.pictures["front"] = (each.pictures["front"][..., None] * [1, 0.7, 0.4]).astype("u1")
    takes[1].pictures["front"][:, 10:35, 5:40] = (40, 110, 200)
    for each in takes[4:]:
        each.pictures["front"] = each.pictures["front"][..., ::-1].copy()

    report = audit_takes(tmp_path, takes)

    assert warned(report, "pictures") == [4, 5]
    assert "red and blue exchanged" in reason(report, "pictures", 4)


@pytest.mark.parametrize("camera", ["front", "wrist"])
@pytest.mark.parametrize("frames", [[10, 20, 21, 40, 43, 60, 66], range(3, 72, 3)])
def test_torn_frames_are_named_and_are_not_called_repeats(tmp_path, camera, frames):
    made = filmed(0, wrist=True)
    clip = made.pictures[camera] = blurred(made.pictures[camera], 1.5)
    for at in frames:
        row = 24 + at * 7 % 30
        clip[at, row:] = np.roll(clip[at, row:], 31, axis=1) // 2

    checks = audit_takes(tmp_path, [made]).episodes[0].checks

    assert f"has {len(frames)} torn frames of {FRAMES}" in checks["pictures"].reason
    assert checks["pictures"].frames[0] == (frames[0], frames[0])
    assert checks["camera"].outcome == "pass"


@pytest.mark.parametrize("speed", [1, 5, 11])
def test_a_level_edge_that_sweeps_the_picture_is_no_tear(speed):
    edges = np.abs(np.arange(60) * speed % 180 - 90) - 9
    clip = np.where(np.arange(72)[:, None] < edges[:, None, None], 60, 180).repeat(96, axis=2)

    assert not len(pictures.watch(Camera("wrist", lambda: iter(clip.astype("u1")))).torn)


@pytest.mark.parametrize(
    ("spoil", "outcome", "words"),
    [
        (blurred, "warn", "out of focus"),
        (lambda clip: relit(clip, 0.2), "warn", "is too dark"),
        (lambda clip: relit(clip, 0.3, 178), "warn", "washed out"),
        (lambda clip: relit(clip, 0.015, 14), "fail", "one dark shade"),
        (lambda clip: relit(clip, 0, 255), "fail", "plain white"),
        (lambda clip: relit(clip, 0, 128), "fail", "nothing but one shade"),
    ],
)
def test_poor_pictures_are_found_without_a_sound_episode_beside_them(
    tmp_path, spoil, outcome, words
):
    made = filmed(0, scale=2)
    made.pictures["front"] = spoil(made.pictures["front"])

    found = audit_takes(tmp_path, [made]).episodes[0].checks["picture_quality"]

    assert (found.outcome, found.frames) == (outcome, ((0, FRAMES - 1),))
    assert words in found.reason


def test_milder_faults_are_found_against_the_rigs_other_episodes(tmp_path):
    takes = rig(7)
    for at, spoil in {1: blurred, 3: lambda c: relit(c, 0.35), 5: lambda c: relit(c, 2.5)}.items():
        takes[at].pictures["front"] = spoil(takes[at].pictures["front"])

    assert warned(audit_takes(tmp_path, takes), "picture_quality") == [1, 3, 5]


def test_a_wrist_camera_may_be_close_to_something_for_longer_than_a_fixed_one(tmp_path):
    takes = rig(2, wrist=True)
    takes[0].pictures["wrist"][25:47] = takes[1].pictures["front"][25:47] = 120

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "picture_quality") == ["pass", "warn"]
    assert report.episodes[1].checks["picture_quality"].frames[0] == pytest.approx((25, 46), abs=5)


def test_the_names_tell_which_of_two_episodes_has_its_cameras_swapped(tmp_path):
    takes = rig(2, wrist=True)
    swap(takes[0])

    report = audit_takes(tmp_path, takes)

    assert warned(report, "pictures") == [0]
    assert "are swapped" in reason(report, "drift")


def test_letterbox_bars_are_no_fault_and_hide_none(tmp_path):
    takes = rig(2)
    takes[1].pictures["front"][:] = 255
    for each in takes:
        each.pictures["front"] = np.pad(each.pictures["front"], ((0, 0), (48, 48), (0, 0)))

    assert outcomes(audit_takes(tmp_path, takes), "picture_quality") == ["pass", "fail"]


@pytest.mark.parametrize(("ground", "shade"), [(255, 110), (0, 230), (128, 60)])
def test_a_plain_simulated_scene_is_no_fault(tmp_path, ground, shade):
    made = take(0)
    made.pictures["front"] = np.where(made.pictures["front"] > 150, shade, ground).astype("u1")

    assert outcomes(audit_takes(tmp_path, [made]), "picture_quality") == ["pass"]


def test_depth_placeholder_and_black_cameras_are_not_judged(tmp_path):
    made = filmed(0)
    white = np.full_like(made.pictures["front"], 255)
    made.pictures |= {"depth": white, "spare": white, "off": 0 * white}
    measurements, _ = measure(write_lerobot(tmp_path, [made]))
    assert outcomes(judge(measurements), "picture_quality") == ["fail"]

    measurements[0][1]["cameras"][2]["placeholder"] = True

    assert outcomes(judge(measurements), "picture_quality") == ["pass"]


@pytest.mark.parametrize(("shift", "pixels"), [((3, 0), 3), ((-8, 6), 10)])
def test_a_shifted_camera_is_reported_with_when_and_how_far(tmp_path, shift, pixels):
    takes = [filmed(seed, shift=shift if seed >= 2 else (0, 0)) for seed in range(6)]

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "drift") == ["pass"] * 2 + ["warn"] * 4
    note = reason(report, "drift", 2)
    assert f"shifted by about {pixels} px" in note
    assert note.endswith("from episode 2 to 5, compared with episode 0.")
    assert note in report.notes
    assert "from episode 2 to 5" in " ".join(summary(report, "lot").split())


def test_a_shifted_camera_stays_shifted_while_other_parts_of_its_view_are_hidden(tmp_path):
    takes = [filmed(seed, shift=(4, 0) if seed >= 2 else (0, 0)) for seed in range(6)]
    for at, each in enumerate(takes[2:]):
        hidden = slice(0, 36) if at < 2 else slice(60, 96)
        each.pictures["front"][:, :, hidden] = room(7 + at // 2)[:72, :36]

    report = audit_takes(tmp_path, takes)

    assert outcomes(report, "drift") == ["pass"] * 2 + ["warn"] * 4
    assert reason(report, "drift", 5).endswith("from episode 2 to 5, compared with episode 0.")


@pytest.mark.parametrize("same_joints", [True, False])
def test_a_mirrored_copy_is_no_drift(tmp_path, same_joints):
    takes = [filmed(seed) for seed in (0, 1, 2, 1)]
    # The room is alike to the left and right of a line beside the middle.
    behind = np.hstack([room(0)[:72, :51], room(0)[:72, 50:5:-1]])
    for each, seed in zip(takes, (0, 1, 2, 1), strict=True):
        arm = take(seed, frames=FRAMES, size=(96, 72)).pictures["front"]
        each.pictures["front"] = np.where((arm > 150) | (arm < 40), arm, behind)
    takes[3].pictures["front"] = takes[3].pictures["front"][:, :, ::-1]
    if not same_joints:
        takes[3].state[:, :5] *= -1
        takes[3].action[:, :5] *= -1
    measurements, _ = measure(write_lerobot(tmp_path, takes))

    report = judge(measurements)

    assert report.episodes[3].duplicate_of == "1"
    assert outcomes(report, "drift") == ["pass"] * 3 + ["not_checked"]
    assert outcomes(judge(measurements, checks=["drift"]), "drift")[3] == "warn"


def test_moved_objects_and_new_lighting_are_no_drift(tmp_path):
    takes = rig()
    for at, each in enumerate(takes):
        left = 5 if at < 3 else 12
        each.pictures["front"][:, 6:34, left : left + 30] = room(7)[:28, :30]
        each.pictures["front"] = relit(each.pictures["front"], 1 if at < 4 else 0.7)

    assert outcomes(audit_takes(tmp_path, takes), "drift") == ["pass"] * 6


@pytest.mark.parametrize("excuse", ["head", "rig", "scene"])
def test_a_head_camera_another_rig_and_another_scene_are_no_drift(tmp_path, excuse):
    later = {"shift": (6, 0), "scene": int(excuse == "scene")}
    takes = [filmed(0), filmed(1), filmed(2, **later), filmed(3, **later)]
    for at, each in enumerate(takes):
        each.labels = {"rig": "AABB"[at]} if excuse == "rig" else {}
        each.pictures = {"head" if excuse == "head" else "overhead": each.pictures["front"]}

    found = outcomes(audit_takes(tmp_path, takes), "drift")

    assert found == ["not_checked" if excuse == "head" else "pass"] * 4


def test_what_was_not_decoded_or_was_measured_earlier_is_not_checked(tmp_path):
    folder = write_lerobot(tmp_path, rig(1))
    measurements, _ = measure(folder)
    for key in ("torn", "torn_frames", "background", "quality"):
        del measurements[0][2]["cameras"][0][key]

    for report, words in ((judge(measurements), "before"), (audit(folder, video=False), "decoded")):
        for check in CHECKS:
            assert outcomes(report, check) == ["not_checked"]
            assert words in reason(report, check)


def test_a_long_video_of_unknown_length_keeps_few_pictures(monkeypatch):
    monkeypatch.setattr(pictures, "MAX_THUMBNAILS", 50)
    frame = room(0)[:24, :32]

    footage = pictures.watch(Camera("front", lambda: iter([frame] * 600)), 3)

    assert footage.thumbnail_frames.tolist() == list(range(0, 600, 16))
    assert snapshots.COUNT <= len(footage.snapshots.frames) <= 2 * snapshots.COUNT
    assert footage.snapshots.frames[-1] > 550
