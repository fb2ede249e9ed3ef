"""Where the spec, the offers and the gates stand."""

from procurement import standing
from procurement.models import Purchase
from procurement.progress import gates, offers, spec
from procurement.stages import Progress

PREFETCH = ("memberships", "gate_assignments__person", *standing.PREFETCH, *offers.PREFETCH)


def stages(purchase: Purchase) -> list[Progress]:
    return [spec.stage(purchase), offers.stage(purchase), gates.stage(purchase)]
