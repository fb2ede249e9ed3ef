"""What a training run of a delivery would start from, and the runs so far."""

from typing import Any

from django.db.models import Prefetch, QuerySet

from pilots.models import Delivery
from pilots.selectors.policy_trials import TrialComparison
from procurement.models import Purchase
from sheets.words import some
from training.models import TrainingRun
from training.rules.runners import USUAL_SEED
from training.selectors import probes, sets


def detailed() -> QuerySet[TrainingRun]:
    lots = Prefetch("earlier_lots", Delivery.objects.only("kind", "number").order_by("number"))
    found = TrainingRun.objects.select_related("job", "own_episodes", "started_by", "trials")
    return found.prefetch_related(lots, "files__file")


def of_delivery(delivery: Delivery) -> QuerySet[TrainingRun]:
    return detailed().filter(delivery=delivery).select_related("delivery").defer("log").reverse()


def earlier_lots(delivery: Delivery) -> list[Delivery]:
    """The running baseline: a lot is judged by what it adds to those accepted before it."""
    if not delivery.is_lot:
        return []
    accepted = sets.whole_contract(delivery.offer)
    return list(accepted.filter(number__lt=delivery.number).order_by("number"))


def obstacle(delivery: Delivery) -> str:
    """Why no run of it can start now, if none can."""
    state = delivery.purchase.state
    if state == Purchase.State.CANCELLED:
        return "This purchase was cancelled."
    if state == Purchase.State.DECIDED and not delivery.is_lot:
        return f"The decision is signed, so {delivery.title.lower()} takes no more trials."
    if delivery.state not in probes.COUNTED:
        return f"{delivery.title} is {delivery.get_state_display().lower()}."
    if delivery.is_inspecting:
        return "Wait for the inspection to finish: a run trains on the usable episodes."
    if not probes.trainable(delivery).exists():
        return "A run trains on usable recordings, and there are none yet."
    return ""


def last_choices(purchase: Purchase) -> dict[str, Any]:
    """So that vendors and lots are compared on the same footing."""
    runs = TrainingRun.objects.filter(delivery__offer__purchase=purchase)
    last = runs.values("runner", "own_episodes", "seed", "fix_lag").last()
    return dict(last) if last else {"seed": USUAL_SEED}


def baseline_in_words(run: TrainingRun) -> str:
    own = [f"“{run.own_episodes}”"] if run.own_episodes else []
    names = [*own, *(lot.title.lower() for lot in run.earlier_lots.all())]
    return some(names, 6) if names else "not recorded"


def comparison(run: TrainingRun) -> TrialComparison | None:
    return TrialComparison(run.delivery, run.trials) if run.trials else None


def across_lots(delivery: Delivery) -> list[TrainingRun]:
    """The last run with trials of each of the contract's lots that was not sent back."""
    found = detailed().filter(
        delivery__offer=delivery.offer,
        delivery__kind=Delivery.Kind.LOT,
        delivery__state__in=probes.COUNTED,
        trials__isnull=False,
    )
    found = found.select_related("delivery").defer("log").order_by("delivery__number", "pk")
    return list({run.delivery_id: run for run in found}.values())
