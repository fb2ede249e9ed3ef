from typing import Any

from django import forms

import inspection
from core.forms import Form, ReasonField
from inspection.profile import CLIP_GROUPINGS, is_clip_grouping
from pilots.models import Delivery


class ClipGroupingForm(Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    grouping = forms.ChoiceField(
        label="Which clips make one episode?",
        widget=forms.RadioSelect,
        choices=[
            ("auto", "Let Tengate guess from their names and lengths"),
            ("separate", "Each clip is its own episode"),
            ("folder", "The clips in one folder"),
            ("name", "The clips with the same file name, in different folders"),
            ("pattern", "The clips whose paths fit a pattern"),
        ],
    )
    pattern = forms.CharField(
        required=False,
        max_length=200,
        help_text="For the last choice only. For example, {episode}_{view}.mp4.",
    )
    previews = forms.ChoiceField(
        label="Which clips are previews, and add no hours?",
        widget=forms.RadioSelect,
        choices=[
            ("auto", "Let Tengate guess from their names"),
            ("none", "None of them"),
            ("patterns", "Those whose paths fit a pattern"),
        ],
    )
    preview_patterns = forms.CharField(
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 2}),
        help_text="For the last choice only. One on each line, such as previews/* or *_small.mp4.",
    )
    reason = ReasonField()

    def __init__(self, *args: Any, delivery: Delivery, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        profile = inspection.Profile.from_json(delivery.profile)
        is_named, previews = profile.clip_grouping in CLIP_GROUPINGS, profile.clip_previews
        self.initial = {
            "revision": delivery.revision,
            "grouping": profile.clip_grouping if is_named else "pattern",
            "pattern": "" if is_named else profile.clip_grouping,
            "previews": "auto" if previews is None else "patterns" if previews else "none",
            "preview_patterns": "\n".join(previews or []),
        }

    def clean_pattern(self) -> str:
        pattern: str = self.cleaned_data["pattern"]
        if self.cleaned_data.get("grouping") == "pattern" and not is_clip_grouping(pattern):
            raise forms.ValidationError("Enter a pattern with {episode} and {view}, each once.")
        return pattern

    def clean_preview_patterns(self) -> list[str]:
        lines = [line.strip() for line in self.cleaned_data["preview_patterns"].splitlines()]
        if self.cleaned_data.get("previews") == "patterns" and not any(lines):
            raise forms.ValidationError("Enter at least one pattern.")
        return list(filter(None, lines))

    def arguments(self) -> dict[str, Any]:
        given = self.cleaned_data
        previews = {"auto": None, "none": [], "patterns": given["preview_patterns"]}
        return {
            "revision": given["revision"],
            "reason": given["reason"],
            "grouping": given["pattern"] if given["grouping"] == "pattern" else given["grouping"],
            "previews": previews[given["previews"]],
        }
