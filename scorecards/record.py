"""What scoring hands to the decision and its record."""

from procurement.models import Purchase, Stage
from scorecards.rules.record import ScoringSection


def section(purchase: Purchase) -> ScoringSection:
    return ScoringSection()


def blockers(purchase: Purchase) -> list[str]:
    return ["The offers have not been scored."] if purchase.has_stage(Stage.SCORING) else []
