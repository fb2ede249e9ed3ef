from typing import Any, cast

from django import forms
from django.conf import settings

from core.forms import Form
from core.services.files import size_in_words
from pilots.models import Delivery
from training.models import ProbeDataset


class DatasetForm(Form):
    name = forms.CharField(max_length=200, help_text="Such as “Held-out demonstrations, March”.")
    file = forms.FileField(label="Zip or tar archive", required=False)
    location = forms.CharField(label="Or a folder on the server", max_length=1000, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        limit = size_in_words(settings.MAX_EVIDENCE_BYTES)
        self.fields["file"].help_text = f"Up to {limit}. You can leave the videos out."
        self.fields[
            "location"
        ].help_text = f"Within {', '.join(map(str, settings.DELIVERY_ROOTS))}."
        if not settings.DELIVERY_ROOTS:
            del self.fields["location"]
            self.fields["file"].required = True


class ProbeForm(Form):
    reference = forms.ModelChoiceField(
        ProbeDataset.objects.none(),
        empty_label=None,
        help_text="Episodes that you trust. The policy is only tested on them.",
    )
    baseline = forms.ModelChoiceField(
        ProbeDataset.objects.none(),
        required=False,
        empty_label="None: compare each part with the rest",
        help_text="What you already train on. Needed to judge this data as a whole.",
    )
    camera = forms.CharField(
        label="Camera (optional)",
        max_length=200,
        required=False,
        help_text="Such as “wrist”. The policy then also sees that camera, which takes longer.",
    )
    link = forms.CharField(
        label="Link to your training run (optional)", required=False, widget=forms.URLInput
    )

    def __init__(self, *args: Any, delivery: Delivery, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("reference", "baseline"):
            field = cast("forms.ModelChoiceField[ProbeDataset]", self.fields[name])
            field.queryset = delivery.purchase.probe_datasets.all()
