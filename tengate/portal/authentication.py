"""The way into a vendor's pages: a private link, then a passphrase."""

import copy
from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.core import ratelimit
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import AnonymousUser
from django.contrib.messages.storage.cookie import CookieStorage
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.crypto import constant_time_compare, salted_hmac
from django.views.decorators.http import require_POST

from core import canonical
from core.auth import rate_limits
from core.errors import DomainError
from core.http.requests import is_autosave, posted, require_form_methods
from procurement.access import portal
from procurement.forms.portal import NewPassphraseForm, PassphraseForm
from procurement.models import Offer, Purchase
from procurement.models.rfp import VendorLink
from procurement.services import links, notices

View = Callable[..., HttpResponseBase]
COOKIE = "tengate_vendor"
COOKIE_SECONDS = 14 * 24 * 3600


def vendor_page(view: View) -> View:
    """Give `view(request, offer, ...)` the offer of a vendor who has entered their passphrase."""

    @wraps(view)
    def unlocked(request: HttpRequest, offer: Offer, **kwargs: Any) -> HttpResponseBase:
        link = offer.link
        if is_unlocked(request, link):
            return view(request, offer, **kwargs)
        if is_autosave(request):
            message = "You are signed out. Enter the passphrase in another tab to save this."
            return JsonResponse({"message": message}, status=401)
        return redirect("portal_unlock", link.token)

    return _behind_link(unlocked)


def is_unlocked(request: HttpRequest, link: VendorLink) -> bool:
    """Whether this browser has entered the link's passphrase."""
    held = request.get_signed_cookie(COOKIE, default="", max_age=COOKIE_SECONDS)
    return bool(link.passphrase_hash) and constant_time_compare(held or "", _proof(link))


def _behind_link(view: View) -> View:
    @login_not_required
    @wraps(view)
    def linked(request: HttpRequest, token: str, **kwargs: Any) -> HttpResponseBase:
        leave_team_session(request, token)
        offer = portal.offer(token)
        if offer is None:
            return _closed(request, 404, "Link not recognised", "Check that you copied all of it.")
        if not offer.link.is_live:
            return _dead(request, offer)
        # allauth does not count a GET, and reading must be limited too.
        counted = copy.copy(request)
        counted.method = "POST"
        # An upload's pieces count apart, so that a fast one does not shut colleagues out.
        key = f"{token} pieces" if request.method == "PUT" else token
        if not ratelimit.consume(counted, action="vendor_link", key=key):
            return _too_many(request, "vendor_link")
        try:
            response = view(request, offer, **kwargs)
        except Http404:
            context = {"offer": offer, "title": "Not found", "message": "This page does not exist."}
            response = render(request, "portal/refused.html", context, status=404)
        except DomainError as error:
            if request.method == "POST":
                raise
            context = {"offer": offer, "title": "Not available right now", "message": error.message}
            response = render(request, "portal/refused.html", context, status=400)
        response["Cache-Control"] = "no-store"
        response["X-Robots-Tag"] = "noindex"
        return response

    return linked


def leave_team_session(request: HttpRequest, token: str) -> None:
    """A member may be signed in to this browser. Their name and their messages stay out."""
    request.user = AnonymousUser()
    messages = CookieStorage(request)
    messages.cookie_name = f"{COOKIE}_{canonical.hash_text(token)[:8]}"
    vars(request)["_messages"] = messages


def _proof(link: VendorLink) -> str:
    """Changes with the link and with the passphrase, which signs every browser out."""
    return salted_hmac(COOKIE, link.token + link.passphrase_hash, algorithm="sha256").hexdigest()


def _dead(request: HttpRequest, offer: Offer) -> HttpResponse:
    if offer.purchase.state == Purchase.State.CANCELLED:
        return _closed(request, 410, "This purchase was cancelled", notices.CANCELLED)
    title = "This link was revoked" if offer.link.revoked_at else "This link has expired"
    return _closed(request, 410, title, "Ask the buyer for another. Your work is kept.")


def _too_many(request: HttpRequest, action: str) -> HttpResponse:
    limit = rate_limits.in_words(settings.ACCOUNT_RATE_LIMITS[action], key="link")
    message = f"The limit is {limit}. Wait, then try again."
    return _closed(request, 429, "Too many attempts", message)


def _closed(request: HttpRequest, status: int, title: str, message: str) -> HttpResponse:
    if is_autosave(request):
        return JsonResponse({"message": f"{title}. {message}"}, status=status)
    context = {"title": title, "message": message}
    return render(request, "portal/closed.html", context, status=status)


@_behind_link
@require_form_methods
def unlock(request: HttpRequest, offer: Offer) -> HttpResponse:
    first_use = not offer.link.passphrase_hash
    form = (NewPassphraseForm if first_use else PassphraseForm)(posted(request))
    if form.is_valid():
        if not ratelimit.consume(request, action="vendor_passphrase", key=offer.link.token):
            return _too_many(request, "vendor_passphrase")
        with form.catching_refusals():
            enter = links.choose_passphrase if first_use else links.check_passphrase
            enter(offer=offer, passphrase=form.cleaned_data["passphrase"])
            response = redirect(offer.link)
            response.set_signed_cookie(
                COOKIE,
                _proof(offer.link),
                max_age=COOKIE_SECONDS,
                path=offer.link.get_absolute_url(),
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
            return response
    context = {"offer": offer, "form": form, "first_use": first_use}
    return render(request, "portal/unlock.html", context)


@_behind_link
@require_POST
def leave(request: HttpRequest, offer: Offer) -> HttpResponse:
    response = redirect("portal_unlock", offer.link.token)
    response.delete_cookie(COOKIE, path=offer.link.get_absolute_url(), samesite="Lax")
    return response


patterns = [
    path("<str:token>/passphrase/", unlock, name="portal_unlock"),
    path("<str:token>/sign-out/", leave, name="portal_leave"),
]
