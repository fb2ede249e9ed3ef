import io

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST, require_safe

from core.http.requests import Request, attachment, posted, require_form_methods
from core.services import files
from procurement.models import Role
from scorecards import access
from scorecards.forms.rubrics import ImportForm, SaveForm
from scorecards.rules.rubric import Rubric
from scorecards.selectors import presets, results
from scorecards.services import rubrics


@require_form_methods
def listing(request: Request) -> HttpResponse:
    form = ImportForm(posted(request), request.FILES or None)
    if form.is_valid():
        with form.catching_refusals():
            rubric = files.read_yaml(form.cleaned_data["file"], Rubric)
            rubrics.save_to_library(actor=request.user, name=rubric.title, rubric=rubric)
            messages.success(request, f"“{rubric.title}” is saved.")
            return redirect("rubrics")
    saved = [(x, access.may_remove(request.user, x)) for x in access.saved_rubrics(request.user)]
    context = {"presets": presets.rubrics(), "saved": saved, "form": form}
    return render(request, "scorecards/rubrics.html", context)


@require_safe
def show(request: Request, key: str) -> HttpResponse:
    context = {"key": key, "rubric": access.starting_rubric(request.user, key)}
    return render(request, "scorecards/rubric.html", context)


@require_safe
def download(request: Request, key: str) -> HttpResponseBase:
    rubric = access.starting_rubric(request.user, key)
    return attachment(
        io.BytesIO(rubric.to_yaml().encode()), f"{slugify(rubric.title) or 'rubric'}.yaml"
    )


@require_POST
def remove(request: Request, rubric_id: int) -> HttpResponse:
    saved = access.saved_rubric(request.user, rubric_id)
    rubrics.remove_from_library(actor=request.user, saved=saved)
    messages.success(request, f"“{saved}” is removed. Purchases keep their own copies.")
    return redirect("rubrics")


@require_form_methods
def save(request: Request, purchase_id: int) -> HttpResponse:
    """Keep a purchase's rubric for other purchases."""
    purchase = access.purchase(request.user, purchase_id, Role.LEAD)
    rubric = results.rubric_of(purchase) or access.draft(purchase).rubric
    form = SaveForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            saved = rubrics.save_to_library(actor=request.user, rubric=rubric, **form.cleaned_data)
            messages.success(request, f"“{saved}” is saved in the library.")
            return redirect("criteria", purchase.pk)
    return render(request, "scorecards/rubric_save.html", {"purchase": purchase, "form": form})
