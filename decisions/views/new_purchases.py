from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from core.http.requests import Request, posted, require_form_methods
from decisions.forms.new_purchases import ShareForm, StartForm
from decisions.services import new_purchases, shared_purchases
from procurement import access
from procurement.models import Role
from sheets.words import count


@require_form_methods
def start(request: Request) -> HttpResponse:
    form = StartForm(posted(request), user=request.user, initial=request.GET.dict())
    if form.is_valid():
        with form.catching_refusals():
            purchase = new_purchases.start(actor=request.user, **form.cleaned_data)
            if form.cleaned_data["hours"]:
                messages.success(
                    request,
                    f"Your answers are in the spec, and the approach is "
                    f"“{purchase.get_approach_display()}”. The tasks below are examples: "
                    "put yours in their place, and check the limits.",
                )
            if source := form.cleaned_data.get("shares_with"):
                messages.success(
                    request,
                    f"Copied the team and {count(purchase.offers.count(), 'vendor')} from "
                    f"“{source}”. Its spec, offers and marks are not copied.",
                )
            return redirect("spec_edit", purchase.pk)
    return render(request, "procurement/purchases/start.html", {"form": form})


@require_form_methods
def share(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    form = ShareForm(posted(request), user=request.user, purchase=purchase)
    if form.is_valid():
        with form.catching_refusals():
            new = shared_purchases.share(actor=request.user, purchase=purchase, **form.cleaned_data)
            messages.success(
                request,
                f"Added {count(new.people, 'team member')}, {count(new.vendors, 'vendor')} and "
                f"{count(new.gate_results, 'gate result')} to reconfirm.",
            )
            return redirect(purchase)
    return render(request, "decisions/share.html", {"purchase": purchase, "form": form})
