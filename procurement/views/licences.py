from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from core.http.requests import Request, posted, require_form_methods
from procurement import access
from procurement.access import licences as licence_access
from procurement.forms.planning import DatasetForm, LicenceForm
from procurement.models import Role
from procurement.selectors import defaults
from procurement.services import licences


@require_form_methods
def datasets(request: Request, purchase_id: int) -> HttpResponse:
    needed = [Role.LEAD] if request.method == "POST" else []
    purchase = licence_access.purchase(request.user, purchase_id, *needed)
    form = DatasetForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            added = licences.add(actor=request.user, purchase=purchase, **form.cleaned_data)
            return redirect("licence_review", added.pk)
    listed = list(purchase.open_datasets.select_related("reviewed_by"))
    names = {item.name.casefold() for item in listed}
    context = {
        "purchase": purchase,
        "datasets": listed,
        "suggested": {k: v for k, v in defaults.OPEN_DATASETS.items() if k.casefold() not in names},
        "form": form,
        "may_run": access.may_run(request.user, purchase),
    }
    return render(request, "procurement/planning/datasets.html", context)


@require_form_methods
def review(request: Request, dataset_id: int) -> HttpResponse:
    dataset = licence_access.dataset(request.user, dataset_id)
    form = LicenceForm(posted(request), initial=model_to_dict(dataset, LicenceForm.base_fields))
    if form.is_valid():
        with form.catching_refusals():
            licences.review(actor=request.user, dataset=dataset, **form.cleaned_data)
            messages.success(request, f"The review of {dataset} is recorded.")
            return redirect("licences", dataset.purchase_id)
    context = {
        "purchase": dataset.purchase,
        "dataset": dataset,
        "about": defaults.OPEN_DATASETS.get(dataset.name),
        "form": form,
    }
    return render(request, "procurement/planning/review.html", context)


@require_POST
def remove(request: Request, dataset_id: int) -> HttpResponse:
    dataset = licence_access.dataset(request.user, dataset_id)
    licences.remove(actor=request.user, dataset=dataset)
    return redirect("licences", dataset.purchase_id)
