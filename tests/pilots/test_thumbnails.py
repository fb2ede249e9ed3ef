import io
import os
import shutil

import av
import numpy as np
import pytest

import inspection
from inspection.readers import video
from inspection.steps.thumbnails import read_thumbnails
from pilots.selectors import thumbnails
from tests.inspection import deliveries
from tests.pilots import build, check_build


def pixels(jpeg):
    with av.open(io.BytesIO(jpeg)) as container:
        return next(container.decode(video=0)).to_ndarray(format="rgb24")


def pictures_of(folder, most=None):
    delivery = inspection.open_delivery(folder)
    return list(read_thumbnails(delivery.root, delivery.episodes[:most], inspection.Profile()))


@pytest.fixture
def pilot(cast):
    return build.inspected(cast, build.planned(cast, build.offer(cast)), episodes=3)


def test_it_is_the_middle_of_its_own_episode_from_the_camera_that_sees_the_scene(tmp_path):
    def painted(level):
        def paint(take):
            take.pictures["wrist"][:] = take.pictures["zenith"][:] = 0
            take.pictures["zenith"][55:65] = level

        return paint

    faults, cameras = {0: painted(80), 1: painted(200)}, ("wrist", "zenith")
    folder = deliveries.delivery(
        tmp_path / "lot", episodes=2, faults=faults, cameras=cameras, version="v3.0"
    )

    levels = [pixels(each).mean() for each in pictures_of(folder)]

    assert levels == pytest.approx([80, 200], abs=4)


@pytest.mark.parametrize("name", ["cr5", "g1", "droid", "gr1-sim", "bridge"])
def test_public_recordings_give_small_pictures_of_something(recordings, name):
    [picture] = pictures_of(recordings / name, 1)

    assert len(picture) < 30_000
    assert max(pixels(picture).shape) <= 320
    assert np.std(pixels(picture)) > 20


def test_one_subprocess_makes_those_that_follow_and_they_are_kept(
    cast, pilot, web, api, monkeypatch
):
    first, second, third = pilot.episodes.all()
    viewer = web(cast.viewer)
    monkeypatch.setattr(thumbnails, "AHEAD_S", 600)
    # The web process would fail if it decoded anything itself.
    monkeypatch.setattr(video, "open_video", None)
    assert viewer.get(f"/deliveries/{pilot.pk}/episodes/").text.count("data-thumbnail") == 3

    made = viewer.get(f"/episodes/{first.pk}/thumbnail/", {"following": "0,1,77,x,-1," + "9" * 18})

    assert made["Content-Type"] == "image/jpeg"
    assert viewer.get(f"/deliveries/{pilot.pk}/episodes/").text.count("data-thumbnail") == 1
    shutil.rmtree(first.batch.root)
    assert (
        api(cast.viewer).get(f"/api/v1/episodes/{first.pk}/thumbnail/").getvalue()
        == made.getvalue()
    )
    assert viewer.get(f"/episodes/{second.pk}/thumbnail/").getvalue()[:2] == b"\xff\xd8"
    gone = viewer.get(f"/episodes/{third.pk}/thumbnail/")
    assert (gone.status_code, gone.text) == (
        422,
        "The recordings of batch 1 are not on this server.",
    )


def test_a_damaged_video_costs_one_picture_and_is_tried_again_later(cast, pilot, web, monkeypatch):
    monkeypatch.setattr(thumbnails, "AHEAD_S", 600)
    first, second, _ = pilot.episodes.all()
    clip = min(first.batch.root.rglob("*.mp4"))
    sound, path = clip.read_bytes(), f"/episodes/{first.pk}/thumbnail/?following=1"
    clip.write_bytes(b"not a video")
    viewer = web(cast.viewer)

    assert viewer.get(path).status_code == 422
    assert thumbnails.is_made(second)
    clip.write_bytes(sound)
    assert viewer.get(path).status_code == 422
    for kept in (first.batch.folder / "thumbnails").iterdir():
        os.utime(kept, (0, 0))
    assert viewer.get(path).status_code == 200


def test_episodes_from_a_sheet_are_a_table_and_have_no_picture(cast, web, api):
    pilot = build.reported(cast, build.planned(cast, build.offer(cast)), 2, 0)

    page = web(cast.lead).get(f"/deliveries/{pilot.pk}/episodes/").text
    refused = api(cast.lead).get(f"/api/v1/episodes/{pilot.episodes.first().pk}/thumbnail/")

    assert "episode-table" in page
    assert "Thumbnails" not in page
    assert refused.json()["error"]["message"] == "Episode ep_0 has no picture that can be shown."


def test_a_dataset_check_has_thumbnails_too(cast, web):
    check = check_build.checked(cast.lead, episodes=2)
    lead, path = web(cast.lead), f"{check.get_absolute_url()}episodes/0/thumbnail/"

    assert path in lead.get(check.get_absolute_url()).text
    assert pixels(lead.get(path, {"following": "1"}).getvalue()).std() > 5


def test_a_check_that_is_deleted_during_the_decoding_leaves_nothing_behind(cast, monkeypatch):
    check = check_build.checked(cast.lead, episodes=1)

    def deleted_meanwhile(*arguments):
        for picture in read_thumbnails(*arguments):
            shutil.rmtree(check.folder)
            yield picture

    monkeypatch.setattr(thumbnails, "read_thumbnails", deleted_meanwhile)

    with pytest.raises(inspection.InspectionError, match="has no picture"):
        thumbnails.jpeg(check.episodes.get())
    assert not check.folder.exists()
