from django.urls import reverse

from core.models import User
from decisions.models import Decision
from decisions.selectors import decision_content
from pilots.progress import unfinished
from procurement.models import Purchase, Role, Stage
from procurement.progress import prerequisites
from procurement.progress.steps import Priority, Progress, State, Step
from procurement.selectors import licences, offer_eligibility, offer_events
from scorecards.selectors import ranking, results

PREFETCH = (
    *offer_eligibility.PREFETCH,
    *ranking.PREFETCH,
    *results.PREFETCH,
    "chain",
    "open_datasets",
    "rfp",
    "decisions__signers",
    "decisions__approvals",
    "offers__debriefs",
    "offers__deliveries",
)


def stages(purchase: Purchase) -> list[Progress]:
    url = reverse("decision", args=[purchase.pk])
    state, summary, steps = _where(purchase, url)
    return [Progress(Stage.DECISION, state, summary, url, steps)]


def _where(purchase: Purchase, url: str) -> tuple[State, str, list[Step]]:
    leads = purchase.holders(Role.LEAD)
    made = [each for each in purchase.decisions.all() if each.is_live or not each.is_further_order]
    latest = max(made, key=lambda each: each.number, default=None)
    if purchase.state == Purchase.State.DECIDED:
        sealed = [each for each in purchase.decisions.all() if each.state == Decision.State.SEALED]
        untold = sealed and not all(
            map(sealed[-1].is_told_to, offer_eligibility.received(purchase))
        )
        debrief = Step("Debrief the vendors", f"{url}#debriefs", leads, priority=Priority.AWAITED)
        steps = [debrief] if untold else []
        if latest and latest.is_live:
            steps += _further_order_steps(purchase, latest)
        return State.DONE, sealed[-1].order.headline if sealed else "Signed", steps
    if purchase.state == Purchase.State.CANCELLED:
        return State.LATER, "The purchase was cancelled", []
    if latest and latest.is_live and not decision_content.is_overtaken(latest, purchase.chain):
        return State.ACTIVE, latest.get_state_display(), _signing_steps(purchase, latest, url)
    step = prerequisites.with_approver(purchase, Step("Propose the decision", url, leads))
    steps = [] if _is_blocked(purchase) else [step]
    if latest and latest.is_live:
        return State.ACTIVE, f"{latest} is void, because its evidence has changed", steps
    if latest:
        reopened = latest.state == Decision.State.SEALED
        ended = f"{latest}: {latest.get_state_display().lower()}"
        return State.ACTIVE, "Reopened, to replace the signed record" if reopened else ended, steps
    if steps and _is_due(purchase):
        return State.ACTIVE, "No decision proposed yet", steps
    return State.LATER, "Starts when the evidence is in", []


def _further_order_steps(purchase: Purchase, order: Decision) -> list[Step]:
    url = order.get_absolute_url()
    if decision_content.is_overtaken(order, purchase.chain):
        text = "Withdraw the further order, which can no longer be signed"
        return [Step(text, url, purchase.holders(Role.LEAD))]
    return _signing_steps(purchase, order, url)


def _signing_steps(purchase: Purchase, decision: Decision, url: str) -> list[Step]:
    leads = purchase.holders(Role.LEAD)
    if decision.job and decision.job.state == "failed":
        return [Step("Seal the record again", url, leads, priority=Priority.URGENT)]
    approvers = purchase.holders(Role.APPROVER)
    able = [person for person in decision.awaited if person in approvers]
    what = "further order" if decision.is_further_order else "decision"
    steps = (
        [Step(f"Sign or refuse the {what}", url, able, priority=Priority.AWAITED)] if able else []
    )
    if len(able) < len(decision.awaited):
        if _has_spare_approver(decision, approvers):
            text = "Replace an approver who cannot sign"
            steps.append(Step(text, url, leads, priority=Priority.URGENT))
        else:
            text = "Add an approver to replace one who cannot sign"
            steps.append(prerequisites.team_step(purchase, text, Priority.URGENT))
    return steps


def _has_spare_approver(decision: Decision, approvers: list[User]) -> bool:
    """Somebody other than the author has to be among those who sign."""
    signers = set(decision.signers.all())
    staying = signers - (set(decision.awaited) - set(approvers))
    return any((staying | {spare}) - {decision.author} for spare in set(approvers) - signers)


def _is_blocked(purchase: Purchase) -> bool:
    """Whether `CurrentPurchase.blockers` would find any, from the rows that are loaded."""
    offers = offer_eligibility.received(purchase)
    scored = results.of_purchase(purchase) if purchase.has_stage(Stage.SCORING) else []
    return bool(
        not offers
        or offer_events.blockers(purchase)
        or licences.blockers(purchase)
        or any(offer_eligibility.eligibility(offer).stale for offer in offers)
        or any(result.is_due for result in scored)
        or any(each.is_inspecting or each.is_stale for each in unfinished(purchase))
    )


def _is_due(purchase: Purchase) -> bool:
    """Whether the last stage before the decision is over."""
    offers = offer_eligibility.received(purchase)
    if purchase.has_stage(Stage.PILOT):
        piloted = any(each.kind == "pilot" for offer in offers for each in offer.deliveries.all())
        return piloted and not unfinished(purchase)
    if purchase.has_stage(Stage.SCORING):
        scored = ranking.scored_offers(purchase)
        return bool(scored) and not any(each.pending and not each.excluded for each in scored)
    return bool(offers)
