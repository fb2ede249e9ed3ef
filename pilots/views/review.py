"""The review tab, its queue, rulings, and the sheets for those who label elsewhere."""

import io
import re

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from core.errors import StaleEdit
from core.http.requests import Request, attachment, page_of, posted, require_form_methods
from core.views.sheet_import import SheetImport
from pilots import access
from pilots.forms.review import VERDICTS, AdjudicationForm, ReviewVerdictForm
from pilots.models import Delivery, ReviewItem, ReviewRubric
from pilots.rules import review_sheets
from pilots.selectors import review, review_progress, review_quality, review_queue
from pilots.services import review_draws, review_verdicts

#: The queue's address holds the keys of the episodes that were left for later.
MOST_PUT_OFF = 40


def page(request: Request, delivery: Delivery, name: str, **context: object) -> HttpResponse:
    common = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "plan": delivery.plan,
        "back": reverse("review", args=[delivery.pk]),
        "may_handle": access.may_handle(request.user, delivery),
        "may_lead": access.may_lead(request.user, delivery),
    }
    return render(request, f"pilots/review/{name}.html", common | context)


@require_safe
def overview(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id)
    settled = review_queue.settled(delivery).order_by("episode")
    if only_rejected := request.GET.get("show") == "rejected":
        settled = settled.filter(Q(asks_usable=True) & ~Q(episode__rejected_in_review=""))
    return page(
        request,
        delivery,
        "overview",
        progress=review_progress.progress_for(request.user, delivery),
        is_planned=review.is_planned(delivery.plan),
        people=len(review_queue.reviewers(delivery.purchase)),
        compares_reviewers=delivery.plan.review.compares_reviewers
        or delivery.calibration_rounds.exists(),
        labellers=len(review_queue.labellers(delivery)),
        may_rule=review_queue.disputes(request.user, delivery).exists(),
        draws=delivery.draws.defer("pools").select_related("made_by"),
        pre_labels=delivery.pre_label_sheets.defer("content", "timing").last(),
        gold=delivery.review_items.filter(kind=ReviewItem.Kind.GOLD).count(),
        imported_labels=delivery.label_audits.last(),
        rubric=ReviewRubric.in_force(delivery.purchase),
        page=page_of(request, settled, 25),
        only_rejected=only_rejected,
    )


@require_POST
def draw(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    review_draws.draw(actor=request.user, delivery=delivery)
    messages.success(request, "The sample is drawn.")
    return redirect("review", delivery.pk)


@require_form_methods
def queue(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    form, item = ReviewVerdictForm(posted(request)), None
    later = re.findall("[0-9a-f]{32}", request.GET.get("later", ""))[-MOST_PUT_OFF:]
    if form.is_valid():
        with form.catching_refusals():
            try:
                key, answer = form.cleaned_data["item"], form.answer
                review_verdicts.give(actor=request.user, delivery=delivery, key=key, answer=answer)
            except StaleEdit as error:
                messages.warning(request, error.message)
            return redirect(_queue_url(delivery, [each for each in later if each != key]))
    if form.is_bound:
        item = delivery.review_items.filter(key=form.cleaned_data.get("item", "")).first()
    if item is None and delivery.is_open:
        item = review_queue.next_item(request.user, delivery, later=later)
    if item is None:
        messages.success(request, "You have nothing left to review.")
        return redirect("review", delivery.pk)
    others = [key for key in later if key != item.key]
    context = {
        "given": review_queue.given(request.user, delivery),
        "was_put_off": item.key in later,
        "later_url": _queue_url(delivery, [*others, item.key]),
    }
    return _judge(request, delivery, item, "queue", form=form, **context)


def _queue_url(delivery: Delivery, later: list[str]) -> str:
    query = {"later": ".".join(later)} if later else None
    return reverse("review_queue", args=[delivery.pk], query=query)


@require_form_methods
def adjudicate(request: Request, delivery_id: int) -> HttpResponse:
    """The next dispute, or with `?item=` a settled item to correct."""
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    form = AdjudicationForm(posted(request))
    if form.is_valid():
        values = {name: form.cleaned_data[name] for name in ("reason", "rule", "correcting")}
        with form.catching_refusals():
            key, answer = form.cleaned_data["item"], form.answer
            review_verdicts.adjudicate(
                actor=request.user, delivery=delivery, key=key, answer=answer, **values
            )
            messages.success(request, "The ruling is saved.")
            return redirect("review" if values["correcting"] else "review_ruling", delivery.pk)
    key = request.POST.get("item") or request.GET.get("item", "")
    item = review_queue.settled(delivery).filter(key=key).first() if key.isalnum() else None
    if key and not item:
        item = review_verdicts.to_rule_on(request.user, delivery, key if key.isalnum() else "")
    item = item or review_queue.disputes(request.user, delivery).first()
    if item is None:
        return redirect("review", delivery.pk)
    verdicts = item.verdicts.select_related("made_by")
    suggested = review_quality.suggestion(item, delivery) if len(verdicts) > 1 else None
    return _judge(
        request, delivery, item, "ruling", form=form, passes=verdicts, suggested=suggested
    )


@require_safe
def export(request: Request, delivery_id: int) -> HttpResponseBase:
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    content = review_verdicts.sample_sheet(request.user, delivery)
    return attachment(io.BytesIO(content), f"Review sample of {delivery.in_words}.csv")


@require_form_methods
def import_audit(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, *access.HANDLERS)
    sheet = SheetImport(
        request,
        review_sheets.audit_columns(delivery.plan.requirements),
        lambda table: review_verdicts.read_audit(request.user, delivery, table),
    )
    if sheet.confirmed:
        with sheet.catching_refusals():
            review_verdicts.import_audit(actor=request.user, delivery=delivery, table=sheet.table)
            messages.success(request, "The verdicts are imported.")
            return redirect("review", delivery.pk)
    plan = delivery.plan
    unanswered = sum(
        len(answer.questions) < len(review_queue.questions_to_ask(item, plan))
        for item, answer in (sheet.result if sheet.is_read else ())
    )
    return page(request, delivery, "import", sheet=sheet, unanswered=unanswered)


def _judge(
    request: Request,
    delivery: Delivery,
    item: ReviewItem,
    name: str,
    form: ReviewVerdictForm,
    **context: object,
) -> HttpResponse:
    rubric = ReviewRubric.in_force(delivery.purchase)
    labels = review_queue.labels_on_offer(item, rubric)
    return page(
        request,
        delivery,
        name,
        item=item,
        rubric=rubric,
        form=form,
        labels=labels,
        questions=list(form.question_rows(review_queue.questions_to_ask(item, delivery.plan))),
        task=review_queue.task_to_show(item),
        verdicts=VERDICTS,
        **context,
    )
