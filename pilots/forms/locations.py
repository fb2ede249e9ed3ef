from typing import Any

from django import forms
from django.conf import settings

from core.forms import Form, PasswordField


class LocationForm(Form):
    location = forms.CharField(label="Folder or S3 prefix", max_length=1000)
    sample = forms.IntegerField(
        label="Episodes to sample",
        required=False,
        min_value=1,
        max_value=500_000,
        widget=forms.TextInput({"inputmode": "numeric", "class": "short"}),
        help_text="For a LeRobot dataset on the Hub: only these are downloaded. "
        "Leave blank for all.",
    )
    token = PasswordField(
        label="Hub token",
        required=False,
        # With "off", a browser may fill in the password for Tengate, which would go to the Hub.
        autocomplete="new-password",
        help_text="For a private or gated dataset. It is stored encrypted until the download ends.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if settings.DELIVERY_HUB:
            self.fields["location"].label = "Hub link, folder or S3 prefix"
            self.fields["location"].help_text = "For the Hub: ORG/NAME, or the address of its page."
        else:
            del self.fields["sample"], self.fields["token"]

    def clean_token(self) -> str:
        return self.cleaned_data["token"].strip()

    @property
    def places(self) -> list[object]:
        """Where a folder or a prefix may lie."""
        return [*settings.DELIVERY_ROOTS, *settings.DELIVERY_S3_PREFIXES]

    @property
    def is_usable(self) -> bool:
        return bool(settings.DELIVERY_HUB or self.places)
