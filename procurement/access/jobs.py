"""Who may try a failed job again."""

from django.core.exceptions import PermissionDenied

from core.models import Job, User
from procurement import access
from procurement.models import Role

#: Any member may export the audit trail, even of a cancelled purchase. Sealing decides nothing.
FOR_ANY_MEMBER = ("decisions.seal_statement",)


def retry_roles(job: Job) -> tuple[Role, ...]:
    """Empty for any member."""
    return () if job.task in FOR_ANY_MEMBER else (Role.LEAD, Role.APPROVER)


def may_retry(user: User, job: Job) -> bool:
    if job.chain is None or not user.is_authenticated:
        return False
    try:
        access.require(user, job.chain.purchase, *retry_roles(job))
    except PermissionDenied:
        return False
    return True
