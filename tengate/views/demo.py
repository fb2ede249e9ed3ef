"""Switching person with one click, in a demo workspace on loopback and nowhere else."""

import ipaddress
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from core.models import User
from tengate.demo import marker


def cast(request: HttpRequest) -> QuerySet[User]:
    """Those whom this request may become. People invited later are never among them."""
    if not (settings.ON_LOOPBACK and _is_local(request)):
        return User.objects.none()
    return User.objects.filter(email__in=marker.emails(), is_active=True).order_by("is_admin", "pk")


@login_not_required
@require_POST
def switch(request: HttpRequest) -> HttpResponse:
    chosen = request.POST.get("email", "")
    if not chosen.isprintable():
        raise Http404
    login(request, get_object_or_404(cast(request), email=chosen))
    return redirect("home")


def _is_local(request: HttpRequest) -> bool:
    """A proxy on the same machine also connects from loopback, but says whom it speaks for."""
    if any(name in request.headers for name in ("Forwarded", "X-Forwarded-For", "X-Real-IP")):
        return False
    host = urlsplit(f"//{request.get_host()}").hostname
    return _is_loopback(request.META["REMOTE_ADDR"]) and (host == "localhost" or _is_loopback(host))


def _is_loopback(address: str | None) -> bool:
    try:
        return ipaddress.ip_address(address or "").is_loopback
    except ValueError:
        return False
