from collections import Counter

from django.urls import reverse

from core.models import User
from procurement.models import Offer, Purchase, Role, Stage
from procurement.progress import prerequisites
from procurement.progress.steps import Progress, State, Step
from procurement.rules.flags import FlagState
from procurement.rules.gates import Outcome
from procurement.selectors import gate_holders, offer_eligibility, red_flags

WORDS = {Outcome.PROCEED: "may proceed", Outcome.HOLD: "on hold", Outcome.DO_NOT_PROCEED: "failed"}


def stage(purchase: Purchase) -> Progress:
    url = reverse("gates", args=[purchase.pk])
    outcomes: Counter[Outcome] = Counter()
    # A step for each set of judges, and not for each offer, keeps the home page short.
    waiting: dict[tuple[User, ...], list[str]] = {}
    flagged: list[Offer] = []
    offers = offer_eligibility.received(purchase)
    # Only finalists need all ten gates judged.
    finalists = {offer for offer in offers if offer.shortlisted} or set(offers)
    for offer in offers:
        verdict = offer_eligibility.gate_verdict(offer)
        if verdict is None:
            continue
        stands = offer_eligibility.eligibility(offer)
        outcomes[stands.outcome] += 1
        if purchase.is_open and offer in finalists and not stands.excluded:
            if any(line.state == FlagState.SUGGESTED for line in red_flags.flag_lines(offer)):
                flagged.append(offer)
            open_gates = {*verdict.held, *offer_eligibility.stale_gates(offer)}
            for judges in gate_holders.grouped(purchase, open_gates):
                able = prerequisites.readers(judges, offer)
                # With no judge at all it stays, so that the overview can say so.
                if (able or not judges) and str(offer) not in waiting.setdefault(able, []):
                    waiting[able].append(str(offer))
    if not outcomes:
        return Progress(Stage.GATES, State.LATER, "Starts when an offer arrives", url)
    summary = ", ".join(f"{outcomes[key]} {word}" for key, word in WORDS.items() if outcomes[key])
    steps = [
        Step(f"Judge the gates for {_which(names)}", url, judges)
        for judges, names in waiting.items()
    ]
    if flagged:
        text = f"Decide on the red flags for {_which([str(offer) for offer in flagged])}"
        where = reverse("flags", args=[flagged[0].pk]) if len(flagged) == 1 else url
        steps.append(Step(text, where, purchase.holders(Role.LEAD), topic="red flags"))
    return Progress(Stage.GATES, State.ACTIVE if steps else State.DONE, summary, url, steps)


def _which(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{len(names)} offers"
