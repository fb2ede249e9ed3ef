from allauth.account import views as allauth
from django.urls import path, re_path
from django.views.decorators.http import require_safe

from core.http.requests import require_form_methods as form
from core.views import account, second_factor, sso

# Only these of allauth's routes exist: there is no sign-up, and nobody changes their own address.
urlpatterns = [
    path("accounts/", account.account, name="account"),
    path("accounts/login/", account.sign_in, name="account_login"),
    path("accounts/login/code/", account.second_step, name="mfa_authenticate"),
    path("accounts/logout/", form(allauth.logout), name="account_logout"),
    path("accounts/inactive/", require_safe(allauth.account_inactive), name="account_inactive"),
    path("accounts/join/<str:token>/", account.join, name="join"),
    path("accounts/join/<str:token>/sso/", sso.start, name="sso_join"),
    path("accounts/sso/", sso.start, name="sso_start"),
    path("accounts/sso/confirm/", sso.confirm, name="sso_confirm"),
    path(
        "accounts/sso/callback/",
        sso.callback,
        {"provider_id": sso.PROVIDER},
        name="openid_connect_callback",
    ),
    path("accounts/second-factor/", second_factor.set_up, name="second_factor"),
    path("accounts/second-factor/codes/", second_factor.renew_codes, name="second_factor_codes"),
    path("accounts/second-factor/remove/", second_factor.remove, name="second_factor_remove"),
    path("accounts/mail/", account.choose_mail, name="account_mail"),
    path("accounts/resume/", account.resume, name="resume"),
    path("accounts/tokens/<int:token_id>/revoke/", account.revoke_token, name="token_revoke"),
    path("accounts/password/change/", account.change_password, name="account_change_password"),
    path("accounts/password/reset/", account.forgotten_password, name="account_reset_password"),
    path(
        "accounts/password/reset/sent/",
        require_safe(allauth.password_reset_done),
        name="account_reset_password_done",
    ),
    path(
        "accounts/password/reset/done/",
        require_safe(allauth.password_reset_from_key_done),
        name="account_reset_password_from_key_done",
    ),
    re_path(
        r"^accounts/password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        form(allauth.password_reset_from_key),
        name="account_reset_password_from_key",
    ),
]
