from playwright.sync_api import expect

from procurement import defaults
from procurement.models import Purchase, SpecDraft
from tests.procurement import build
from tests.procurement import spec_steps as steps


def saved():
    return SpecDraft.objects.get().document


def test_a_lead_starts_edits_publishes_and_amends_by_clicking(browse, cast):
    page = browse(cast.lead)
    steps.start_purchase(page, "Tote picking")
    steps.set_limit(page, "Camera-to-joint offset", "8")
    page.reload()
    expect(steps.limit_of(page, "Camera-to-joint offset")).to_have_value("8")
    steps.publish(page)
    steps.open_editor(page)
    steps.set_limit(page, "Camera-to-joint offset", "5")
    steps.publish(page, number=2, reason="A faster policy")

    versions = Purchase.objects.get().spec_versions.all()
    assert [item.document.requirement("sync_error").value for item in versions] == [8, 5]


def test_no_slip_in_the_editor_loses_anything(browse, cast):
    purchase = build.started(cast)
    page = browse(cast.lead)
    page.goto(f"/purchases/{purchase.pk}/spec/edit/")
    rate = page.get_by_role("group", name="Frame rate")

    # Enter saves, and presses no Remove button.
    with page.expect_navigation():
        rate.get_by_label("Limit").press("Enter")
    assert saved() == defaults.starter("teleoperated")

    rate.get_by_role("button", name="Remove").click()
    expect(rate).to_have_count(0)
    page.get_by_role("button", name="Remove section").first.click()
    expect(page.get_by_label("Heading").first).to_have_value("Robot and actions")
    page.get_by_label("Title").fill("Typed meanwhile")
    page.get_by_role("button", name="Put back “Intended use”").click()
    page.get_by_role("button", name="Put back “Frame rate”").click()
    expect(rate).to_have_count(1)
    assert saved() == defaults.starter("teleoperated").model_copy(
        update={"title": "Typed meanwhile"}
    )

    page.get_by_role("button", name="Add a requirement").first.click()
    new = page.get_by_role("group", name="New requirement")
    expect(new.get_by_label("Requirement")).to_be_focused()
    new.get_by_label("Requirement").fill("Sites")
    new.get_by_label("Limit").fill("1,5")
    expect(page.locator("[data-save-state]")).to_contain_text(
        "Not saved. Limit: “Sites”: Use digits"
    )
    new.get_by_label("Limit").fill("3")
    # Leaving at once, before the pause has passed.
    page.get_by_role("link", name="Overview").click()
    expect(page).to_have_url(f"/purchases/{purchase.pk}/")
    (added,) = saved().sections[0].requirements
    assert (added.label, added.limit) == ("Sites", "at least 3")


def test_a_stale_edit_from_a_second_tab_is_refused_kept_and_can_be_chosen(browse, cast):
    purchase = build.started(cast)
    first = browse(cast.lead)
    second = first.context.new_page()
    for page in (first, second):
        page.goto(f"/purchases/{purchase.pk}/spec/edit/")

    steps.set_limit(first, "Frame rate", "60")
    steps.limit_of(second, "Frame rate").fill("50")
    expect(second.locator("[data-save-state]")).to_contain_text("changed elsewhere")
    second.get_by_role("button", name="Preview").click()

    expect(second.locator("del")).to_contain_text("60")
    expect(second.locator("ins")).to_contain_text("50")
    expect(steps.limit_of(second, "Frame rate")).to_have_value("50")
    assert saved().requirement("camera_rate").value == 60
    with second.expect_navigation():
        second.get_by_role("button", name="Save mine over it").click()
    assert saved().requirement("camera_rate").value == 50
