from playwright.sync_api import expect

from decisions.models import Decision
from tests.cast import PASSWORD
from tests.decisions import build, steps


def test_a_split_is_proposed_refused_proposed_again_signed_and_verified(
    browse, cast, short_records, tmp_path
):
    purchase, _ = build.informal(cast, "Arcline Robotics", "Corvid Data")
    lead, approver = browse(cast.lead), browse(cast.approver)
    lead.goto(purchase.get_absolute_url())
    steps.propose(lead, ["Arcline Robotics", "Corvid Data"], reason="Two sources are safer.")

    approver.reload()
    approver.get_by_role("link", name="Sign or refuse the decision").click()
    approver.get_by_role("link", name="Sign or refuse").click()
    approver.get_by_label("Comment").fill("One vendor is enough.")
    approver.get_by_label("Your password").fill(PASSWORD)
    approver.get_by_label("Your password").press("Enter")
    approver.get_by_role("button", name="Refuse").click()
    expect(approver.get_by_text("Proposal 1: refused by Approver.")).to_be_visible()

    steps.open_decision(lead)
    lead.get_by_role("button", name="Continue to the terms").click()
    expect(lead.get_by_label("Why", exact=True)).to_have_value("Two sources are safer.")
    for hours in (lead.get_by_label("Usable hours").first, lead.get_by_label("Usable hours").last):
        expect(hours).to_have_value("500")
    lead.get_by_label("Capture price").first.fill("38.5")
    expect(lead.get_by_text("Saved", exact=True)).to_be_visible()
    steps.propose(lead, ["Arcline Robotics"])
    sealed = build.seal(Decision.objects.get(state="proposed"))
    (record := tmp_path / "record.pdf").write_bytes(build.read(sealed.file))

    (award,) = Decision.objects.get(state="sealed").order.awards
    assert (award.vendor, str(award.terms.price)) == ("Arcline Robotics", "38.5")
    assert steps.verify(approver, record) == {
        "Intact": "Yes",
        "Trusted": "Yes",
        "Recomputed": "Yes",
        "In force": "Yes",
    }
