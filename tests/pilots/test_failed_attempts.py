from tests import looks
from tests.inspection import deliveries
from tests.inspection.test_success import write_attempts
from tests.pilots import build


def delivered(cast, tmp_path):
    pilot = build.planned(cast, build.offer(cast), must_run=["structure"])
    build.upload(cast, pilot, deliveries.zipped(write_attempts(tmp_path / "lot", [True, False])))
    return build.settled(pilot)


def test_a_plan_rejects_failed_attempts_only_with_the_check_enforced(cast, api, web, tmp_path):
    pilot = delivered(cast, tmp_path)
    assert pilot.inputs.durations.usable_s == 8
    assert "of 2 with an outcome" in web(cast.lead).get(f"/deliveries/{pilot.pk}/data/").text

    def amend(**changes):
        plan = pilot.plan.to_json() | {"failed_attempts": "unwanted"} | changes
        body = {"revision": 1, "reason": "We train on successes", "plan": plan}
        return api(cast.lead).post(f"/api/v1/deliveries/{pilot.pk}/amendments/", body)

    assert "must be enforced" in amend(enforced=["structure"]).text
    amend()

    assert [each.cause for each in build.settled(pilot).episodes.all()] == ["", "success"]


def test_the_choice_is_made_on_the_plan_page(cast, browse):
    pilot = build.planned(cast, build.offer(cast))
    page = browse(cast.lead)
    page.goto(f"/deliveries/{pilot.pk}/plan/")
    page.get_by_role("link", name="Amend", exact=True).click()
    page.get_by_label("Attempts that the vendor marks as failed").select_option("unwanted")
    page.get_by_label("Reason").fill("We train on successes")
    assert not looks.faults(page, "failed-attempts")
    page.get_by_role("button", name="Amend the plan").click()
    page.get_by_text("The plan is amended.").wait_for()
    page.goto(f"/deliveries/{pilot.pk}/plan/")

    assert "Not wanted: they are rejected" in page.inner_text("main")
