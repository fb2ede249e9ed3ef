from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.db.prefetching import prefetch
from core.http.requests import Request, posted, require_form_methods
from procurement import access
from procurement.access import comparison as compared
from procurement.forms.flags import FlagForm
from procurement.models import Role
from procurement.rules.flags import FlagState
from procurement.selectors import red_flags
from procurement.services import flags


@require_safe
def listing(request: Request, offer_id: int) -> HttpResponse:
    offer = compared.answered_offer(request.user, offer_id)
    prefetch([offer], *red_flags.PREFETCH)
    lines = red_flags.flag_lines(offer)
    context = {
        "purchase": offer.purchase,
        "offer": offer,
        "raised": [line for line in lines if line.state != FlagState.NOT_RAISED],
        "others": [line for line in lines if line.state == FlagState.NOT_RAISED],
        "may_run": offer.is_received and access.may_run(request.user, offer.purchase),
    }
    return render(request, "procurement/flags/flags.html", context)


@require_form_methods
def flag(request: Request, offer_id: int, key: str) -> HttpResponse:
    needed = [Role.LEAD] if request.method == "POST" else []
    offer = compared.answered_offer(request.user, offer_id, *needed)
    line = compared.flag(offer, key)
    form = FlagForm(posted(request), line=line)
    if form.is_valid():
        with form.catching_refusals():
            decision = flags.decide(actor=request.user, offer=offer, flag=key, **form.cleaned_data)
            verb = "confirmed" if decision.confirmed else "dismissed"
            messages.success(request, f"“{line.flag.title}” is {verb}.")
            return redirect("flags", offer.pk)
    context = {
        "purchase": offer.purchase,
        "offer": offer,
        "line": line,
        "form": form,
        "may_run": offer.is_received and access.may_run(request.user, offer.purchase),
    }
    return render(request, "procurement/flags/flag.html", context)
