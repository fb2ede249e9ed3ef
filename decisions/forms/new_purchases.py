from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict

from core.forms import MOST_CHOICES, Form, NumberField, explained
from core.models import User
from decisions.forms import DAY
from procurement import access
from procurement.forms.purchases import APPROACH_HINTS, PurchaseForm
from procurement.models import Purchase, Role
from procurement.rules.needs import KINDS, MAX_ROBOT_LENGTH
from procurement.selectors import defaults


def _led_by(user: User) -> QuerySet[Purchase]:
    led = access.memberships(user).filter(role=Role.LEAD).order_by("-purchase_id")
    return Purchase.objects.filter(pk__in=led.values("purchase")[:MOST_CHOICES])


class StartForm(PurchaseForm):
    starter = forms.ChoiceField(
        label="What kind of data?", initial=defaults.STARTERS[0], widget=forms.RadioSelect
    )
    robot = forms.CharField(
        label="Which robot?",
        max_length=MAX_ROBOT_LENGTH,
        required=False,
        help_text="Its make and gripper. For video of people, the robot that you will train.",
    )
    hours = NumberField(
        label="How many hours?",
        unit="usable hours",
        required=False,
        decimal_places=2,
    )
    needed_by = forms.DateField(label="By when?", required=False, widget=DAY)
    budget = NumberField(
        label="What is the budget?",
        required=False,
        max_digits=14,
        decimal_places=2,
        help_text="For the whole purchase, before tax. Vendors never see it.",
    )
    title = forms.CharField(
        max_length=200, required=False, help_text="Leave it blank to name it from your answers."
    )
    approach = forms.ChoiceField(
        choices=[
            ("", explained("Choose for me", "Based on the hours and the budget.")),
            *((key, explained(key.label, hint)) for key, hint in APPROACH_HINTS.items()),
        ],
        initial="",
        required=False,
        widget=forms.RadioSelect,
    )

    def __init__(self, data: QueryDict | None, *, user: User, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        starters = {key: defaults.starter(key) for key in KINDS}
        self.set_choices(
            "starter",
            [(key, explained(spec.title, spec.summary)) for key, spec in starters.items()],
        )
        self.fields["currency"].help_text = "For the budget, and for comparing offers."
        if (others := _led_by(user)).exists():
            self.fields["shares_with"] = forms.ModelChoiceField(
                others,
                label="Share with another purchase",
                help_text="Copies its team, vendors and their provenance and permissions evidence.",
                empty_label="None",
                required=False,
            )

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if not self.errors and values["hours"] is None and not values["title"]:
            self.add_error("hours", "Give the hours. If you do not know them yet, give a title.")
        return values


class ShareForm(Form):
    source = forms.ModelChoiceField(
        Purchase.objects.none(),
        label="Take from",
        help_text="A purchase that you also lead.",
        empty_label="Choose…",
    )
    with_team = forms.BooleanField(
        label="Add its team",
        help_text="In the same roles. People who are already here keep theirs.",
        initial=True,
        required=False,
    )
    with_vendors = forms.BooleanField(
        label="Add its vendors",
        help_text="With their contacts. Nobody is invited yet.",
        initial=True,
        required=False,
    )

    def __init__(self, data: QueryDict | None, *, user: User, purchase: Purchase) -> None:
        super().__init__(data)
        self.others = _led_by(user).exclude(pk=purchase.pk)
        source = self.fields["source"]
        assert isinstance(source, forms.ModelChoiceField)
        source.queryset = self.others
