from io import BytesIO

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.http.requests import Request, attachment, download, posted, require_form_methods
from decisions import access
from decisions.exports import bundles, keys
from decisions.forms import ErratumForm, VerifyForm
from decisions.rules.findings import LIMITS
from decisions.services import sealing, statements, verification
from procurement.models import Role


@require_safe
def preview(request: Request, decision_id: int) -> HttpResponseBase:
    decision = access.decision(request.user, decision_id)
    return attachment(BytesIO(sealing.preview(decision)), f"{decision.reference}-preview.pdf")


@require_safe
def pdf(request: Request, record_id: int) -> HttpResponseBase:
    return download(access.record(request.user, record_id).file)


@require_safe
def bundle(request: Request, record_id: int) -> HttpResponseBase:
    return attachment(*bundles.bundle_file(access.record(request.user, record_id)))


@require_form_methods
def erratum(request: Request, record_id: int) -> HttpResponse:
    record = access.record(request.user, record_id, Role.LEAD)
    form = ErratumForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            issued = statements.issue_erratum(
                actor=request.user, record=record, **form.cleaned_data
            )
            messages.success(request, f"{issued} is issued.")
            return redirect(record.decision)
    context = {"purchase": record.decision.purchase, "record": record, "form": form}
    return render(request, "decisions/erratum.html", context)


@require_safe
def statement(request: Request, statement_id: int) -> HttpResponseBase:
    return download(access.statement_file(request.user, statement_id))


@require_form_methods
def verify(request: Request) -> HttpResponse:
    form, checked = VerifyForm(posted(request), request.FILES or None), None
    if form.is_valid():
        with form.catching_refusals():
            checked = verification.check(request.user, form.cleaned_data["file"])
    context = {"form": form, "checked": checked, "limits": LIMITS, "keys": keys.described()}
    return render(request, "decisions/verify.html", context)


@require_safe
def certificates(request: Request) -> HttpResponseBase:
    return attachment(BytesIO(keys.published()), "certificates.pem")
