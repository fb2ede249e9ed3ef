from typing import Any, get_args

from django import forms

import inspection
from core.forms import Form
from inspection.profile import Unit
from pilots.models import Delivery

PARTS = ("joint", "unit", "reversed", "offset")


class JointsForm(Form):
    """A row for each channel of the state, filled in with what the inspection proposes."""

    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, *args: Any, delivery: Delivery, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = {"revision": delivery.revision}
        self.channels: list[str] = delivery.report["channels"]
        proposed = delivery.profile.get("joints") or delivery.report["proposed_profile"]["joints"]
        names = [("", "Not a joint"), *((n, n) for n in inspection.urdf_joints(delivery.urdf))]
        units = [(unit, unit.capitalize()) for unit in get_args(Unit)]
        for row, channel in enumerate(self.channels):
            known = inspection.Joint(**proposed.get(channel, {"joint": ""}))
            fields = {
                "joint": forms.ChoiceField(choices=names, required=False, initial=known.joint),
                "unit": forms.ChoiceField(choices=units, initial=known.unit),
                "reversed": forms.BooleanField(required=False, initial=known.sign < 0),
                "offset": forms.FloatField(initial=known.offset),
            }
            for part, field in fields.items():
                field.label = field.widget.attrs["aria-label"] = f"{channel}, {part}"
                self.fields[f"{part}_{row}"] = field

    def rows(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [
            (channel, [self[f"{part}_{row}"] for part in PARTS])
            for row, channel in enumerate(self.channels)
        ]

    def arguments(self) -> dict[str, Any]:
        joints = {}
        for row, channel in enumerate(self.channels):
            joint, unit, flipped, offset = (self.cleaned_data[f"{part}_{row}"] for part in PARTS)
            if joint:
                sign: Any = -1 if flipped else 1
                joints[channel] = inspection.Joint(joint=joint, unit=unit, sign=sign, offset=offset)
        return {"joints": joints, "revision": self.cleaned_data["revision"]}
