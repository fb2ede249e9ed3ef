"""Writing and publishing the spec."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from core.http.requests import (
    Request,
    autosaved,
    is_autosave,
    not_autosaved,
    posted,
    require_form_methods,
)
from core.services.files import read_yaml
from procurement import access
from procurement.forms.specs import (
    PublishForm,
    ReplacementForm,
    RepublishForm,
    SpecFileForm,
    SpecForm,
)
from procurement.models import Role
from procurement.rules import spec_changes
from procurement.rules.spec import Spec
from procurement.selectors import spec_draft
from procurement.services import purchases, specs
from procurement.services.transactions import require_open

NEXT_PAGES = {"publish": "spec_publish", "preview": "spec_preview"}


@require_form_methods
def edit(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    require_open(purchase)
    data = posted(request)
    if data and "overwrite" in data:
        data = data.copy()
        data["revision"] = str(data["overwrite"])
    form = SpecForm(data, draft=purchase.spec_draft)
    if form.is_valid():
        with form.catching_refusals():
            command = request.POST.get("command", "")
            document, field = form.rearranged(command)
            draft = specs.save_draft(
                actor=request.user,
                purchase=purchase,
                spec=document,
                revision=form.cleaned_data["revision"],
                removals=form.removals,
            )
            if is_autosave(request):
                return autosaved(revision=draft.revision)
            page = reverse(NEXT_PAGES.get(command, "spec_edit"), args=[purchase.pk])
            return redirect(page + (field and f"#id_{field}"))
    if is_autosave(request):
        return not_autosaved(form)
    draft = purchase.spec_draft
    context: dict[str, object] = {
        "purchase": purchase,
        "form": form,
        "draft": draft,
        "deadline_warnings": spec_draft.deadline_warnings(purchase),
        "comments": purchase.spec_comments.filter(resolved_at=None).select_related("author"),
    }
    if form.is_bound and form.cleaned_data.get("revision", draft.revision) != draft.revision:
        typed = form.cleaned_data.get("spec")
        context["conflict"] = typed and spec_changes.between(draft.document, typed)
        context["is_stale"] = True
    return render(request, "procurement/specs/edit.html", context)


@require_form_methods
def replace(request: Request, purchase_id: int) -> HttpResponse:
    """A YAML file, or the version in force, takes the draft's place."""
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    require_open(purchase)
    confirming = "spec" in request.POST
    form = ReplacementForm(request.POST if confirming else None)
    upload = SpecFileForm(None if confirming else posted(request), request.FILES or None)
    new = purchase.spec.document if purchase.spec and "discard" in request.GET else None
    if form.is_valid():
        with form.catching_refusals():
            specs.save_draft(
                actor=request.user, purchase=purchase, removals=[], **form.cleaned_data
            )
            messages.success(request, "The draft is replaced.")
            return redirect("spec_edit", purchase.pk)
        new = form.cleaned_data["spec"]
    elif upload.is_valid():
        with upload.catching_refusals():
            new = read_yaml(upload.cleaned_data["file"], Spec)
    context: dict[str, object] = {
        "purchase": purchase,
        "form": upload,
        "refusals": form.non_field_errors(),
    }
    if new:
        draft = purchase.spec_draft
        context |= {
            "confirmation": ReplacementForm(
                initial={"revision": draft.revision, "spec": new.to_yaml()}
            ),
            "changes": spec_changes.between(draft.document, new),
        }
    return render(request, "procurement/specs/replace.html", context)


@require_form_methods
def publish(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    require_open(purchase)
    draft, previous, reach = purchase.spec_draft, purchase.spec, None
    if previous:
        reach = spec_draft.impact(purchase)
        form: PublishForm = RepublishForm(posted(request), purchase=purchase, reach=reach)
    else:
        form = PublishForm(posted(request), initial={"revision": draft.revision})
    if form.is_valid():
        with form.catching_refusals():
            version = specs.publish(actor=request.user, purchase=purchase, **form.cleaned_data)
            messages.success(request, f"{version} of the spec is published.")
            if purchases.method_is_fixed(purchase) or previous:
                return redirect(purchase)
            return redirect("questions", purchase.pk)
    context = {
        "purchase": purchase,
        "form": form,
        "document": draft.document,
        "previous": previous,
        "number": previous.number + 1 if previous else 1,
        "reach": reach,
        "changes": previous and spec_changes.between(previous.document, draft.document),
        "deadline_warnings": spec_draft.deadline_warnings(purchase),
        "open_comments": purchase.spec_comments.filter(resolved_at=None).count(),
        "new_questions": [item.title for item in spec_draft.new_questions(purchase)],
        "stale": [q.title for q in purchase.bank.questions if reach and q.key in reach.questions],
    }
    return render(request, "procurement/specs/publish.html", context)
