"""Editing a list of questions. The same pages serve a purchase and one of the team's banks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from core.errors import DomainError
from core.http.requests import Request, posted, require_form_methods
from core.views.sheet_import import SheetImport
from procurement import access
from procurement.access import banks as bank_access
from procurement.exports import bank_files
from procurement.forms.banks import ChoosingForm, QuestionForm, RevisionForm
from procurement.models import Purchase, Role
from procurement.rules import bank_editing, bank_sheet
from procurement.rules.questions import Bank
from procurement.rules.spec import Requirement
from procurement.selectors import defaults
from procurement.services import banks, purchases
from procurement.services.transactions import require_open


@dataclass(frozen=True)
class Subject:
    """The questions being edited. Each editing page lies directly under `url`."""

    bank: Bank
    revision: int
    save: Callable[..., None]
    url: str
    requirements: list[Requirement]
    purchase: Purchase | None = None

    def page(self, request: Request, template: str, **context: object) -> HttpResponse:
        frame = "purchase_base.html" if self.purchase else "base.html"
        context |= {"subject": self, "purchase": self.purchase, "frame": frame}
        return render(request, f"procurement/questions/{template}.html", context)


def _subject(request: Request, purchase_id: int = 0, bank_id: int | None = None) -> Subject:
    if bank_id is not None:
        stored = bank_access.editable(request.user, bank_id)
        save = partial(banks.save, actor=request.user, stored=stored)
        known = list(defaults.known_requirements().values())
        return Subject(stored.document, stored.revision, save, stored.get_absolute_url(), known)
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    if request.method != "POST":  # A form that is refused later comes back with what was typed.
        require_open(purchase)
        banks.require_unfixed(purchase)
    return Subject(
        bank=purchase.bank,
        revision=banks.questions_revision(purchase),
        save=partial(banks.set_questions, actor=request.user, purchase=purchase),
        url=reverse("questions", args=[purchase.pk]),
        requirements=purchase.spec_draft.document.requirements,
        purchase=purchase,
    )


@require_safe
def asked(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id)
    fixed, spec = purchases.method_is_fixed(purchase), purchase.spec_draft.document
    context = {
        "purchase": purchase,
        "bank": purchase.bank,
        "revision": banks.questions_revision(purchase),
        "limits": {item.key: item for item in spec.requirements},
        "unasked": bank_editing.unasked(spec, purchase.bank),
        "fixed": fixed,
        "may_edit": access.may_run(request.user, purchase) and not fixed,
    }
    return render(request, "procurement/questions/asked.html", context)


@require_safe
def workbook(request: Request, purchase_id: int) -> HttpResponseBase:
    return bank_files.workbook(access.purchase(request.user, purchase_id).bank)


@require_form_methods
def choose(request: Request, **place: int) -> HttpResponse:
    subject = _subject(request, **place)
    form = ChoosingForm(
        posted(request),
        bank=subject.bank,
        revision=subject.revision,
        library=bank_access.everything(),
    )
    if form.is_valid():
        with form.catching_refusals():
            subject.save(bank=form.chosen(), revision=form.cleaned_data["revision"])
            messages.success(request, "The questions are saved.")
            return redirect(subject.url)
    return subject.page(request, "choose", form=form)


@require_form_methods
def edit(request: Request, **place: int) -> HttpResponse:
    """The question that `?key=` names, or a new one."""
    subject = _subject(request, **place)
    key = request.GET.get("key")
    question = next((item for item in subject.bank.questions if item.key == key), None)
    if key and not question and request.method != "POST":
        raise Http404
    form = QuestionForm(
        posted(request),
        bank=subject.bank,
        revision=subject.revision,
        question=question,
        requirements=subject.requirements,
    )
    if form.is_valid():
        with form.catching_refusals():
            subject.save(bank=form.cleaned_data["bank"], revision=form.cleaned_data["revision"])
            messages.success(request, f"“{form.cleaned_data['title']}” is saved.")
            return redirect(subject.url)
    return subject.page(request, "edit", form=form)


@require_POST
def arrange(request: Request, **place: int) -> HttpResponse:
    """Move a question up, or add one that asks for a requirement."""
    subject = _subject(request, **place)
    form = RevisionForm(request.POST)
    if not form.is_valid():
        raise DomainError("The revision is missing. Open the questions again.")
    key = request.POST.get("up", "")
    bank = bank_editing.move_up(subject.bank, key)
    for requirement in subject.requirements:
        if requirement.key == request.POST.get("ask") and requirement.label:
            question = bank_editing.question_for(requirement, bank)
            bank, key = bank_editing.put(bank, question), question.key
    subject.save(bank=bank, **form.cleaned_data)
    return redirect(f"{subject.url}#question-{key}")


@require_form_methods
def replace(request: Request, **place: int) -> HttpResponse:
    """`?revision=` carries the revision from the list through the upload and the preview."""
    subject = _subject(request, **place)
    read = partial(bank_files.read, title=subject.bank.title, summary=subject.bank.summary)
    sheet = SheetImport(request, bank_sheet.COLUMNS, read)
    if sheet.confirmed:
        seen = RevisionForm(request.GET)
        revision = seen.cleaned_data["revision"] if seen.is_valid() else subject.revision
        with sheet.catching_refusals():
            subject.save(bank=sheet.result, revision=revision)
            messages.success(request, "The questions are replaced.")
            return redirect(subject.url)
    kept = {item.key for item in sheet.result.questions} if sheet.is_read else set()
    dropped = [item.title for item in subject.bank.questions if item.key not in kept]
    return subject.page(request, "replace", sheet=sheet, dropped=dropped)
