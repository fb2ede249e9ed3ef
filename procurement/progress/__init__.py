"""Where the spec, the offers and the gates stand."""

from procurement.models import Purchase
from procurement.progress import gates, licences, offers, spec
from procurement.progress.steps import Progress
from procurement.selectors import offer_eligibility

PREFETCH = (
    "memberships",
    "open_datasets",
    "offers__declarations",
    "gate_assignments__person",
    *offer_eligibility.PREFETCH,
    *offers.PREFETCH,
)


def stages(purchase: Purchase) -> list[Progress]:
    return [
        licences.stage(purchase),
        spec.stage(purchase),
        offers.stage(purchase),
        gates.stage(purchase),
    ]
