"""Mail to the team. It says that something waits, and never holds a mark."""

from collections.abc import Iterable

from django.urls import reverse

from core.models import User
from core.services import mail
from procurement.models import Purchase


def tell(people: Iterable[User], purchase: Purchase, *, subject: str, text: str) -> None:
    url = mail.absolute(reverse("scoring", args=[purchase.pk]))
    context = {"purchase": purchase, "subject": subject, "text": text, "url": url}
    for person in dict.fromkeys(people):
        if person.is_active and person in purchase.team:
            mail.send_later(
                to=person.email, template="scoring", context=context | {"person": person}
            )
