import pytest

from inspection import InspectionError, Profile
from inspection.readers.clip_grouping import Clip, find_previews, find_takes

TIMER, VARIED = (60, 60, 60), (12, 19, 31)


def clips(layout, views, lengths):
    return [
        Clip(layout.format(take=take, view=view), seconds)
        for take, seconds in enumerate(lengths, start=1)
        for view in views.split()
    ]


def sizes(found, grouping="auto"):
    return sorted(len(take.views) for take in find_takes(found, grouping))


@pytest.mark.parametrize("lengths", [TIMER, VARIED, (12,)])
@pytest.mark.parametrize(
    ("layout", "views"),
    [
        ("{take}/{view}.mp4", "0 1 2"),
        ("episode_{take}/{view}.mp4", "18026681 22008760"),
        ("{view}/take_{take}.mp4", "left right wrist"),
        ("{view}/{take}.mp4", "cam0 cam1"),
        ("take_{take}_{view}.mp4", "top front"),
        ("{view}_take{take}.mp4", "left right"),
        ("{view}_{take}.mp4", "top_cam wrist_cam"),
        ("{view}_00{take}.mp4", "cam1 cam2 camA"),
        ("fold_{take}/{view}.mp4", "exterior_1_left exterior_2_left wrist_left"),
        ("ep{take}/{view}.mp4", "cam1_rgb cam1_depth cam2_rgb cam2_depth"),
        ("chunk-000/observation.images.{view}/episode_00000{take}.mp4", "top wrist"),
        ("{view}/clip_{take}.mp4", "videos depth"),
        ("day/{view}/run{take}.MOV", "Ego Exo"),
    ],
)
def test_the_views_of_a_take_are_one_episode(layout, views, lengths):
    assert sizes(clips(layout, views, lengths)) == [len(views.split())] * len(lengths)


@pytest.mark.parametrize(
    ("layout", "views"),
    [
        ("{view}/take_{take}.mp4", "kitchen garage"),
        ("{view}/day/{take}.mp4", "ab12 cd34"),
        ("session_{take}/{view}.mp4", "0 1"),
        ("pick_{take}_{view}.mp4", "a b"),
        ("turn_{view}_{take}.mp4", "left right"),
    ],
)
def test_names_that_say_nothing_are_settled_by_lengths(layout, views):
    assert sizes(clips(layout, views, TIMER)) == [1] * 6
    assert sizes(clips(layout, views, VARIED)) == [2] * 3


@pytest.mark.parametrize("lengths", [TIMER, VARIED, (12,)])
@pytest.mark.parametrize(
    ("layout", "pieces"),
    [
        ("day_{take}/{view}.mp4", "take_1 take_2"),
        ("episode_{take}/{view}.mp4", "part1 part2"),
        ("take_{take}/{view}.MP4", "GX010042 GX020042"),
        ("day{take}/wrist_{view}.mp4", "take1 take2"),
        ("op{take}_{view}.mp4", "clip_1 clip_2"),
    ],
)
def test_clips_that_a_timer_cut_stay_separate(layout, pieces, lengths):
    assert sizes(clips(layout, pieces, lengths)) == [1] * 2 * len(lengths)


def test_clips_of_other_lengths_are_no_views():
    assert sizes([Clip("take_1_left.mp4", 10), Clip("take_1_right.mp4", 25)]) == [1, 1]


def test_a_short_or_unreadable_view_stays_with_its_take():
    found = clips("{take}_{view}.mp4", "top wrist", (10, 12, 14, 16, 18))
    found[1], found[3] = Clip(found[1].name, 3), Clip(found[3].name, None)

    assert sizes(found) == [2] * 5


@pytest.mark.parametrize(
    ("grouping", "expected"),
    [
        ("separate", [1] * 6),
        ("folder", [3, 3]),
        ("name", [2] * 3),
        ("{view}/x{episode}.mp4", [2] * 3),
    ],
)
def test_the_profile_overrides_the_guess(grouping, expected):
    assert sizes(clips("{view}/x{take}.mp4", "p q", TIMER), grouping) == expected


def test_a_grouping_that_cannot_work_is_refused():
    with pytest.raises(InspectionError, match="no clip's name fits"):
        sizes(clips("{view}/{take}.mp4", "p q", TIMER), "{episode}-{view}")
    with pytest.raises(InspectionError, match="clip_grouping: give auto"):
        Profile.from_json({"clip_grouping": "{episode}"})


@pytest.mark.parametrize(
    ("name", "pixels", "seconds", "is_preview"),
    [
        ("previews/highlights.mp4", 400, 3, True),
        ("videos/pick_1_overlay.mp4", 400, 10, True),
        ("annotated/pick_1.mp4", 400, 10, True),
        ("videos/pick_1_hands.mp4", 400, 10, True),
        ("360p/pick_1.mp4", 100, 10, True),
        ("videos/pick_1_small.mp4", 100, 10, True),
        ("videos/pick_1.webm", 100, 10, True),
        ("videos/pick_small_1.mp4", 400, 10, False),
        ("annotated/pick_2.mp4", 400, 10, False),
        ("videos/pick_1_hands.mp4", 400, 25, False),
        ("overlay_the_sticker/pick_1.mp4", 400, 10, False),
    ],
)
def test_a_preview_is_told_from_a_take_with_a_like_name(name, pixels, seconds, is_preview):
    found = [Clip(name, seconds, pixels), Clip("videos/pick_1.mp4", 10, 400)]

    assert find_previews(found, None) == ({name} if is_preview else set())
    assert find_previews(found, []) == set()
    assert find_previews(found, ["pick_1.mp4"]) >= {"videos/pick_1.mp4"}


def test_previews_count_where_there_is_nothing_else():
    assert find_previews([Clip("a_preview.mp4", 5), Clip("b_preview.mp4", 5)], None) == set()
