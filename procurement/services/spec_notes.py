"""What is noted beside a spec without changing it: comments, and model releases."""

from django.db import transaction
from django.utils import timezone

from core.errors import DomainError
from core.models import User
from procurement.access import specs as spec_access
from procurement.models import Purchase, Role, SpecVersion
from procurement.models.specs import ModelRelease, SpecComment
from procurement.services.transactions import begin, log


@transaction.atomic
def comment(*, actor: User, purchase: Purchase, text: str, section: str = "") -> SpecComment:
    """Any member may. `section` is a heading, which the lead may change at any moment."""
    begin(actor, purchase)
    if not text.strip():
        raise DomainError.at("text", "Write the comment.")
    said = {"author": actor, "section": section, "text": text.strip()}
    if same := purchase.spec_comments.filter(resolved_at=None, **said).first():
        return same  # The same comment, sent twice.
    made = purchase.spec_comments.create(**said)
    log(actor, purchase, "spec.commented", "commented on the draft spec", comment=made.pk)
    return made


@transaction.atomic
def resolve(*, actor: User, comment: SpecComment) -> None:
    purchase = comment.purchase
    begin(actor, purchase)
    spec_access.require_resolver(actor, comment)
    comment.refresh_from_db()
    if not comment.resolved_at:
        comment.resolved_by, comment.resolved_at = actor, timezone.now()
        comment.save()
        summary = "resolved a comment on the draft spec"
        log(actor, purchase, "spec.comment_resolved", summary, comment=comment.pk)


@transaction.atomic
def tie_release(*, actor: User, version: SpecVersion, name: str) -> ModelRelease:
    """Allowed after the decision too, since a model usually ships much later."""
    begin(actor, version.purchase, Role.LEAD, after_decision=True)
    if not name.strip():
        raise DomainError.at("name", "Name the release.")
    release, is_new = version.releases.get_or_create(name=name.strip())
    if is_new:
        summary = f"tied version {version.number} of the spec to the model release “{release}”"
        log(actor, version.purchase, "spec.release_tied", summary, number=version.number)
    return release


@transaction.atomic
def untie_release(*, actor: User, release: ModelRelease) -> None:
    version = release.version
    begin(actor, version.purchase, Role.LEAD, after_decision=True)
    if version.releases.filter(pk=release.pk).delete()[0]:
        summary = f"untied version {version.number} of the spec from the model release “{release}”"
        log(actor, version.purchase, "spec.release_untied", summary, number=version.number)
