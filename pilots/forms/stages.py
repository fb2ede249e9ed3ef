from typing import Any

from django import forms

from core.forms import Form, NumberField, RevisionField, TextField
from core.revisions import require_revision
from pilots.models import Delivery
from pilots.rules import yield_tree
from pilots.rules.evidence import Count
from pilots.rules.yield_tree import COUNTED, PLACES, STAGES
from pilots.selectors import unit_costs

SIDES = ("in", "out")


class WhatIfForm(Form):
    stage = forms.ChoiceField(
        label="What if", choices=[(key, name) for key, (name, _) in STAGES.items()]
    )
    rate = NumberField(label="Passed", unit="%", min_value=0, max_value=100)


class CountsForm(Form):
    revision = RevisionField()
    earliest_check = forms.ChoiceField(
        label="Where does the vendor’s earliest check run?",
        choices=[("", "Not known"), *PLACES.items()],
        required=False,
    )

    def __init__(self, *args: Any, delivery: Delivery, **kwargs: Any) -> None:
        initial: dict[str, Any] = {
            "earliest_check": delivery.earliest_check,
            "revision": delivery.counts_revision,
        }
        for row in unit_costs.stage_counts(delivery):
            initial |= {f"{row.stage}_in": row.went_in, f"{row.stage}_out": row.came_out}
        super().__init__(*args, **kwargs)
        self.initial = initial
        for stage in COUNTED:
            for side in SIDES:
                label = f"{STAGES[stage][0]}, {side}"
                field = forms.IntegerField(label=label, required=False, min_value=0)
                field.widget.attrs["aria-label"] = label
                self.fields[f"{stage}_{side}"] = field

    def rows(self) -> list[tuple[str, str, list[forms.BoundField]]]:
        return [(*STAGES[key], [self[f"{key}_{side}"] for side in SIDES]) for key in COUNTED]

    def counts(self) -> dict[str, Count | None]:
        """Those that changed, so that the others keep their dates."""
        # In a stale form, what somebody else changed would look changed here.
        if set(self.changed_data) - {"revision"}:
            seen = self.cleaned_data["revision"]
            require_revision(seen, self.initial["revision"], "The yield tree")
        found: dict[str, Count | None] = {}
        for stage in COUNTED:
            names = [f"{stage}_{side}" for side in SIDES]
            if set(names) & set(self.changed_data):
                went_in, came_out = (self.cleaned_data[name] for name in names)
                if went_in is None and came_out is None:
                    found[stage] = None
                    continue
                came_out = -1 if came_out is None else came_out
                found[stage] = yield_tree.checked_count(stage, went_in or 0, came_out)
        return found


class AttestationForm(Form):
    revision = RevisionField()
    holds = forms.TypedChoiceField(
        label="Is it met?",
        choices=[("yes", "Yes"), ("no", "No")],
        coerce=lambda value: value == "yes",
        widget=forms.RadioSelect({"class": "inline"}),
    )
    note = TextField(label="What you checked")
