from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.http.requests import Request, posted, require_form_methods
from core.services.files import read_yaml
from procurement import access
from procurement.exports import gate_files
from procurement.forms.gates import ConfirmImportForm, ImportForm
from procurement.rules.gate_file import GateFile
from procurement.rules.gates import in_words
from procurement.selectors import gate_reviews
from procurement.services import gates


@require_safe
def export(request: Request, offer_id: int) -> HttpResponseBase:
    return gate_files.download(access.gated_offer(request.user, offer_id))


@require_form_methods
def load(request: Request, offer_id: int) -> HttpResponse:
    """Upload a review, see what it would change, and confirm."""
    offer = access.gated_offer(request.user, offer_id)
    access.require_any_gate(request.user, offer.purchase)
    confirming = "review" in request.POST
    upload = ImportForm() if confirming else ImportForm(posted(request), request.FILES or None)
    confirm = ConfirmImportForm(request.POST if confirming else None)
    context = {"purchase": offer.purchase, "offer": offer, "upload": upload, "confirm": confirm}
    if confirm.is_valid():
        with confirm.catching_refusals():
            judged = gates.import_review(actor=request.user, offer=offer, **confirm.cleaned_data)
            messages.success(request, f"Imported {in_words(judged) or 'no change'}.")
            return redirect("gate_review", offer.pk)
    if upload.is_valid():
        with upload.catching_refusals():
            review = read_yaml(upload.cleaned_data["file"], GateFile)
            changes = gate_files.changes(offer, review)
            access.require_judge(
                request.user, offer.purchase, [change.line.gate.number for change in changes]
            )
            seen = gate_reviews.gate_review(offer).revision
            confirm.initial = {"review": review.to_yaml(), "revision": seen}
            absent = gate_files.absent_evidence(offer, review)
            context |= {"previewing": True, "changes": changes, "absent": absent}
    return render(request, "procurement/gates/import.html", context)
