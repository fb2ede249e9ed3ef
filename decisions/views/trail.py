from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.http.requests import Request, attachment, page_of
from core.models import Entry
from decisions import access
from decisions.exports import trail
from decisions.forms import TrailForm
from decisions.services import statements
from procurement import access as purchases
from procurement.models import Purchase


@require_safe
def activity(request: Request, purchase_id: int) -> HttpResponse:
    purchase = purchases.purchase(request.user, purchase_id)
    form, entries = _filtered(request, purchase)
    context = {
        "purchase": purchase,
        "filters": form,
        "page": page_of(request, entries),
        "exported": access.statements(request.user, purchase).filter(corrects=None).last(),
    }
    return render(request, "decisions/activity.html", context)


@require_safe
def sheet(request: Request, purchase_id: int) -> HttpResponseBase:
    _, entries = _filtered(request, purchases.purchase(request.user, purchase_id))
    return attachment(trail.sheet(entries), "audit-trail.xlsx")


@require_POST
def export(request: Request, purchase_id: int) -> HttpResponse:
    purchase = purchases.purchase(request.user, purchase_id)
    statements.export_trail(actor=request.user, purchase=purchase)
    return redirect("activity", purchase.pk)


def _filtered(request: Request, purchase: Purchase) -> tuple[TrailForm, QuerySet[Entry]]:
    """A filter that cannot be read is shown as an error, and the others apply."""
    entries = purchases.entries(request.user, purchase)
    form = TrailForm(request.GET, entries=entries)
    form.full_clean()
    return form, trail.filtered(entries, **form.cleaned_data)
