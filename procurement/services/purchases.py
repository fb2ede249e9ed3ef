"""Starting and changing a purchase."""

from babel.numbers import is_currency
from django.core.exceptions import PermissionDenied
from django.db import transaction

from core.errors import DomainError
from core.models import Chain, Job, User
from core.revisions import require_revision
from core.services import jobs
from procurement import access
from procurement.access.jobs import retry_roles
from procurement.models import Approach, Purchase, Role, SpecDraft
from procurement.models.rfp import Rfp
from procurement.rules.spec import Spec
from procurement.selectors import defaults
from procurement.services.transactions import begin, lock, log


@transaction.atomic
def start(
    *,
    actor: User,
    title: str,
    spec: Spec,
    approach: str = Approach.HYBRID,
    tops_up_open_data: bool = False,
    currency: str = "USD",
) -> Purchase:
    """Anybody with an account may start a purchase, and leads it."""
    if not actor.is_active:
        raise PermissionDenied("Your account is deactivated.")
    purchase = Purchase.objects.create(
        title=title,
        approach=Approach(approach),
        tops_up_open_data=tops_up_open_data,
        currency=checked_currency(currency),
        questions=defaults.bank().to_json(),
        chain=Chain.objects.create(),
        created_by=actor,
    )
    purchase.memberships.create(person=actor, role=Role.LEAD)
    SpecDraft.objects.create(purchase=purchase, content=spec.to_json(), saved_by=actor)
    log(actor, purchase, "purchase.started", f"started “{title}”", **_settings(purchase))
    return purchase


@transaction.atomic
def edit(
    *,
    actor: User,
    purchase: Purchase,
    title: str,
    approach: str,
    tops_up_open_data: bool,
    currency: str,
    revision: int | None = None,
) -> None:
    begin(actor, purchase, Role.LEAD)
    before = _settings(purchase)
    method = (Approach(approach), tops_up_open_data, checked_currency(currency))
    stored = (purchase.approach, purchase.tops_up_open_data, purchase.currency)
    if (title, method) != (purchase.title, stored):
        require_revision(revision, purchase.revision, "The purchase")
    # Otherwise a lead could drop the stage that a favoured vendor is failing.
    if method != stored and method_is_fixed(purchase):
        raise DomainError(
            "The approach and currency are fixed once the criteria are locked, "
            "the RFP is issued or an offer is in."
        )
    purchase.title = title
    purchase.approach, purchase.tops_up_open_data, purchase.currency = method
    if _settings(purchase) != before:
        purchase.save()
        log(actor, purchase, "purchase.edited", "changed the settings", **_settings(purchase))


def method_is_fixed(purchase: Purchase) -> bool:
    """Whether the approach, currency and questions can no longer be changed."""
    if purchase.criteria or Rfp.for_purchase(purchase):
        return True
    return purchase.offers.filter(revisions__isnull=False).exists()


@transaction.atomic
def retry_job(*, actor: User, job: Job) -> None:
    assert job.chain is not None
    purchase = job.chain.purchase
    if needed := retry_roles(job):
        begin(actor, purchase, *needed, after_decision=True)
    else:
        lock(purchase)
        access.require_now(actor, purchase)
    job.refresh_from_db()
    if job.state != Job.State.FAILED:
        raise DomainError("Only a job that failed can be tried again.")
    jobs.retry(job)
    log(actor, purchase, "job.retried", f"tried again: {job.label}", job=job.pk)


def checked_currency(code: str, field: str = "currency") -> str:
    if not is_currency(code.upper()):
        raise DomainError.at(field, f"“{code}” is not a currency code, such as USD, EUR or JPY.")
    return code.upper()


def _settings(purchase: Purchase) -> dict[str, object]:
    names = ("title", "approach", "tops_up_open_data", "currency")
    return {name: getattr(purchase, name) for name in names}
