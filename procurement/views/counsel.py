"""Counsel's list of gates, and the packet for an outside firm."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.http.requests import Request
from procurement import access
from procurement.access import counsel
from procurement.exports import gate_packets
from procurement.forms.counsel import PacketForm
from procurement.models import Purchase, Role


def own_gates(request: Request, purchase: Purchase) -> HttpResponse:
    """In place of the grid, which shows every gate and the red flags."""
    context = {
        "purchase": purchase,
        "has_gates": bool(access.readable_gates(request.user, purchase)),
        "material": counsel.material(request.user, purchase),
    }
    return render(request, "procurement/counsel/gates.html", context)


@access.admits(Role.COUNSEL)
@require_safe
def packet(request: Request, purchase_id: int) -> HttpResponseBase:
    purchase = counsel.purchase(request.user, purchase_id)
    gates = access.readable_gates(request.user, purchase)
    offers = access.loaded_offers(request.user, purchase) if gates else []
    ticked = counsel.usual_gates(request.user, purchase)
    form = PacketForm(request.GET or None, gates=gates, ticked=ticked, offers=offers)
    if form.is_valid():
        material = counsel.material(request.user, purchase, **form.cleaned_data)
        return gate_packets.download(purchase, material)
    context = {"purchase": purchase, "form": form, "has_offers": bool(offers)}
    return render(request, "procurement/counsel/packet.html", context)
