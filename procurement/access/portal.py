"""What a vendor may read. Each function takes the offer that their link leads to."""

from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from procurement.models import Amendment, Evidence, Offer, Stage
from procurement.models.rfp import (
    AnswerDraft,
    Attachment,
    Clarification,
    EvidenceRequest,
    Submission,
)
from procurement.rules import spec_changes


@dataclass(frozen=True)
class ShownAmendment:
    """Without its reason, which is for the team and may name another vendor."""

    summary: str
    made_at: datetime
    old: str
    new: str
    changes: list[spec_changes.SpecChange]


def offer(token: str) -> Offer | None:
    offers = Offer.objects.select_related("link", "purchase__rfp")
    return offers.filter(link__token=token).first() if token.isprintable() else None


def submission(offer: Offer) -> Submission | None:
    """The latest, unless it was sealed under an earlier passphrase."""
    latest = offer.submissions.last()
    return latest if latest and latest.resets == offer.link.resets else None


def attachments(offer: Offer) -> QuerySet[Attachment]:
    return offer.attachments.select_related("file")


def attachment(offer: Offer, uuid: UUID) -> Attachment:
    return get_object_or_404(attachments(offer), uuid=uuid)


def amendments(offer: Offer) -> QuerySet[Amendment]:
    """For their dates. A page shows `shown_amendments`."""
    return offer.purchase.amendments.filter(stage=Stage.SPEC).order_by("-pk")


def shown_amendments(offer: Offer) -> list[ShownAmendment]:
    """The latest first. Text that was replaced before the vendor was added stays with the team."""
    versions = offer.purchase.spec_versions.select_related("amendment")
    shown = []
    for old, new in pairwise(versions):
        if made := new.amendment:
            took_part = made.made_at > offer.created_at
            changes = spec_changes.between(old.document, new.document) if took_part else []
            shown.append(ShownAmendment(made.summary, made.made_at, str(old), str(new), changes))
    return shown[::-1]


def answered_questions(offer: Offer) -> list[dict[str, object]]:
    """As plain values, so that no page can reach the asker through them."""
    answered = Clarification.objects.filter(offer__purchase=offer.purchase).exclude(answer="")
    rows = answered.order_by("-answered_at").values("wording", "answer", "answered_at")
    return [dict(row) for row in rows]


def draft(offer: Offer) -> AnswerDraft | None:
    return offer.drafts.filter(by_vendor=True).first()


def waiting_questions(offer: Offer) -> QuerySet[Clarification]:
    return offer.clarifications.filter(answer="")


def latest_request(offer: Offer, gate: int) -> EvidenceRequest | None:
    return offer.evidence_requests.filter(gate=gate).last()


def sent_evidence(offer: Offer) -> QuerySet[Evidence]:
    """The files that the vendor sent, without those that the team added."""
    return offer.evidence.filter(added_by=None).select_related("file")


def unsent_attachments(offer: Offer) -> QuerySet[Attachment]:
    """The files of the draft that the buyer does not have."""
    return attachments(offer).exclude(file__sha256__in=sent_evidence(offer).values("file__sha256"))
