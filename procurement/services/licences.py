"""The licence review of the open datasets that a purchase tops up."""

from django.db import transaction
from django.utils import timezone

from core.errors import DomainError
from core.models import User
from core.revisions import is_repeat
from procurement.models import Purchase, Role, Stage
from procurement.models.planning import OpenDataset
from procurement.services.transactions import begin, log


@transaction.atomic
def add(*, actor: User, purchase: Purchase, name: str) -> OpenDataset:
    """A set that is listed already is returned as it is."""
    begin(actor, purchase, Role.LEAD, stage=Stage.LICENCES)
    if not (name := " ".join(name.split())):
        raise DomainError.at("name", "Name the dataset.")
    for listed in purchase.open_datasets.all():
        if listed.name.casefold() == name.casefold():
            return listed
    added = purchase.open_datasets.create(name=name)
    log(actor, purchase, "dataset.added", f"added the open dataset {name}", dataset=added.pk)
    return added


@transaction.atomic
def review(
    *,
    actor: User,
    dataset: OpenDataset,
    revision: int,
    verdict: str,
    licence: str,
    note: str = "",
    mismatch: str = "",
) -> None:
    _begin(actor, dataset)
    found = OpenDataset.Verdict(verdict)
    words = {"licence": licence.strip(), "note": note.strip(), "mismatch": mismatch.strip()}
    stored = (dataset.verdict, dataset.licence, dataset.note, dataset.mismatch)
    same = stored == (found, *words.values())
    if is_repeat(revision, dataset.revision, "The review", unchanged=same):
        return
    needed = {"licence": "Name the licence."}
    if found != OpenDataset.Verdict.CLEARED:
        needed["note"] = "Give the conditions, or the reason for ruling it out."
    if found != OpenDataset.Verdict.REJECTED:
        needed["mismatch"] = "Say how its robots and tasks differ from yours."
    if faults := {name: message for name, message in needed.items() if not words[name]}:
        raise DomainError(" ".join(faults.values()), fields=faults)
    dataset.licence, dataset.note, dataset.mismatch = words.values()
    dataset.verdict, dataset.reviewed_by, dataset.reviewed_at = found, actor, timezone.now()
    dataset.revision += 1
    dataset.save()
    summary = f"reviewed the licence of {dataset}: {found.label.lower()}"
    log(actor, dataset.purchase, "dataset.reviewed", summary, verdict=found.value, **words)


@transaction.atomic
def remove(*, actor: User, dataset: OpenDataset) -> None:
    _begin(actor, dataset)
    if dataset.verdict:
        raise DomainError(f"{dataset} is reviewed, so it stays on the record. Rule it out instead.")
    log(actor, dataset.purchase, "dataset.removed", f"removed the open dataset {dataset}")
    dataset.delete()


def _begin(actor: User, dataset: OpenDataset) -> None:
    begin(actor, dataset.purchase, Role.LEAD, stage=Stage.LICENCES)
    try:
        dataset.refresh_from_db()
    except OpenDataset.DoesNotExist as error:
        raise DomainError(f"{dataset} was removed from the purchase.") from error
