from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from core.views.http import (
    Request,
    autosaved,
    is_autosave,
    not_autosaved,
    posted,
    require_form_methods,
)
from procurement import access
from procurement.forms.specs import PublishForm, RepublishForm, SpecForm
from procurement.models import Role
from procurement.rules import amendments
from procurement.services import specs
from procurement.services.transactions import require_open


@require_safe
def spec(request: Request, purchase_id: int, number: int | None = None) -> HttpResponse:
    """A published version; the draft until there is one."""
    purchase = access.purchase(request.user, purchase_id)
    version = access.spec_version(request.user, purchase, number) if number else purchase.spec
    context = {
        "purchase": purchase,
        "version": version,
        "document": (version or purchase.spec_draft).document,
        "versions": purchase.spec_versions.select_related("published_by").order_by("-number"),
        "may_run": access.may_run(request.user, purchase),
    }
    return render(request, "procurement/specs/spec.html", context)


@require_form_methods
def edit(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    require_open(purchase)
    form = SpecForm(posted(request), draft=purchase.spec_draft)
    if form.is_valid():
        with form.catching_refusals():
            command = request.POST.get("command", "")
            document, field = form.rearranged(command)
            draft = specs.save_draft(
                actor=request.user,
                purchase=purchase,
                spec=document,
                revision=form.cleaned_data["revision"],
            )
            if is_autosave(request):
                return autosaved(revision=draft.revision)
            if command == "publish":
                return redirect("spec_publish", purchase.pk)
            return redirect(reverse("spec_edit", args=[purchase.pk]) + (field and f"#id_{field}"))
    if is_autosave(request):
        return not_autosaved(form)
    return render(request, "procurement/specs/edit.html", {"purchase": purchase, "form": form})


@require_form_methods
def publish(request: Request, purchase_id: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    require_open(purchase)
    draft, previous, reach = purchase.spec_draft, purchase.spec, None
    if previous:
        reach = amendments.reach(previous.document, draft.document, purchase.bank)
        form: PublishForm = RepublishForm(posted(request), purchase=purchase, reach=reach)
    else:
        form = PublishForm(posted(request), initial={"revision": draft.revision})
    if form.is_valid():
        with form.catching_refusals():
            version = specs.publish(actor=request.user, purchase=purchase, **form.cleaned_data)
            messages.success(request, f"{version} of the spec is published.")
            return redirect(purchase)
    context = {
        "purchase": purchase,
        "form": form,
        "document": draft.document,
        "previous": previous,
        "number": previous.number + 1 if previous else 1,
        "reach": reach,
        "stale": [q.title for q in purchase.bank.questions if reach and q.key in reach.questions],
    }
    return render(request, "procurement/specs/publish.html", context)
