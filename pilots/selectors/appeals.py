"""A delivery's appeal period, and where its appeals stand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time

from django.db.models import Count, QuerySet
from django.urls import reverse
from django.utils import timezone

from pilots.models import Appeal, Delivery
from pilots.models.appeals import AppealQuerySet, AppealState
from pilots.rules import appeals as rules
from pilots.selectors.step_names import step_name
from procurement.models import Purchase, Role
from procurement.progress.steps import Step
from procurement.rules.terms import APPEAL_DAYS
from sheets.words import count


@dataclass(frozen=True)
class AppealPeriod:
    days: int
    #: None until the report is shared, and where nothing can be appealed.
    last_day: date | None
    #: Why nothing can be appealed on any day. The vendor reads it.
    barred: str

    @property
    def ends_at(self) -> datetime | None:
        if self.last_day is None:
            return None
        return timezone.make_aware(datetime.combine(self.last_day, time(23, 59, 59)))

    @property
    def is_open(self) -> bool:
        return not self.refusal(timezone.localdate())

    def refusal(self, received_on: date) -> str:
        if self.last_day and received_on > self.last_day:
            return f"The appeal period ended on {self.last_day.day} {self.last_day:%b %Y}."
        return self.barred


def period(delivery: Delivery) -> AppealPeriod:
    """It starts when the report is shared, and again whenever the report rejects more episodes."""
    days = delivery.contract.terms.applied_appeal_days if delivery.contract else APPEAL_DAYS
    barred, start = why_closed(delivery), shared_on(delivery)
    if not days:
        barred = barred or "The contract allows no appeals."
    if barred or start is None:
        return AppealPeriod(days, None, barred or "The report has not been shared yet.")
    if again := delivery.computed.get("rejected_more_at"):
        start = max(start, timezone.localdate(datetime.fromisoformat(again)))
    return AppealPeriod(days, rules.last_day(start, days), "")


def shared_on(delivery: Delivery) -> date | None:
    moment = delivery.shared_at or delivery.closed_at
    return timezone.localdate(moment) if delivery.shared and moment else None


def why_closed(delivery: Delivery) -> str:
    """Why a ruling could change nothing. Its waiting appeals have then lapsed."""
    if delivery.kind == Delivery.Kind.SAMPLE:
        return "Only a pilot or a lot can be appealed."
    if delivery.state == Delivery.State.SENT_BACK:
        return (
            "This lot was sent back, so nothing in it is paid for or can be appealed. "
            "Its episodes count if they come again in a new lot, and can be appealed there."
        )
    if delivery.state == Delivery.State.SUPERSEDED:
        return "A later attempt has taken this pilot's place, so it can no longer be appealed."
    if delivery.purchase.state == Purchase.State.CANCELLED:
        return "This purchase was cancelled."
    if not delivery.is_lot and not delivery.purchase.is_open:
        return "This pilot is closed, so it can no longer be appealed."
    return ""


def listed(appeals: AppealQuerySet) -> QuerySet[Appeal]:
    """With what the team's pages and the API show."""
    related = ("episode__batch", "entered_by", "ruling__made_by")
    return appeals.with_state().select_related(*related)


def counts(deliveries: Sequence[Delivery]) -> dict[int, dict[str, int]]:
    """By each delivery's id: the number of its appeals in each state that any has."""
    found: dict[int, dict[str, int]] = {each.pk: {} for each in deliveries}
    for state in AppealState.values:
        appeals = Appeal.objects.in_state(state).filter(delivery__in=deliveries).order_by()
        for pk, number in appeals.values_list("delivery").annotate(Count("pk")):
            found[pk][state] = number
    return found


def steps(purchase: Purchase, deliveries: Iterable[Delivery]) -> Sequence[Step]:
    """For the home page. Only a delivery whose report is shared costs a query."""
    shared = {each.pk: each for each in deliveries if each.shared}
    waiting = Appeal.objects.waiting().filter(delivery__in=shared).order_by("delivery")
    return [
        Step(
            f"Rule on {count(number, 'appeal')} in {step_name(shared[pk])}",
            reverse("appeals", args=[pk]),
            purchase.holders(Role.LEAD),
        )
        for pk, number in waiting.values_list("delivery").annotate(Count("pk"))
    ]
