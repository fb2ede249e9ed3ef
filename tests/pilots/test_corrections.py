"""Imports that would destroy good evidence, clearing counts, and putting an episode off."""

import pytest
from django.core.files.base import ContentFile
from playwright.sync_api import expect

from pilots.selectors import review_queue
from tests.pilots import build, review_build


@pytest.mark.parametrize(
    ("rows", "refusal"),
    [
        ("", "The sheet holds no trials."),
        ("candidate,yes\ncandidate,no", "no trials of the baseline"),
        ("baseline,yes", "no trials of the candidate"),
    ],
)
def test_an_empty_or_one_sided_sheet_replaces_no_trials(cast, web, api, rows, refusal):
    pilot = build.with_evidence(cast, build.reported(cast, build.planned(cast, build.offer(cast))))

    def sheet():
        return {"file": ContentFile(f"policy,success\n{rows}".encode(), "trials.csv")}

    url = f"/deliveries/{pilot.pk}/trials/"
    assert refusal in web(cast.lead).post(f"{url}import/", sheet()).text
    assert refusal in api(cast.lead).post(f"/api/v1{url}", sheet(), format="multipart").text
    assert pilot.trial_sets.count() == 1


def test_the_counts_of_a_stage_can_be_cleared(cast, web, api):
    pilot = build.reported(cast, build.planned(cast, build.offer(cast), yield_tree=True))
    url, lead, script = f"/deliveries/{pilot.pk}/breakdown/", web(cast.lead), api(cast.lead)

    def measured():
        return list(lead.get(url).context["breakdown"].rates)[2:]

    kept = {"interaction_in": 45, "interaction_out": 40}
    lead.post(f"{url}counts/", {"perception_in": 90, "perception_out": 45, **kept})
    assert measured() == ["perception", "interaction"]
    lead.post(f"{url}counts/", {"revision": script.get(f"/api/v1{url}").json()["revision"], **kept})
    assert measured() == ["interaction"]
    form = lead.get(f"{url}counts/").context["form"]
    assert form["perception_in"].value() is None

    cleared = {"counts": {"interaction": None}, "revision": form["revision"].value()}
    assert [script.post(f"/api/v1{url}", cleared).status_code for _ in range(2)] == [200, 200]
    assert measured() == []


def test_an_episode_left_for_later_comes_after_all_the_others(cast, web, api):
    pilot = review_build.drawn(cast, review_build.delivered(cast, episodes=10))
    count, client = review_queue.waiting(cast.reviewer, pilot).count(), web(cast.reviewer)
    url, seen = f"/deliveries/{pilot.pk}/review/queue/", []
    for _ in range(2 * count):
        page = client.get(url)
        seen.append(page.context["item"])
        url = page.context["later_url"]
    assert len(set(seen)) == count > 2
    assert seen[:count] == seen[count:]
    assert "Only episodes that you left for later remain" in page.text
    assert len({review_queue.next_item(cast.reviewer, pilot, n) for n in range(count)}) == count


def test_enter_saves_after_a_click_on_a_fault_and_what_was_put_off_stays_last(browse, cast):
    pilot = review_build.drawn(cast, review_build.delivered(cast, episodes=6, label_share="0"))
    page = browse(cast.reviewer)
    page.goto(f"/deliveries/{pilot.pk}/review/queue/")
    item = page.locator("[name=item]")
    put_off = item.input_value()
    with page.expect_event("load"):
        page.keyboard.press("s")
    # A reported episode has no player. These are its fault buttons, as the signals page draws them.
    player = '<div data-player><button type="button" data-seek="1">Frozen video</button></div>'
    for given, keys in enumerate(([*"uAB", "click"], ["focus", *"uAB"]), 1):
        assert item.input_value() != put_off
        page.locator("main").evaluate(
            "(main, html) => main.insertAdjacentHTML('afterbegin', html)", player
        )
        fault = page.get_by_role("button", name="Frozen video")
        for key in keys:
            page.keyboard.press(key) if len(key) == 1 else getattr(fault, key)()
        with page.expect_event("load"):
            page.keyboard.press("Enter")
        expect(page.locator("#given")).to_contain_text(f"{given} reviewed")
    assert item.input_value() == put_off
