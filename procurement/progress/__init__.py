"""Where the spec, the offers and the gates stand."""

from procurement import standing
from procurement.models import Purchase
from procurement.progress import gates, licences, offers, spec
from procurement.stages import Progress

PREFETCH = (
    "memberships",
    "open_datasets",
    "gate_assignments__person",
    *standing.PREFETCH,
    *offers.PREFETCH,
)


def stages(purchase: Purchase) -> list[Progress]:
    return [
        licences.stage(purchase),
        spec.stage(purchase),
        offers.stage(purchase),
        gates.stage(purchase),
    ]
