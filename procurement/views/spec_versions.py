"""Reading, comparing, discussing and reusing the spec."""

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from core.http.requests import Request, posted, require_form_methods
from procurement import access
from procurement.access import specs as spec_access
from procurement.exports import spec_files
from procurement.forms.purchases import PurchaseForm
from procurement.forms.specs import CommentForm, ReleaseForm
from procurement.models import Purchase, Role, SpecDraft, SpecVersion
from procurement.rules import spec_changes
from procurement.services import spec_notes, specs


@require_safe
def spec(request: Request, purchase_id: int, number: int | None = None) -> HttpResponse:
    """A published version; the draft until there is one."""
    purchase = access.purchase(request.user, purchase_id)
    version = (
        purchase.spec if number is None else access.spec_version(request.user, purchase, number)
    )
    if version is None:
        return _draft_page(request, purchase, CommentForm(None, spec=purchase.spec_draft.document))
    versions = purchase.spec_versions.select_related("published_by").prefetch_related("releases")
    in_force = purchase.spec or version
    context = {
        "purchase": purchase,
        "version": version,
        "document": version.document,
        "versions": versions.order_by("-number"),
        "has_draft": purchase.is_open and purchase.spec_draft.document != in_force.document,
        "is_lead": access.is_lead(request.user, purchase),
        "may_run": access.may_run(request.user, purchase),
    }
    return render(request, "procurement/specs/spec.html", context)


@require_form_methods
def preview(request: Request, purchase_id: int) -> HttpResponse:
    """The draft as a vendor would read it, beside the team's comments."""
    purchase = access.purchase(request.user, purchase_id)
    form = CommentForm(posted(request), spec=purchase.spec_draft.document)
    if form.is_valid():
        with form.catching_refusals():
            spec_notes.comment(actor=request.user, purchase=purchase, **form.cleaned_data)
            return _to_comments(purchase)
    return _draft_page(request, purchase, form)


@require_POST
def resolve(request: Request, comment_id: int) -> HttpResponse:
    comment = spec_access.comment(request.user, comment_id)
    spec_notes.resolve(actor=request.user, comment=comment)
    return _to_comments(comment.purchase)


@require_safe
def compare(request: Request, purchase_id: int) -> HttpResponse:
    """By default, the latest change: to the draft if it has any, or else to the last version."""
    purchase = access.purchase(request.user, purchase_id)
    sources: dict[str, SpecVersion | SpecDraft] = {
        str(item.number): item for item in purchase.spec_versions.all()
    }
    sources["draft"] = purchase.spec_draft
    keys = list(sources)
    if purchase.spec and purchase.spec.document == purchase.spec_draft.document:
        keys.pop()
    old, new = request.GET.get("old", keys[-2:][0]), request.GET.get("new", keys[-1])
    if not {old, new} <= sources.keys():
        raise Http404
    context = {
        "purchase": purchase,
        "sources": sources,
        "old": sources[old],
        "new": sources[new],
        "changes": spec_changes.between(sources[old].document, sources[new].document),
    }
    return render(request, "procurement/specs/compare.html", context)


@require_safe
def pdf(request: Request, purchase_id: int, number: int | None = None) -> HttpResponseBase:
    purchase = access.purchase(request.user, purchase_id)
    return spec_files.pdf(spec_access.source(request.user, purchase, number))


@require_safe
def yaml(request: Request, purchase_id: int, number: int | None = None) -> HttpResponseBase:
    purchase = access.purchase(request.user, purchase_id)
    return spec_files.yaml(spec_access.source(request.user, purchase, number))


@require_form_methods
def reuse(request: Request, purchase_id: int, number: int) -> HttpResponse:
    earlier = access.purchase(request.user, purchase_id)
    version = access.spec_version(request.user, earlier, number)
    alike = {name: getattr(earlier, name) for name in ("approach", "tops_up_open_data", "currency")}
    form = PurchaseForm(posted(request), initial=alike)
    if form.is_valid():
        with form.catching_refusals():
            purchase = specs.reuse(actor=request.user, version=version, **form.cleaned_data)
            messages.success(
                request,
                f"Copied the spec and the questions from “{earlier}”. "
                "Check the hours and dates, then publish the spec.",
            )
            return redirect("spec_edit", purchase.pk)
    return render(request, "procurement/specs/reuse.html", {"version": version, "form": form})


@require_form_methods
def releases(request: Request, purchase_id: int, number: int) -> HttpResponse:
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    version = access.spec_version(request.user, purchase, number)
    form = ReleaseForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            tied = spec_notes.tie_release(actor=request.user, version=version, **form.cleaned_data)
            messages.success(request, f"{version} is linked to “{tied}”.")
            return redirect("spec_version", purchase.pk, number)
    context = {"purchase": purchase, "version": version, "form": form}
    return render(request, "procurement/specs/releases.html", context)


@require_POST
def untie(request: Request, release_id: int) -> HttpResponse:
    release = spec_access.release(request.user, release_id)
    spec_notes.untie_release(actor=request.user, release=release)
    messages.success(request, f"{release.version} is no longer linked to “{release}”.")
    return redirect("spec_releases", release.version.purchase_id, release.version.number)


def _draft_page(request: Request, purchase: Purchase, form: CommentForm) -> HttpResponse:
    comments = list(spec_access.comments(request.user, purchase))
    context = {
        "purchase": purchase,
        "document": purchase.spec_draft.document,
        "form": form,
        "open": [item for item in comments if not item.resolved_at],
        "resolved": [item for item in comments if item.resolved_at],
        "may_run": access.may_run(request.user, purchase),
    }
    return render(request, "procurement/specs/draft.html", context)


def _to_comments(purchase: Purchase) -> HttpResponse:
    return redirect(reverse("spec_preview", args=[purchase.pk]) + "#comments")
