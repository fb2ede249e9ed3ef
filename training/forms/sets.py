from typing import Any

from django import forms

from core.forms import Form, TextField, explained
from inspection.export.card import duration
from pilots.models import Delivery
from pilots.rules.display_words import short_camera_names
from procurement.models import Offer
from sheets.words import some
from training.models import TrainingSet
from training.rules.set_options import SetOptions
from training.selectors import sets


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


class SetForm(Form):
    deliveries = forms.TypedMultipleChoiceField(
        label="Include usable episodes from",
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )
    cameras = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Leave all unticked to keep every camera that most episodes have.",
    )
    fix_lag = forms.BooleanField(
        label="Remove camera lag",
        required=False,
        initial=True,
        help_text="Lines the joints up with the pictures, where the lag was clearly measured.",
    )
    blend = forms.BooleanField(
        label="Blend frames if needed to remove lag",
        required=False,
        initial=True,
        help_text="For cameras whose frames are not in step. Fast motion may look doubled.",
    )
    trim_idle = forms.BooleanField(
        label="Trim idle starts and ends",
        required=False,
        help_text="Keeps half a second before the robot starts to move, and after it stops.",
    )
    hold_out_by = forms.ChoiceField(
        label="Hold out a test split",
        required=False,
        choices=[("", "No"), *((by, f"By {by}") for by in ("site", "operator", "task", "rig"))],
        help_text="Keeps whole sites, operators, tasks or rigs out of training, to test on.",
    )
    hold_out_percent = forms.IntegerField(
        label="Share of hours to hold out (%)",
        min_value=1,
        max_value=90,
        initial=10,
        widget=forms.NumberInput({"class": "short"}),
    )
    hold_out_names = TextField(
        label="Or name the ones to hold out", rows=2, required=False, help_text="One per line."
    )
    task = forms.CharField(
        label="Default task (optional)",
        max_length=500,
        required=False,
        help_text="The instruction for episodes that have none, such as “Pick up the cup”.",
    )

    def __init__(self, *args: Any, offer: Offer, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        found = list(sets.with_recordings(offer).defer("urdf").prefetch_related("adjustments"))
        self.set_choices("deliveries", [(d.pk, explained(d.title, _about(d))) for d in found])
        cameras = sorted({name for each in found for name in each.report.get("camera_lag", {})})
        self.set_choices("cameras", [(name, short_camera_names(name)) for name in cameras])
        if len(cameras) < 2:
            del self.fields["cameras"], self.fields["blend"]

    def options(self) -> SetOptions:
        given = {name: value for name, value in self.cleaned_data.items() if name != "deliveries"}
        return SetOptions.parse(given | {"hold_out_names": lines(given["hold_out_names"])})


def _about(delivery: Delivery) -> str:
    state = delivery.get_state_display() if delivery.is_lot else delivery.verdict_in_words
    hours = delivery.adjusted_usable_hours
    if delivery.is_inspecting or hours is None:
        return "Not fully inspected yet"
    return f"{state} · {duration(float(hours))} usable"


class GroupForm(Form):
    group = forms.TypedChoiceField(label="Which episodes?", coerce=int, widget=forms.RadioSelect)

    def __init__(self, *args: Any, training_set: TrainingSet, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = [
            (g["number"], explained(f"Only group {g['number']}", f"From {some(g['origins'])}"))
            for g in training_set.mixed.get("groups", [])
        ]
        if training_set.mixed.get("can_merge"):
            hint = "Nothing is converted. The dataset card says that they were merged."
            choices.append((0, explained("Merge them all", hint)))
        self.set_choices("group", choices)
