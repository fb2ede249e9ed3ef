"""A person's own second factor: setting it up, renewing its recovery codes, removing it."""

from base64 import b64encode
from textwrap import wrap

from allauth.account.utils import get_next_redirect_url
from allauth.mfa.adapter import get_adapter
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from core import access
from core.auth.reauthentication import ProofForm
from core.forms import CodeField
from core.http.requests import Request, require_form_methods
from core.services import second_factor

#: The session's key for the secret on show, which a reload or a wrong code must not change.
SECRET = "second_factor_secret"


class SetUpForm(ProofForm):
    for_set_up = True
    first_code = CodeField(help_text="The six-digit code from your app.")


@never_cache
@require_form_methods
def set_up(request: Request) -> HttpResponse:
    if access.has_second_factor(request.user):
        return redirect("account")
    form = SetUpForm(request)
    secret = request.session.setdefault(SECRET, second_factor.new_secret())
    if form.is_valid():
        with form.catching_refusals():
            codes = second_factor.turn_on(actor=request.user, secret=secret, **form.cleaned_data)
            del request.session[SECRET]
            update_session_auth_hash(request, request.user)
            return _show(request, codes)
    link = get_adapter().build_totp_url(request.user, secret)
    context = {
        "form": form,
        "key": " ".join(wrap(secret, 4)),
        "picture": b64encode(get_adapter().build_totp_svg(link).encode()).decode(),
    }
    return render(request, "account/second_factor.html", context, status=form.status)


@never_cache
@require_form_methods
def renew_codes(request: Request) -> HttpResponse:
    if not access.has_second_factor(request.user):
        return redirect("account")
    form = ProofForm(request)
    if form.is_valid():
        with form.catching_refusals():
            codes = second_factor.renew_recovery_codes(actor=request.user, **form.cleaned_data)
            return _show(request, codes)
    return render(request, "account/renew_codes.html", {"form": form}, status=form.status)


@require_form_methods
def remove(request: Request) -> HttpResponse:
    if not access.has_second_factor(request.user):
        return redirect("account")
    form = ProofForm(request)
    if form.is_valid():
        with form.catching_refusals():
            second_factor.turn_off(actor=request.user, **form.cleaned_data)
            messages.success(request, "Your second factor is removed.")
            return redirect("account")
    return render(request, "account/remove_factor.html", {"form": form}, status=form.status)


def _show(request: Request, codes: list[str]) -> HttpResponse:
    context = {
        "codes": "\n".join(f"{code[:4]} {code[4:]}" for code in codes),
        "next": get_next_redirect_url(request) or reverse("account"),
    }
    return render(request, "account/recovery_codes.html", context)
