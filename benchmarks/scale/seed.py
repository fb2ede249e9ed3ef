"""Ten purchases of eight offers, at all stages, made through the services."""

import json
from typing import Any
from unittest import mock

from django.conf import settings

from procurement.models import Purchase, Role
from procurement.services import offers
from tengate.demo import sourcing, vendors
from tengate.recovery import migrating
from tests.access import examples
from tests.access.world import World

PURCHASES, OFFERS = 10, 8
#: The demo's four vendors bid in every purchase. Each copy of the ten has four more of its own.
OCCASIONAL = "Occasional vendor"


def scenes() -> dict[str, Any]:
    """The values for the routes' parameters, and the vendors' cookies. Builds what is missing."""
    path = settings.DATA_DIR / "scenes.json"
    if not path.exists():
        print("Building ten purchases through the services…")
        world = _build()
        cookies = {
            token: {name: morsel.value for name, morsel in jar.items()}
            for token, jar in world.vendor_cookies.items()
        }
        path.write_text(json.dumps({"values": world.scenes, "cookies": cookies}, default=str))
    return json.loads(path.read_text())


def _build() -> World:
    migrating.migrate()
    *regular, failing = vendors.everybody()
    occasional = [
        regular[-1].model_copy(update={"name": f"{OCCASIONAL} {letter}", "marks": [3] * 10})
        for letter in "ABCD"
    ]
    field = [*regular, *occasional, failing]
    with mock.patch.object(vendors, "everybody", return_value=field):
        world = World()
        cast = world.cast
        examples.signed(cast, "Pallet wrapping")
    # The purchase without a lead is also among the lead's, so that they are in all ten.
    leaderless = Purchase.objects.get(pk=world.scenes["people"]["purchase_id"])
    leaderless.memberships.create(person=cast.lead, role=Role.LEAD)
    for purchase in Purchase.objects.all():
        present = {str(offer) for offer in purchase.offers.all()}
        for vendor in (each for each in field if each.name not in present):
            offer = sourcing.add(cast, purchase, vendor)
            if present:
                offers.enter_answers(actor=cast.lead, offer=offer, answers=vendor.offer())
        assert purchase.offers.count() == OFFERS
    leaderless.memberships.filter(person=cast.lead).update(role=Role.VIEWER)
    assert cast.lead.memberships.count() == Purchase.objects.count() == PURCHASES
    return world
