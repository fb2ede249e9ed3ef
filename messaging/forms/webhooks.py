from django import forms

from core.forms import Form, RevisionField, explained
from messaging.models import Destination, Sharing
from messaging.rules.events import TYPES

KINDS = {
    Destination.Kind.SLACK: "Posts to a channel, through a Slack incoming webhook.",
    Destination.Kind.WEBHOOK: "JSON for your own system, with a Standard Webhooks signature.",
}
LEVELS = {
    Sharing.Level.NOTHING: "No message about this purchase.",
    Sharing.Level.LINK: "The kind of event and the purchase's number: “A gate was judged in "
    "purchase 12.”",
    Sharing.Level.DETAILS: "Also the title, the names of vendors and people, and the outcome.",
}


class _DestinationForm(Form):
    name = forms.CharField(
        max_length=120,
        help_text="Leads see this name. Say who reads the messages: “#robot-data in Slack”.",
    )
    events = forms.MultipleChoiceField(
        label="Send a message when",
        choices=[(key, label) for key, (label, _) in TYPES.items()],
        initial=list(TYPES),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )


class NewDestinationForm(_DestinationForm):
    kind = forms.ChoiceField(
        choices=[(kind, explained(kind.label, hint)) for kind, hint in KINDS.items()],
        widget=forms.RadioSelect,
    )
    url = forms.CharField(
        label="Address",
        help_text="It is stored encrypted. Only its host is shown again.",
        widget=forms.TextInput({"autocomplete": "off", "inputmode": "url"}),
    )

    field_order = ["kind", "name", "url"]


class DestinationChangeForm(_DestinationForm):
    is_active = forms.BooleanField(
        label="Switched on",
        required=False,
        help_text="Events during a pause are not sent later.",
    )
    revision = RevisionField()


class SharingForm(Form):
    level = forms.ChoiceField(
        label="What to send",
        choices=[(level, explained(level.label, hint)) for level, hint in LEVELS.items()],
        widget=forms.RadioSelect,
    )
