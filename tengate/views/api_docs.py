from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.http.requests import Request
from procurement.access import admits
from procurement.models import Role


@admits(Role.FINANCE, Role.COUNSEL)
@require_safe
def page(request: Request) -> HttpResponse:
    return render(request, "site/api_docs.html")
