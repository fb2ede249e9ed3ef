"""Mail to the team. It says that something waits, and never holds a mark."""

from collections.abc import Iterable

from django.urls import reverse

from core.models import User
from core.services import mail, notices
from procurement.models import Purchase, Stage


def tell(people: Iterable[User], purchase: Purchase, *, subject: str, text: str) -> None:
    url = mail.absolute(reverse("scoring", args=[purchase.pk]))
    context = {"purchase": purchase, "subject": subject, "text": text, "url": url}
    for person in dict.fromkeys(people):
        if person in purchase.readers:
            notices.tell(
                person,
                chain_id=purchase.chain_id,
                about=Stage.SCORING,
                template="scoring",
                context=context | {"person": person},
            )
