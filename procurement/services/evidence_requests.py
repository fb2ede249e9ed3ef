"""Asking a vendor for the evidence that a gate still lacks."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from core.errors import DomainError
from core.models import StoredFile, User
from core.services import files
from procurement import access
from procurement.access import portal
from procurement.models import Offer, Stage
from procurement.models.rfp import EvidenceRequest, VendorLink
from procurement.rules import gates as rules
from procurement.selectors import gate_holders
from procurement.services import links, notices
from procurement.services.links import begin_as_vendor
from procurement.services.transactions import begin, log


def request(*, actor: User, offer: Offer, gates: Collection[int], message: str) -> VendorLink:
    """Only `message` reaches the vendor, never the team's results or notes."""
    numbers = sorted(set(gates))
    with transaction.atomic():
        begin(actor, offer.purchase, *access.GATE_ROLES)
        offer.refresh_from_db()
        access.require_any_gate(actor, offer.purchase)
        access.require_declared(actor, offer)
        if not (offer.is_received and offer.purchase.has_stage(Stage.GATES)):
            raise DomainError(f"There is no open offer from {offer} to judge.")
        if not numbers or not set(numbers) <= set(rules.NUMBERS):
            raise DomainError.at("gates", "Choose one or more of the ten gates.")
        access.require_judge(actor, offer.purchase, numbers)
        asked = {"message": message, "requested_by": actor, "requested_at": timezone.now()}
        for gate in numbers:
            offer.evidence_requests.update_or_create(gate=gate, answered_at=None, defaults=asked)
        link = links.make_live(actor, offer)
        summary = f"asked {offer} for evidence on {rules.in_words(numbers)}"
        log(actor, offer.purchase, "evidence.requested", summary, offer=offer.pk, gates=numbers)
    notices.send_invitation(link)
    return link


def reply(*, offer: Offer, gate: int, note: str, uploads: Sequence[File[Any]]) -> EvidenceRequest:
    """The files are evidence at once. The gate's result stays until somebody judges it again.

    A second reply adds to the first. What the buyer has already is not sent again.
    """
    if not (note or uploads):
        raise DomainError("Attach a file, or say why there is none.")
    with ExitStack() as stack:
        limit = settings.MAX_EVIDENCE_BYTES
        stored = [
            stack.enter_context(files.stored(upload, max_bytes=limit, field="uploads"))
            for upload in uploads
        ]
        stack.enter_context(transaction.atomic())
        begin_as_vendor(offer)
        asked = portal.latest_request(offer, gate)
        if not (asked and offer.is_received):
            raise DomainError(f"No request on gate {gate} is waiting for you.")
        stored = [file for file in stored if _add_if_new(offer, gate, file)]
        is_repeated = f"\n\n{asked.reply}".endswith(f"\n\n{note}")
        text = asked.reply if is_repeated else f"{asked.reply}\n\n{note}".strip()
        if asked.answered_at and not stored and text == asked.reply:
            return asked
        verb = "added to its reply to" if asked.answered_at else "answered"
        asked.reply, asked.answered_at = text, timezone.now()
        asked.save()
        summary = f"{verb} the request for evidence on gate {gate}"
        people = [*gate_holders.holders(offer.purchase, gate)]
        if asked.requested_by.is_active and asked.requested_by in offer.purchase.readers:
            people.append(asked.requested_by)
        path = reverse("gate", args=[offer.pk, gate])
        notices.tell_members(people, offer, f"has {summary}", path=path)
        hashes = [file.sha256 for file in stored]
        log(str(offer), offer.purchase, "evidence.sent", summary, offer=offer.pk, sha256=hashes)
        return asked


def _add_if_new(offer: Offer, gate: int, file: StoredFile) -> bool:
    if portal.sent_evidence(offer).filter(gate=gate, file__sha256=file.sha256).exists():
        file.content.delete(save=False)
        return False
    file.save()
    offer.evidence.create(gate=gate, file=file)
    return True
