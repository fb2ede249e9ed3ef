"""Where the licence review of a purchase's open datasets stands."""

from procurement.models import Purchase, Stage
from procurement.models.planning import OpenDataset


def open_datasets(purchase: Purchase) -> list[OpenDataset]:
    """The public sets that count: none, once the purchase no longer tops any up."""
    return list(purchase.open_datasets.all()) if purchase.has_stage(Stage.LICENCES) else []


def blockers(purchase: Purchase) -> list[str]:
    """What keeps the decision from being signed. A rejected set is reviewed, so it does not."""
    datasets = open_datasets(purchase)
    if purchase.has_stage(Stage.LICENCES) and not datasets:
        return ["This purchase tops up open data, but names no dataset."]
    return [f"The licence of {item} is not reviewed." for item in datasets if not item.verdict]
