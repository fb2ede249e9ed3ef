"""The pages of what a plan can switch on in a review."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from core.forms import Form
from core.http.requests import Request, posted, require_form_methods
from core.views.sheet_import import SheetImport
from pilots import access
from pilots.forms.review import AmendReviewPlanForm, CalibrationForm, ReviewRubricForm
from pilots.models import Delivery, ReviewItem, ReviewRubric
from pilots.rules import review_sheets
from pilots.selectors import review_quality, review_queue
from pilots.services import plans, review_calibration, review_setup
from pilots.views.review import page
from procurement.models import Role


@require_form_methods
def options(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, Role.LEAD)
    form = AmendReviewPlanForm(
        posted(request), plan=delivery.plan.review, revision=delivery.revision
    )
    if form.is_valid():
        with form.catching_refusals():
            plans.amend(
                actor=request.user,
                delivery=delivery,
                revision=form.cleaned_data["revision"],
                reason=form.cleaned_data["reason"],
                plan=plans.brought_up_to_date(delivery).model_copy(update={"review": form.plan}),
            )
            messages.success(request, "The plan is amended.")
            return redirect("review", delivery.pk)
    return page(request, delivery, "options", form=form, is_drawn=delivery.draws.exists())


@require_form_methods
def rubric(request: Request, delivery_id: int) -> HttpResponse:
    delivery = _readable_or_led(request, delivery_id)
    current = ReviewRubric.in_force(delivery.purchase)
    initial = {
        "version": current.version,
        "guidance": current.guidance,
        "classes": "\n".join(current.classes),
    }
    form = ReviewRubricForm(posted(request), initial=initial)
    if form.is_valid():
        with form.catching_refusals():
            review_setup.amend_rubric(actor=request.user, delivery=delivery, **form.cleaned_data)
            messages.success(request, "The rubric is amended.")
            return redirect("review_rubric", delivery.pk)
    saved = delivery.purchase.review_rubrics.select_related("made_by").reverse()
    return page(request, delivery, "rubric", form=form, versions=[*saved, ReviewRubric()])


@require_form_methods
def pre_labels(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    sheet = SheetImport(
        request, review_sheets.PRE_LABELS, lambda table: review_setup.by_episode(delivery, table)
    )
    if sheet.confirmed:
        with sheet.catching_refusals():
            review_setup.add_pre_labels(
                actor=request.user, delivery=delivery, table=sheet.table, file=sheet.file
            )
            messages.success(request, "The pre-labels are imported.")
            return redirect("review", delivery.pk)
    return page(request, delivery, "pre_labels", sheet=sheet)


@require_form_methods
def gold(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, Role.LEAD)
    sheet = SheetImport(
        request, review_sheets.GOLD, lambda table: review_setup.by_episode(delivery, table)
    )
    if sheet.confirmed:
        with sheet.catching_refusals():
            review_setup.add_gold(actor=request.user, delivery=delivery, table=sheet.table)
            messages.success(request, "The gold items are added.")
            return redirect("review", delivery.pk)
    return page(request, delivery, "gold", sheet=sheet)


@require_form_methods
def quality(request: Request, delivery_id: int) -> HttpResponse:
    """Posting calls a calibration round."""
    delivery = _readable_or_led(request, delivery_id)
    form = CalibrationForm(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            review_calibration.call(actor=request.user, delivery=delivery, **form.cleaned_data)
            messages.success(request, "The round has started. It comes first in everyone’s queue.")
            return redirect("review", delivery.pk)
    people = review_quality.reviewers_for(request.user, delivery)
    rounds = list(delivery.calibration_rounds.reverse())
    closed = [(each, review_quality.of_round(delivery, each)) for each in rounds if each.closed_at]
    running = next((each for each in rounds if not each.closed_at), None)
    return page(
        request,
        delivery,
        "quality",
        form=form,
        classes=review_quality.by_class(delivery),
        disputed=review_queue.sample(delivery).filter(state=ReviewItem.State.DISPUTED).count(),
        people=people,
        adjudicator=review_quality.adjudicator(people),
        running=running,
        awaited=review_queue.yet_to_calibrate(delivery) if running else [],
        closed=closed,
        compared=review_queue.with_verdicts(closed[0][0].items.all()) if closed else [],
    )


@require_POST
def close_round(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, Role.LEAD)
    review_calibration.close(actor=request.user, delivery=delivery)
    return redirect("review_quality", delivery.pk)


@require_form_methods
def abstain(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    form = Form(posted(request))
    if form.is_valid():
        with form.catching_refusals():
            review_setup.abstain(actor=request.user, delivery=delivery)
            messages.success(request, "The tasks are shown. You won’t be asked to audit labels.")
            return redirect("episodes", delivery.pk)
    others = [each for each in review_queue.labellers(delivery) if each != request.user]
    return page(request, delivery, "abstain", form=form, others=others)


def _readable_or_led(request: Request, delivery_id: int) -> Delivery:
    needed = [Role.LEAD] if request.method == "POST" else []
    return access.delivery(request.user, delivery_id, *needed)
