"""What a step needs of the team. Where that is lacking, the step gives way to its cure."""

from collections.abc import Iterable
from dataclasses import replace

from django.urls import reverse

from core.models import User
from procurement import access
from procurement.models import Offer, Purchase, Role
from procurement.progress.steps import Priority, Step


def team_step(purchase: Purchase, text: str, priority: Priority = Priority.NORMAL) -> Step:
    """Several of these share a verb and a page, so the text is the topic."""
    url = reverse("team", args=[purchase.pk])
    return Step(text, url, purchase.holders(Role.LEAD), text, priority)


def with_approver(purchase: Purchase, step: Step) -> Step:
    """For what somebody other than the holder has to approve."""
    approvers = set(purchase.holders(Role.APPROVER))
    if able := [person for person in step.holders if approvers - {person}]:
        return replace(step, holders=able)
    text = f"Add {'a second' if approvers else 'an'} approver to the team"
    return team_step(purchase, text, step.priority)


def has_declared(person: User, offer: Offer) -> bool:
    return any(each.person_id == person.pk for each in offer.declarations.all())


def readers(people: Iterable[User], offer: Offer) -> tuple[User, ...]:
    """Without the scorers who have yet to declare their interests, and so cannot open it."""
    return tuple(
        person
        for person in people
        if not access.must_declare(person, offer.purchase) or has_declared(person, offer)
    )


def for_readers(steps: Iterable[Step], offer: Offer) -> list[Step]:
    return [
        replace(step, holders=list(able))
        for step in steps
        if (able := readers(step.holders, offer))
    ]
