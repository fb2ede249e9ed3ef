from django.urls import reverse

from procurement.models import Purchase, Role, Stage
from procurement.progress.steps import Progress, State, Step


def stage(purchase: Purchase) -> Progress:
    url = reverse("spec", args=[purchase.pk])
    if version := purchase.spec:
        return Progress(Stage.SPEC, State.DONE, f"{version} is published", url)
    edit = reverse("spec_edit", args=[purchase.pk])
    step = Step("Write and publish the spec", edit, purchase.holders(Role.LEAD))
    return Progress(Stage.SPEC, State.ACTIVE, "A draft, which no vendor can see", url, [step])
