from django.urls import reverse

from procurement.models import Purchase, Role, Stage
from procurement.progress.steps import Progress, State, Step
from procurement.selectors import licences


def stage(purchase: Purchase) -> Progress:
    url, datasets = reverse("licences", args=[purchase.pk]), licences.open_datasets(purchase)
    reviewed = sum(bool(item.verdict) for item in datasets)
    summary = f"{reviewed} of {len(datasets)} reviewed" if datasets else "No datasets added yet"
    if not licences.blockers(purchase):
        return Progress(Stage.LICENCES, State.DONE, summary, url)
    step = Step("Review the licences of the open datasets", url, purchase.holders(Role.LEAD))
    return Progress(Stage.LICENCES, State.ACTIVE, summary, url, [step])
