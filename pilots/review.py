"""The one place at which human review enters a delivery's metrics."""

from pilots.models import Delivery
from pilots.rules.evidence import PilotInputs


def apply(delivery: Delivery, inputs: PilotInputs) -> PilotInputs:
    """`inputs` holds what the checks, rulings and imported sheets say. Give it back as reviewed.

    Called under the purchase's lock, each time that the delivery is recomputed.
    """
    return inputs
