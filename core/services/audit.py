"""Appending to audit chains, and checking them."""

from collections.abc import Mapping

from django.db.models import F
from django.utils import timezone

from core import canonical
from core.models import Chain, Entry, User
from core.rules import chain as rules

#: A person; or the name of somebody without an account, such as a vendor; or None for Tengate.
Actor = User | str | None


def lock(chain_id: int) -> None:
    """Hold the chain until the transaction ends, in order to change its subject."""
    Chain.objects.filter(pk=chain_id).update(revision=F("revision") + 1)


def hold(chain_id: int) -> Chain:
    """The same lock, for work that changes nothing that a summary of the subject shows."""
    return Chain.objects.select_for_update().get(pk=chain_id)


def lock_installation() -> Chain:
    chain, _ = Chain.objects.get_or_create(uuid=Chain.INSTALLATION)
    return hold(chain.pk)


def append(
    *,
    actor: Actor,
    chain_id: int,
    action: str,
    summary: str,
    data: Mapping[str, object] | None = None,
) -> Entry:
    """Record an event inside the caller's transaction.

    Every member of a purchase can read its chain, so whatever is still sealed goes in as a
    `canonical.commitment`. `summary` follows the actor's name: "published spec version 2".
    """
    chain = hold(chain_id)
    person = actor if isinstance(actor, User) else None
    at = timezone.now()
    text = canonical.dumps(
        {
            "format": rules.FORMAT,
            "chain": str(chain.uuid),
            "number": chain.length + 1,
            "previous": chain.head,
            "at": at,
            "actor": {"id": person.pk if person else None, "name": str(actor or "Tengate")},
            "action": action,
            "summary": summary,
            "data": data or {},
        }
    )
    chain.length += 1
    chain.revision += 1
    chain.head = canonical.hash_text(text)
    chain.save(update_fields=["length", "head", "revision"])
    return Entry.objects.create(
        chain=chain,
        number=chain.length,
        at=at,
        actor=person,
        action=action,
        text=text,
        hash=chain.head,
    )


def first_fault(chain_id: int) -> str | None:
    chain = Chain.objects.get(pk=chain_id)
    # Entries appended since the row was read belong to a later head.
    texts = chain.entries.filter(number__lte=chain.length).values_list("text", flat=True)
    return rules.first_fault(texts.iterator(), length=chain.length, head=chain.head)
