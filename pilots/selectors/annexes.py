"""What a vendor's annex rests on, and whether they have acknowledged it."""

import json
from dataclasses import dataclass
from functools import cached_property

from django.db import models
from django.urls import reverse

import inspection
from core import canonical
from pilots.models import AnnexAcknowledgement, AnnexSending, Delivery
from pilots.rules import judgement
from pilots.rules.plan import Plan
from pilots.selectors import next_lot
from procurement.models import Contract, Offer, Purchase, Role
from procurement.progress.steps import Step
from procurement.selectors import contracts, rivals

PREFETCH = ("annex_sendings", "annex_acknowledgements", "purchase__spec_versions")
#: From a purchase, for `steps`.
STEPS_PREFETCH = (
    "spec_versions",
    "offers__contracts",
    "offers__deliveries",
    "offers__annex_sendings",
    "offers__annex_acknowledgements",
)


class AnnexState(models.TextChoices):
    NOT_SENT = "not_sent", "Not sent"
    WAITING = "waiting", "Not acknowledged yet"
    ACKNOWLEDGED = "acknowledged", "Acknowledged"
    AMENDED = "amended", "Changed since it was acknowledged"

    @property
    def tone(self) -> str:
        return "good" if self == self.ACKNOWLEDGED else "warn"


@dataclass(frozen=True)
class AnnexStatus:
    offer: Offer
    #: The latest version, which may have ended.
    contract: Contract

    @cached_property
    def lot(self) -> Delivery:
        """The next one, whose plan the annex describes."""
        return next_lot.draft(self.offer, self.contract)

    @cached_property
    def plan(self) -> Plan:
        return self.lot.plan

    @cached_property
    def profile(self) -> inspection.Profile:
        return judgement.profile_under(self.plan, inspection.Profile.from_json(self.lot.profile))

    @cached_property
    def terms_hash(self) -> str:
        """Of the facts that the annex states, so that new wording asks nothing of the vendor."""
        plan, profile = self.plan, self.profile
        usual = inspection.Thresholds().to_json()
        # A threshold that a later release adds has its default, and so changes no hash.
        limits = {k: v for k, v in profile.thresholds.to_json().items() if v != usual[k]}
        lags = (profile.baseline.action_lag_ms, profile.baseline.camera_lag_ms)
        return canonical.digest(
            {
                "contract": self.contract.pk,
                "terms": self.contract.terms,
                "spec": self.lot.spec.document,
                "checks": [sorted(plan.enforced), sorted(plan.must_run), plan.pipeline_gates],
                "samples": [plan.review_share, plan.label_share],
                "profile": json.dumps([limits, lags, profile.failed_attempts], sort_keys=True),
                "urdf": canonical.hash_text(self.lot.urdf),
            }
        )

    @cached_property
    def acknowledgements(self) -> list[AnnexAcknowledgement]:
        return list(self.offer.annex_acknowledgements.all())

    @property
    def acknowledgement(self) -> AnnexAcknowledgement | None:
        """Of the annex as it stands."""
        last = self.acknowledgements[-1] if self.acknowledgements else None
        return last if last and last.terms_hash == self.terms_hash else None

    @cached_property
    def sending(self) -> AnnexSending | None:
        """The latest of the annex as it stands."""
        last = max(self.offer.annex_sendings.all(), key=lambda row: row.pk, default=None)
        return last if last and last.terms_hash == self.terms_hash else None

    @property
    def is_running(self) -> bool:
        return self.contract.ended_at is None

    @property
    def is_due(self) -> bool:
        """Whether the vendor is asked to acknowledge it."""
        return self.is_running and not self.acknowledgement

    @property
    def is_to_send(self) -> bool:
        return self.is_due and not self.sending

    @property
    def state(self) -> AnnexState:
        if self.acknowledgement:
            return AnnexState.ACKNOWLEDGED
        if self.acknowledgements:
            return AnnexState.AMENDED
        return AnnexState.WAITING if self.sending else AnnexState.NOT_SENT

    @cached_property
    def withheld(self) -> dict[int, str]:
        """By the number of each condition that names another vendor: that vendor."""
        return rivals.withheld_conditions(self.offer, self.contract.terms.conditions)


def status(offer: Offer) -> AnnexStatus | None:
    """None for an offer that was never awarded."""
    contract = contracts.latest(offer)
    return AnnexStatus(offer, contract) if contract else None


def steps(purchase: Purchase) -> list[Step]:
    """For the home page: after the award, and whenever the terms or the checks have changed."""
    found = []
    for offer in purchase.offers.all():
        if (annex := status(offer)) and annex.is_to_send:
            is_known = offer.annex_sendings.all() or annex.acknowledgements
            text = f"Send the {'changed' if is_known else 'contract'} annex to {offer}"
            url = reverse("annex", args=[offer.pk])
            found.append(Step(text, url, purchase.holders(Role.LEAD)))
    return found
