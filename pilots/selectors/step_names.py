"""How a next step names a pilot or a lot."""

from pilots.models import Delivery


def step_name(delivery: Delivery) -> str:
    """`Delivery.in_words` is the wording of the audit chain, which stays as it was released."""
    return f"{delivery.title.lower()} from {delivery.offer}"
