"""In one module, so that they share a browser."""

from playwright.sync_api import expect

from procurement.models import Offer, Purchase, SpecDraft
from procurement.rules.questions import Answers
from procurement.selectors import answers, defaults, offer_eligibility
from procurement.services import offers
from tests import looks
from tests.procurement import build, gate_steps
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


def test_five_answers_lead_through_the_spec_and_the_questions_to_the_vendors(browse, cast):
    page = browse(cast.lead)
    page.get_by_role("link", name="Start a purchase").first.click()
    page.get_by_role("radio", name="Two-arm teleoperation").check()
    page.get_by_label("Which robot?").fill("ALOHA 2")
    page.get_by_label("How many hours?").fill("12")
    page.get_by_label("By when?").fill("2099-03-01")
    page.get_by_label("What is the budget?").fill("2000")
    faults = looks.faults(page, "start")
    page.get_by_role("button", name="Start the purchase").click()

    expect(page.get_by_text("the approach is “Informal”")).to_be_visible()
    expect(steps.limit_of(page, "Usable hours")).to_have_value("12")
    assert saved().sections[1].text.startswith("The two arms are: ALOHA 2. One operator")
    faults += looks.faults(page, "spec-editor")
    steps.publish(page)
    page.get_by_role("link", name="Continue to the vendors").click()
    page.get_by_label("Vendors, one per line").fill("Arcline\tSales\ts@a.example\nCorvid")
    faults += looks.faults(page, "vendor-list")
    page.get_by_role("button", name="Add the vendors").click()

    expect(page.get_by_text("Added 2 vendors.")).to_be_visible()
    assert [each.contact_email for each in Offer.objects.order_by("pk")] == ["s@a.example", ""]
    assert faults == []


def test_ticking_all_leaves_out_a_doubtful_gate_and_passes_are_shared(browse, cast):
    purchase, other = build.locked(cast), build.locked(cast, starter="egocentric", title="Homes")
    sound, late = (
        build.offer(cast, purchase),
        build.offer(cast, purchase, "Corvid", sync_error="40"),
    )
    page = browse(cast.lead)
    page.goto(f"/purchases/{purchase.pk}/gates/")
    page.get_by_role("link", name="Pass several gates").click()
    for offer in (sound, late):
        page.get_by_label(f"Tick all for {offer}").check()
    page.get_by_label(f"Pass gate 10 for {sound}").uncheck()
    faults = looks.faults(page, "gate-passes")
    page.get_by_role("button", name="Pass the ticked gates").click()

    expect(page.get_by_text("Passed 17 gates.")).to_be_visible()
    assert [each.gate for each in late.judgements.all()] == [1, 4, 5, 6, 7, 8, 9, 10]

    page.goto(f"/purchases/{other.pk}/gates/")
    page.locator(".more summary").click()
    faults += looks.faults(page, "more-menu")
    page.get_by_role("link", name="Reuse gates 7 and 8").click()
    page.get_by_label("Take from").select_option(label="Tote picking")
    faults += looks.faults(page, "share")
    page.get_by_role("button", name="Add what is missing").click()
    expect(page.get_by_text("2 vendors and 4 gate results to reconfirm")).to_be_visible()
    assert faults == []


def test_a_vendors_own_words_are_accepted_and_the_next_offer_follows(browse, cast):
    purchase = build.locked(cast)
    first, _ = (offers.add_vendor(actor=cast.lead, purchase=purchase, name=n) for n in ("A", "B"))
    page = browse(cast.lead)
    page.goto(f"/offers/{first.pk}/enter/")
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"All data is hosted in Norway."}
    page.get_by_label("The vendor's proposal").set_input_files(file)
    page.get_by_role("button", name="Attach and read").click()
    expect(page.get_by_role("button", name="Accept Countries")).to_be_visible()
    page.wait_for_load_state()
    expect(page.locator("[name=answer-residency]")).to_have_value("")
    page.get_by_role("button", name="Accept all").click()
    page.get_by_role("button", name="Record and go to B").click()

    expect(page.get_by_role("heading", name="B · Enter the offer")).to_be_visible()
    first.refresh_from_db()
    assert first.answers.values == {"residency": "All data is hosted in Norway."}


def test_no_slip_in_the_editor_loses_anything(browse, cast):
    purchase = build.started(cast)
    page = browse(cast.lead)
    page.goto(f"/purchases/{purchase.pk}/spec/edit/")
    rate = page.get_by_role("group", name="Frame rate")

    # Enter saves, and presses no Remove button.
    with page.expect_event("load"):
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


def test_two_tabs_merge_their_edits_and_show_a_limit_that_both_changed(browse, cast):
    purchase = build.started(cast)
    first = browse(cast.lead)
    second = first.context.new_page()
    for page in (first, second):
        page.goto(f"/purchases/{purchase.pk}/spec/edit/")

    steps.set_limit(first, "Frame rate", "60")
    second.get_by_label("Title").fill("From the second tab")
    steps.limit_of(second, "Frame rate").fill("50")

    expect(second.locator("[data-conflict]")).to_contain_text("60")
    expect(second.locator("[data-save-state]")).to_contain_text("also changed elsewhere")
    expect(steps.limit_of(second, "Frame rate")).to_have_value("50")
    assert (saved().requirement("camera_rate").value, saved().title) == (60, "From the second tab")
    second.get_by_role("button", name="Keep mine").click()
    expect(second.locator("[data-save-state]")).to_have_text("Saved")
    assert saved().requirement("camera_rate").value == 50


def test_text_typed_in_a_section_that_another_tab_removed_is_handed_back(browse, cast):
    purchase = build.started(cast)
    first = browse(cast.lead)
    second = first.context.new_page()
    for page in (first, second):
        page.goto(f"/purchases/{purchase.pk}/spec/edit/")
    first.get_by_role("button", name="Remove section").first.click()
    expect(first.get_by_label("Heading").first).to_have_value("Robot and actions")
    sections = saved().sections

    second.context.set_offline(True)
    second.get_by_label("Text", exact=True).first.fill("Meant for the first section")
    steps.limit_of(second, "Frame rate").fill("50")
    second.context.set_offline(False)

    expect(second.locator("[data-conflict]")).to_contain_text("Meant for the first section")
    expect(second.get_by_label("Heading").first).to_have_value("Robot and actions")
    second.get_by_role("button", name="Discard it").click()
    expect(second.locator("[data-save-state]")).to_have_text("Saved")
    assert [item.text for item in saved().sections] == [item.text for item in sections]
    assert saved().requirement("camera_rate").value == 50


def test_a_lead_chooses_rewords_and_writes_questions_whose_answers_are_checked(browse, cast):
    purchase = build.published(cast, approach="informal")
    page = browse(cast.lead)
    page.goto(f"/purchases/{purchase.pk}/spec/")
    page.get_by_role("link", name="Questions").click()

    page.get_by_role("link", name="Add or remove").click()
    page.locator("summary", has_text="Current questions (15)").click()
    page.get_by_role("checkbox", name="Operators How").uncheck()
    page.locator("summary", has_text="Supplier diligence (8)").click()
    page.get_by_role("checkbox", name="Our own sample").check()
    page.get_by_role("button", name="Save the questions").click()
    page.get_by_role("link", name="Edit Rate card").click()
    page.get_by_label("Wording").fill("Prices before tax, please.")
    page.get_by_role("button", name="Save the question").click()
    page.get_by_role("link", name="Write a question").click()
    page.get_by_label("Title").fill("Sites")
    page.get_by_role("button", name="Save the question").click()
    expect(page.get_by_role("alert")).to_contain_text("Name at least one thing")
    page.get_by_role("group", name="Field 1").get_by_label("Field").fill("How many")
    page.get_by_role("button", name="Save the question").click()
    page.get_by_text("requirements have no question").click()
    page.get_by_role("button", name="Ask for it (Usable hours)").click()
    page.get_by_role("button", name="Move up Usable hours").click()
    expect(page.get_by_role("heading", name="16. Usable hours")).to_be_visible()

    bank = Purchase.objects.get().bank
    titles = [question.title for question in bank.questions]
    assert titles[-4:] == ["Paid pilot", "Our own sample", "Usable hours", "Sites"]
    assert "Operators" not in titles
    reworded = {"text": "Prices before tax, please."}
    assert bank.questions[9] == defaults.bank().questions[10].model_copy(update=reworded)
    offer = offers.add_vendor(actor=cast.lead, purchase=purchase, name="Arcline Robotics")
    claims = Answers(currency="USD", values={"own_usable_hours": "800"})
    offers.enter_answers(actor=cast.lead, offer=offer, answers=claims)
    (line,) = answers.offer_answers(Offer.objects.get())[-2].lines
    assert (line.requirement.key, line.meets) == ("usable_hours", False)


def test_the_calculators_follow_the_typing(browse, cast):
    page = browse(cast.outsider)
    page.get_by_text("Tools", exact=True).click()
    page.get_by_role("link", name="Planning").click()
    advice, rig = page.locator("#advice-result"), page.locator("#rig-result")

    expect(advice).to_contain_text("Hybrid")
    page.get_by_label("Vendors that you already trust").fill("2")
    page.get_by_label("We can pretrain on open datasets").check()
    expect(advice).to_contain_text("Expect to buy 100 to 300 of the hours")
    for at in (0, 1):
        page.get_by_role("radio", name="No", exact=True).nth(at).check()
    expect(page.locator("#diagnosis-result")).to_contain_text("holding you back")
    expect(advice).to_contain_text("Pilot first")

    page.get_by_role("link", name="QA and rigs").click()
    expect(page.locator("#qa-result")).to_contain_text("USD 1,000–2,400")
    expect(rig).to_contain_text("USD 4.51")
    page.get_by_label("Shifts per day").fill("1")
    page.get_by_label("Time spent recording").fill("50")
    expect(rig).to_contain_text("USD 12.63")
    page.get_by_label("Time spent recording").fill("0")
    expect(rig).to_have_text(
        "Time spent recording: Ensure this value is greater than or equal to 0.01."
    )


def test_a_lead_judges_gates_decides_a_flag_and_converts_a_quote(browse, cast):
    purchase = build.locked(cast)
    offer = build.offer(cast, purchase, "Arcline Robotics", pilot_offered="No")
    terms = {"price_basis": "Per episode", "committed_yield": "100", "qa_rate": ""}
    build.offer(cast, purchase, "Tessera Data", currency="JPY", capture_rate="125", **terms)
    page = browse(cast.lead)
    page.goto(purchase.get_absolute_url())

    gate_steps.judge_gate(page, "Arcline Robotics", 2, evidence=gate_steps.PROBE)
    gate_steps.pass_remaining(page, "Arcline Robotics")
    expect(page.get_by_text("On hold until the red flag “No paid pilot”")).to_be_visible()
    page.get_by_role("link", name="Decide on No paid pilot").click()
    page.get_by_role("radio", name="Dismiss").check()
    page.get_by_label("Reason").fill("They have since agreed to one.")
    page.get_by_role("button", name="Record the decision").click()
    expect(page.get_by_text("“No paid pilot” is dismissed.")).to_be_visible()
    assert offer_eligibility.eligibility(offer) == offer_eligibility.Eligibility([], [], [])

    page.get_by_role("link", name="Comparison").click()
    page.get_by_role("link", name="Cost", exact=True).click()
    page.get_by_role("link", name="Record an exchange rate for Tessera Data").click()
    page.get_by_label("1 JPY costs").fill("0.007")
    page.get_by_label("Date of the JPY rate").fill("2030-01-01")
    page.get_by_role("button", name="Save assumptions").click()
    page.get_by_role("link", name="Enter the episode length for Tessera Data").click()
    page.get_by_label("Average episode length").fill("90")
    page.get_by_label("Reason").fill("The mean of their sample.")
    page.get_by_role("button", name="Save adjustment").click()

    expect(page.get_by_role("img", name="Capture 35.00")).to_be_visible()
    expect(page.locator("#break-even")).to_contain_text("Tessera Data is cheaper by USD 16.14")
