"""Vendors' questions. An answer goes to every vendor, without the asker's name."""

import re

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from core.errors import DomainError
from core.models import User
from procurement.models import Offer, Purchase, Role
from procurement.models.rfp import Clarification, Rfp
from procurement.services import notices
from procurement.services.links import begin_as_vendor
from procurement.services.transactions import begin, log

#: What people leave off a company's name: "Arcline Robotics, Inc." is "Arcline".
_TRADE_WORDS = re.compile(
    r"(,? (robotics|data|labs?|ai|systems|technologies|group|co|corp|inc|llc|ltd|gmbh)\.?)+$",
    re.IGNORECASE,
)


def may_ask(offer: Offer) -> bool:
    rfp = Rfp.for_purchase(offer.purchase)
    return offer.purchase.is_open and rfp is not None and rfp.takes_offers


@transaction.atomic
def ask(*, offer: Offer, question: str) -> Clarification:
    begin_as_vendor(offer)
    if not may_ask(offer):
        raise DomainError("Questions can be asked here only until the deadline.")
    asked, is_new = offer.clarifications.get_or_create(question=question)
    if is_new:
        notices.tell_leads(
            offer, "has asked a question", path=reverse("clarifications", args=[offer.purchase_id])
        )
        log(str(offer), offer.purchase, "question.asked", "asked a question", question=asked.pk)
    return asked


@transaction.atomic
def answer(*, actor: User, clarification: Clarification, wording: str, answer: str) -> None:
    """`wording` is the question as every vendor will read it."""
    purchase = clarification.offer.purchase
    begin(actor, purchase, Role.LEAD)
    clarification.refresh_from_db()
    if clarification.answer:
        raise DomainError("That question is already answered.")
    for field, text in {"wording": wording, "answer": answer}.items():
        if name := _vendor_named(purchase, text):
            raise DomainError.at(field, f"Every vendor reads this, so take out “{name}”.")
    clarification.wording, clarification.answer = wording, answer
    clarification.is_set_aside = False
    clarification.answered_by, clarification.answered_at = actor, timezone.now()
    clarification.save()
    text = f"Question: {wording}\n\nAnswer: {answer}"
    notices.tell_all(purchase, subject="A question is answered", text=text)
    summary = "answered a question, for every vendor"
    log(actor, purchase, "question.answered", summary, wording=wording, answer=answer)


@transaction.atomic
def set_aside(*, actor: User, clarification: Clarification) -> None:
    """It takes no reason, since a reply to one vendor alone would favour them."""
    purchase = clarification.offer.purchase
    begin(actor, purchase, Role.LEAD)
    clarification.refresh_from_db()
    if clarification.answer:
        raise DomainError("That question is already answered.")
    if not clarification.is_set_aside:
        clarification.is_set_aside = True
        clarification.save()
        summary = f"set aside a question of {clarification.offer}"
        log(actor, purchase, "question.set_aside", summary, question=clarification.pk)


def _vendor_named(purchase: Purchase, text: str) -> str | None:
    text = " ".join(text.split())
    for offer in purchase.offers.all():
        for name in filter(None, (offer.vendor.name, offer.contact_name, offer.contact_email)):
            if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE):
                return name
        # Case-sensitive, since a short name may also be an ordinary word.
        short = _TRADE_WORDS.sub("", offer.vendor.name)
        if len(short) > 2 and re.search(rf"(?<!\w){re.escape(short)}(?!\w)", text):
            return short
    return None
