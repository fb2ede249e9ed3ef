"""Passing a delivery's report on: to the vendor, and to the gates."""

from collections.abc import Collection

from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from core.errors import DomainError
from core.models import User
from pilots.exports import vendor_report
from pilots.models import Delivery
from pilots.services.transactions import log, reread
from procurement.models import Evidence, Role, Stage
from procurement.services import gates as gate_services
from procurement.services import notices
from procurement.services.transactions import begin

#: Capture quality, robot streams, labels, coverage, split design, and format.
MEASURABLE_GATES = (2, 3, 4, 5, 6, 9)


@transaction.atomic
def share(*, actor: User, delivery: Delivery) -> Delivery:
    begin(actor, delivery.purchase, Role.LEAD, after_decision=True)
    reread(delivery)
    if delivery.shared:
        raise DomainError(f"{delivery.offer} can already read this report.")
    delivery.shared, delivery.shared_at = True, timezone.now()
    delivery.save(update_fields=["shared", "shared_at"])
    subject = f"The report on {delivery.title.lower()}"
    text = f"{subject} is under Deliveries, through your link."
    notices.tell(delivery.offer, subject=subject, text=text)
    log(actor, delivery, "report.shared", f"shared the report on {delivery.in_words} with them")
    return delivery


def add_as_evidence(*, actor: User, delivery: Delivery, gates: Collection[int]) -> list[Evidence]:
    with transaction.atomic():
        begin(actor, delivery.purchase, Role.LEAD, stage=Stage.GATES)
        reread(delivery)
    if not gates or not set(gates) <= set(MEASURABLE_GATES):
        raise DomainError.at("gates", "Choose from gates 2 to 6 and 9.")
    if delivery.is_inspecting or not delivery.tally.episodes:
        raise DomainError("You can add the report once the data has been inspected.")
    # Counsel reads a gate's evidence, and may see no price.
    content = vendor_report.as_pdf(delivery, with_account=False)
    file = ContentFile(content, vendor_report.file_name(delivery, "pdf"))
    return [
        gate_services.add_evidence(actor=actor, offer=delivery.offer, gate=gate, upload=file)
        for gate in sorted(set(gates))
    ]
