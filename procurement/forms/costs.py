"""The buyer's assumptions about cost. People type percentages; the documents hold shares."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from django import forms
from django.http import QueryDict

from core.documents import plain
from core.forms import Form, NumberField, ReasonField
from procurement.rules.quote import Charge, Quote, task_mix_error
from procurement.rules.rate_card import CostAdjustment, Costing, CostPlan

SPARE_ROWS = 2
LEVELS = ("simple", "standard", "complex")
PER = {
    "once": "Once",
    "usable_hour": "Per usable hour",
    "raw_hour": "Per raw hour",
    "rejected_hour": "Per rejected hour",
}


class AmountField(NumberField):
    def __init__(self, *, positive: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.positive = positive

    def prepare_value(self, value: Any) -> Any:
        return plain(value) if isinstance(value, Decimal) else value

    def validate(self, value: Any) -> None:
        super().validate(value)
        if value is not None and (value < 0 or (self.positive and not value)):
            least = "above 0" if self.positive else "that is not negative"
            raise forms.ValidationError(f"Give a number {least}.")


class ShareField(AmountField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(unit="%", **kwargs)

    def prepare_value(self, value: Any) -> Any:
        return plain(value * 100) if isinstance(value, Decimal) else value

    def clean(self, value: Any) -> Decimal | None:
        percentage = super().clean(value)
        if percentage is not None and percentage > 100:
            raise forms.ValidationError("Give a percentage of 100 at most.")
        return None if percentage is None else percentage / 100


class RowsForm(Form):
    """A form with groups of rows, each of which is filled in whole or left blank."""

    revision = forms.IntegerField(widget=forms.HiddenInput, initial=0)

    def __init__(self, data: QueryDict | None, *, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self._rows: dict[str, list[dict[str, str]]] = {}

    def add_row(self, group: str, values: Mapping[str, Any], **fields: forms.Field) -> None:
        rows = self._rows.setdefault(group, [])
        rows.append({key: f"{group}_{len(rows)}_{key}" for key in fields})
        for key, name in rows[-1].items():
            fields[key].required = False
            self.fields[name], self.initial[name] = fields[key], values.get(key)

    def add_own_lines(self, charges: Sequence[Charge], currency: str) -> None:
        for values in [*map(dict, charges), *[{}] * SPARE_ROWS]:
            self.add_row(
                "own_lines",
                values,
                name=forms.CharField(label="Name", max_length=60),
                amount=AmountField(label="Amount", unit=currency),
                per=forms.ChoiceField(label="Paid", choices=list(PER.items())),
            )

    @property
    def rows(self) -> dict[str, list[list[forms.BoundField]]]:
        return {
            group: [[self[name] for name in row.values()] for row in rows]
            for group, rows in self._rows.items()
        }

    def filled_rows(self, group: str) -> Iterator[tuple[int, dict[str, Any]]]:
        for index, row in enumerate(self._rows.get(group, [])):
            values = {key: self.cleaned_data.get(name) for key, name in row.items()}
            blank = [row[key] for key, value in values.items() if value in (None, "")]
            # A list of choices always has one picked, so it does not begin a row.
            typed = [n for n in row.values() if not isinstance(self.fields[n], forms.ChoiceField)]
            if not blank:
                yield index, values
            elif not set(typed) <= set(blank):
                for name in blank:
                    if name not in self.errors:
                        self.add_error(name, "Fill this in, or clear the rest of its row.")


class PlanForm(RowsForm):
    usable_hours = AmountField(label="Usable hours to buy", positive=True, required=False)
    triage = AmountField(
        label="Triage per rejected hour", help_text="What it costs your team to deal with it."
    )
    conversion_share = ShareField(
        label="Format conversion", help_text="Added if the vendor's format is not in the spec."
    )
    terabytes = AmountField(
        label="Size of the order", unit="TB", help_text="For egress (data transfer) charges."
    )
    full_reads = AmountField(
        label="Full downloads", help_text="How often you will download all of it."
    )
    language_share = ShareField(label="Language labels")
    subtask_share = ShareField(label="Subtask segments")
    mask_share = ShareField(label="Masks and contact")
    simple = ShareField(label="Simple tasks", required=False)
    standard = ShareField(label="Standard tasks", required=False)
    complex = ShareField(label="Complex tasks", required=False)
    rig_price = AmountField(
        label="Price of a rig",
        help_text="Leave it blank to use USD 20,000.",
        positive=True,
        required=False,
    )
    rig_months = forms.IntegerField(label="Months in service", min_value=1, max_value=600)

    def __init__(
        self,
        data: QueryDict | None,
        *,
        plan: CostPlan,
        revision: int,
        currency: str,
        quoted_in: Collection[str],
        default_hours: Decimal,
    ) -> None:
        mix = {str(level): share for level, share in plan.task_mix.items()}
        super().__init__(data, initial=dict(plan) | mix | {"revision": revision})
        self.fields["usable_hours"].help_text = f"Leave it blank to use {default_hours:,f}."
        for name in ("triage", "rig_price"):
            self.fields[name].label = f"{self.fields[name].label}, in {currency}"
        rates = {rate.currency: dict(rate) for rate in plan.exchange_rates}
        self.currencies = sorted({*quoted_in, *rates} - {currency})
        for code in self.currencies:
            self.add_row(
                "exchange_rates",
                rates.get(code, {}),
                rate=AmountField(
                    label=f"1 {code} costs", unit=currency, positive=True, decimal_places=10
                ),
                on=forms.DateField(
                    label=f"Date of the {code} rate",
                    widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
                ),
            )
        self.add_own_lines(plan.own_lines, currency)
        rare = ("task_mix", "own_lines", "rig_price", "rig_months")
        #: Few teams set these, so the page folds them away until one is set or may be at fault.
        self.shows_more = self.is_bound or any(
            getattr(plan, name) != getattr(CostPlan(), name) for name in rare
        )

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        data["task_mix"] = {level: data[level] for level in LEVELS if data.get(level)}
        if error := task_mix_error(data["task_mix"].values()):
            self.add_error("standard", error)
        data["own_lines"] = [row for _, row in self.filled_rows("own_lines")]
        data["exchange_rates"] = [
            row | {"currency": self.currencies[index]}
            for index, row in self.filled_rows("exchange_rates")
        ]
        return data

    def plan(self) -> CostPlan:
        names = CostPlan.model_fields.keys() & self.cleaned_data.keys()
        return CostPlan.parse({name: self.cleaned_data[name] for name in names})


class AdjustmentForm(RowsForm):
    assumed_yield = ShareField(
        label="Assumed yield",
        help_text="The share of raw hours that you expect to be usable. "
        "It replaces the vendor's claim until a pilot measures it.",
        positive=True,
        required=False,
    )
    episode_seconds = AmountField(
        label="Average episode length", unit="seconds", positive=True, required=False
    )
    usable_episodes_only = forms.BooleanField(
        label="Only usable episodes are charged for", required=False
    )
    reason = ReasonField(rows=2, help_text="Where these figures come from.")

    def __init__(
        self,
        data: QueryDict | None,
        *,
        adjustment: CostAdjustment,
        revision: int,
        quote: Quote,
        currency: str,
    ) -> None:
        super().__init__(data, initial=dict(adjustment) | {"revision": revision})
        if not quote.is_per_episode:
            del self.fields["episode_seconds"], self.fields["usable_episodes_only"]
        for values in [*map(dict, adjustment.tiers), *[{}] * SPARE_ROWS]:
            self.add_row(
                "tiers",
                values,
                from_hours=AmountField(label="From", unit="usable hours"),
                discount=ShareField(label="Discount"),
            )
        self.add_own_lines(adjustment.own_lines, currency)

    def clean(self) -> dict[str, Any]:
        for group in ("tiers", "own_lines"):
            self.cleaned_data[group] = [row for _, row in self.filled_rows(group)]
        return self.cleaned_data

    def adjustment(self) -> CostAdjustment:
        names = CostAdjustment.model_fields.keys() & self.cleaned_data.keys()
        return CostAdjustment.parse({name: self.cleaned_data[name] for name in names})


class PairForm(Form):
    """Two offers to set against each other: at first, the two cheapest in the running."""

    first = forms.ChoiceField(label="Compare")
    second = forms.ChoiceField(label="With")

    def __init__(
        self, query: QueryDict, *, costings: Sequence[Costing], excluded: Collection[str]
    ) -> None:
        ranked = {str(item.offer): item for item in costings if item.cost.rank}
        likely = sorted(ranked, key=lambda pk: ranked[pk].cost.vendor in excluded)
        super().__init__(dict(zip(self.base_fields, likely, strict=False)) | query.dict())
        self.ranked = ranked
        for name in self.fields:
            self.set_choices(name, [(pk, item.cost.vendor) for pk, item in ranked.items()])

    def clean_second(self) -> str:
        if self.cleaned_data["second"] == self.cleaned_data.get("first"):
            raise forms.ValidationError("Choose two different offers.")
        return self.cleaned_data["second"]

    def pair(self) -> tuple[Costing, Costing]:
        return self.ranked[self.cleaned_data["first"]], self.ranked[self.cleaned_data["second"]]
