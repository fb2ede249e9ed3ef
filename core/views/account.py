"""A person's own account: joining by link, passwords, mail and API tokens."""

from allauth.account import views as allauth
from allauth.account.utils import perform_login
from allauth.mfa.base.views import authenticate
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from core import access
from core.auth import adapters, reauthentication
from core.forms import Form, PasswordField
from core.http import kept_forms
from core.http.requests import Request, posted, require_form_methods
from core.models import AccessLink
from core.services import identity, people, tokens

HEADINGS: dict[str, str] = {
    AccessLink.Purpose.SETUP: "Set up Tengate",
    AccessLink.Purpose.INVITATION: "Welcome to Tengate",
    AccessLink.Purpose.RESET: "Choose a new password",
}


class PasswordForm(Form):
    password = PasswordField(autocomplete="new-password", help_text="Ten characters or more.")


class SetupForm(PasswordForm):
    name = forms.CharField(label="Your name", max_length=120)
    email = forms.EmailField(max_length=254)

    field_order = ["name", "email", "password"]


class TokenForm(Form):
    name = forms.CharField(label="What it is for", max_length=120)
    days = forms.IntegerField(label="Days until it expires", min_value=1, max_value=366, initial=90)


@login_not_required
@never_cache
@require_form_methods
def join(request: HttpRequest, token: str) -> HttpResponse:
    link = access.access_link(token)
    if link is None:
        refusal = {"is_set_up": access.is_set_up()}
        return render(request, "account/dead_link.html", refusal, status=404)
    form = (PasswordForm if link.person else SetupForm)(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            use = people.choose_password if link.person else people.create_first_admin
            person = use(token=token, **form.cleaned_data)
            logout(request)
            return perform_login(request, person)
    context = {
        "form": form,
        "person": link.person,
        "heading": HEADINGS[link.purpose],
        "token": token,
        "provider": adapters.provider_name(),
    }
    return render(request, "account/join.html", context)


@login_not_required
@require_form_methods
def sign_in(request: HttpRequest) -> HttpResponse:
    context = {"provider": adapters.provider_name(), "is_set_up": access.is_set_up()}
    return allauth.LoginView.as_view(form_class=adapters.SignInForm, extra_context=context)(request)


@login_not_required
@require_form_methods
def second_step(request: HttpRequest) -> HttpResponse:
    if request.method == "POST" and "code" not in request.POST:
        # allauth would take this for a security key's answer.
        return redirect("mfa_authenticate")
    return authenticate(request)


@require_form_methods
def change_password(request: Request) -> HttpResponse:
    if request.user.has_usable_password():
        return allauth.password_change(request)
    return redirect("account")


@login_not_required
@require_form_methods
def forgotten_password(request: HttpRequest) -> HttpResponse:
    if settings.MAIL_IS_SET_UP:
        return allauth.password_reset(request)
    return render(request, "account/password_reset.html")


@never_cache
@require_form_methods
def account(request: Request) -> HttpResponse:
    form, secret = TokenForm(posted(request)), None
    if form.is_valid():
        form, secret = TokenForm(), tokens.create(actor=request.user, **form.cleaned_data)
    context = {
        "form": form,
        "secret": secret,
        "tokens": access.api_tokens(request.user),
        "has_second_factor": access.has_second_factor(request.user),
        "codes_left": access.recovery_codes_left(request.user),
        "provider": adapters.provider_name(),
        "provider_confirms": identity.provider_confirms(),
        "code_alone": identity.needs_code_alone(request.user),
        "confirmation": reauthentication.confirmation_of(request),
        "mail_is_set_up": settings.MAIL_IS_SET_UP,
    }
    return render(request, "account/account.html", context)


@require_POST
def choose_mail(request: Request) -> HttpResponse:
    wanted = request.POST.get("wanted") != "no"
    people.choose_mail(actor=request.user, wanted=wanted)
    messages.success(request, f"Email about your next steps is {'on' if wanted else 'off'}.")
    return redirect("account")


@require_POST
def revoke_token(request: Request, token_id: int) -> HttpResponse:
    token = get_object_or_404(access.api_tokens(request.user), pk=token_id)
    tokens.revoke(actor=request.user, token=token)
    messages.success(request, f"The token “{token}” is revoked.")
    return redirect("account")


@require_form_methods
def resume(request: Request) -> HttpResponse:
    """Offer back the form that was sent after its session had ended. A post discards it."""
    if request.method != "POST" and (unsent := kept_forms.waiting(request)):
        return render(request, "account/resume.html", {"unsent": unsent})
    return redirect("home")
