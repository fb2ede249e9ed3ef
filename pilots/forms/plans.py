import tempfile
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from django import forms

import inspection
from core.documents import UNSTORABLE, plain
from core.forms import Form, NumberField, ReasonField
from inspection.files import decode
from pilots.rules.metrics import NAMES
from pilots.rules.plan import CHECKS, MAX_PAUSE_S, Plan

MOST_FILE_BYTES = 2_000_000
THRESHOLDS = ("usable_yield", "label_accuracy", "policy_delta")
SHARES = ("review_share", "label_share")
#: Loader time is logged, not sampled, so it has no interval.
SAMPLED = [(key, name) for key, name in NAMES.items() if key != "loader_days"]


def _percentage(label: str, help_text: str = "") -> NumberField:
    return NumberField(label=label, unit="%", min_value=0, max_value=100, help_text=help_text)


def _ticks(label: str, choices: Any, help_text: str) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=label,
        choices=list(choices),
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "inline"}),
        help_text=help_text,
    )


class PlanForm(Form):
    usable_yield = _percentage("Usable-hour yield, at least")
    label_accuracy = _percentage("Label accuracy, at least")
    policy_delta = NumberField(
        label="Policy success delta, at least", unit="points", min_value=-100, max_value=100
    )
    loader_days = NumberField(label="Loader time, at most", unit="engineer-days", min_value=0)
    waived = _ticks("Waive", NAMES.items(), "A waived metric doesn’t affect the verdict.")
    demand_confidence = _ticks(
        "Require 95% confidence for",
        SAMPLED,
        "The metric stays inconclusive while its interval includes the threshold.",
    )
    hours = NumberField(
        label="Hours to deliver", unit="hours", min_value=Decimal("0.01"), max_value=1_000_000
    )
    review_share = _percentage("Episodes that people review")
    label_share = _percentage("Labels to audit")
    trials_per_policy = forms.IntegerField(
        label="Trials per policy", min_value=0, max_value=1_000_000
    )
    enforced = _ticks(
        "Checks that reject an episode", CHECKS.items(), "The others still run, but only warn."
    )
    must_run = _ticks(
        "Checks that must run",
        CHECKS.items(),
        "If one of these can’t run, those hours are unverified and don’t count.",
    )
    failed_attempts = forms.TypedChoiceField(
        label="Attempts that the vendor marks as failed",
        choices=[
            ("", "Count them, with a warning"),
            ("wanted", "Count them: we want them"),
            ("unwanted", "Reject them"),
        ],
        required=False,
        empty_value=None,
    )
    max_pause_s = NumberField(
        label="Longest pause that counts",
        unit="seconds",
        required=False,
        min_value=0,
        max_value=MAX_PAUSE_S,
        help_text="The rest of a longer pause is not usable time. "
        "Leave blank to count pauses in full.",
    )
    pipeline_gates = forms.BooleanField(
        label="Require the four processing checks",
        required=False,
        help_text="Ingest, pre-label, review and delivery. A failed check can’t be waived.",
    )
    yield_tree = forms.BooleanField(
        label="Track the yield through six processing stages",
        required=False,
        help_text="For data that you go on to track, reconstruct and retarget.",
    )
    urdf = forms.FileField(
        label="URDF",
        required=False,
        help_text="The robot’s description, used to check joint limits.",
    )
    profile = forms.FileField(
        label="Inspection profile",
        required=False,
        help_text="YAML or JSON: how to read HDF5 or ROS files, and the checks' limits.",
    )
    fps = NumberField(
        label="Frame rate",
        unit="Hz",
        required=False,
        min_value=Decimal("0.01"),
        max_value=100_000,
        help_text="Only for formats without one, such as RLDS.",
    )

    def __init__(self, *args: Any, plan: Plan, profile: dict[str, Any], **kwargs: Any) -> None:
        self.base, self.base_profile = plan, inspection.Profile.from_json(profile)
        limits = plan.thresholds
        initial = {
            **plan.to_json(),
            **limits.to_json(),
            **{name: plain(getattr(limits, name) * 100) for name in THRESHOLDS},
            **{name: plain(getattr(plan, name) * 100) for name in SHARES},
            "fps": self.base_profile.fps,
            "failed_attempts": plan.failed_attempts or self.base_profile.failed_attempts,
        }
        if plan.max_pause_s is None:
            initial["max_pause_s"] = self.base_profile.thresholds.max_pause_s
        super().__init__(*args, **kwargs)
        self.initial = {**initial, **self.initial}

    def clean_failed_attempts(self) -> str | None:
        choice = self.cleaned_data["failed_attempts"]
        if choice == "unwanted" and "success" not in self.cleaned_data.get("enforced", ()):
            raise forms.ValidationError(
                "Also tick “Marked as failed” among the checks that reject an episode."
            )
        return choice

    def clean_urdf(self) -> str | None:
        content = self._content("urdf")
        return None if content is None else UNSTORABLE.sub("", decode(content))

    def clean_profile(self) -> inspection.Profile:
        content = self._content("profile")
        if content is None:
            return self.base_profile
        with tempfile.NamedTemporaryFile() as file:
            file.write(content)
            file.flush()
            try:
                return inspection.Profile.load(Path(file.name))
            except inspection.InspectionError as error:
                raise forms.ValidationError(str(error)) from error

    @property
    def plan(self) -> Plan:
        values = self.cleaned_data
        thresholds = {
            **{name: values[name] / 100 for name in THRESHOLDS},
            **{name: values[name] for name in ("loader_days", "waived", "demand_confidence")},
        }
        own = {name: values[name] for name in Plan.model_fields if name in values}
        shares = {name: values[name] / 100 for name in SHARES}
        return Plan.parse(self.base.to_json() | own | shares | {"thresholds": thresholds})

    def arguments(self) -> dict[str, Any]:
        """For `plans.lock` and `plans.amend`."""
        profile, fps = self.cleaned_data["profile"], self.cleaned_data["fps"]
        if "fps" in self.changed_data or (fps and not profile.fps):
            profile = replace(profile, fps=fps and float(fps))
        if "failed_attempts" in self.changed_data:
            # Or the profile would go on deciding after the choice was set back to "Not said".
            profile = replace(profile, failed_attempts=None)
        if "max_pause_s" in self.changed_data:
            profile = replace(profile, thresholds=replace(profile.thresholds, max_pause_s=None))
        return {"plan": self.plan, "urdf": self.cleaned_data["urdf"], "profile": profile}

    def _content(self, name: str) -> bytes | None:
        upload = self.cleaned_data[name]
        if upload and upload.size > MOST_FILE_BYTES:
            raise forms.ValidationError("This file is over the limit of 2 MB.")
        return upload.read() if upload else None


class AmendPlanForm(PlanForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    reason = ReasonField()

    def __init__(self, *args: Any, is_lot: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # A lot's thresholds are the contract's.
        for name in (*THRESHOLDS, "loader_days", "waived", "demand_confidence"):
            self.fields[name].disabled = is_lot

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | {key: self.cleaned_data[key] for key in ("revision", "reason")}
