from django.urls import reverse

from procurement.models import Purchase, Role, Stage
from procurement.models.rfp import Rfp
from procurement.progress.steps import Progress, State, Step


def stage(purchase: Purchase) -> Progress:
    url, leads = reverse("spec", args=[purchase.pk]), purchase.holders(Role.LEAD)
    if version := purchase.spec:
        questions = reverse("questions", args=[purchase.pk])
        step = Step("Check the questions for the vendors", questions, leads)
        steps = [step] if _questions_are_next(purchase) else []
        return Progress(Stage.SPEC, State.DONE, f"{version} is published", url, steps)
    step = Step("Write and publish the spec", reverse("spec_edit", args=[purchase.pk]), leads)
    return Progress(Stage.SPEC, State.ACTIVE, "Draft. Vendors cannot see it yet", url, [step])


def _questions_are_next(purchase: Purchase) -> bool:
    """Until the lead takes the step after them."""
    if not purchase.is_open or Rfp.for_purchase(purchase):
        return False
    return not (purchase.criteria if purchase.has_stage(Stage.CRITERIA) else purchase.offers.all())
