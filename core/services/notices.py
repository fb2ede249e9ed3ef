"""Mail from a service to a member of a purchase, where it has more to say than Home does."""

from collections.abc import Mapping

from django.conf import settings

from core.models import Mention, User
from core.services import mail


def tell(
    person: User, *, chain_id: int, about: str, template: str, context: Mapping[str, object]
) -> None:
    """Queue it in the caller's transaction.

    `about` is a stage, or the path of a page. The steps that now wait for the person there are not
    mailed again.
    """
    if settings.MAIL_IS_SET_UP and person.is_active and person.wants_mail:
        mail.send_later(to=person.email, template=template, context={"person": person, **context})
        Mention.objects.create(person=person, chain_id=chain_id, about=about)
