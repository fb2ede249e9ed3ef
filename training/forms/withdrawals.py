from typing import Any

from django import forms

from core.errors import DomainError
from core.forms import Form, ReasonField, TextField
from procurement.models import Offer
from training.forms.sets import lines
from training.rules.labels import with_kind
from training.selectors import withdrawals


class WithdrawalForm(Form):
    subject = forms.ChoiceField(label="Consent was withdrawn for")
    episodes = TextField(
        label="Episode IDs",
        required=False,
        help_text="One per line, as on the Episodes tab.",
    )
    reason = ReasonField(help_text="Who told you, and when. The purchase’s team can read it.")

    def __init__(self, *args: Any, offer: Offer, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        groups = [
            (
                f"{by.capitalize()}s",
                [(f"{by}:{name}", with_kind(by.capitalize(), name)) for name in names],
            )
            for by, names in withdrawals.names(offer).items()
            if names
        ]
        listed = [
            (f"episodes:{each.pk}", f"Specific episodes in {each.title.lower()}")
            for each in offer.deliveries.only("offer", "kind", "number")
        ]
        self.set_choices("subject", [("", "Choose"), *groups, ("Episodes", listed)])

    def values(self) -> dict[str, Any]:
        by, _, name = self.cleaned_data["subject"].partition(":")
        return {
            "by": by,
            "episodes": lines(self.cleaned_data["episodes"]),
            "reason": self.cleaned_data["reason"],
            **({"delivery": int(name)} if by == "episodes" else {"name": name}),
        }

    def add_refusal(self, error: DomainError) -> None:
        super().add_refusal(
            DomainError.at("subject", error.message) if "name" in error.fields else error
        )


class LiftForm(Form):
    reason = ReasonField(
        help_text="For example, it was entered by mistake, or consent was given again."
    )
