from typing import Any

from django import forms

from core.forms import MOST_CHOICES, Form
from core.models import User
from pilots.access import checks as access
from pilots.forms.locations import LocationForm
from pilots.models import Delivery
from procurement.models import Offer


class SpecForm(Form):
    """It has no `spec` field for a person who can read no spec."""

    no_spec = "None: run the checks alone"

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        newest = access.spec_versions(user)[:MOST_CHOICES]
        if versions := {str(each.purchase_id): each for each in newest}:
            choices = [(key, f"{each.purchase} · {each}") for key, each in versions.items()]
            self.fields["spec"] = forms.TypedChoiceField(
                label="Spec to judge it by",
                required=False,
                choices=[("", self.no_spec), *choices],
                coerce=versions.get,
                empty_value=None,
                widget=forms.Select({"data-announce": "purchase"}),
            )


class LinkForm(SpecForm, LocationForm):
    pass


class AgainForm(SpecForm):
    no_spec = "No change"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["file"] = forms.FileField(
            label="Spec file",
            required=False,
            help_text="A spec exported as YAML, or an acceptance file.",
        )


class AttachForm(Form):
    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        places: dict[str, Delivery | Offer] = {}
        labels = {}
        for delivery in access.open_deliveries(user, MOST_CHOICES):
            places[key := f"delivery-{delivery.pk}"] = delivery
            labels[key] = f"{delivery.purchase} · {delivery.offer} · {delivery.title}"
        for offer in access.offers_without_sample(user, MOST_CHOICES):
            places[key := f"offer-{offer.pk}"] = offer
            labels[key] = f"{offer.purchase} · {offer} · New sample"
        self.has_places = bool(places)
        self.fields["to"] = forms.TypedChoiceField(
            label="Offer",
            choices=[("", "Choose one"), *sorted(labels.items(), key=lambda item: item[1])],
            coerce=places.get,
        )
