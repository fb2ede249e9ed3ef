"""Whoever is offered a step can take it now, in each of the demo's purchases and with any team."""

import re

import pytest
from django.db import transaction

from core.models import User
from core.services import people
from decisions.selectors.decision_content import CurrentPurchase
from decisions.services import proposals
from procurement import access
from procurement.models import Membership, Purchase, Role
from procurement.progress.steps import Priority
from scorecards.selectors import results
from scorecards.services import rounds
from tengate.dashboard import summaries
from tengate.dashboard.overview import overviews
from tests.decisions import build as decisions

pytestmark = pytest.mark.django_db


def as_it_is(cast):
    pass


def leaves(key):
    def change(cast):
        # The cast's own instance would stay changed after the test is rolled back.
        person = User.objects.get(pk=cast[key].pk)
        people.set_active(actor=cast["admin"], person=person, active=False)

    return change


def undeclared_scorer_reviews_and_judges(cast):
    person = cast["scorer1"]
    newcomer = cast["outsider"]
    for purchase in Purchase.objects.filter(memberships__person=person).distinct():
        for role in (Role.SCORER, Role.REVIEWER):
            purchase.memberships.create(person=newcomer, role=role)
        for gate in range(1, 11):
            purchase.gate_assignments.update_or_create(gate=gate, defaults={"person": newcomer})


def lead_is_the_only_approver(cast):
    Membership.objects.filter(role=Role.APPROVER).update(person=cast.lead)


def proposals_are_withdrawn_and_the_approver_leaves(cast):
    for purchase in Purchase.objects.filter(state="open"):
        for decision in purchase.decisions.filter(state="proposed"):
            proposals.withdraw(actor=cast.lead, decision=decision, reason="Too early")
    leaves("approver")(cast)


TEAMS = {
    "as it is": as_it_is,
    "a scorer leaves": leaves("scorer2"),
    "the reviewer leaves": leaves("reviewer"),
    "the approver leaves": leaves("approver"),
    "an undeclared scorer reviews and judges": undeclared_scorer_reviews_and_judges,
    "the lead is the only approver": lead_is_the_only_approver,
    "nobody is left to sign a new proposal": proposals_are_withdrawn_and_the_approver_leaves,
}


def controls(web, person, url):
    """The page's links and buttons for this person, or None where it refuses them."""
    response = web(person).get(url, follow=True)
    if response.status_code != 200:
        return None
    main = response.text.partition("<main")[2]
    buttons = {" ".join(each.split()) for each in re.findall(r"<button[^>]*>([^<]*)", main)}
    return buttons | set(re.findall(r'href="([^"]*)"', main))


def refusal(person, purchase, step):
    """What the service behind the step would say, for those whose page opens regardless."""
    if step.text == "Propose the decision":
        return CurrentPurchase(purchase).blockers() + proposals.signer_gaps(person, purchase)
    if step.text.startswith(("Replace", "Name a deputy")):
        return proposals.signer_gaps(person, purchase)
    if step.text.startswith("Judge") and not access.readable_offers(person, purchase):
        return ["They can open no offer."]
    if step.text.startswith("Start a blind round"):
        found = results.of_purchase(results.loaded(purchase))
        offers = [each.offer for each in found if each.is_due and each.state == "unscored"]
        with transaction.atomic():
            scorers = purchase.holders(Role.SCORER)
            rounds.start(actor=person, purchase=purchase, offers=offers, scorers=scorers)
            transaction.set_rollback(True)
    return []


@pytest.mark.parametrize("team", TEAMS)
def test_each_holder_can_take_their_step(world, web, team):
    TEAMS[team](world.cast)
    faults, tried = [], 0
    for overview in overviews(Purchase.objects.filter(title__in=world.titles)):
        for step in overview.steps:
            anybodys = controls(web, world.cast["viewer"], step.url) or set()
            if not step.holders:
                faults.append((step.text, "Nobody holds it."))
            for person in step.holders:
                tried += 1
                own = controls(web, person, step.url)
                causes = refusal(person, Purchase.objects.get(pk=overview.purchase.pk), step)
                if own is None or not own - anybodys:
                    causes.append(
                        f"{step.url} offers them nothing that it does not offer a viewer."
                    )
                faults += [(step.text, person.name, cause) for cause in causes]

    assert faults == []
    assert tried >= len(world.titles)


def test_home_lists_each_persons_steps_and_the_most_important_first(world, web):
    for account in world.cast.accounts.values():
        client, steps = web(account.person), summaries.waiting(account.person)
        pages = [client.get(f"/?page={number}") for number in range(1, len(steps) // 20 + 2)]
        shown = list(dict.fromkeys(step for page in pages for step in page.context["waiting"]))

        assert set(shown) == set(steps)
        assert [step.priority for step in shown] == sorted(step.priority for step in steps)
        assert all(step.text in decisions.words(pages[0]) for step in shown[:20])
    held = {step.priority for step in summaries.waiting(world.cast.lead)}
    assert held >= {Priority.AWAITED, Priority.NORMAL}
