"""The roles that a purchase cannot finish without."""

from procurement.models import Purchase, Role, Stage


def of_purchase(purchase: Purchase) -> dict[str, Role]:
    """Those that nobody holds yet, by a name for each place."""
    found = {}
    if purchase.has_stage(Stage.SCORING):
        places = ["first_scorer", "second_scorer"][len(purchase.holders(Role.SCORER)) :]
        found = dict.fromkeys(places, Role.SCORER)
    if not purchase.holders(Role.APPROVER):
        found["approver"] = Role.APPROVER
    return found
