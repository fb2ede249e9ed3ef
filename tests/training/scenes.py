"""The training sets of the access tests' world."""

from core.services import jobs
from pilots.models import Delivery
from training.services import sets, withdrawals


def set_scene(cast, pilot_scene):
    """A finished set, and a withdrawal that was lifted, so that it stops no download."""
    # The other vendor's pilot is fully reviewed, so its tasks are hidden from nobody.
    pilots = Delivery.objects.filter(offer__purchase=pilot_scene["purchase_id"])
    pilot = pilots.exclude(pk=pilot_scene["delivery_id"]).get()
    made = sets.request(actor=cast.lead, offer=pilot.offer, deliveries=[pilot.pk])
    jobs.run_queued_here()
    listed = {"delivery": pilot.pk, "episodes": [pilot.episodes.first().name]}
    withdrawal = withdrawals.withdraw(
        actor=cast.lead, offer=pilot.offer, by="episodes", reason="A mail", **listed
    )
    withdrawals.lift(actor=cast.lead, withdrawal=withdrawal, reason="A mistake")
    return {
        "offer_id": pilot.offer_id,
        "set_id": made.pk,
        "withdrawal_id": withdrawal.pk,
        "extension": "csv",
    }
