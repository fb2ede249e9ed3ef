from typing import Any, cast

from django import forms
from django.conf import settings

from core.forms import Form, explained
from core.services.files import size_in_words
from pilots.models import Delivery
from training.forms.probes import DatasetForm
from training.models import ProbeDataset
from training.rules.runners import LARGEST_SEED, Runner


class RunForm(Form):
    runner = forms.ChoiceField(widget=forms.RadioSelect)
    own_episodes = forms.ModelChoiceField(
        ProbeDataset.objects.none(),
        label="Your own episodes",
        required=False,
        empty_label="None",
        help_text="What you already train on. Both policies get them.",
    )
    seed = forms.IntegerField(
        min_value=0,
        max_value=LARGEST_SEED,
        help_text="Both policies use it. Keep it the same to compare vendors and lots.",
    )
    fix_lag = forms.BooleanField(
        label="Remove each camera’s measured lag", required=False, initial=True
    )
    merge = forms.BooleanField(
        label="Merge episodes whose robot names or conventions differ",
        required=False,
        help_text="Values are not converted. If this is off, any such difference stops the run.",
    )

    def __init__(
        self, *args: Any, delivery: Delivery, runners: dict[str, Runner], **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.set_choices("runner", [(name, _label(each)) for name, each in runners.items()])
        if len(runners) == 1:
            self.initial["runner"] = next(iter(runners))
        own = cast("forms.ModelChoiceField[ProbeDataset]", self.fields["own_episodes"])
        own.queryset = delivery.purchase.probe_datasets.all()


def _label(runner: Runner) -> str:
    does = "Trains and evaluates" if runner.evaluates else "Only trains, and gives two checkpoints"
    about = runner.description.strip()
    if about[-1:].isalnum():
        about += "."
    return explained(runner.title, f"{about} {does}. Time limit: {runner.time_limit}.")


class OwnEpisodesForm(DatasetForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        limit = size_in_words(settings.MAX_EVIDENCE_BYTES)
        self.fields["name"].help_text = "Such as “Our demonstrations, March”."
        self.fields["file"].help_text = f"Up to {limit}, with the videos."
