from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.http.requests import Request, posted, require_form_methods
from pilots import access
from pilots.forms.joints import JointsForm
from pilots.forms.plans import AmendPlanForm, PlanForm
from pilots.forms.review import ReviewPlanForm
from pilots.models import Delivery
from pilots.rules.plan import EPISODES_AN_HOUR, Plan, detectable_points, sample_sizes
from pilots.rules.requirement_results import looser_than_spec
from pilots.services import plans
from procurement import access as procurement_access
from procurement.models import Role


@require_form_methods
def lock(request: Request, offer_id: int, kind: str) -> HttpResponse:
    offer = procurement_access.offer(request.user, offer_id, Role.LEAD)
    known = offer.deliveries.last() or Delivery()
    proposed = plans.propose(offer, kind)
    form = PlanForm(posted(request), request.FILES or None, plan=proposed, profile=known.profile)
    review = ReviewPlanForm(
        request.POST if "passes" in request.POST else None, plan=proposed.review
    )
    if form.is_valid() and not review.errors and not _is_preview(request):
        with form.catching_refusals():
            if review.is_bound:
                form.base = proposed.model_copy(update={"review": review.plan})
            delivery = plans.lock(actor=request.user, offer=offer, kind=kind, **form.arguments())
            messages.success(request, "The plan is locked. You can add data now.")
            _warn_if_looser(request, delivery)
            return redirect("delivery_data", delivery.pk)
    context = {
        "purchase": offer.purchase,
        "offer": offer,
        "kind": kind,
        "review": review,
        "earlier": plans.latest(offer, kind),
        "has_urdf": bool(known.urdf),
    }
    return _render_form(request, "pilots/plan_lock.html", form, context)


@require_form_methods
def amend(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, Role.LEAD)
    form = AmendPlanForm(
        posted(request),
        request.FILES or None,
        plan=plans.brought_up_to_date(delivery),
        profile=delivery.profile,
        is_lot=delivery.is_lot,
        initial={"revision": delivery.revision},
    )
    if form.is_valid() and not _is_preview(request):
        with form.catching_refusals():
            plans.amend(actor=request.user, delivery=delivery, **form.arguments())
            messages.success(request, "The plan is amended.")
            _warn_if_looser(request, delivery)
            return redirect(delivery)
    context = {"purchase": delivery.purchase, "delivery": delivery, "has_urdf": bool(delivery.urdf)}
    return _render_form(request, "pilots/plan_amend.html", form, context)


@require_safe
def plan(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id)
    context = {
        "purchase": delivery.purchase,
        "delivery": delivery,
        "plan": delivery.plan,
        "metrics": delivery.result.metrics,
        **_resolution(delivery.plan),
        "may_lead": access.may_lead(request.user, delivery),
    }
    return render(request, "pilots/plan.html", context)


@require_form_methods
def joints(request: Request, delivery_id: int) -> HttpResponse:
    delivery = access.delivery(request.user, delivery_id, Role.LEAD)
    if not (delivery.urdf and delivery.report.get("channels")):
        messages.warning(request, "Matching joints needs a URDF in the plan, and inspected data.")
        return redirect("delivery_plan", delivery.pk)
    form = JointsForm(posted(request), delivery=delivery)
    if form.is_valid():
        with form.catching_refusals():
            plans.confirm_joints(actor=request.user, delivery=delivery, **form.arguments())
            messages.success(request, "The joints and units are confirmed.")
            return redirect(delivery)
    context = {"purchase": delivery.purchase, "delivery": delivery, "form": form}
    return render(request, "pilots/joints.html", context)


def _warn_if_looser(request: Request, delivery: Delivery) -> None:
    for sentence in looser_than_spec(delivery.plan):
        messages.warning(request, sentence)


def _resolution(plan: Plan) -> dict[str, object]:
    """For `pilots/resolution.html`."""
    return {
        "samples": sample_sizes(plan),
        "reviews_all": plan.review_share == 1,
        "trials": plan.trials_per_policy,
        "detectable_points": detectable_points(plan),
        "looser": list(looser_than_spec(plan)),
        "episodes_an_hour": EPISODES_AN_HOUR,
    }


def _is_preview(request: Request) -> bool:
    return "HX-Request" in request.headers


def _render_form(
    request: Request, template: str, form: PlanForm, context: dict[str, object]
) -> HttpResponse:
    """The whole page, or as the form changes only what its samples can resolve."""
    readable = form.is_bound and not set(form.errors) - {"reason"}
    plan = form.plan if readable else form.base
    context |= {"form": form, **_resolution(plan)}
    return render(request, "pilots/resolution.html" if _is_preview(request) else template, context)
