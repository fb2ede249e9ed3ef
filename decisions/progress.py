from django.urls import reverse

from decisions.models import Decision
from pilots.progress import unfinished
from procurement.models import Purchase, Role, Stage
from procurement.progress.steps import Progress, State, Step
from procurement.selectors import offer_eligibility
from scorecards.selectors import ranking

PREFETCH = (
    *offer_eligibility.PREFETCH,
    *ranking.PREFETCH,
    "chain",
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
        steps = [Step("Debrief the vendors", f"{url}#debriefs", leads)] if untold else []
        if latest and latest.is_live:
            steps += _signing_steps(purchase, latest, latest.get_absolute_url())
        return State.DONE, sealed[-1].order.headline if sealed else "Signed", steps
    if purchase.state == Purchase.State.CANCELLED:
        return State.LATER, "The purchase was cancelled", []
    if latest and latest.is_live:
        return State.ACTIVE, latest.get_state_display(), _signing_steps(purchase, latest, url)
    step = Step("Propose the decision", url, leads)
    if latest:
        reopened = latest.state == Decision.State.SEALED
        ended = f"{latest}: {latest.get_state_display().lower()}"
        return State.ACTIVE, "Reopened, to supersede the record" if reopened else ended, [step]
    if _is_due(purchase):
        return State.ACTIVE, "Nothing is proposed yet", [step]
    return State.LATER, "After the evidence is in", []


def _signing_steps(purchase: Purchase, decision: Decision, url: str) -> list[Step]:
    leads = purchase.holders(Role.LEAD)
    if decision.job and decision.job.state == "failed":
        return [Step("Seal the record again", url, leads)]
    able = [person for person in decision.awaited if person in purchase.holders(Role.APPROVER)]
    what = "further order" if decision.is_further_order else "decision"
    steps = [Step(f"Sign or refuse the {what}", url, able)] if able else []
    if len(able) < len(decision.awaited):
        steps.append(Step("Replace an approver who cannot sign", url, leads))
    # Telling for certain takes many queries, which the decision's own page makes.
    elif purchase.chain.length > decision.checked_length and not decision.is_further_order:
        steps.append(Step("Check that the proposal still stands", url, leads))
    return steps


def _is_due(purchase: Purchase) -> bool:
    """Whether the last stage before the decision is over."""
    offers = offer_eligibility.received(purchase)
    # A proposal would be refused.
    if any(offer_eligibility.eligibility(offer).stale for offer in offers):
        return False
    if purchase.has_stage(Stage.PILOT):
        piloted = any(each.kind == "pilot" for offer in offers for each in offer.deliveries.all())
        return piloted and not unfinished(purchase)
    if purchase.has_stage(Stage.SCORING):
        scored = ranking.scored_offers(purchase)
        return bool(scored) and not any(each.pending and not each.excluded for each in scored)
    return bool(offers)
