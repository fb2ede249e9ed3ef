from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.http.requests import Request, posted, require_form_methods
from pilots import access as pilots_access
from pilots.models import Delivery
from procurement import access as procurement_access
from training import access
from training.forms.probes import DatasetForm, ProbeForm
from training.models import Probe
from training.selectors import probes as selectors
from training.services import probes


@require_safe
def latest(request: Request, delivery_id: int) -> HttpResponse:
    delivery = pilots_access.delivery(request.user, delivery_id)
    return _page(request, delivery, None)


@require_safe
def one(request: Request, probe_id: int) -> HttpResponse:
    probe = access.probe(request.user, probe_id)
    return _page(request, probe.delivery, probe)


def _page(request: Request, delivery: Delivery, probe: Probe | None) -> HttpResponse:
    every = list(delivery.probes.select_related(*selectors.RELATED).reverse())
    probe = probe or next(iter(every), None)
    result = probe.result if probe else None
    roles = procurement_access.roles(request.user, delivery.purchase)
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "probe": probe,
        "result": result,
        "is_outdated": result and result.episodes != selectors.trainable(delivery).count(),
        "others": [each for each in every if each != probe],
        "obstacle": selectors.obstacle(delivery),
        "may_start": bool(roles & set(pilots_access.HANDLERS)),
    }
    return render(request, "training/probes/probe.html", context)


@require_form_methods
def start(request: Request, delivery_id: int) -> HttpResponse:
    delivery = pilots_access.delivery(request.user, delivery_id, *pilots_access.HANDLERS)
    datasets = list(delivery.purchase.probe_datasets.all())
    # The choice made last in this purchase, so that vendors are compared on the same footing.
    last = (
        Probe.objects.filter(reference__in=datasets)
        .values("reference", "baseline", "camera")
        .last()
    )
    form = ProbeForm(posted(request), delivery=delivery, initial=last)
    if form.is_valid():
        with form.catching_refusals():
            probes.start(actor=request.user, delivery=delivery, **form.cleaned_data)
            return redirect("probes", delivery.pk)
    context = {"purchase": delivery.purchase, "delivery": delivery, "form": form}
    return render(request, "training/probes/start.html", context | {"datasets": datasets})


@require_form_methods
def add_dataset(request: Request, delivery_id: int) -> HttpResponse:
    delivery = pilots_access.delivery(request.user, delivery_id, *pilots_access.HANDLERS)
    form = DatasetForm(posted(request), request.FILES or None)
    if form.is_valid():
        with form.catching_refusals():
            probes.add_dataset(actor=request.user, purchase=delivery.purchase, **form.cleaned_data)
            return redirect("probe_start", delivery.pk)
    context = {"purchase": delivery.purchase, "delivery": delivery, "form": form}
    return render(request, "training/probes/dataset.html", context)


@require_safe
def by_vendor(request: Request, purchase_id: int) -> HttpResponse:
    purchase = procurement_access.purchase(request.user, purchase_id)
    deliveries = pilots_access.deliveries(request.user, purchase).order_by("offer", "pk")
    groups: dict[tuple[object, ...], list[Probe]] = {}
    for probe in selectors.by_vendor(deliveries):
        groups.setdefault((probe.reference, probe.baseline, probe.camera), []).append(probe)
    compared = [(found, selectors.compared(found)) for found in groups.values()]
    context = {"purchase": purchase, "groups": compared}
    return render(request, "training/probes/by_vendor.html", context)
