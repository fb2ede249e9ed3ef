"""The training sets of the access tests' world."""

from core.services import jobs
from pilots.models import Delivery
from training.services import sets, withdrawals


def set_scene(cast, pilot_scene):
    """A finished set, and a withdrawal that was lifted, so that it stops no download."""
    pilot = Delivery.objects.get(pk=pilot_scene["delivery_id"])
    made = sets.request(actor=cast.lead, offer=pilot.offer, deliveries=[pilot.pk])
    jobs.run_queued_here()
    listed = {"delivery": pilot.pk, "episodes": [pilot.episodes.first().name]}
    withdrawal = withdrawals.withdraw(
        actor=cast.lead, offer=pilot.offer, by="episodes", reason="A mail", **listed
    )
    withdrawals.lift(actor=cast.lead, withdrawal=withdrawal, reason="A mistake")
    return pilot_scene | {"set_id": made.pk, "withdrawal_id": withdrawal.pk, "extension": "csv"}
