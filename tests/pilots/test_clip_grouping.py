import pytest

from core.errors import DomainError
from pilots.exports.vendor_report import rejections
from pilots.models import Ruling
from pilots.services import batches
from tests.inspection.deliveries import zipped
from tests.inspection.test_side_files import film, put
from tests.pilots import build


@pytest.fixture
def pilot(cast, tmp_path):
    """Two takes of two views. The joints of the second are damaged."""
    folder = tmp_path / "batch"
    film(folder, *(f"take_{at}_{view}.mp4" for at in (1, 2) for view in ("top", "wrist")))
    put(folder / "take_2.json", '{"joints": [[1, ')
    put(folder / "<b>notes.md", "")
    pilot = build.planned(cast, build.offer(cast))
    build.upload(cast, pilot, zipped(folder))
    return build.settled(pilot)


def test_a_skipped_stream_leaves_its_hours_unverified_and_is_named(cast, web, api, pilot):
    assert [(e.name, e.status) for e in pilot.episodes.all()] == [
        ("take_1", "usable"),
        ("take_2", "unverified"),
    ]
    assert "take_2.json was not inspected" in next(rejections(pilot)).reason
    page = web(cast.lead).get(f"{pilot.get_absolute_url()}data/").text
    assert ["Joints skipped" in page, "&lt;b&gt;notes.md" in page, "a guess" in page] == [True] * 3
    facts = api(cast.lead).get(f"/api/v1/deliveries/{pilot.pk}/").json()["report"]["facts"]
    assert [group["name"] for group in facts["files_not_inspected"]] == ["batch/<b>notes.md"]


def test_a_lead_corrects_the_grouping_until_somebody_has_ruled(cast, web, api, pilot):
    url, lead = f"{pilot.get_absolute_url()}data/clips/", web(cast.lead)
    answers = {"revision": 1, "grouping": "separate", "previews": "auto", "reason": "Four takes"}
    assert "Enter a pattern" in lead.post(url, answers | {"grouping": "pattern"}).text

    assert [lead.post(url, answers).status_code for _ in range(2)] == [302, 302]

    assert lead.get(pilot.get_absolute_url()).status_code == 200
    with pytest.raises(DomainError, match="has been opened"):
        batches.discard(actor=cast.lead, batch=pilot.batches.get())
    assert (build.settled(pilot).tally.episodes, pilot.tally.seconds) == (4, 4)
    assert (pilot.revision, pilot.is_inspecting) == (2, False)

    Ruling.objects.create(episode=pilot.episodes.first(), usable=True, made_by=cast.lead)
    body = {"revision": 2, "reason": "Two after all"}
    refusal = api(cast.lead).put(f"/api/v1/deliveries/{pilot.pk}/clips/", body, format="json")
    assert "ruled on" in refusal.text
    assert (build.settled(pilot).episodes.count(), pilot.revision) == (4, 2)
