from procurement.models import Purchase
from tests.procurement import spec_steps as steps


def test_a_lead_starts_edits_publishes_and_amends_by_clicking(browse, cast):
    page = browse(cast.lead)
    steps.start_purchase(page, "Tote picking")
    steps.set_limit(page, "Camera-to-joint offset", "8")
    steps.publish(page)
    steps.open_editor(page)
    steps.set_limit(page, "Camera-to-joint offset", "5")
    steps.publish(page, number=2, reason="A faster policy")

    versions = Purchase.objects.get().spec_versions.all()
    assert [item.document.requirement("sync_error").value for item in versions] == [8, 5]
