"""The people and purchases of `benchmarks.serving`, which runs this with each checkout's Python.

`build N` prints what each of N people needs, and `stored` everything that they wrote, as JSON.
The imports use the paths of the first release, which every checkout has.
"""

import json
import sys

from tengate.startup import open_workspace

open_workspace(migrate=True)

# Models can be imported only now.
from django.test import Client  # noqa: E402
from django.urls import reverse  # noqa: E402

from core.models import User  # noqa: E402
from procurement.models import Purchase, Role  # noqa: E402
from procurement.models.specs import SpecComment  # noqa: E402
from procurement.services import team  # noqa: E402
from scorecards.models import Scorecard  # noqa: E402
from tengate import demo, summaries  # noqa: E402
from tests import cast as people  # noqa: E402
from tests.procurement import build as procurement  # noqa: E402
from tests.scorecards import build as scoring  # noqa: E402

TEAM, OFFERS = 10, 6


def build(count: int) -> list[dict]:
    """Each person scores in one purchase, and is a viewer of two others."""
    demo.keep_to_itself()
    cast, found, purchases = people.create(), [], []
    everybody = [
        User.objects.create(name=f"Person {n}", email=f"person{n}@example.com")
        for n in range(count)
    ]
    for first in range(0, count, TEAM):
        panel = everybody[first : first + TEAM]
        purchase = scoring.locked(cast, title=f"Purchase {first // TEAM}")
        offers = [procurement.offer(cast, purchase, f"Vendor {n}") for n in range(OFFERS)]
        for person in panel:
            team.set_roles(actor=cast.lead, purchase=purchase, person=person, roles=[Role.SCORER])
            for other in purchases[-2:]:
                team.set_roles(actor=cast.lead, purchase=other, person=person, roles=[Role.VIEWER])
        round = scoring.start_round(cast, purchase, offers, panel)
        purchases.append(purchase)
        for person in panel:
            offer, client = offers[person.pk % OFFERS].pk, Client()
            client.force_login(person)
            inside = ("purchase", "offers", "comparison", "scoring", "api:spec_comments")
            paths = {name: reverse(name) for name in ("home", "purchases")}
            paths |= {name: reverse(name, args=[purchase.pk]) for name in inside}
            paths["marks_by_offer"] = reverse("marks_by_offer", args=[round.pk, offer])
            cells = [f"{offer}.{key}" for key in scoring.KEYS]
            session = client.session.session_key
            found.append({"session": session, "paths": paths, "cells": cells})
    summaries.renew(Purchase.objects.all())
    return found


def stored() -> list[str]:
    drafts = Scorecard.objects.values_list("draft", flat=True)
    notes = [mark["note"] for draft in drafts for mark in draft.values()]
    return " ".join([*notes, *SpecComment.objects.values_list("text", flat=True)]).split()


if __name__ == "__main__":
    print(json.dumps(build(int(sys.argv[2])) if sys.argv[1] == "build" else stored()))
