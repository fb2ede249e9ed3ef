"""What outlives one purchase: question banks, and specs to start from."""

from functools import partial
from pathlib import PurePath

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.http.requests import Request, page_of, posted, require_form_methods
from core.views.sheet_import import SheetImport
from procurement import access
from procurement.access import banks as bank_access
from procurement.access import specs as spec_access
from procurement.exports import bank_files
from procurement.forms.banks import NamingForm, RenamingForm
from procurement.rules import bank_sheet
from procurement.rules.questions import Bank
from procurement.selectors import defaults
from procurement.services import banks


@require_safe
def library(request: Request) -> HttpResponse:
    context = {
        "standard": {key: defaults.bank(key) for key in defaults.BANKS},
        "own": bank_access.own(),
        "page": page_of(request, spec_access.versions(request.user), size=20),
    }
    return render(request, "procurement/library/library.html", context)


@require_safe
def bank(request: Request, bank_id: int | None = None, name: str = "") -> HttpResponse:
    stored = None if bank_id is None else bank_access.bank(bank_id)
    context = {
        "bank": stored.document if stored else bank_access.standard(name),
        "stored": stored,
        "revision": stored and stored.revision,
        "limits": defaults.known_requirements(),
        "may_edit": stored and bank_access.may_edit(request.user, stored),
    }
    return render(request, "procurement/library/bank.html", context)


@require_safe
def workbook(request: Request, bank_id: int | None = None, name: str = "") -> HttpResponseBase:
    return bank_files.workbook(_source(request, bank_id=bank_id, name=name))


@require_form_methods
def copy(
    request: Request, bank_id: int | None = None, name: str = "", purchase_id: int | None = None
) -> HttpResponse:
    """A new bank from another, or from a purchase's questions."""
    source = _source(request, bank_id=bank_id, name=name, purchase_id=purchase_id)
    form = NamingForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            named = Bank.parse({**dict(source), **form.cleaned_data})
            return redirect(banks.create(actor=request.user, bank=named))
    return render(request, "procurement/library/copy.html", {"form": form, "bank": source})


@require_form_methods
def import_bank(request: Request) -> HttpResponse:
    sheet = SheetImport(request, bank_sheet.COLUMNS, partial(bank_files.read, title="Questions"))
    if sheet.confirmed:
        with sheet.catching_refusals():
            title = PurePath(sheet.file.name or "").stem.strip() or sheet.result.title
            named = Bank.parse({**dict(sheet.result), "title": title[:200]})
            return redirect(banks.create(actor=request.user, bank=named))
    return render(request, "procurement/library/import.html", {"sheet": sheet})


@require_form_methods
def rename(request: Request, bank_id: int) -> HttpResponse:
    stored = bank_access.editable(request.user, bank_id)
    form = RenamingForm(posted(request), initial={**stored.content, "revision": stored.revision})
    if form.is_valid():
        with form.catching_refusals():
            revision = form.cleaned_data.pop("revision")
            named = Bank.parse({**stored.content, **form.cleaned_data})
            banks.save(actor=request.user, stored=stored, bank=named, revision=revision)
            return redirect(stored)
    return render(request, "procurement/library/rename.html", {"form": form, "stored": stored})


@require_form_methods
def delete(request: Request, bank_id: int) -> HttpResponse:
    stored = bank_access.editable(request.user, bank_id)
    if request.method == "POST":
        banks.delete(actor=request.user, stored=stored)
        messages.success(request, f"“{stored}” is deleted.")
        return redirect("library")
    return render(request, "procurement/library/delete.html", {"stored": stored})


def _source(
    request: Request, *, bank_id: int | None, name: str, purchase_id: int | None = None
) -> Bank:
    if purchase_id is not None:
        return access.purchase(request.user, purchase_id).bank
    return bank_access.standard(name) if bank_id is None else bank_access.bank(bank_id).document
