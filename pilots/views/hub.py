from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from core.http.requests import Request
from pilots import access
from pilots.services import hub
from procurement.models import Role


@require_POST
def card_as_evidence(request: Request, batch_id: int) -> HttpResponse:
    batch = access.batch(request.user, batch_id, Role.LEAD)
    gates = [gate for gate in hub.GATES if str(gate) in request.POST.getlist("gate")]
    for added in hub.add_card_as_evidence(actor=request.user, batch=batch, gates=gates):
        messages.success(request, f"The card and licence are evidence on gate {added.gate}.")
    return redirect("delivery_data", batch.delivery_id)
