"""Calculators, which store nothing: their inputs are in the address."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.http.requests import Request
from procurement.forms.planning import AdviceForm, DiagnosisForm, QaForm, RigForm
from procurement.rules import planning


@require_safe
def approach(request: Request) -> HttpResponse:
    needs, symptoms = AdviceForm(request.GET), DiagnosisForm(request.GET)
    context = {
        "needs": needs,
        "advice": needs.is_valid() and planning.advise(**needs.cleaned_data),
        "ways": planning.WAYS,
        "symptoms": symptoms,
        "diagnosis": symptoms.is_valid() and planning.diagnose(**symptoms.cleaned_data),
    }
    return render(request, "procurement/planning/approach.html", context)


@require_safe
def costs(request: Request) -> HttpResponse:
    volume, rig = QaForm(request.GET), RigForm(request.GET)
    context: dict[str, object] = {
        "volume": volume,
        "stack": volume.is_valid() and planning.qa_stack(**volume.cleaned_data),
        "rig": rig,
    }
    if rig.is_valid():
        with rig.catching_refusals():
            context["rig_cost"] = planning.rig_cost(**rig.cleaned_data)
    return render(request, "procurement/planning/costs.html", context)
