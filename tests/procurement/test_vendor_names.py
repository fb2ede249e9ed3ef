from core.models import Entry
from procurement.models import Offer
from procurement.services import offers
from tests.procurement import build, vendors


def test_an_invited_vendors_name_is_corrected_and_their_link_goes_on_working(cast, web):
    offer, _ = vendors.issued(cast, build.locked(cast), "Arclin", "Corvid Data")
    vendor, lead = vendors.portal(cast, offer), web(cast.lead)
    url = f"/offers/{offer.pk}/rename/"
    assert url in lead.get(offer.get_absolute_url()).text
    assert "already in this purchase" in lead.post(url, {"name": "corvid data"}).text

    for name in ("arcline  robotics", "Arcline Robotics", "Arcline Robotics"):
        assert lead.post(url, {"name": name}).status_code == 302

    assert "Arcline Robotics" in vendor.get(vendor.root).text
    assert [entry.summary for entry in Entry.objects.filter(action="offer.renamed")] == [
        "corrected the name of Arclin to arcline robotics",
        "corrected the name of arcline robotics to Arcline Robotics",
    ]


def test_a_corrected_name_joins_the_track_record_and_changes_no_other_purchase(cast, api):
    def added(purchase, name):
        return offers.add_vendor(actor=cast.lead, purchase=purchase, name=name)

    earlier = build.started(cast)
    right, wrong = added(earlier, "Corvid Data"), added(earlier, "Corvid")
    offer = added(build.started(cast), "Corvid")
    url, lead = f"/api/v1/offers/{offer.pk}/renaming/", api(cast.lead)

    assert lead.post(url, {"name": "CORVID"}).status_code >= 400
    reply = lead.post(url, {"name": "corvid data"}).json()

    assert (reply["vendor"], reply["vendor_id"]) == ("Corvid Data", right.vendor_id)
    assert str(Offer.objects.get(pk=wrong.pk)) == "Corvid"
