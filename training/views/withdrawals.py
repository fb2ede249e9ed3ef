from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from core.http.requests import Request, posted, require_form_methods
from procurement import access as procurement_access
from procurement.models import Role
from training import access
from training.forms.withdrawals import LiftForm, WithdrawalForm
from training.selectors import withdrawals
from training.services import withdrawals as services
from training.views.sets import offer_context


@require_form_methods
def new_withdrawal(request: Request, offer_id: int) -> HttpResponse:
    offer = procurement_access.offer(request.user, offer_id, Role.LEAD)
    form = WithdrawalForm(posted(request), offer=offer)
    if form.is_valid():
        with form.catching_refusals():
            made = services.withdraw(actor=request.user, offer=offer, **form.values())
            messages.success(request, "The withdrawal is recorded.")
            return redirect(made)
    context = offer_context(request, offer) | {"form": form}
    return render(request, "training/sets/withdraw.html", context)


@require_form_methods
def one_withdrawal(request: Request, withdrawal_id: int) -> HttpResponse:
    needed = [Role.LEAD] if request.method == "POST" else []
    withdrawal = access.withdrawal(request.user, withdrawal_id, *needed)
    form = LiftForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            services.lift(actor=request.user, withdrawal=withdrawal, **form.cleaned_data)
            messages.success(request, "The withdrawal is lifted.")
            return redirect(withdrawal)
    context = {
        "withdrawal": withdrawal,
        "form": form,
        "covered": withdrawals.episodes(withdrawal).count(),
        "holding": withdrawals.holding(withdrawal),
        "runs": withdrawals.runs(withdrawal),
    }
    context = offer_context(request, withdrawal.offer) | context
    return render(request, "training/sets/withdrawal.html", context)
