"""What each destination is told about a purchase."""

from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce

from messaging.models import Destination, Sharing


def with_levels(purchase_id: int) -> QuerySet[Any]:
    """Every destination, with the `level` at which it hears of the purchase."""
    chosen = Sharing.objects.filter(purchase=purchase_id, destination=OuterRef("pk"))
    level = Coalesce(Subquery(chosen.values("level")), Value(Sharing.DEFAULT.value))
    return Destination.objects.annotate(level=level)
