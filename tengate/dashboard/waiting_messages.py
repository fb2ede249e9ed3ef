"""Hands what Home lists to webhooks and Slack: each step once, with all who hold it."""

from django.db.models import Exists, OuterRef

from messaging.services import announcing
from procurement.models import Membership, Purchase
from tengate.dashboard import summaries
from tengate.models import Waiting


def announce() -> None:
    summaries.renew(Purchase.objects.all())
    on_team = Membership.objects.filter(purchase=OuterRef("purchase"), person=OuterRef("person"))
    steps: dict[tuple[int, str], announcing.WaitingStep] = {}
    for row in Waiting.objects.filter(Exists(on_team)).select_related("person"):
        step = announcing.WaitingStep(row.purchase_id, row.topic, row.stage, row.text, row.url, [])
        people = steps.setdefault((row.purchase_id, row.topic), step).people
        if row.person.name not in people:
            people.append(row.person.name)
    announcing.announce_steps(steps.values())
