from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.http.requests import Request, page_of, posted, require_form_methods
from messaging.access import webhooks as access
from messaging.forms.webhooks import DestinationChangeForm, NewDestinationForm, SharingForm
from messaging.models import Sharing
from messaging.services import destinations
from procurement import access as purchases
from procurement.models import Role


@require_safe
def listing(request: Request) -> HttpResponse:
    context = {"destinations": access.destinations(request.user)}
    return render(request, "messaging/destinations.html", context)


@require_form_methods
def add(request: Request) -> HttpResponse:
    access.require_admin(request.user)
    form = NewDestinationForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            made = destinations.add(actor=request.user, **form.cleaned_data)
            if made.secret:
                return render(request, "messaging/secret.html", {"destination": made})
            return redirect(made)
    return render(request, "messaging/add.html", {"form": form})


@require_form_methods
def destination(request: Request, destination_id: int) -> HttpResponse:
    found = access.destination(request.user, destination_id)
    initial = {name: getattr(found, name) for name in DestinationChangeForm.base_fields}
    form = DestinationChangeForm(posted(request), initial=initial)
    if form.is_valid():
        with form.catching_refusals():
            destinations.change(actor=request.user, destination=found, **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect(found)
    page = page_of(request, access.log(request.user, found), size=20)
    context = {
        "destination": found,
        "form": form,
        "page": page,
        "is_sending": any(each.state == "pending" and not each.tries for each in page),
    }
    return render(request, "messaging/destination.html", context)


@require_POST
def send_test(request: Request, destination_id: int) -> HttpResponse:
    found = access.destination(request.user, destination_id)
    destinations.send_test(actor=request.user, destination=found)
    return redirect(found)


@require_POST
def replace_secret(request: Request, destination_id: int) -> HttpResponse:
    found = access.destination(request.user, destination_id)
    destinations.replace_secret(actor=request.user, destination=found)
    return render(request, "messaging/secret.html", {"destination": found})


@require_POST
def remove(request: Request, destination_id: int) -> HttpResponse:
    found = access.destination(request.user, destination_id)
    destinations.remove(actor=request.user, destination=found)
    messages.success(request, f"“{found}” is removed.")
    return redirect("destinations")


@require_POST
def send_again(request: Request, message_id: int) -> HttpResponse:
    message = access.message(request.user, message_id)
    destinations.send_again(actor=request.user, message=message)
    messages.success(request, "It is being sent again.")
    return redirect(message.destination)


@require_safe
def of_purchase(request: Request, purchase_id: int) -> HttpResponse:
    purchase = purchases.purchase(request.user, purchase_id)
    context = {
        "purchase": purchase,
        "audiences": [
            (each, Sharing.Level(each.level).label)
            for each in access.audiences(request.user, purchase)
        ],
        "page": page_of(request, access.sent_about(request.user, purchase), size=20),
        "is_lead": purchases.is_lead(request.user, purchase),
    }
    return render(request, "messaging/purchase.html", context)


@require_form_methods
def share(request: Request, purchase_id: int, destination_id: int) -> HttpResponse:
    purchase = purchases.purchase(request.user, purchase_id, Role.LEAD)
    found = get_object_or_404(access.audiences(request.user, purchase), pk=destination_id)
    form = SharingForm(posted(request), initial={"level": found.level})
    if form.is_valid():
        with form.catching_refusals():
            destinations.share(
                actor=request.user, purchase=purchase, destination=found, **form.cleaned_data
            )
            return redirect("purchase_messages", purchase.pk)
    context = {"purchase": purchase, "destination": found, "form": form}
    return render(request, "messaging/share.html", context)
