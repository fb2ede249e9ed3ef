from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.test import Client
from django.utils import timezone

from procurement.access import portal as vendor_access
from procurement.models.rfp import VendorLink
from procurement.services import links, offers
from tests.procurement import build
from tests.procurement.vendors import PASSPHRASE, portal


@pytest.fixture
def offer(cast):
    return offers.add_vendor(actor=cast.lead, purchase=build.locked(cast), name="Arcline Robotics")


def test_the_link_alone_opens_nothing_once_a_passphrase_is_set(cast, offer):
    root = links.grant(actor=cast.lead, offer=offer).get_absolute_url()
    door, vendor, other = f"{root}passphrase/", Client(), Client()
    assert vendor.get(root).url == door
    assert "too short" in vendor.post(door, {"passphrase": "k9x", "again": "k9x"}).text
    assert "do not match" in vendor.post(door, {"passphrase": PASSPHRASE, "again": "k9x"}).text
    assert vendor.post(door, {"passphrase": PASSPHRASE, "again": PASSPHRASE}).url == root
    assert vendor.get(root).status_code == 200

    guess = {"passphrase": "another long phrase", "again": "another long phrase"}
    assert "That is not the passphrase." in other.post(door, guess).text
    assert other.get(root).url == door
    other.post(door, {"passphrase": PASSPHRASE})
    assert other.get(root).status_code == 200
    other.post(f"{root}sign-out/")
    assert other.get(root).url == door


def test_one_vendors_passphrase_does_not_open_anothers_link(cast, offer):
    rival = offers.add_vendor(actor=cast.lead, purchase=offer.purchase, name="Tessera Data")
    root = portal(cast, rival).root
    assert portal(cast, offer).get(root).url == f"{root}passphrase/"


def test_guessing_and_hammering_are_limited(cast, offer, settings):
    vendor = portal(cast, offer)
    tries = [vendor.post(f"{vendor.root}passphrase/", {"passphrase": "no"}) for _ in range(10)]
    assert [reply.status_code for reply in tries] == [200] * 9 + [429]
    assert "The limit is 10 in 5 minutes for one link." in tries[-1].text
    settings.ACCOUNT_RATE_LIMITS = {"vendor_link": "2/m/key"}
    assert [vendor.get(vendor.root).status_code for _ in range(3)] == [200, 200, 429]


def test_a_link_expires_is_renewed_and_once_revoked_is_replaced(cast, web, offer):
    vendor, lead, page = portal(cast, offer), web(cast.lead), f"/offers/{offer.pk}/link/"
    VendorLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert "This link has expired" in vendor.get(vendor.root).text
    lead.post(page)
    assert vendor.get(vendor.root).status_code == 200

    in_flight = vendor_access.offer(offer.link.token)
    lead.post(f"{page}revoke/")
    assert vendor.get(vendor.root).status_code == 410
    with pytest.raises(PermissionDenied):
        links.begin_as_vendor(in_flight)
    lead.post(page)
    assert vendor.get(vendor.root).status_code == 404
    renewed = VendorLink.objects.get()
    assert renewed.url in lead.get(page).text
    assert renewed.passphrase_hash == offer.link.passphrase_hash
    assert web(cast.viewer).get(page).status_code == 403


def test_a_members_session_in_the_same_browser_stays_off_the_vendors_pages(cast, offer):
    browser = portal(cast, offer)
    browser.force_login(cast.lead)
    listing = f"/purchases/{offer.purchase_id}/offers/"
    browser.post(listing, {"name": "Tessera Data"})
    page = browser.get(browser.root).text
    assert [word for word in ("Tessera", "Your account", "/purchases/") if word in page] == []
    assert "Tessera Data is added." in browser.get(listing).text
