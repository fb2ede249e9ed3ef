"""Who may read a contract's annex: whoever may read its offer."""

from django.http import Http404

from core.models import User
from pilots.selectors import annexes
from procurement import access
from procurement.models import Role


def annex(user: User, offer_id: int, *needed: Role) -> annexes.AnnexStatus:
    if found := annexes.status(access.offer(user, offer_id, *needed)):
        return found
    raise Http404
