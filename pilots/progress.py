from procurement.models import Purchase
from procurement.stages import Progress

PREFETCH: tuple[str, ...] = ()


def stages(purchase: Purchase) -> list[Progress]:
    return []
