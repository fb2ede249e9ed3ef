"""Attaching a vendor's own file to their offer, and mapping a price table in it."""

from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.core.files import File
from django.db import transaction

from core.errors import DomainError
from core.models import User
from core.services import files
from procurement import access
from procurement.models import Offer, Role
from procurement.models.proposals import ProposalFile
from procurement.rules.proposals import price_sheet
from procurement.selectors import proposals
from procurement.services import offers
from procurement.services.transactions import log, require_open
from sheets import documents


def attach(*, actor: User, offer: Offer, file: File[Any]) -> ProposalFile:
    """Any file is kept, readable or not. The same one sent twice is kept once."""
    # Checked again under the lock. Nothing is read that may not be.
    access.require(actor, offer.purchase, Role.LEAD)
    require_open(offer.purchase)
    offers.require_enterable(offer)
    with files.stored(file, max_bytes=settings.MAX_EVIDENCE_BYTES) as stored:
        with stored.content.open("rb") as saved:
            contents = documents.read(saved.read(), stored.name)
        with transaction.atomic():
            offers.begin_entry(actor, offer)
            if same := offer.proposal_files.filter(file__sha256=stored.sha256).first():
                stored.content.delete(save=False)
                return same
            stored.save()
            added = offer.proposal_files.create(
                file=stored, content=asdict(contents), added_by=actor
            )
            summary = f"attached a file to the offer of {offer}"
            action = "offer.file_attached"
            log(actor, offer.purchase, action, summary, offer=offer.pk, sha256=stored.sha256)
            if offer.is_received:
                offers.file_proposals(offer)
            return added


@transaction.atomic
def remove(*, actor: User, proposal: ProposalFile) -> None:
    """Undo a mistake, such as another vendor's file, before the team can read it."""
    offer, file = proposal.offer, proposal.file
    offers.begin_entry(actor, offer)
    if offer.current:
        raise DomainError(f"{file} is evidence of the offer, so it stays.")
    if offer.proposal_files.filter(pk=proposal.pk).delete()[0]:
        summary = f"removed a file from the offer of {offer}"
        log(
            actor, offer.purchase, "offer.file_removed", summary, offer=offer.pk, sha256=file.sha256
        )
        file.delete()
        transaction.on_commit(lambda: file.content.delete(save=False))


@transaction.atomic
def map_prices(*, actor: User, proposal: ProposalFile, mapping: price_sheet.PriceMapping) -> None:
    """It changes only what is suggested, so it stays out of the chain."""
    offers.begin_entry(actor, proposal.offer)
    bank = proposal.offer.purchase.bank
    price_sheet.read(proposal.contents.blocks, mapping, bank, proposals.vocabulary())
    proposal.price_columns = mapping.model_dump(mode="json")
    ProposalFile.objects.filter(pk=proposal.pk).update(price_columns=proposal.price_columns)
